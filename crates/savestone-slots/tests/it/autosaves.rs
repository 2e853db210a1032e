//! Rotation, and which save is the latest.

use std::fs::{self, File};
use std::num::NonZeroUsize;
use std::time::{Duration, SystemTime};

use savestone_disk::Trouble;
use savestone_slots::{Details, Error, Slots};

use crate::game::{
    BetaHero, EMPTY, Hero, NEXT_FORMAT, SPOILS, Settings, assert_fails, autosave, autosaves, day,
    file_of, listed_days, names, played, sorted, spoil,
};

fn latest_day(slots: &Slots) -> (u32, bool) {
    let (hero, report) = slots.load_latest::<Hero>().unwrap();
    (hero.day, report.recovered.is_some())
}

#[test]
fn the_newest_three_stay_though_each_is_saved_through_fresh_slots() {
    let (disk, slots) = played([]);
    autosave(&slots, 1).unwrap();
    for day in 2..=12 {
        let slots = Slots::on(disk.clone());
        autosave(&slots, day).unwrap();
    }
    assert_eq!(listed_days(&slots), [12, 11, 10]);
    assert_eq!(latest_day(&slots), (12, false));
}

#[test]
fn the_number_kept_can_be_set() {
    let slots = played([]).1.with_autosaves_kept(NonZeroUsize::MIN);
    (1..=3).for_each(|day| drop(autosave(&slots, day).unwrap()));
    assert_eq!(listed_days(&slots), [3]);
}

#[test]
fn damaged_autosaves_are_kept_and_push_out_no_valid_one() {
    for how in SPOILS {
        let (disk, slots) = played([]);
        let mut saved = autosaves(&slots, 1..=3);
        saved[1..].iter().for_each(|slot| drop(spoil(&disk, &file_of(slot), how)));
        assert_eq!(latest_day(&slots), (1, true));
        saved.extend(autosaves(&slots, [4]));
        assert_eq!(latest_day(&slots), (4, false));
        saved.extend(autosaves(&slots, [5]));
        assert_eq!(names(&disk).len(), 5);
        saved.extend(autosaves(&slots, [6]));
        assert_eq!(names(&disk), sorted(saved[1..].iter().map(|slot| file_of(slot))));
    }
}

#[test]
fn autosaves_made_while_the_cloud_is_offline_are_still_the_newest_when_it_returns() {
    let (disk, slots) = played([]);
    (1..=9).for_each(|day| drop(autosave(&slots, day).unwrap()));
    let offline = names(&disk);
    offline.iter().for_each(|name| disk.inject(Trouble::Unreadable { name: name.clone() }));
    (10..=14).for_each(|day| drop(autosave(&slots, day).unwrap()));
    assert!(offline.iter().all(|name| disk.get(name).is_some()));
    disk.heal();
    assert_eq!(latest_day(&slots), (14, false));
}

#[test]
fn rotation_leaves_alone_what_is_not_its_own() {
    let (disk, slots) = played([]);
    let saved_over = autosave(&slots, 1).unwrap();
    slots.save(&saved_over, &Hero { day: 2 }).unwrap();
    slots.save("auto-0", &Hero { day: 3 }).unwrap();
    slots.autosave("auto-1", &Hero { day: 4 }, &Details::default()).unwrap();
    slots.autosave("auto", &Settings { volume: 1 }, &Details::default()).unwrap();
    slots.autosave("auto", &BetaHero { day: 6, gold: 0 }, &Details::default()).unwrap();
    disk.put("auto-1 (1).sav", disk.get(&format!("{saved_over}.sav.bak")).unwrap());
    spoil(&disk, &format!("{}.sav", autosave(&slots, 7).unwrap()), NEXT_FORMAT);
    let others = names(&disk);
    (8..=14).for_each(|day| drop(autosave(&slots, day).unwrap()));
    assert!(others.iter().all(|name| disk.get(name).is_some()));
    assert_eq!(names(&disk).len(), others.len() + 3);
}

#[test]
fn the_last_autosave_from_before_a_migration_stays() {
    let (_, slots) = played([]);
    (1..=3).for_each(|day| drop(autosave(&slots, day).unwrap()));
    for day in 4..=9 {
        slots.autosave("auto", &BetaHero { day, gold: 0 }, &Details::default()).unwrap();
    }
    assert_eq!(listed_days(&slots), [9, 8, 7, 3]);
}

#[test]
fn a_slot_named_like_the_series_does_not_stop_autosaves() {
    let (_, slots) = played([]);
    slots.save("Auto", &Hero { day: 1 }).unwrap();
    slots.save("AUTO-3", &Hero { day: 2 }).unwrap();
    let slot = autosave(&slots, 3).unwrap();
    assert_eq!(["Auto", "AUTO-3", &slot].map(|slot| day(&slots, slot)), [1, 2, 3]);
}

#[test]
fn file_times_change_neither_the_latest_nor_the_rotation() {
    let folder = tempfile::tempdir().unwrap();
    let slots = Slots::open(&folder).unwrap();
    for day in 1..=6 {
        let slot = autosave(&slots, day).unwrap();
        let file = File::options().write(true).open(folder.path().join(slot + ".sav")).unwrap();
        let year = Duration::from_secs(365 * 24 * 3600);
        file.set_modified(SystemTime::UNIX_EPOCH + year * 3 - year * day).unwrap();
        assert_eq!(latest_day(&slots), (day, false));
    }
    assert_eq!(listed_days(&slots), [6, 5, 4]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 5, "with the lock and the last stamp");
}

#[test]
fn the_latest_is_the_last_save_of_any_slot() {
    let (_, slots) = played([]);
    assert_eq!(slots.latest().unwrap(), None);
    assert_fails!(slots.load_latest::<Hero>(), Error::NotFound);
    for (day, slot) in (1..).zip(["z", "a", "m", "z"]) {
        slots.save(slot, &Hero { day }).unwrap();
        assert_eq!(
            (slots.latest().unwrap().unwrap(), latest_day(&slots)),
            (slot.into(), (day, false))
        );
    }
    slots.delete("z").unwrap();
    assert_eq!(latest_day(&slots), (3, false));
}

#[test]
fn continuing_passes_over_records_of_another_kind() {
    let (_, slots) = played([1]);
    slots.save("settings", &Settings { volume: 3 }).unwrap();
    assert_eq!(latest_day(&slots), (1, false));
}

#[test]
fn continuing_says_when_the_newest_save_was_damaged() {
    for how in SPOILS {
        let (disk, slots) = played([1]);
        slots.save("other", &Hero { day: 2 }).unwrap();
        slots.save("slot", &Hero { day: 3 }).unwrap();
        spoil(&disk, "slot.sav", how);
        assert_eq!(latest_day(&slots), (2, true));
    }
}

#[test]
fn continuing_is_silent_about_a_damaged_autosave_that_was_older() {
    let (disk, slots) = played([]);
    spoil(&disk, &file_of(&autosaves(&slots, 1..=3)[0]), EMPTY);
    assert_eq!(latest_day(&slots), (3, false));
}
