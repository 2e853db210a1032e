//! The id chain, and the care of UUIDs.

use savestone_clock::{ClockId, SaveWarning, Uuid};

use crate::{at, host};

#[test]
fn each_link_of_the_chain_outranks_the_one_below() {
    let clock = at(0).with_override("").with_path("");
    assert!(clock.id().starts_with("runtime:") && !clock.id().is_durable());
    let clock = clock.with_path("clocks/tide.json");
    assert_eq!(clock.id(), ClockId::of_path("clocks/tide.json"));
    let clock = clock.with_persistent_id(Uuid::from_u128(1));
    assert_eq!(&*clock.id(), "00000000-0000-0000-0000-000000000001");
    let mut clock = clock.with_override("runtime:tide");
    clock.regenerate_persistent_id();
    assert_eq!(&*clock.id(), "runtime:tide");
    assert!(clock.id().is_durable());
}

#[test]
fn path_ids_are_the_same_on_every_system() {
    for path in ["clocks/tide.json", r"clocks\tide.json", "./clocks//tide.json"] {
        assert_eq!(&*ClockId::of_path(path), "path:tide.json:634603ab");
    }
    for path in ["clocks/f\u{ea}te.json", "clocks/fe\u{302}te.json"] {
        assert_eq!(&*ClockId::of_path(path), "path:f\u{ea}te.json:2ce1730f");
    }
    assert_ne!(ClockId::of_path("dlc/tide.json"), ClockId::of_path("clocks/tide.json"));
}

#[test]
fn assigning_is_idempotent_and_regenerating_is_not() {
    let mut clock = at(0);
    let first = clock.assign_persistent_id();
    assert_eq!(clock.assign_persistent_id(), first);
    assert_ne!(clock.regenerate_persistent_id(), first);
    assert_ne!(clock.persistent_id(), Some(first));
}

#[test]
fn a_copied_clock_is_refused_until_its_uuid_is_regenerated() {
    let mut copy = at(0).with_persistent_id(Uuid::from_u128(1));
    let mut host = host([copy.clone()]);
    insta::assert_snapshot!(host.bind(copy.clone()).unwrap_err(), @"two clocks have the id `00000000-0000-0000-0000-000000000001`: rename one, or regenerate the copy's persistent id");
    copy.regenerate_persistent_id();
    host.bind(copy).unwrap();
    assert_eq!(host.save().0.entries().len(), 2);
}

#[test]
fn saving_warns_of_anonymous_clocks_and_shared_uuids() {
    let anonymous = at(0);
    let named = |name| at(0).with_override(name).with_persistent_id(Uuid::from_u128(1));
    let clocks = [anonymous.clone(), named("a"), named("b\x1b"), at(0).with_path("c.json")];
    let [first, second] = host(clocks).save().1.try_into().unwrap();
    assert_eq!(first, SaveWarning::Anonymous(anonymous.id()));
    insta::assert_snapshot!(second, @r"clocks `a`, `b\u{1b}` share the persistent id 00000000-0000-0000-0000-000000000001: regenerate it in each copy");
}
