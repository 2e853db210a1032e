//! Playing a game in a world on a disk in memory.

use std::collections::BTreeMap;
use std::path::Path;

use savestone_disk::SimDisk;
use savestone_record::Digest;
use savestone_region::{Error, Key, View, World};

use super::player_save;
use crate::frame::{Frame, chunk_json, digests};
use crate::subject::Playable;
use crate::{Cause, ChunkKind, Failure, WorldGame};

/// A [`WorldGame`] and the disk that its world is on.
#[derive(Debug)]
pub struct InWorld<G> {
    game: G,
    pub(crate) disk: SimDisk,
    /// The chunks that need no check that they load unchanged, because they have passed it already
    /// or another build wrote them.
    settled: BTreeMap<Key, Digest>,
}

impl<G: WorldGame> InWorld<G> {
    /// The game.
    pub fn into_inner(self) -> G {
        self.game
    }

    pub(crate) fn resume(disk: SimDisk, action: &str) -> Result<Self, Failure> {
        let world = Self::open(&disk).map_err(Failure::in_world(action))?;
        let settled = digests(&world.view());
        Ok(Self { game: G::resume(world).map_err(Failure::in_world(action))?, disk, settled })
    }

    pub(crate) fn open(disk: &SimDisk) -> Result<World, Error> {
        G::declare(World::on(disk.clone())).open().map(|(world, _)| world)
    }

    pub(crate) fn commit(&mut self, tick: u64) -> Result<View, Failure> {
        let committed = self.game.capture().and_then(|it| it.commit().map(|_| it.view()));
        committed.map_err(Failure::in_world(&format!("committing at tick {tick}")))
    }
}

impl<G: WorldGame> Playable for InWorld<G> {
    fn from_seed(seed: u64) -> Result<Self, Failure> {
        let disk = SimDisk::new();
        let game = Self::open(&disk).and_then(|world| G::start(world, seed));
        let game = game.map_err(Failure::in_world("starting a game"))?;
        Ok(Self { game, disk, settled: BTreeMap::new() })
    }

    fn from_save(path: &Path) -> Result<Self, Failure> {
        let action = format!("opening {}", path.display());
        let copy = player_save::copy(path, &action)?;
        // `open` would start a new world in an empty folder. `view` fails there instead, so it is
        // tried first.
        World::on(copy.clone()).view().map_err(Failure::in_world(&action))?;
        Self::resume(copy, &action)
    }

    fn play(&mut self, tick: u64) -> Result<(), Failure> {
        self.game.step().map_err(Failure::in_world(&format!("playing tick {tick}")))
    }

    fn disturb(&mut self, tick: u64) -> Result<(), Failure> {
        self.commit(tick).map(drop)
    }

    fn validate(&mut self, tick: u64) -> Result<(), Failure> {
        self.commit(tick).map(drop)
    }

    fn frame(&mut self, tick: u64) -> Result<Frame, Failure> {
        Frame::of_world(self.commit(tick)?, tick).observing(&self.game.observe())
    }

    fn reload(&mut self, frame: &Frame) -> Result<Self, Failure> {
        let view = self.commit(frame.tick)?;
        let action = format!("opening the commit of tick {}", frame.tick);
        for (stub, kind) in ChunkKind::sort(G::KINDS, &view)? {
            if self.settled.insert(stub.key.clone(), stub.digest) != Some(stub.digest) {
                let loaded = (kind.load)(&view, &stub.key).map_err(Failure::in_world(&action))?;
                let stored = chunk_json(&view, &stub.key)?;
                let both = [stored.as_deref(), loaded.as_deref()];
                frame.compare(Some(&stub.key), both, Cause::RoundTrip)?;
            }
        }
        Self::resume(self.disk.fork(), &action)
    }
}
