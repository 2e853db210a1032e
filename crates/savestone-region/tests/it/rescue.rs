//! A rescue file is the only copy of its changes, and belongs on top of one generation.

use savestone_disk::SimDisk;
use savestone_region::{Error, StoreError, World};

use crate::game::{Piece, Tile, at, commit, open, packs};

fn refuse(mut world: World) {
    world.put(at("hours of work"), Tile("a castle".into())).unwrap();
    world.put(at("purse"), Piece { gold: -1, ..Piece::default() }).unwrap();
    assert!(matches!(world.commit(), Err(Error::Refused { rescue: Some(_), .. })));
}

#[test]
fn a_repair_that_is_refused_leaves_the_rescue_file_as_it_was() {
    let disk = SimDisk::new();
    refuse(open(&disk));
    let before = disk.files();
    let result = open(&disk).load_rescue(|world| {
        world.remove(&at("hours of work"));
        Ok(())
    });
    assert!(matches!(result, Err(Error::Refused { rescue: Some(_), .. })));
    assert!(disk.files() == before);
}

#[test]
fn a_refused_first_commit_is_never_mixed_into_a_world_begun_since() {
    let disk = SimDisk::new();
    refuse(open(&disk));
    commit(&mut open(&disk), &[("a", "another start")]);
    let result = open(&disk).load_rescue(|world| world.put(at("purse"), Piece::default()));
    assert!(matches!(result, Err(Error::Store(StoreError::WrongWorld(_)))));
}

#[test]
fn a_damaged_rescue_file_hides_no_older_one() {
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("a", "1")]);
    (0..2).for_each(|_| refuse(open(&disk)));
    let mut world = open(&disk);
    disk.put(&world.rescues().unwrap()[0], [0; 200]);
    world.load_rescue(|world| world.put(at("purse"), Piece::default())).unwrap();
    assert!(world.contains(&at("hours of work")));
}

#[test]
fn a_discarded_rescue_file_lets_go_of_its_generation() {
    let disk = SimDisk::new();
    let base = commit(&mut open(&disk), &[("a", "1")]);
    refuse(open(&disk));
    let mut world = open(&disk);
    (2..9).for_each(|round| _ = commit(&mut world, &[("a", &round.to_string())]));
    assert!(packs(&disk).contains(&base));
    assert!(matches!(world.discard_rescue(&base), Err(Error::Store(StoreError::NotFound))));
    world.discard_rescue(&world.rescues().unwrap()[0]).unwrap();
    commit(&mut world, &[("a", "9")]);
    assert!(!packs(&disk).contains(&base) && world.rescues().unwrap().is_empty());
}
