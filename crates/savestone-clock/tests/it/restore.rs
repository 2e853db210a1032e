//! Matching a save's entries to today's clocks.

use std::collections::BTreeSet;

use savestone_clock::{Clock, ClockHost, MatchedBy, SkipReason, Uuid};

use crate::{at, host, save, times};

fn named(name: &str, time: u64) -> Clock {
    at(time).with_override(name)
}

fn copied(name: &str, time: u64) -> Clock {
    named(name, time).with_persistent_id(Uuid::from_u128(1))
}

/// Asserts today's times in order of id, and the outcome of each restored, then skipped, entry.
#[track_caller]
fn check(
    saved: &[Clock],
    today: &[Clock],
    want: &[u64],
    outcomes: &[Result<MatchedBy, SkipReason>],
) {
    let mut live = host(today.to_vec());
    let report = live.restore(&save(&host(saved.to_vec())));
    let restored = report.restored.iter().map(|restored| Ok(restored.by));
    let found: Vec<_> =
        restored.chain(report.skipped.iter().map(|skip| Err(skip.reason))).collect();
    assert_eq!((&times(&live)[..], &found[..]), (want, outcomes));
}

#[test]
fn the_order_of_binding_changes_nothing() {
    let (a, b) = (named("a", 1), named("b", 2));
    assert_eq!(save(&host([a.clone(), b.clone()])), save(&host([b.clone(), a.clone()])));
    check(&[a, b], &[named("b", 0), named("a", 0)], &[1, 2], &[Ok(MatchedBy::Id); 2]);
}

#[test]
fn a_renamed_clock_is_found_by_its_uuid() {
    check(&[copied("old", 7)], &[copied("new", 0)], &[7], &[Ok(MatchedBy::PersistentId)]);
}

#[test]
fn a_clock_saved_before_it_had_a_uuid_is_found_by_its_path() {
    let mut today = at(0).with_path("tide.json");
    today.assign_persistent_id();
    check(&[at(7).with_path("tide.json")], &[today], &[7], &[Ok(MatchedBy::PathAlias)]);
}

#[test]
fn a_shared_uuid_or_path_is_never_guessed() {
    let ambiguous = Err(SkipReason::Ambiguous);
    check(&[copied("old", 7)], &[copied("a", 0), copied("b", 0)], &[0, 0], &[ambiguous]);
    check(&[copied("a", 1), copied("b", 2)], &[copied("new", 0)], &[0], &[ambiguous; 2]);
    let today = ["a", "b"].map(|name| named(name, 0).with_path("tide.json"));
    check(&[at(7).with_path("tide.json")], &today, &[0, 0], &[ambiguous]);
}

#[test]
fn a_stronger_match_wins_wherever_it_stands() {
    let outcomes = [Ok(MatchedBy::Id), Err(SkipReason::Superseded)];
    check(&[copied("a", 1), named("z", 2)], &[copied("z", 0)], &[2], &outcomes);
    let outcomes = [Ok(MatchedBy::PersistentId), Err(SkipReason::Superseded)];
    let saved = [at(1).with_path("tide.json"), copied("z", 2)];
    check(&saved, &[copied("new", 0).with_path("tide.json")], &[2], &outcomes);
}

