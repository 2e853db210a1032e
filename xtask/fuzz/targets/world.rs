//! A world with forged manifests, indexes, chunks and `CURRENT`: read, committed to and compacted.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use savestone_disk::SimDisk;
use savestone_fuzz::{Edit, forge};
use savestone_migrate::record;
use savestone_region::{Key, Options, World};
use serde::{Deserialize, Serialize};

#[record(kind = "tile")]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Tile(u32);

fn options(disk: &SimDisk) -> Options {
    World::on(disk.clone()).kind::<Tile>()
}

/// Four generations, with a removal and a rollback.
static PLAYED: LazyLock<SimDisk> = LazyLock::new(|| {
    let disk = SimDisk::new();
    let (mut world, _) = options(&disk).open().unwrap();
    for name in ["a", "ab", "é"] {
        world.put(Key::location(name), Tile(1)).unwrap();
    }
    world.remove(&Key::location("é"));
    let first = world.commit().unwrap().generation.unwrap();
    world.remove(&Key::location("ab"));
    world.put(Key::location("b"), Tile(2)).unwrap();
    world.commit().unwrap();
    world.roll_back(first).unwrap();
    *world.get_mut(&Key::location("a")).unwrap().unwrap() = Tile(3);
    world.commit().unwrap();
    disk
});

fuzz_target!(|edits: Vec<Edit<'_>>| {
    let disk = forge(&PLAYED, &edits);
    let options = options(&disk);
    let key = Key::location("a");
    for view in [options.view().map(|(view, _)| view), options.salvage()].into_iter().flatten() {
        drop((view.verify(), view.stubs(), view.details()));
        drop((view.read::<Tile>(&key), view.older_copy::<Tile>(&key)));
    }
    let opened = options.open();
    assert!(opened.is_ok() || !edits.is_empty());
    let Ok((mut world, _)) = opened else { return };
    if let Some(oldest) = world.generations().ok().and_then(|mut all| all.pop()) {
        drop(options.view_at(oldest.generation));
    }
    let new = Key::location("new");
    if world.put(new.clone(), Tile(4)).and_then(|()| world.commit()).is_ok() {
        drop(world.compact());
        if let Ok((view, _)) = options.view() {
            assert_eq!(view.read::<Tile>(&new).unwrap().unwrap().into_inner(), Tile(4));
        }
    }
});
