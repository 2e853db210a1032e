//! The smallest game that has a state, in a slot and in a world.

use savestone_migrate::record;
use savestone_region::{Error, Key, Options, World};
use savestone_testkit::{ChunkKind, Fault, Game, WorldGame};
use serde::{Deserialize, Serialize};

#[record(kind = "miner")]
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Miner {
    gold: u64,
}

impl Game for Miner {
    type State = Self;

    fn start(seed: u64) -> Self {
        Self { gold: seed }
    }

    fn step(&mut self) {
        self.gold += 1;
    }

    fn capture(&mut self) -> Self {
        self.clone()
    }

    fn restore(state: Self) -> Result<Self, Fault> {
        Ok(state)
    }
}

pub(super) struct Mine(World);

impl WorldGame for Mine {
    const KINDS: &[ChunkKind] = &[ChunkKind::of::<Miner>()];

    fn declare(options: Options) -> Options {
        options.kind::<Miner>()
    }

    fn start(mut world: World, seed: u64) -> Result<Self, Error> {
        world.put(Key::global("miner"), Miner::start(seed)).map(|()| Self(world))
    }

    fn resume(world: World) -> Result<Self, Error> {
        Ok(Self(world))
    }

    fn step(&mut self) -> Result<(), Error> {
        self.0.require_mut(&Key::global("miner")).map(Miner::step)
    }

    fn capture(&mut self) -> Result<&mut World, Error> {
        Ok(&mut self.0)
    }
}