#[test]
fn the_report_says_what_was_moved_new_and_skipped() {
    let mut live = host([copied("moved", 0), named("added", 9), named("same", 0)]);
    let report = live.restore(&save(&host([copied("old", 1), named("gone", 2), named("same", 3)])));
    assert_eq!(times(&live), [9, 1, 3]);
    insta::assert_snapshot!(report, @r"
    clock `moved` was saved as `old`, and found by its persistent id
    clock `added` is not in the save, and keeps its values
    saved clock `gone` matches no clock, and is kept for later saves
    ");
}

#[test]
fn a_dlc_switched_off_and_on_loses_nothing_until_it_is_forgotten() {
    let mut without = host([named("world", 0)]);
    without.restore(&save(&host([named("world", 1), named("dlc", 7), at(3)])));
    without.advance(10);
    assert_eq!(without.kept().len(), 1, "the anonymous clock is dropped");

    let mut with = host([named("world", 0), named("dlc", 0)]);
    with.restore(&save(&without));
    assert_eq!(times(&with), [7, 11]);

    let mut switched_on_late = without.clone();
    switched_on_late.bind(named("dlc", 0)).unwrap();
    assert_eq!(save(&switched_on_late), save(&with));

    without.forget("dlc").unwrap();
    assert_eq!(save(&without).entries().len(), 1);
}

#[test]
fn a_clock_bound_late_is_matched_by_the_same_rules() {
    let mut live =
        host([named("rival", 0).with_path("shared.json"), named("x", 0).with_path("shared.json")]);
    let old = [copied("old", 1), at(2).with_path("tide.json"), at(3).with_path("shared.json")];
    live.restore(&save(&host(old)));
    for (clock, time) in [
        (copied("renamed", 0), 1),
        (named("tide", 0).with_path("tide.json"), 2),
        (named("ambiguous", 0).with_path("shared.json"), 0),
    ] {
        let id = live.bind(clock).unwrap();
        assert_eq!(live.get(&id).unwrap().time(), time, "{id}");
    }
    assert_eq!(live.kept().len(), 1);
}

#[test]
fn entries_kept_from_one_save_never_reach_another() {
    let mut live = ClockHost::new();
    live.restore(&save(&host([named("dlc", 7)])));
    live.restore(&save(&ClockHost::new()));
    assert_eq!(live.kept().len(), 0);
}

#[test]
fn every_durable_entry_ends_in_exactly_one_place() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut random_host = |times: std::ops::Range<u64>| {
        let mut host = ClockHost::new();
        for time in times {
            let mut clock = named(["", "", "a", "b"][random.usize(..4)], time)
                .with_path(["x", "y", "z"][random.usize(..3)]);
            if random.bool() {
                clock = clock.with_persistent_id(Uuid::from_u128(random.u128(..3)));
            }
            host.bind(clock).ok();
        }
        host
    };
    for _ in 0..2000 {
        let (old, mut live) = (random_host(0..4), random_host(10..14));
        let report = live.restore(&save(&old));
        let mut after: Vec<_> =
            save(&live).entries().iter().map(|entry| entry.state.time()).collect();
        after.retain(|time| *time < 10);
        after.sort_unstable();
        assert_eq!(after, Vec::from_iter(BTreeSet::from_iter(times(&old))));
        assert_eq!(report.restored.len() + report.new.len(), live.clocks().count());
    }
}

/// At this size, a bind that looked at every entry or every clock would take minutes.
#[test]
fn a_great_many_late_clocks_each_find_their_entry() {
    let clock = |name: &str, n: u64, time| match n % 3 {
        0 => named(&format!("same {n}"), time).with_persistent_id(Uuid::nil()),
        1 => named(&format!("{name} {n}"), time).with_persistent_id(Uuid::from_u128(n.into())),
        _ if name == "old" => at(time).with_path(&n.to_string()),
        _ => named(&format!("{name} {n}"), time).with_path(&n.to_string()),
    };
    let mut live = ClockHost::new();
    live.restore(&host((0..30_000).map(|n| clock("old", n, n))).save().0);
    for n in 0..30_000 {
        let id = live.bind(clock("new", n, u64::MAX)).unwrap();
        assert_eq!(live.get(&id).unwrap().time(), n);
    }
    assert_eq!(live.kept().len(), 0);
}

#[test]
fn an_unbound_clock_and_a_forgotten_entry_no_longer_make_a_match_ambiguous() {
    let twin = |name, time| named(name, time).with_persistent_id(Uuid::nil()).with_path("x");
    let mut live = host([twin("rival", 0)]);
    live.restore(&save(&host([twin("a", 1), twin("b", 2)])));
    live.unbind("rival").unwrap();
    live.forget("a").unwrap();
    live.bind(twin("late", 0)).unwrap();
    assert_eq!((times(&live), live.kept().len()), (vec![2], 0));
}
