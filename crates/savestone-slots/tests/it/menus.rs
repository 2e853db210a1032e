//! What a save menu does besides saving: create, rename and delete.

use savestone_disk::{Disk, SimDisk, Trouble};
use savestone_slots::{Details, Error, Slots, Standing};

use crate::game::{
    BetaHero, EMPTY, Hero, SPOILS, Settings, assert_fails, autosaves, day, files, listed,
    listed_days, names, played, spoil,
};
use crate::life::{Run, WAYS, Way};

#[test]
fn creating_takes_only_a_free_name() {
    let (disk, slots) = played([1]);
    let create = |slot| slots.create(slot, &Hero { day: 2 }, &Details::titled("Mill"));
    create("free").unwrap();
    assert_eq!((day(&slots, "free"), &*slots.file("free").unwrap().header().title), (2, "Mill"));
    slots.save("beta", &BetaHero { day: 1, gold: 0 }).unwrap();
    slots.save("settings", &Settings { volume: 1 }).unwrap();
    let before = files(&disk);
    for taken in ["slot", "SLOT", "free", "beta", "settings"] {
        assert_fails!(create(taken), Error::NameTaken { .. });
    }
    assert_eq!(files(&disk), before);
}

#[test]
fn creating_refuses_a_damaged_slot_and_takes_a_deleted_one() {
    for how in SPOILS {
        let (disk, slots) = played(1..=2);
        spoil(&disk, "slot.sav", how);
        let create = || slots.create("slot", &Hero { day: 3 }, &Details::default());
        assert_fails!(create(), Error::NameTaken { .. });
        disk.remove("slot.sav").unwrap();
        create().unwrap();
        assert_eq!(day(&slots, "slot"), 3);
    }
}

#[test]
fn a_renamed_slot_takes_its_history_along() {
    for to in ["boss", "Slot"] {
        let run = Run::first(Way::Named).play(1..=2).relaunch().play(101..=102);
        let before = files(&run.disk);
        run.slots.rename("slot", to).unwrap();
        let expected =
            before.into_iter().map(|(name, bytes)| (name.replacen("slot", to, 1), bytes));
        assert_eq!(files(&run.disk.crash(0)), expected.collect());
        assert_eq!(run.slots.load_from::<Hero>(to, Standing::Backup).unwrap().0.day, 101);
        assert_eq!(listed(&run.resumed(102).slots), [to]);
    }
}

#[test]
fn a_rename_that_is_refused_changes_nothing() {
    let (disk, slots) = played(1..=2);
    ["other", "broken"].iter().for_each(|slot| drop(slots.save(slot, &Hero { day: 3 }).unwrap()));
    spoil(&disk, "broken.sav", EMPTY);
    let before = files(&disk);
    for taken in ["other", "OTHER", "broken"] {
        assert_fails!(slots.rename("slot", taken), Error::NameTaken { .. });
    }
    assert_fails!(slots.rename("slot", "a/b"), Error::BadName(_));
    assert_fails!(slots.rename("missing", "free"), Error::NotFound);
    assert_fails!(slots.rename("broken", "free"), Error::Damaged(_));
    slots.rename("slot", "slot").unwrap();
    assert_eq!(files(&disk), before);
}

#[test]
fn a_renamed_autosave_leaves_the_rotation() {
    let (_, slots) = played([]);
    slots.rename(&autosaves(&slots, [1])[0], "keeper").unwrap();
    autosaves(&slots, 2..=9);
    assert_eq!(listed_days(&slots), [9, 8, 7, 1]);
}

#[test]
fn a_power_cut_in_a_rename_leaves_the_save_under_one_name() {
    let (start, _) = played(1..=2);
    // An earlier cut may have left the replaced save where it was.
    (0..4)
        .map(|seed| start.crash(seed))
        .chain([start.fork()])
        .for_each(|it| cut_each_step_of_a_rename(&it));
}

fn cut_each_step_of_a_rename(start: &SimDisk) {
    for operation in 0.. {
        let disk = start.fork();
        disk.inject(Trouble::FailFrom { operation });
        let is_done = Slots::on(disk.clone()).rename("slot", "boss").is_ok();
        for slots in (0..8).map(|seed| Slots::on(disk.crash(seed))) {
            assert_eq!(listed_days(&slots), [2], "at {operation}");
        }
        if is_done {
            break;
        }
    }
}

#[test]
fn deleting_a_series_takes_every_playthroughs_autosaves_and_nothing_else() {
    let run = Run::first(Way::Autosave).play(1..=3).relaunch().play(101..=103);
    run.slots.save("auto", &Hero { day: 201 }).unwrap();
    run.slots.save("auto-7", &Hero { day: 202 }).unwrap();
    run.slots.autosave("auto-save", &Hero { day: 203 }, &Details::default()).unwrap();
    run.slots.delete_series("auto").unwrap();
    assert_eq!(Run::on(run.disk.crash(0), Way::Autosave).days(), [201, 202, 203]);
    assert_fails!(run.slots.delete_series("auto"), Error::NotFound);
}

#[test]
fn deleting_a_playthrough_takes_all_its_saves_and_no_others() {
    for (way, doomed) in WAYS.into_iter().flat_map(|way| [(way, 0), (way, 1)]) {
        let mut run = Run::first(way);
        let playthroughs = [0, 1].map(|game| {
            run = run.relaunch().play(game * 100..game * 100 + 4);
            run.slots
                .save(&format!("game {game}"), &Hero { day: game * 100 + 4 })
                .unwrap()
                .playthrough
        });
        let mut others = run.days();
        others.retain(|day| *day as usize / 100 != doomed);
        run.slots.delete_playthrough(playthroughs[doomed]).unwrap();
        assert_eq!(run.days(), others);
        assert_fails!(run.slots.delete_playthrough(playthroughs[doomed]), Error::NotFound);
        run.resumed(*others.last().unwrap());
    }
}

#[test]
fn a_playthrough_is_not_half_deleted_while_a_file_is_unreadable() {
    let (disk, slots) = played(1..=2);
    let playthrough = slots.save("other", &Hero { day: 3 }).unwrap().playthrough;
    disk.inject(Trouble::Unreadable { name: "slot.sav.bak".into() });
    assert_fails!(slots.delete_playthrough(playthrough), Error::Unreadable(_));
    assert_eq!(names(&disk), ["other.sav", "slot.sav", "slot.sav.bak"]);
}
