//! A disk that fills, fails, is held by another program or loses power.

use std::collections::BTreeSet;
use std::io::ErrorKind;

use savestone_disk::{Operation, SimDisk, Trouble};
use savestone_slots::{Error, Slots, Standing};

use crate::game::{
    BetaHero, Hero, assert_fails, autosave, autosaves, day, file_of, files, names, played,
};

fn operations(disk: &SimDisk, act: impl FnOnce(&Slots)) -> Vec<Operation> {
    let disk = disk.fork();
    act(&Slots::on(disk.clone()));
    disk.log()
}

/// Stops `act` before each of its operations in turn. `check` gets the disk as a kill leaves it,
/// and whether `act` had succeeded.
fn interrupted(disk: &SimDisk, act: impl Fn(&Slots) -> bool, mut check: impl FnMut(SimDisk, bool)) {
    for operation in 0..=operations(disk, |slots| assert!(act(slots))).len() {
        let disk = disk.fork();
        disk.inject(Trouble::FailFrom { operation });
        let succeeded = act(&Slots::on(disk.clone()));
        check(disk.fork(), succeeded);
    }
}

fn after_power_cuts(disk: &SimDisk) -> impl Iterator<Item = Slots> {
    (0..12).map(|seed| Slots::on(disk.crash(seed)))
}

#[test]
fn a_full_disk_changes_nothing_and_saving_works_once_space_returns() {
    let (disk, slots) = played(1..=2);
    (3..=5).for_each(|day| drop(autosave(&slots, day).unwrap()));
    let before = files(&disk);
    let used: u64 = before.values().map(|bytes| bytes.len() as u64).sum();
    let full = (0..before["slot.sav"].len() as u64).step_by(7).flat_map(|room| {
        let capacity_bytes = used + room;
        [Trouble::Full { capacity_bytes }, Trouble::FullAtSync { capacity_bytes }]
    });
    for trouble in full {
        disk.inject(trouble);
        for _ in 0..5 {
            for result in
                [slots.save("slot", &Hero { day: 6 }).map(|it| it.slot), autosave(&slots, 6)]
            {
                assert_fails!(result, Error::Unwritable(it) if it.kind() == ErrorKind::StorageFull);
            }
        }
        assert_eq!(files(&disk), before);
        disk.heal();
    }
    slots.save("slot", &Hero { day: 6 }).unwrap();
    assert_eq!(day(&slots, "slot"), 6);
}

#[test]
fn a_power_cut_in_a_save_and_another_in_the_next_leave_a_whole_state() {
    let save = |day| move |slots: &Slots| slots.save("slot", &Hero { day }).is_ok();
    interrupted(&played(1..=2).0, save(3), |disk, succeeded| {
        for slots in after_power_cuts(&disk) {
            assert!((2 + u32::from(succeeded)..=3).contains(&day(&slots, "slot")));
        }
        let disk = disk.crash(disk.fingerprint());
        let survivor = day(&Slots::on(disk.fork()), "slot");
        interrupted(&disk, save(4), |disk, succeeded| {
            for found in after_power_cuts(&disk).map(|slots| day(&slots, "slot")) {
                assert!(found == 4 || (found == survivor && !succeeded));
            }
        });
    });
}

#[test]
fn a_kill_and_then_a_power_cut_in_the_next_save_leave_a_whole_state() {
    let save = |day| move |slots: &Slots| slots.save("slot", &Hero { day }).is_ok();
    interrupted(&played(1..=2).0, save(3), |disk, _| {
        interrupted(&disk, save(4), |disk, _| {
            after_power_cuts(&disk).for_each(|slots| assert!(day(&slots, "slot") >= 2));
        });
    });
}

#[test]
fn a_kill_and_then_a_power_cut_keep_the_save_from_before_a_migration() {
    let save = |slots: &Slots| slots.save("slot", &BetaHero { day: 2, gold: 0 }).is_ok();
    interrupted(&played([1]).0, save, |disk, _| {
        interrupted(&disk, save, |disk, _| {
            for slots in after_power_cuts(&disk) {
                let history = slots.history("slot").unwrap();
                assert!(history.iter().any(|it| it.header.as_ref().unwrap().version == Some(1)));
            }
        });
    });
}

#[test]
fn an_interrupted_delete_never_brings_back_an_older_state() {
    let (disk, slots) = played(1..=2);
    (3..=4).for_each(|day| drop(slots.save("slot", &BetaHero { day, gold: 0 }).unwrap()));
    let delete = |slots: &Slots| matches!(slots.delete("slot"), Ok(()) | Err(Error::NotFound));
    let check = |disk: &SimDisk| {
        for slots in after_power_cuts(disk) {
            match slots.load::<BetaHero>("slot") {
                Ok((hero, _)) => assert_eq!(hero.day, 4),
                gone => assert_fails!(gone, Error::NotFound),
            }
        }
    };
    interrupted(&disk, delete, |disk, succeeded| {
        check(&disk);
        assert!(!succeeded || names(&disk.crash(0)).is_empty());
        interrupted(&disk, delete, |disk, _| check(&disk));
    });
}

#[test]
fn a_scanner_that_soon_lets_go_is_waited_for() {
    for name in ["slot.sav", "slot.sav.bak", "slot.sav.savestone-tmp"] {
        let (disk, slots) = played(1..=2);
        disk.inject(Trouble::Held { name: name.into(), attempts: 3 });
        slots.save("slot", &Hero { day: 3 }).unwrap();
        assert_eq!(day(&slots, "slot"), 3);
    }
}

