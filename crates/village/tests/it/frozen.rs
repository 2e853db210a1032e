//! A frozen save of every version loads with its values intact.

use std::fs;

use savestone_disk::SimDisk;
use savestone_record::{Record, encode};
use savestone_schema::{SimulationStateRecord as State, *};
use savestone_slots::{Error, Migrated, Slots};
use village::content::{GRAIN, WATER, WOOD};
use village::{Build, HOME};

use crate::{frozen_json, frozen_path, resume, slots};

/// Counted in each file's own JSON, in its own layout, and listed as [`totals`] lists them.
#[rustfmt::skip]
const TOTALS: [[u64; 12]; State::VERSION as usize] = [
    [131, 36, 60, 163, 59, 54, 0, 0, 100, 0, 0, 27], // 1
    [132, 27, 64, 162, 58, 134, 0, 0, 100, 0, 0, 27], // 2
    [133, 11, 62, 269, 53, 82, 0, 0, 100, 0, 0, 27], // 3
    [134, 22, 56, 285, 53, 98, 0, 0, 100, 0, 0, 27], // 4
    [135, 36, 65, 274, 54, 64, 42, 0, 100, 0, 0, 27], // 5
    [136, 12, 55, 276, 54, 50, 41, 0, 100, 0, 0, 27], // 6
    [137, 28, 53, 287, 51, 82, 68, 2, 100, 0, 0, 27], // 7
    [138, 23, 70, 282, 59, 86, 72, 2, 100, 0, 0, 27], // 8
    [139, 2, 65, 311, 61, 118, 99, 3, 100, 0, 0, 27], // 9
    [140, 20, 67, 301, 62, 102, 85, 3, 50, 0, 0, 27], // 10
    [141, 14, 58, 314, 62, 92, 76, 2, 50, 1, 0, 27], // 11
    [142, 48, 56, 315, 56, 96, 79, 3, 55, 1, 0, 27], // 12
    [143, 10, 60, 322, 73, 76, 62, 3, 46, 1, 14, 27], // 13
    [144, 9, 54, 329, 400, 62, 50, 3, 47, 1, 14, 27], // 14
    [145, 10, 64, 325, 398, 50, 42, 3, 48, 1, 14, 21], // 15
    [146, 25, 56, 335, 413, 76, 63, 2, 49, 1, 13, 40], // 16
];

fn totals(state: &State) -> [u64; 12] {
    let stored =
        |item| state.storages.iter().map(|each| u64::from(each.stock.quantity(item))).sum();
    [
        state.tick.0,
        stored(GRAIN),
        stored(WOOD),
        state.log.events.len() as u64,
        state.activity_facts.len() as u64,
        state.relationships.iter().map(|view| u64::try_from(view.trust).unwrap()).sum(),
        state.knowledge.len() as u64,
        state.opportunities.len() as u64,
        state.player.health.into(),
        state.combatants.len() as u64,
        state.journal.len() as u64,
        state.finite_liquids.iter().map(|pond| u64::from(pond.charges)).sum(),
    ]
}

fn copy_of(version: u32) -> SimDisk {
    let disk = SimDisk::new();
    disk.put("old.sav", fs::read(frozen_path(version)).unwrap());
    disk
}

fn load(version: u32) -> State {
    slots(copy_of(version)).load("old").unwrap().0
}

#[test]
fn every_version_loads_its_values_and_then_cycles_with_equal_bytes() {
    for (version, expected) in (1..).zip(TOTALS) {
        let slots = slots(copy_of(version));
        let (mut state, report) = slots.load::<State>("old").unwrap();
        let steps = Migrated { from: version, to: State::VERSION };
        assert_eq!(report.migrated, (version < State::VERSION).then_some(steps));
        assert_eq!(totals(&state), expected, "version {version}");
        assert_eq!((state.scope(), state.npcs.len(), state.animals.len()), (HOME, 16, 4));
        assert_eq!(state, load(version), "migrating gives the same result every time");

        let bytes = encode(&state).unwrap();
        for _ in 0..2 {
            slots.save("old", &state).unwrap();
            assert!(slots.file("old").unwrap().json().unwrap() == bytes, "version {version}");
            state = slots.load("old").unwrap().0;
        }
    }
}

#[test]
fn an_old_save_finds_all_its_clocks() {
    // Up to version 6 the weather's clock had no persistent id, and was saved under its path.
    let times = |state: &State| {
        let mut times = Vec::from_iter(state.clocks.entries().iter().map(|each| each.state.time()));
        times.sort_unstable();
        times
    };
    let old = load(6);
    assert_eq!(times(&old), [136 * 2 / 23, 136 * 2 / 3, 360 + 136 * 15]);
    let resumed = resume(old.clone()).capture();
    assert_eq!(times(&resumed), times(&old));
    assert_ne!(resumed.clocks, old.clocks);
}

#[test]
fn old_notes_of_blocked_tasks_are_kept_and_marked_as_legacy() {
    for fact in load(13).activity_facts {
        assert!(
            matches!(fact.outcome, Outcome::LegacyTaskBlocked(note) if note.starts_with("could not"))
        );
    }
}

#[test]
fn old_ground_water_moves_into_the_ponds() {
    let state = load(14);
    let ponds = Vec::from_iter(state.finite_liquids.iter().map(|pond| (pond.tile.x, pond.charges)));
    assert_eq!(ponds, [(0, 20), (8, 7)]);
    let left = state.ground_items.iter().filter(|ground| ground.item != GRAIN);
    let left = Vec::from_iter(left.map(|ground| (ground.item, ground.tile.x, ground.quantity)));
    assert_eq!(left, [(WOOD, 0, 1), (WATER, 3, 4)]);
}

#[test]
fn retired_items_are_dropped_or_kept_as_the_ledger_says() {
    assert!(frozen_json(1).contains("charm"));
    let state = load(1);
    assert!(!encode(&state).unwrap().contains("charm"));
    assert_eq!(state.player.stock.quantity(ItemId::new("relic").unwrap()), 1);
}

#[test]
fn only_a_save_without_a_scope_takes_the_loading_games() {
    let hills = Scope::new("greenvale", "hills").unwrap();
    let load = |version| {
        Slots::on(copy_of(version)).with_rules(Build::default().rules(hills)).load::<State>("old")
    };
    assert_eq!(load(15).unwrap().0.activity_facts[0].scope, hills);
    assert!(matches!(load(16), Err(Error::WrongWorld(_))));
}

#[test]
fn the_next_version_fails_closed() {
    let (disk, next) = (SimDisk::new(), format!(r#""$v":{}"#, State::VERSION + 1));
    let slots = slots(disk.clone());
    let json =
        frozen_json(State::VERSION).replacen(&format!(r#""$v":{}"#, State::VERSION), &next, 1);
    slots.save("new", &load(1)).unwrap();
    slots.import("new", &json).unwrap();

    let before = disk.files();
    assert!(matches!(slots.load::<State>("new"), Err(Error::TooNew(_))));
    assert!(matches!(slots.save("new", &load(1)), Err(Error::TooNew(_))));
    assert!(disk.files() == before);
}
