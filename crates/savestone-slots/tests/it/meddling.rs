//! What players, file managers and other programs do to the folder.

use savestone_disk::{Disk, Operation, Trouble};
use savestone_slots::{Error, ForkCause, Slots, Standing};

use crate::game::{
    EMPTY, Hero, ROT_IN_HEADER, SPOILS, assert_fails, autosaves, day, file_of, files,
    killed_before_publishing, listed, names, played, spoil,
};
use crate::life::{Run, WAYS, Way};

#[test]
fn an_old_save_pasted_over_a_slot_loads_and_the_newer_backup_is_reported_and_stays() {
    let old = Run::first(Way::Named).play(1..=2);
    let run = old.relaunch().resumed(2).play(3..=9).relaunch();
    run.disk.put("slot.sav", old.disk.get("slot.sav").unwrap());
    assert_eq!(run.resume().1.forks.len(), 1);
    let (hero, report) = run.slots.load::<Hero>("slot").unwrap();
    let [fork] = &report.forks[..] else { panic!("{report:?}") };
    assert_eq!(
        (hero.day, fork.place.standing, fork.cause),
        (2, Standing::Backup, ForkCause::PastedCopy)
    );
    run.play(103..=120).relaunch().resumed(120).play(121..=125).assert_keeps(&[8]);
}

#[test]
fn a_save_that_the_player_deleted_is_gone_but_for_its_backup_on_request() {
    let (disk, slots) = played([]);
    slots.save("other", &Hero { day: 1 }).unwrap();
    (2..=3).for_each(|day| drop(slots.save("slot", &Hero { day }).unwrap()));
    disk.remove("slot.sav").unwrap();
    assert_fails!(slots.load::<Hero>("slot"), Error::NotFound);
    assert_eq!(listed(&slots), ["other"]);
    let run = Run::on(disk, Way::Named).resumed(1);
    assert_eq!(run.slots.load_from::<Hero>("slot", Standing::Backup).unwrap().0.day, 2);
    slots.restore("slot", Standing::Backup).unwrap();
    assert_eq!(day(&slots, "slot"), 2);
}

#[test]
fn a_save_that_the_player_renamed_is_listed_once() {
    let run = Run::first(Way::Named).play(1..=2);
    run.disk.rename("slot.sav", "mine.sav").unwrap();
    assert_eq!(listed(&run.relaunch().resumed(2).slots), ["mine"]);
}

#[test]
fn a_save_that_really_was_interrupted_is_listed_and_continues() {
    for saves in [1, 2] {
        let save = |slots: &Slots| drop(slots.save("slot", &Hero { day: 9 }));
        let run = Run::on(killed_before_publishing(&played(1..=saves).0, save), Way::Named);
        assert_eq!((run.disk.get("slot.sav"), listed(&run.slots)), (None, vec!["slot".into()]));
        let (day, report) = run.resume();
        assert_eq!((day, report.recovered.unwrap().damage), (saves, None));
        let run = run.play([3]).resumed(3);
        assert_eq!(names(&run.disk), ["slot.sav", "slot.sav.bak"]);
    }
}

#[test]
fn the_latest_continues_after_two_slots_were_unreadable_in_turn() {
    let mut run = Run::first(Way::Named);
    ["a", "b"].iter().for_each(|slot| drop(run.slots.save(slot, &Hero { day: 1 }).unwrap()));
    for (day, (away, slot)) in (2..).zip([("a", "b"), ("b", "a"), ("a", "b"), ("b", "c")]) {
        run = run.relaunch();
        run.disk.inject(Trouble::Unreadable { name: file_of(away) });
        run.slots.save(slot, &Hero { day }).unwrap();
        run = run.relaunch().resumed(day);
    }
}

#[test]
fn the_latest_continues_after_autosaves_were_unreadable_and_the_clock_went_back() {
    let run = Run::first(Way::Autosave).at_hour(9).play(1..=3).relaunch().at_hour(1);
    names(&run.disk).into_iter().for_each(|name| run.disk.inject(Trouble::Unreadable { name }));
    run.play([4]).relaunch().resumed(4).assert_keeps(&[3]);
}