#[test]
fn a_scanner_that_never_lets_go_is_an_error_with_the_save_intact() {
    let held = |name: &str| {
        let (disk, slots) = played(1..=2);
        let before = files(&disk);
        disk.inject(Trouble::Held { name: name.into(), attempts: usize::MAX });
        assert_fails!(slots.save("slot", &Hero { day: 3 }), Error::Unwritable(_));
        assert_eq!(disk.get("slot.sav").as_ref(), before.get("slot.sav"), "{name}");
    };
    std::thread::scope(|scope| {
        for name in ["slot.sav", "slot.sav.savestone-tmp"] {
            scope.spawn(move || held(name));
        }
    });
}

#[test]
fn a_scanner_that_never_lets_go_of_the_backup_costs_no_save() {
    let (disk, slots) = played(1..=2);
    disk.inject(Trouble::Held { name: "slot.sav.bak".into(), attempts: usize::MAX });
    slots.save("slot", &Hero { day: 3 }).unwrap();
    disk.heal();
    let history = slots.history("slot").unwrap().into_iter();
    let days = history.map(|it| slots.load_from::<Hero>("slot", it.standing).unwrap().0.day);
    assert_eq!(Vec::from_iter(days), [3, 2, 1]);
    assert_eq!(day(&slots, "slot"), 3);
    slots.save("slot", &Hero { day: 4 }).unwrap();
    assert_eq!(names(&disk), ["slot.sav", "slot.sav.bak"]);
}

#[test]
fn one_failed_operation_leaves_the_save_as_it_was() {
    let acts: [fn(&Slots) -> Result<_, Error>; 3] = [
        |slots| slots.save("slot", &Hero { day: 3 }),
        |slots| slots.save("slot", &BetaHero { day: 3, gold: 0 }),
        |slots| slots.restore("slot", Standing::Backup),
    ];
    let (start, _) = played(1..=2);
    for act in acts {
        for operation in 0..operations(&start, |slots| drop(act(slots))).len() {
            let disk = start.fork();
            disk.inject(Trouble::FailOnce { operation });
            if let Err(Error::Unwritable(_) | Error::Unreadable(_)) = act(&Slots::on(disk.clone()))
            {
                assert_eq!(
                    disk.get("slot.sav"),
                    start.get("slot.sav"),
                    "{}",
                    disk.log()[operation]
                );
            }
            for slots in after_power_cuts(&disk) {
                slots.load::<BetaHero>("slot").unwrap();
            }
        }
    }
}

#[test]
fn an_interrupted_restore_loses_neither_the_backup_nor_the_save() {
    let restore = |slots: &Slots| slots.restore("slot", Standing::Backup).is_ok();
    interrupted(&played(1..=2).0, restore, |disk, _| {
        for slots in after_power_cuts(&disk) {
            let history = slots.history("slot").unwrap().into_iter();
            let days =
                history.map(|it| slots.load_from::<Hero>("slot", it.standing).unwrap().0.day);
            assert_eq!(BTreeSet::from_iter(days), [1, 2].into());
        }
    });
}

#[test]
fn a_power_cut_while_a_failed_save_is_undone_keeps_the_state() {
    let (start, _) = played(1..=2);
    let save = |slots: &Slots| drop(slots.save("slot", &Hero { day: 3 }));
    let log = operations(&start, save);
    let publishes = |it: &Operation| matches!(it, Operation::Rename(_, to) if to == "slot.sav");
    let publishing = log.iter().position(publishes).unwrap();
    for later in 1..8 {
        let disk = start.fork();
        disk.inject(Trouble::FailOnce { operation: publishing });
        disk.inject(Trouble::FailFrom { operation: publishing + later });
        save(&Slots::on(disk.clone()));
        (0..64).for_each(|seed| assert_eq!(day(&Slots::on(disk.crash(seed)), "slot"), 2));
    }
}

#[test]
fn an_unreadable_save_is_not_taken_for_a_damaged_one() {
    let (disk, slots) = played(1..=2);
    let before = files(&disk);
    disk.inject(Trouble::Unreadable { name: "slot.sav".into() });
    assert_fails!(slots.load::<Hero>("slot"), Error::Unreadable(_));
    assert_fails!(slots.load_latest::<Hero>(), Error::Unreadable(_));
    assert_fails!(slots.save("slot", &Hero { day: 3 }), Error::Unreadable(_));
    assert_fails!(slots.import("slot", "{}"), Error::Unreadable(_));
    assert_fails!(slots.list().unwrap().remove(0).header, Error::Unreadable(_));
    assert_eq!(files(&disk), before);
}

#[test]
fn a_failed_file_sync_is_never_retried() {
    let (disk, slots) = played([1]);
    let is_sync = |it: &Operation| matches!(it, Operation::SyncFile(_));
    let log = operations(&disk, |slots| drop(slots.save("slot", &Hero { day: 2 })));
    let start = disk.log().len();
    disk.inject(Trouble::FailOnce { operation: log.iter().position(is_sync).unwrap() });
    assert_fails!(slots.save("slot", &Hero { day: 2 }), Error::Unwritable(_));
    assert_eq!(disk.log()[start..].iter().filter(|it| is_sync(it)).count(), 1);
    assert_eq!(names(&disk), ["slot.sav"]);
}

#[test]
fn a_failed_folder_sync_is_its_own_result_and_prunes_nothing() {
    let (disk, slots) = played([]);
    let saved = autosaves(&slots, 1..=3);
    let (calm, calm_slots) = played([]);
    autosaves(&calm_slots, 1..=4);
    assert_eq!(names(&calm).len(), 3);
    let log = calm.log().split_off(disk.log().len());
    let operation = log.iter().position(|it| *it == Operation::SyncFolder).unwrap();
    disk.inject(Trouble::FailOnce { operation });
    assert_fails!(autosave(&slots, 4), Error::NotDurable(_));
    assert!(saved.iter().all(|slot| disk.get(&file_of(slot)).is_some()));
    assert_eq!(names(&disk).len(), 4);
}
