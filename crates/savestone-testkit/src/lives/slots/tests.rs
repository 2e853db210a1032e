//! Tests of the sweep's own checks, on a story that is too rare for a random seed to find.

use savestone_disk::Disk;
use savestone_region::{Error, Options, World};
use savestone_slots::Slots;

use super::saved_world::world_files;
use super::{Event, Life, SavedWorld, Target};
use crate::lives::home::Home;
use crate::{ChunkKind, WorldGame};

/// A game with no chunks but those that the sweep adds.
struct Empty(World);

impl WorldGame for Empty {
    const KINDS: &[ChunkKind] = &[];

    fn declare(options: Options) -> Options {
        options
    }

    fn start(world: World, _: u64) -> Result<Self, Error> {
        Ok(Self(world))
    }

    fn resume(world: World) -> Result<Self, Error> {
        Ok(Self(world))
    }

    fn step(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn capture(&mut self) -> Result<&mut World, Error> {
        Ok(&mut self.0)
    }
}

#[test]
fn a_copy_whose_files_were_discarded_neither_fails_a_save_nor_excuses_its_whole_copy() {
    let mut home =
        (0..).map(|seed| Home::new(seed, None)).find(|it| it.machines.len() == 2).unwrap();
    let mut life = Life::<SavedWorld<Empty>>::new(&mut home);
    life.save(0, Target::Slot("quick"), Event::Save).unwrap();
    life.home.sync_all().unwrap();
    let (desktop, laptop) = (life.home.disk(0), life.home.disk(1));
    Slots::on(laptop.clone()).rename("quick", "kept").unwrap();
    desktop.put("kept.sav", laptop.get("kept.sav").unwrap());
    life.keep_one_side(0).unwrap();
    life.check_every_save_loads().unwrap();

    let (file, owner) = world_files(&desktop).pop_first().unwrap();
    desktop.remove(&file.name(owner)).unwrap();
    let problem = life.check_every_save_loads().unwrap_err().to_string();
    assert!(problem.starts_with("save 0 does not load"), "{problem}");
    desktop.remove("quick.sav").unwrap();
    assert_eq!(life.check_every_save_loads().unwrap_err().to_string(), "save 0 is lost.");
}
