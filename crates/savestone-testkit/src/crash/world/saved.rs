//! A scenario for each operation on the saved games that are worlds.

use std::rc::Rc;

use savestone_disk::SimDisk;
use savestone_region::{Details, Error, InSlots, Options, StoreError, World, Writer};
use savestone_slots::{Slots, Standing};

use super::caravan::{self, key};
use super::{OTHER_MACHINE, SMALL_PART_BYTES, Step, WorldUnderTest};
use crate::{Outcome, Scenario};

const SLOT: &str = "quick";
const SERIES: &str = "auto";

impl Scenario {
    /// Every operation on a saved game that is a world: the first save, one over an earlier save, one
    /// in parts and one in the background; an autosave that rotates; a commit alone; deleting;
    /// importing; continuing from another machine's save, renaming it, and forgetting that machine;
    /// and a rescue. The arguments are those of [`world`](Self::world).
    pub fn saved_worlds(
        declare: impl Fn(Options) -> Options + 'static,
        turn: impl Fn(World) -> Outcome<World> + 'static,
    ) -> Vec<Self> {
        let play = WorldUnderTest::new(declare, turn);
        let (nothing, save): (Step, Step) = (|_, _| Ok(()), WorldUnderTest::save);
        let twice: Step = |play, disk| (0..2).try_for_each(|_| play.save(disk));
        let autosave: Step = |play, disk| {
            Ok(play.play_on(&play.games(disk))?.autosave(SERIES, &Details::default()).map(drop)?)
        };
        let thrice: Step = |play, disk| {
            let mut world = play.play_on(&play.games(disk))?;
            for _ in 0..3 {
                caravan::travel(&mut world)?;
                world.autosave(SERIES, &Details::default())?;
            }
            Ok(())
        };
        let in_parts: Step =
            |play, disk| play.save_in(&play.games(disk).part_bytes(SMALL_PART_BYTES));
        let in_background: Step = |play, disk| {
            let mut world = play.play_on(&play.games(disk))?;
            Ok(world.save_in_background(SLOT, Details::default()).wait().map(drop)?)
        };
        let commit: Step = |play, disk| Ok(play.play_on(&play.games(disk))?.commit().map(drop)?);
        let delete: Step = |_, disk| Ok(Slots::on(disk.clone()).delete(SLOT)?);
        let rename: Step = |_, disk| Ok(Slots::on(disk.clone()).rename(SLOT, "kept")?);
        let forget: Step =
            |_, disk| Ok(Slots::on(disk.clone()).forget_writer(Writer::named(OTHER_MACHINE))?);
        let elsewhere: Step = |play, disk| {
            play.save_in(&play.games_in(&Slots::on(disk.clone()).with_writer(OTHER_MACHINE)))
        };
        vec![
            play.saved("save for the first time", nothing, save),
            play.saved("save and let go of a backup's files", twice, save),
            play.saved("save in parts", save, in_parts),
            play.saved("save in the background", save, in_background),
            play.saved("autosave and rotate", thrice, autosave),
            play.saved("commit, and quit without saving", save, commit),
            play.saved("delete", twice, delete),
            play.saved("import", nothing, WorldUnderTest::import),
            play.saved("continue from another machine", elsewhere, save),
            play.saved("rename another machine's save", elsewhere, rename),
            play.saved("forget another machine", elsewhere, forget),
            play.saved("rescue a refused save", save, WorldUnderTest::rescue_a_save),
        ]
    }
}

impl WorldUnderTest {
    /// Only `act` is broken off. The load and the next save run undisturbed, on a copy.
    fn saved(&self, name: &str, prepare: Step, act: Step) -> Scenario {
        let play = Rc::new(self.clone());
        let bind = |step: Step| {
            let play = Rc::clone(&play);
            move |disk: &SimDisk| step(&play, disk)
        };
        let (prepare, act) = (bind(prepare), bind(act));
        let observe = move |disk: &SimDisk| {
            let copy = disk.fork();
            let found = play.observe_saves(&copy)?;
            play.save(&copy).and_then(|()| play.observe_saves(&copy)).map(|_| found)
        };
        Scenario::new(format!("saved world: {name}"), act, observe).after(prepare)
    }

    fn games(&self, disk: &SimDisk) -> Options<InSlots> {
        self.games_in(&Slots::on(disk.clone()))
    }

    fn games_in(&self, slots: &Slots) -> Options<InSlots> {
        World::in_slots(slots).declared_by(|options| caravan::declare((self.declare)(options)))
    }

    /// What Continue gives. Every other save in the folder has to be whole too.
    fn observe_saves(&self, disk: &SimDisk) -> Outcome<String> {
        let (games, mut rescues) = (self.games(disk), 0);
        for stored in Slots::on(disk.clone()).files()? {
            let (world, _) = games.load_from(&stored.slot, stored.standing)?;
            let view = world.view();
            caravan::count(&view)?;
            view.stubs().iter().try_for_each(|stub| view.json(&stub.key).map(drop))?;
            rescues += usize::from(matches!(stored.standing, Standing::Rescue(_)));
        }
        match games.load_latest() {
            Err(Error::Store(StoreError::NotFound)) => Ok("no save".to_owned()),
            Err(error) => Err(error.into()),
            Ok((world, report)) => {
                let (digest, forks) = (world.view().digest(), report.forks.len());
                Ok(format!("{digest}, with {forks} forks and {rescues} rescues"))
            }
        }
    }

    /// Continues, and leaves one turn's changes pending.
    fn play_on(&self, games: &Options<InSlots>) -> Outcome<World> {
        let world = match games.load_latest() {
            Err(Error::Store(StoreError::NotFound)) => games.new_game(),
            loaded => loaded?.0,
        };
        let mut world = (self.turn)(world)?;
        caravan::travel(&mut world)?;
        // It keeps the first save's file in use.
        world.import(key("bystander"), "0".to_owned())?;
        Ok(world)
    }

    fn save(&self, disk: &SimDisk) -> Outcome {
        self.save_in(&self.games(disk))
    }

    fn save_in(&self, games: &Options<InSlots>) -> Outcome {
        Ok(self.play_on(games)?.save_as(SLOT, &Details::default()).map(drop)?)
    }

    fn import(&self, disk: &SimDisk) -> Outcome {
        let folder = SimDisk::new();
        self.commit(&folder)?;
        Ok(self.games(disk).import(SLOT, &self.open(&folder)?.view()).map(drop)?)
    }

    fn rescue_a_save(&self, disk: &SimDisk) -> Outcome {
        let mut world = self.play_on(&self.games(disk))?;
        caravan::duplicate(&mut world)?;
        super::expect_a_rescue(world.save_as(SLOT, &Details::default()))
    }
}
