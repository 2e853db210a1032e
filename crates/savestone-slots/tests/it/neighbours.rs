//! Other writers, and files that are not ours, in a real folder.

use std::collections::BTreeSet;
use std::{fs, thread};

use savestone_disk::Folder;
use savestone_slots::{Error, Slots};

use crate::game::{Hero, assert_fails, autosave, day};

#[test]
fn threads_that_share_the_slots_take_turns() {
    let folder = tempfile::tempdir().unwrap();
    let slots = &Slots::open(&folder).unwrap();
    let save = |day| slots.save("slot", &Hero { day }).unwrap().sequence;
    let mut sequences = thread::scope(|scope| {
        [1, 2, 3].map(|day| scope.spawn(move || [day; 5].map(save))).map(|it| it.join().unwrap())
    });
    sequences.as_flattened_mut().sort_unstable();
    assert!(sequences.as_flattened().is_sorted_by(|earlier, later| earlier < later));
    assert_eq!(slots.file("slot").unwrap().header().lineage.depth, 14);
}

#[test]
fn two_instances_save_wholly_or_are_locked_out() {
    let folder = tempfile::tempdir().unwrap();
    Slots::open(&folder).unwrap().save("slot", &Hero { day: 1 }).unwrap();
    let play = |own| {
        let slots = Slots::open(&folder).unwrap();
        let mut sequences = Vec::new();
        while sequences.len() < 10 {
            match slots.save("slot", &Hero { day: own }) {
                Ok(saved) => sequences.push(saved.sequence),
                locked => assert_fails!(locked, Error::Locked),
            }
            assert!(matches!(day(&slots, "slot"), 1 | 2));
        }
        sequences
    };
    let sequences = thread::scope(|scope| {
        [1, 2].map(|own| scope.spawn(move || play(own))).map(|it| it.join().unwrap())
    });
    let sequences = BTreeSet::from_iter(sequences.concat());
    let last = Slots::open(&folder).unwrap().file("slot").unwrap().header().sequence;
    assert_eq!((sequences.len(), sequences.last()), (20, Some(&last)));
}

#[test]
fn a_locked_folder_loads_and_refuses_every_change() {
    let folder = tempfile::tempdir().unwrap();
    let slots = Slots::open(&folder).unwrap();
    slots.save("slot", &Hero { day: 1 }).unwrap();
    let lock = savestone_store::lock(&Folder::new(&folder)).unwrap();
    assert_fails!(slots.save("slot", &Hero { day: 2 }), Error::Locked);
    assert_fails!(autosave(&slots, 2), Error::Locked);
    assert_fails!(slots.delete("slot"), Error::Locked);
    assert_eq!(day(&slots, "slot"), 1);
    drop(lock);
    slots.delete("slot").unwrap();
}

#[test]
fn stray_files_are_neither_listed_nor_removed() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let slots = Slots::open(&folder).unwrap();
    slots.save("slot", &Hero { day: 1 }).unwrap();
    fs::copy(path("slot.sav"), path("slot (1).sav")).unwrap();
    fs::create_dir(path("folder.sav")).unwrap();
    fs::write(path("slot.sav.savestone-tmp"), "left by a crash").unwrap();
    let strays =
        ["._slot.sav", ".DS_Store", "slot.sav.tmp", "slot.sav.v01", "slot.png", "junk.sav"];
    let mut strays = Vec::from(strays.map(path));
    strays.push(path("folder.sav").join("slot.sav"));
    #[cfg(target_os = "linux")]
    strays.push(
        folder
            .path()
            .join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff.sav")),
    );
    strays.iter().for_each(|stray| fs::write(stray, "theirs").unwrap());

    let entries = slots.list().unwrap().into_iter().map(|it| (it.slot, it.header.is_ok()));
    let expected = [("slot", true), ("slot (1)", true)];
    assert_eq!(Vec::from_iter(entries), expected.map(|(slot, is_ok)| (slot.to_owned(), is_ok)));
    (2..=6).for_each(|day| drop(autosave(&slots, day).unwrap()));
    slots.delete("slot").unwrap();
    assert_eq!(day(&slots, "slot (1)"), 1);
    assert!(strays.iter().all(|stray| fs::read(stray).unwrap() == b"theirs"));
    assert!(!path("slot.sav.savestone-tmp").exists());
}

#[test]
#[cfg(unix)]
fn a_link_to_a_drive_that_is_away_is_neither_missing_nor_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("slot.sav");
    std::os::unix::fs::symlink("away/slot.sav", &link).unwrap();
    let slots = Slots::open(&folder).unwrap();
    assert_fails!(slots.load::<Hero>("slot"), Error::Unreadable(_));
    assert_fails!(slots.load_latest::<Hero>(), Error::Unreadable(_));
    assert_fails!(slots.save("slot", &Hero { day: 1 }), Error::Unreadable(_));
    assert!(link.is_symlink());
}

#[test]
fn the_folder_is_made_by_the_first_save_and_may_not_be_a_file() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join("game/saves");
    let slots = Slots::open(&folder).unwrap();
    assert_fails!(slots.load::<Hero>("slot"), Error::NotFound);
    assert!(!folder.exists());
    slots.save("slot", &Hero { day: 1 }).unwrap();
    assert_fails!(Slots::open(folder.join("slot.sav")), Error::Unreadable(_));
}
