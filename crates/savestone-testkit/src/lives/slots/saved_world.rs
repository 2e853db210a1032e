//! A game whose saved games are worlds, in two builds.

use std::collections::BTreeSet;

use savestone_disk::SimDisk;
use savestone_record::Digest;
use savestone_region::{Error, InSlots, Options, View, World};
use savestone_slots::{Details, Error as SlotError, Limits, LoadReport, Saved, Slots, Writer};
use savestone_store::world_file::SharedFile;

use super::{Build, SavedGame, Source, Target};
use crate::lives::require;
use crate::lives::world::diary;
use crate::{Outcome, WorldGame};

/// So small that a commit of two chunks is split into parts.
const PART_BYTES: u64 = 16;

pub(in crate::lives) struct SavedWorld<G> {
    game: G,
    /// As it was loaded or last saved.
    saved: View,
    version: u32,
}

impl<G: WorldGame> SavedWorld<G> {
    fn games(disk: &SimDisk, build: Build) -> Options<InSlots> {
        // Loading a world reads no chunk, so a rule on chunks could not make the load fail. A limit
        // can.
        let mut limits = Limits::default();
        if build.refuses_loads {
            limits.max_chunks = 0;
        }
        let games = World::in_slots(&Slots::on(disk.clone()).with_limits(limits));
        let games = games.declared_by(|options| diary::declare(G::declare(options), build.version));
        if build.version == 1 { games } else { games.part_bytes(PART_BYTES) }
    }
}

impl<G: WorldGame> SavedGame for SavedWorld<G> {
    const OPERATIONS_PER_SAVE: usize = 90;

    fn start(disk: &SimDisk, build: Build, seed: u64) -> Outcome<Self> {
        let world = Self::games(disk, build).new_game();
        Ok(Self { saved: world.view(), game: G::start(world, seed)?, version: build.version })
    }

    fn announce_new_game(_: &SimDisk) {}

    fn load(
        disk: &SimDisk,
        build: Build,
        source: &Source,
    ) -> Outcome<Result<(Self, LoadReport), SlotError>> {
        let games = Self::games(disk, build);
        let (world, report) = match match source {
            Source::Latest => games.load_latest(),
            Source::File(place) => games.load_from(&place.slot, place.standing),
            Source::Slot(slot) => games.load(slot),
        } {
            Err(Error::Store(error)) => return Ok(Err(error)),
            loaded => loaded?,
        };
        let game = Self { saved: world.view(), game: G::resume(world)?, version: build.version };
        Ok(Ok((game, report)))
    }

    fn play(&mut self, random: &mut fastrand::Rng) -> Outcome {
        self.game.step()?;
        let world = self.game.capture()?;
        diary::write(world, self.version, random)?;
        if random.u8(..4) == 0 {
            world.commit()?;
            diary::write(world, self.version, random)?;
        }
        Ok(())
    }

    fn save(&mut self, disk: &SimDisk, target: Target, details: &Details) -> Outcome<Saved> {
        let (world, before) = (self.game.capture()?, world_files(disk));
        let saved = match target {
            Target::Series(series) => world.autosave(series, details),
            Target::Slot(slot) => match world.save_as(slot, details) {
                Err(Error::Store(SlotError::TooNew(_))) => world.overwrite(slot, details),
                saved => saved,
            },
        };
        self.saved = world.view();
        let (saved, writer) = (saved?, Writer::of(disk)?);
        let anothers = before.difference(&world_files(disk)).find(|it| it.1 != writer).copied();
        require!(anothers.is_none(), "{anothers:?} is another writer's, and is gone.");
        Ok(saved)
    }

    fn digest(&mut self) -> Outcome<Digest> {
        diary::digest(&self.saved)
    }
}

pub(super) fn world_files(disk: &SimDisk) -> BTreeSet<(SharedFile, Writer)> {
    let entries = savestone_disk::Disk::list(disk).unwrap_or_default();
    entries.iter().filter_map(|entry| SharedFile::parse(entry.name.to_str()?)).collect()
}
