//! Many villages in one world: opening it, ticking it and saving it.

mod account;
mod caravans;
mod chunks;
mod founding;
mod log;
mod rescue;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use savestone_region::{Chunk, Class, Committed, Details, Error, Key, Options, View, World};
use savestone_schema::regional::*;
use savestone_schema::{LocationId, Tick};
use savestone_slots::Saved;

pub use self::account::RegionAccount;
use self::chunks::{ChunkLinks, REGION, SCHEDULER, caravan_key, location_key, segment_key};
use crate::{Build, HOME, Simulation};

const EVENT_SEGMENTS_KEPT: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// Many villages, and the caravans that trade between them.
///
/// A village is active, which is to say loaded and played, while a caravan is in it. The others
/// stay on disk, and catch up when they are next visited. The game keeps no state outside the
/// world's chunks, so to save the game is to save the world.
///
/// ```
/// use savestone_region::World;
/// use village::{Build, Region};
///
/// # let folder = tempfile::tempdir()?;
/// let build = Build::default();
/// let (world, report) = Region::declare(&build, World::at(&folder)).open()?;
/// let mut region = match report.generation {
///     None => Region::found(&build, world, 7, 240)?,
///     Some(_) => Region::resume(&build, world),
/// };
/// region.play(30)?;
/// region.save()?;
/// region.play(1)?;
/// assert!(region.save()?.written < 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Region {
    build: Build,
    world: World,
}

impl Region {
    /// Tells a world, before it is opened, what this build keeps in it.
    pub fn declare<Home>(build: &Build, options: Options<Home>) -> Options<Home> {
        let definitions = build.definitions.clone();
        let rules = ChunkLinks(RegionalRules { world_id: HOME.world_id, definitions });
        options
            .scope(HOME.world_id.as_str())
            .kind_with::<RegionRecord>(rules.clone())
            .kind_with::<LocationRecord>(rules.clone())
            .kind_with::<CaravanRecord>(rules.clone())
            .kind_with::<SchedulerRecord>(rules.clone())
            .kind_with::<EventSegmentRecord>(rules)
            .event_segments_kept(EVENT_SEGMENTS_KEPT)
    }

    /// Continues the game in `world`. Chunks are read as play comes to need them.
    pub fn resume(build: &Build, world: World) -> Self {
        Self { build: build.clone(), world }
    }

    /// Plays some ticks.
    ///
    /// # Errors
    /// When a chunk does not load. The game then stands between two ticks, and may be saved.
    pub fn play(&mut self, ticks: u64) -> Result<(), Error> {
        (0..ticks).try_for_each(|_| self.tick())
    }

    /// Plays a village up to the region's tick, as when the player looks in, and unloads it again.
    ///
    /// # Errors
    /// When there is no such location, or it does not load.
    pub fn visit(&mut self, location: LocationId) -> Result<(), Error> {
        self.in_village(location, |_| ())?;
        self.unload_if_inactive(location)
    }

    /// Commits whatever has changed, which saves a world that has a folder of its own.
    ///
    /// # Errors
    /// As [`World::commit`].
    pub fn save(&mut self) -> Result<Committed, Error> {
        let details = self.details()?;
        self.world.set_details(details);
        self.world.commit()
    }

    /// Saves a game whose world is [`in_slots`](World::in_slots), as an autosave of the series
    /// `slot` and then in `slot` itself.
    ///
    /// When two machines have both saved in `slot`, a sync service may keep only one's file. No two
    /// machines name an autosave alike, so the other side survives in that. It shares every chunk.
    ///
    /// # Errors
    /// As [`World::save_as`].
    pub fn save_as(&mut self, slot: &str) -> Result<Saved, Error> {
        let details = self.details()?;
        self.world.autosave(slot, &details)?;
        self.world.save_as(slot, &details)
    }

    /// The global chunk.
    ///
    /// # Errors
    /// When it does not load.
    pub fn record(&mut self) -> Result<&RegionRecord, Error> {
        self.world.require(&REGION)
    }

