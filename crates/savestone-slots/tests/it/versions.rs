//! Saves from earlier and later builds, and from other games.

use savestone_migrate::{Fields, StepResult, record};
use savestone_slots::{Details, Error, Migrated, Standing};
use serde::{Deserialize, Serialize};

use crate::game::{
    BetaHero, Hero, NEXT_FORMAT, Settings, assert_fails, day, files, name_starting, played, spoil,
};

#[test]
fn the_save_from_before_a_migration_outlasts_any_number_of_saves() {
    let (disk, slots) = played(1..=2);
    let before = disk.get("slot.sav");
    let (hero, report) = slots.load::<BetaHero>("slot").unwrap();
    assert_eq!((hero.gold, report.migrated), (7, Some(Migrated { from: 1, to: 2 })));
    (0..5).for_each(|_| drop(slots.save("slot", &hero).unwrap()));
    assert_eq!(slots.load::<BetaHero>("slot").unwrap().1.migrated, None);
    assert_eq!(disk.get(&name_starting(&disk, "slot.sav.v1-")), before);
    slots.restore("slot", Standing::LastOfVersion(1)).unwrap();
    assert_eq!(day(&slots, "slot"), 2);
}

#[test]
fn an_older_build_neither_falls_back_nor_overwrites_and_finds_its_last_save() {
    let (disk, slots) = played(1..=2);
    slots.save("slot", &BetaHero { day: 3, gold: 0 }).unwrap();
    let before = files(&disk);
    assert_fails!(slots.load::<Hero>("slot"), Error::TooNew(_));
    assert_fails!(slots.load_latest::<Hero>(), Error::TooNew(_));
    assert_fails!(slots.save("slot", &Hero { day: 4 }), Error::TooNew(_));
    assert_eq!(files(&disk), before);

    let mut history = slots.history("slot").unwrap().into_iter();
    let understood = history.find(|it| it.header.as_ref().unwrap().is_readable_as::<Hero>());
    assert_eq!(slots.load_from::<Hero>("slot", understood.unwrap().standing).unwrap().0.day, 2);
}

#[test]
fn a_newer_file_format_is_not_damage() {
    let (disk, slots) = played(1..=2);
    spoil(&disk, "slot.sav", NEXT_FORMAT);
    let before = files(&disk);
    assert_fails!(slots.load::<Hero>("slot"), Error::NewerFormat { format: 3, .. });
    assert_fails!(slots.save("slot", &Hero { day: 3 }), Error::NewerFormat { .. });
    assert_fails!(slots.import("slot", "1"), Error::NewerFormat { .. });
    assert_eq!(files(&disk), before);
}

#[test]
fn another_kind_is_neither_loaded_nor_saved_over() {
    let (_, slots) = played([1]);
    assert_fails!(slots.load::<Settings>("slot"), Error::WrongWorld(_));
    assert_fails!(slots.save("slot", &Settings { volume: 1 }), Error::WrongWorld(_));
    assert_eq!(day(&slots, "slot"), 1);
}

#[test]
fn what_is_overwritten_on_request_stays_in_the_history() {
    let (disk, slots) = played([1]);
    slots.save("beta", &BetaHero { day: 1, gold: 0 }).unwrap();
    slots.save("settings", &Settings { volume: 1 }).unwrap();
    spoil(&disk, "slot.sav", NEXT_FORMAT);
    for slot in ["slot", "beta", "settings"] {
        let replaced = disk.get(&format!("{slot}.sav")).unwrap();
        slots.overwrite(slot, &Hero { day: 2 }, &Details::default()).unwrap();
        (3..=5).for_each(|day| drop(slots.save(slot, &Hero { day }).unwrap()));
        assert!(files(&disk).into_values().any(|bytes| bytes == replaced), "{slot}");
    }
}

#[test]
fn a_failed_step_and_a_dropped_version_are_errors_of_their_own() {
    #[record(kind = "hero", version = 2, steps = [misspelt])]
    #[derive(Serialize, Deserialize)]
    struct Buggy {}
    fn misspelt(hero: &mut Fields) -> StepResult {
        hero.remove("dya")
    }
    #[record(kind = "hero", version = 2, oldest = 2)]
    #[derive(Serialize, Deserialize)]
    struct Modern {}

    let (_, slots) = played(1..=2);
    assert_fails!(slots.load::<Buggy>("slot"), Error::Step(_));
    assert_fails!(slots.load::<Modern>("slot"), Error::TooOld(_));
}