#[test]
fn a_damaged_header_costs_neither_the_body_nor_a_false_report() {
    for way in WAYS {
        let run = Run::first(way);
        let old = run.save(&Hero { day: 1 }).slot;
        run.slots.save("new", &Hero { day: 2 }).unwrap();
        spoil(&run.disk, &file_of(&old), ROT_IN_HEADER);
        let run = run.relaunch().resumed(2);
        assert_eq!(day(&run.slots, &old), 1);
        spoil(&run.disk, "new.sav", ROT_IN_HEADER);
        assert_eq!(listed(&run.resumed(2).slots), ["new", &old]);
    }
}

#[test]
fn a_ruined_old_slot_is_not_reported_once_the_game_has_saved_again() {
    for (way, how) in WAYS.into_iter().flat_map(|way| SPOILS.map(|how| (way, how))) {
        let run = Run::first(way);
        run.slots.save("old", &Hero { day: 1 }).unwrap();
        let run = run.play([2]);
        spoil(&run.disk, "old.sav", how);
        assert_eq!(run.resume().0, 2);
        run.play([3]).relaunch().resumed(3);
    }
}

#[test]
fn another_programs_file_is_not_ours_but_an_empty_or_zeroed_one_is() {
    for way in WAYS {
        let run = Run::first(way);
        run.disk.put("tool.sav", "[window]\nwidth = 800\n");
        assert_fails!(run.slots.load_latest::<Hero>(), Error::NotFound);
        assert_eq!((run.slots.latest().unwrap(), listed(&run.slots)), (None, vec![]));
        let run = run.play(1..=5).resumed(5);
        assert_eq!(run.disk.get("tool.sav").unwrap(), b"[window]\nwidth = 800\n");
    }
    for how in [EMPTY, |bytes: &mut Vec<u8>| bytes.fill(0)] {
        let (disk, slots) = played([1]);
        spoil(&disk, "slot.sav", how);
        assert_fails!(slots.load_latest::<Hero>(), Error::Damaged(_));
    }
}

#[test]
#[cfg(unix)]
fn a_linked_save_stays_a_link_and_its_target_is_saved() {
    let (folder, drive) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    Slots::open(&drive).unwrap().save("kept", &Hero { day: 1 }).unwrap();
    let link = folder.path().join("slot.sav");
    std::os::unix::fs::symlink(drive.path().join("kept.sav"), &link).unwrap();
    let slots = Slots::open(&folder).unwrap();
    assert_eq!(day(&slots, "slot"), 1);
    (2..=4).for_each(|day| drop(slots.save("slot", &Hero { day }).unwrap()));
    assert!(link.is_symlink());
    assert_eq!(day(&Slots::open(&drive).unwrap(), "kept"), 4);
    assert_eq!(slots.load_from::<Hero>("slot", Standing::Backup).unwrap().0.day, 3);
}

#[test]
#[cfg(unix)]
fn a_linked_folder_whose_target_is_away_is_unreadable_and_not_empty() {
    let home = tempfile::tempdir().unwrap();
    let path = |name| home.path().join(name);
    std::fs::create_dir(path("drive")).unwrap();
    std::os::unix::fs::symlink(path("drive"), path("link")).unwrap();
    let folders = [path("link"), path("link/saves")];
    let opened = folders.each_ref().map(|folder| Slots::open(folder).unwrap());
    opened.iter().for_each(|slots| drop(slots.save("slot", &Hero { day: 1 }).unwrap()));
    std::fs::rename(path("drive"), path("away")).unwrap();
    for (folder, slots) in folders.iter().zip(&opened) {
        assert_fails!(Slots::open(folder), Error::Unreadable(_));
        assert_fails!(slots.load::<Hero>("slot"), Error::Unreadable(_));
        assert_fails!(slots.load_latest::<Hero>(), Error::Unreadable(_));
        assert_fails!(
            slots.save("slot", &Hero { day: 2 }),
            Error::Unreadable(_) | Error::Unwritable(_)
        );
    }
    assert!(!path("drive").exists());
}

