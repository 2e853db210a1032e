//! States that would not load: refused at save and at load, and rescued.

use std::collections::BTreeMap;

use savestone_migrate::ledger::{Catalog, Fate, Ledger};
use savestone_migrate::record;
use savestone_record::check;
use savestone_slots::{
    Details, Error, Fault, FaultKind, Limits, Opaque, Role, Rules, Slots, Standing,
};
use serde::{Deserialize, Serialize};

use crate::game::{Hero, assert_fails, day, files, listed, played};

#[record(kind = "camp")]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Camp {
    people: Vec<u32>,
    buried: Vec<u32>,
    leader: u32,
    next_id: u32,
}

struct CampRules;

impl Rules<Camp> for CampRules {
    fn validate(&self, camp: &Camp) -> Result<(), Fault> {
        check::unique("people", &camp.people, |id| *id)?;
        let mut used = camp.people.iter().chain(&camp.buried);
        used.try_for_each(|&id| check::below_cursor("next_id", id, camp.next_id))?;
        let dangling = || check::fault(FaultKind::DanglingReference, "leader", "no such person");
        camp.people.contains(&camp.leader).then_some(()).ok_or_else(dangling)
    }
}

fn camp() -> Camp {
    Camp { people: vec![1, 2], buried: vec![5], leader: 1, next_id: 6 }
}

fn leaderless(next_id: u32) -> Camp {
    Camp { leader: 0, next_id, ..camp() }
}

fn elect(camp: &mut Camp) -> Result<(), Fault> {
    camp.leader = camp.people[0];
    Ok(())
}

#[test]
fn a_broken_invariant_is_refused_at_save_and_at_load() {
    for (broken, kind) in [
        (Camp { people: vec![1, 1], ..camp() }, FaultKind::DuplicateId),
        (Camp { next_id: 2, ..camp() }, FaultKind::StaleCursor),
        (Camp { next_id: 5, ..camp() }, FaultKind::StaleCursor),
        (leaderless(6), FaultKind::DanglingReference),
    ] {
        let (disk, careless) = played([]);
        let slots = Slots::on(disk).with_rules(CampRules);
        slots.save("slot", &camp()).unwrap();
        assert_fails!(slots.save("slot", &broken), Error::Refused { fault, rescue: Some(_) } if fault.kind() == kind);
        assert_eq!(slots.load::<Camp>("slot").unwrap().0, camp());
        careless.save("slot", &broken).unwrap();
        assert_fails!(slots.load::<Camp>("slot"), Error::Invalid(fault) if fault.kind() == kind);
    }
}

#[test]
fn a_rescued_state_loads_only_once_it_is_repaired() {
    let (disk, slots) = played([]);
    let slots = slots.with_rules(CampRules);
    assert_fails!(slots.load_rescue("slot", elect), Error::NotFound);
    slots.save("slot", &leaderless(9)).unwrap_err();
    assert_fails!(slots.load::<Camp>("slot"), Error::NotFound);
    assert!(listed(&slots).is_empty());

    let slots = Slots::on(disk.crash(0)).with_rules(CampRules);
    assert_fails!(slots.load_rescue::<Camp>("slot", |_| Ok(())), Error::Invalid(_));
    let (repaired, report) = slots.load_rescue("slot", elect).unwrap();
    assert_eq!((repaired.next_id, report.header.role), (9, Role::Rescue));
}

#[test]
fn a_rescue_file_outlasts_saves_and_rotation() {
    let slots = played([]).1.with_rules(CampRules);
    slots.save("slot", &leaderless(8)).unwrap_err();
    slots.autosave("auto", &leaderless(9), &Details::default()).unwrap_err();
    for _ in 0..5 {
        slots.save("slot", &camp()).unwrap();
        slots.autosave("auto", &camp(), &Details::default()).unwrap();
    }
    assert_eq!(
        ["slot", "auto"].map(|slot| slots.load_rescue(slot, elect).unwrap().0.next_id),
        [8, 9]
    );
}

#[test]
fn refusals_of_one_play_share_a_file_and_those_after_a_load_get_another() {
    let slots = played([]).1.with_rules(CampRules);
    slots.save("slot", &camp()).unwrap();
    (10..=50).for_each(|next_id| drop(slots.save("slot", &leaderless(next_id)).unwrap_err()));
    slots.load::<Camp>("slot").unwrap();
    slots.save("slot", &leaderless(7)).unwrap_err();
    assert_eq!(slots.history("slot").unwrap().len(), 3);
    assert_eq!(slots.load_rescue("slot", elect).unwrap().0.next_id, 7);
    let careless = slots.with_rules(savestone_slots::NoRules);
    let first = careless.history("slot").unwrap().remove(1).standing;
    assert!(matches!(first, Standing::Rescue(_)));
    assert_eq!(careless.load_from::<Camp>("slot", first).unwrap().0.next_id, 50);
}