    /// The villages that have a caravan in them.
    ///
    /// # Errors
    /// When the scheduler does not load.
    pub fn active(&mut self) -> Result<BTreeSet<LocationId>, Error> {
        let stays = self.jobs()?.iter().filter(|job| matches!(job.task, Task::Depart(_)));
        Ok(stays.map(|job| job.location).collect())
    }

    /// The world that holds the game.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// Gives the world back, with whatever has not been saved still pending.
    pub fn into_world(self) -> World {
        self.world
    }

    /// Reads every chunk of a saved region.
    ///
    /// # Errors
    /// The first chunk that does not load.
    pub fn envelope(view: &View) -> Result<RegionalEnvelope, Error> {
        let mut segments: Vec<EventSegmentRecord> = read_all(view, Class::Events)?;
        segments.sort_by_key(|segment| segment.first);
        Ok(RegionalEnvelope {
            region: read(view, &REGION)?,
            scheduler: read(view, &SCHEDULER)?,
            locations: read_all(view, Class::Location)?,
            caravans: read_all(view, Class::Group)?,
            segments,
        })
    }

    fn tick(&mut self) -> Result<(), Error> {
        let now = self.now()?.plus(1);
        let due = Vec::from_iter(self.jobs()?.iter().copied().take_while(|job| job.due <= now));
        let mut villages = self.active()?;
        villages.extend(due.iter().map(|job| job.location));

        // All is loaded before anything changes, so a damaged chunk cannot leave half a tick.
        let open_segment = segment_key(self.record()?.open_segment);
        self.world.require::<EventSegmentRecord>(&open_segment)?;
        for &village in &villages {
            self.world.require::<LocationRecord>(&location_key(village))?;
        }
        for caravan in due.iter().filter_map(|job| job.task.caravan()) {
            self.world.require::<CaravanRecord>(&caravan_key(caravan))?;
        }

        self.record_mut()?.tick = now;
        for job in due {
            self.world.require_mut::<SchedulerRecord>(&SCHEDULER)?.jobs.remove(0);
            self.run(job)?;
        }
        villages.into_iter().try_for_each(|village| self.visit(village))
    }

    /// Acts in a village, once it has caught up with the region.
    fn in_village<R>(
        &mut self,
        location: LocationId,
        act: impl FnOnce(&mut Simulation) -> R,
    ) -> Result<R, Error> {
        let now = self.now()?;
        let state = &mut self.world.require_mut::<LocationRecord>(&location_key(location))?.state;
        Ok(Simulation::within(&self.build, state, |village| {
            village.play(now.minus(village.state().tick.0).0);
            act(village)
        }))
    }

    fn unload_if_inactive(&mut self, location: LocationId) -> Result<(), Error> {
        let key = location_key(location);
        if self.world.require::<LocationRecord>(&key)?.caravans.is_empty() {
            self.world.unload(&key);
        }
        Ok(())
    }

    fn details(&mut self) -> Result<Details, Error> {
        let region = self.record()?;
        Ok(Details::titled(format!("{} villages, {}", region.locations.len(), region.tick)))
    }

    fn now(&mut self) -> Result<Tick, Error> {
        Ok(self.record()?.tick)
    }

    fn record_mut(&mut self) -> Result<&mut RegionRecord, Error> {
        self.world.require_mut(&REGION)
    }

    fn jobs(&mut self) -> Result<&[JobRecord], Error> {
        Ok(&self.world.require::<SchedulerRecord>(&SCHEDULER)?.jobs)
    }
}

fn read_all<T: Chunk>(view: &View, class: Class) -> Result<Vec<T>, Error> {
    let stubs = view.stubs().into_iter().filter(|stub| stub.key.class() == class);
    stubs.map(|stub| read(view, &stub.key)).collect()
}

fn read<T: Chunk>(view: &View, key: &Key) -> Result<T, Error> {
    Ok(view.read::<T>(key)?.ok_or_else(|| Error::Absent(key.clone()))?.into_inner())
}
