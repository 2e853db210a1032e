//! A read that fails for a while costs nothing for good.

use savestone_disk::{SimDisk, Trouble};
use savestone_region::{Details, Error};

use crate::game::{Piece, at, commit, open, options, packs, tile};

#[test]
fn the_details_outlast_a_failed_read_just_after_a_commit() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    world.set_details(Details::titled("The old mill"));
    let name = commit(&mut world, &[("a", "1")]);
    disk.inject(Trouble::Unreadable { name });
    commit(&mut world, &[("a", "2")]);
    disk.heal();
    assert_eq!(world.view().details().unwrap().title, "The old mill");
}

#[test]
fn a_rollback_keeps_a_generation_that_cannot_be_read_just_then() {
    let disk = SimDisk::new();
    let files = ["1", "2", "3"].map(|text| commit(&mut open(&disk), &[("a", text)]));
    let all = options(&disk).generations().unwrap();
    let mut world = open(&disk);
    disk.inject(Trouble::Unreadable { name: files[1].clone() });
    assert!(world.roll_back(all[2].generation).unwrap().is_pruning_paused);
    disk.heal();
    assert_eq!(tile(&options(&disk).view_at(all[1].generation).unwrap(), "a"), "2");
}

/// A world whose second commit was refused, and the file of its first.
fn refused() -> (SimDisk, String) {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    let base = commit(&mut world, &[("a", "1")]);
    world.put(at("purse"), Piece { gold: -1, ..Piece::default() }).unwrap();
    assert!(matches!(world.commit(), Err(Error::Refused { rescue: Some(_), .. })));
    drop(world);
    (disk, base)
}

#[test]
fn a_rescue_file_that_cannot_be_read_keeps_its_generation() {
    let (disk, base) = refused();
    disk.inject(Trouble::Unreadable { name: "1.rescue".into() });
    (2..9).for_each(|n| _ = commit(&mut open(&disk), &[("a", &n.to_string())]));
    disk.heal();
    commit(&mut open(&disk), &[("a", "last")]);
    assert_eq!((packs(&disk).len(), &packs(&disk)[0]), (4, &base));
}

#[test]
fn a_rescue_file_whose_generation_is_gone_does_not_stop_pruning() {
    let (disk, base) = refused();
    (2..6).for_each(|n| _ = commit(&mut open(&disk), &[("a", &n.to_string())]));
    savestone_disk::remove(&disk, &base).unwrap();
    (6..9).for_each(|n| _ = commit(&mut open(&disk), &[("a", &n.to_string())]));
    assert_eq!(packs(&disk).len(), 3);
}