#[test]
fn a_series_and_a_slot_spelt_alike_never_share_a_rescue_file() {
    let slots = played([]).1.with_rules(CampRules);
    let Err(Error::Refused { rescue: Some(first), .. }) = slots.save("Auto", &leaderless(8)) else {
        panic!("not rescued")
    };
    let refused = slots.autosave("auto", &leaderless(9), &Details::default());
    assert_fails!(refused, Error::Refused { rescue: Some(name), .. } if !name.eq_ignore_ascii_case(&first));
}

#[test]
fn a_type_that_writes_what_it_cannot_read_is_refused() {
    #[record(kind = "hero")]
    #[derive(Serialize, Deserialize)]
    struct Forgetful {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pets: Vec<u8>,
    }
    let (_, slots) = played([1]);
    let refused = slots.save("slot", &Forgetful { pets: Vec::new() });
    assert_fails!(refused, Error::Refused { fault, .. } if fault.path().to_string() == "pets");
    assert_eq!(day(&slots, "slot"), 1);
}

#[test]
fn a_state_saves_exactly_as_deeply_as_it_loads() {
    #[record(kind = "tree")]
    #[derive(Serialize, Deserialize)]
    struct Tree(Vec<Tree>);
    let tree = |depth| (1..depth).fold(Tree(Vec::new()), |inner, _| Tree(vec![inner]));
    let (disk, slots) = played([]);
    slots.save("slot", &tree(256)).unwrap();
    let before = files(&disk);
    assert_fails!(slots.save("slot", &tree(257)), Error::Refused { fault, .. } if fault.kind() == FaultKind::Limit);
    assert_eq!(files(&disk), before);
    slots.load::<Tree>("slot").unwrap();
}

#[test]
fn past_a_size_limit_nothing_is_written_and_no_older_copy_is_loaded() {
    let (disk, slots) = played([1, 10]);
    let before = files(&disk);
    let mut limits = Limits::default();
    limits.max_save_bytes = r#"{"day":1}"#.len() as u64;
    let slots = slots.with_limits(limits);
    let huge = Details::default().with_thumbnail(vec![0; (4 << 20) + 1]);
    assert_fails!(
        slots.save_with("slot", &Hero { day: 2 }, &huge),
        Error::Limit { name: "max_details_bytes", .. }
    );
    assert_fails!(
        slots.save("slot", &Hero { day: 11 }),
        Error::Limit { name: "max_save_bytes", .. }
    );
    assert_fails!(slots.import("slot", r#"{"day":11}"#), Error::Limit { .. });
    assert_fails!(slots.load::<Hero>("slot"), Error::Limit { limit: 9, found: 10, .. });
    assert_eq!(files(&disk), before);
    slots.save("slot", &Hero { day: 2 }).unwrap();
}

#[record(kind = "bag")]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Bag {
    items: Vec<String>,
    mods: BTreeMap<String, Opaque>,
}

struct Content(Ledger, Catalog);

impl Rules<Bag> for Content {
    fn normalise(&self, bag: &mut Bag, _: u32) -> Result<(), Fault> {
        let mut ids = self.0.resolver(&self.1);
        bag.items.retain(|item| ids.resolve("item", item) != Fate::Dropped);
        Ok(ids.finish()?)
    }

    fn validate(&self, _: &Bag) -> Result<(), Fault> {
        Ok(())
    }
}

#[test]
fn an_absent_mods_content_is_refused_or_kept_and_dropped_only_by_a_rule() {
    let (disk, modded) = played([]);
    let mods = [("space".to_owned(), Opaque::parse(r#"{"$v":7,"fuel":1.0}"#).unwrap())].into();
    let bag = Bag { items: ["axe", "laser", "rocket"].map(String::from).into(), mods };
    modded.save("slot", &bag).unwrap();
    let unmodded = |ledger: &str| {
        let rules =
            Content(Ledger::from_json(ledger).unwrap(), Catalog::from_iter([("item", "axe")]));
        Slots::on(disk.clone()).with_rules(rules)
    };
    let retiring = |how| {
        unmodded(&format!(
            r#"{{"item":{{"laser":{{"retire":"{how}"}},"rocket":{{"retire":"{how}"}}}}}}"#
        ))
    };

    let refusal = unmodded("{}").load::<Bag>("slot").unwrap_err().to_string();
    assert!(refusal.contains("laser") && refusal.contains("rocket"), "{refusal}");
    let keeping = retiring("keep");
    keeping.save("slot", &keeping.load::<Bag>("slot").unwrap().0).unwrap();
    assert_eq!(modded.load::<Bag>("slot").unwrap().0, bag);
    assert_eq!(retiring("drop").load::<Bag>("slot").unwrap().0.items, ["axe"]);
}
