//! The game as `savestone-testkit` plays it.

use savestone_record::{Fault, Rules};
use savestone_region::{Error, Options, World};
use savestone_schema::SimulationStateRecord;
use savestone_schema::regional::*;
use savestone_testkit::{ChunkKind, Game, WorldGame};

use crate::{Build, HOME, Region, Simulation};

/// Two villages, and small enough to save at every tick.
const VILLAGERS: u32 = 16;
/// Six villages, which is enough for two caravans.
const REGION_VILLAGERS: u32 = 64;

impl Game for Simulation {
    type State = SimulationStateRecord;

    fn start(seed: u64) -> Self {
        Self::new(&Build::default(), HOME, seed, VILLAGERS)
    }

    fn step(&mut self) {
        self.play(1);
    }

    fn capture(&mut self) -> Self::State {
        self.state().clone()
    }

    fn restore(state: Self::State) -> Result<Self, Fault> {
        Self::from_state(&Build::default(), HOME, state).map(|(simulation, _)| simulation)
    }

    fn rules() -> impl Rules<Self::State> + Send + Sync + 'static {
        Build::default().rules(HOME)
    }
}

impl WorldGame for Region {
    const KINDS: &[ChunkKind] = &[
        ChunkKind::of::<RegionRecord>(),
        ChunkKind::of::<LocationRecord>(),
        ChunkKind::of::<CaravanRecord>(),
        ChunkKind::of::<SchedulerRecord>(),
        ChunkKind::of::<EventSegmentRecord>(),
    ];

    fn declare(options: Options) -> Options {
        Self::declare(&Build::default(), options)
    }

    fn start(world: World, seed: u64) -> Result<Self, Error> {
        Self::found(&Build::default(), world, seed, REGION_VILLAGERS)
    }

    fn resume(world: World) -> Result<Self, Error> {
        Ok(Self::resume(&Build::default(), world))
    }

    fn step(&mut self) -> Result<(), Error> {
        self.play(1)
    }

    fn capture(&mut self) -> Result<&mut World, Error> {
        Ok(self.world())
    }
}