#[test]
fn a_name_that_the_file_system_decomposes_is_still_its_own_slot_and_series() {
    let (disk, slots) = played([]);
    for day in 1..=6 {
        slots.save("Zo\u{eb}", &Hero { day }).unwrap();
        slots.autosave("Ren\u{e9}e", &Hero { day }, &savestone_slots::Details::default()).unwrap();
        for name in names(&disk).into_iter().filter(|it| it.contains(['\u{eb}', '\u{e9}'])) {
            let apart = name.replace('\u{eb}', "e\u{308}").replace('\u{e9}', "e\u{301}");
            disk.rename(&name, &apart).unwrap();
        }
    }
    assert_eq!((names(&disk).len(), &*listed(&slots)[1]), (5, "Zo\u{eb}"));
    assert_eq!(["Zo\u{eb}", "Zoe\u{308}"].map(|slot| day(&slots, slot)), [6, 6]);
    slots.delete("Zo\u{eb}").unwrap();
    slots.delete_series("Ren\u{e9}e").unwrap();
    assert!(names(&disk).is_empty());
}

#[test]
fn a_players_copy_loads_and_saves_but_does_not_win_continue() {
    for way in WAYS {
        for pattern in ["Copy of *", "* - Copy", "* (1)", "*.sav", "a"] {
            let run = Run::first(way).play([1]);
            let original = run.save(&Hero { day: 2 }).slot;
            let copy = pattern.replace('*', &original);
            run.disk.put(&file_of(&copy), run.disk.get(&file_of(&original)).unwrap());
            assert_eq!(run.resume().1.slot, original);
            let run = run.resumed(2).play(3..=9).resumed(9).play(10..=14);
            assert!(listed(&run.slots).contains(&copy));
            assert_eq!(day(&run.slots, &copy), 2);
            run.slots.save(&copy, &Hero { day: 20 }).unwrap();
            assert_eq!(day(&run.slots, &copy), 20);
            run.slots.delete(&copy).unwrap();
        }
    }
}

#[test]
fn a_save_that_fails_at_any_rename_changes_nothing_or_keeps_both_saves() {
    for way in WAYS {
        let start = Run::first(way).play([1]).relaunch().resumed(1).play(2..=5);
        let attempt = |trouble: Option<Trouble>| {
            let run = start.relaunch().resumed(5);
            let skipped = run.disk.log().len();
            trouble.into_iter().for_each(|it| run.disk.inject(it));
            let result = match way {
                Way::Named => run.slots.save("slot", &Hero { day: 6 }).map(|it| it.slot),
                Way::Autosave => crate::game::autosave(&run.slots, 6),
            };
            (run.disk.log().split_off(skipped), result, run)
        };
        let mut failures = 0;
        for (operation, step) in attempt(None).0.into_iter().enumerate() {
            if let Operation::Rename(..) = step {
                let (_, result, run) = attempt(Some(Trouble::FailOnce { operation }));
                if result.is_ok() {
                    run.relaunch().resumed(6).assert_keeps(&[5]);
                } else {
                    assert_fails!(result, Error::Unwritable(_));
                    assert_eq!(files(&run.disk), files(&start.disk), "{step}");
                    failures += 1;
                }
            }
        }
        assert_eq!(failures, if way == Way::Named { 2 } else { 1 });
    }
}

#[test]
fn a_file_that_another_program_briefly_has_open_is_waited_for() {
    let (disk, slots) = played(1..=2);
    let last = autosaves(&slots, [3]).remove(0);
    let in_use = |slot, attempts| disk.inject(Trouble::InUse { name: file_of(slot), attempts });
    in_use(&last, 3);
    assert_eq!(slots.load_latest::<Hero>().unwrap().0.day, 3);
    in_use("slot", 3);
    assert_eq!(day(&slots, "slot"), 2);
    in_use("slot", 3);
    slots.save("slot", &Hero { day: 4 }).unwrap();
    in_use("slot", usize::MAX);
    assert_fails!(slots.load::<Hero>("slot"), Error::Unreadable(_));
}

#[test]
fn a_save_does_not_reuse_the_stamp_in_a_files_name_though_the_clock_is_behind() {
    let (disk, slots) = played([1]);
    let old = disk.get("slot.sav").unwrap();
    slots.save("slot", &Hero { day: 2 }).unwrap();
    let replaced = disk.get("slot.sav").unwrap();
    slots.save("slot", &Hero { day: 3 }).unwrap();
    // A power cut has undone the move to the backup, and the player has pasted over day 3.
    let id = slots.file("slot").unwrap().header().lineage.id;
    disk.remove("slot.sav.bak").unwrap();
    disk.put(&format!("slot.sav.replaced-{id}"), replaced);
    disk.put("slot.sav", old);
    Run::on(disk.fork(), Way::Named).at_hour(0).play([100]).assert_keeps(&[1, 2, 100]);
}
