//! A rescue file is the only copy of its changes, and belongs on top of one generation.

use savestone_disk::SimDisk;
use savestone_region::{Error, StoreError, World};

use crate::game::{Piece, Tile, at, commit, open};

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
