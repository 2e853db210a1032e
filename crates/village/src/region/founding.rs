//! The chunks of a new region.

use savestone_region::{Error, World};
use savestone_schema::regional::*;
use savestone_schema::{CaravanId, LocationId, Scope, Tick};

use super::Region;
use super::chunks::{REGION, SCHEDULER, location_key, segment_key};
use crate::founding::{VILLAGERS_PER_VILLAGE, found};
use crate::{Build, HOME};

const VILLAGES_PER_CARAVAN: usize = 5;

impl Region {
    /// Starts a game in an empty `world`, with a location for each village of twelve. Nothing is
    /// written until the first [`save`](Self::save). Equal arguments give equal games.
    ///
    /// # Errors
    /// When the world was not opened with [`declare`](Self::declare).
    pub fn found(
        build: &Build,
        mut world: World,
        seed: u64,
        villagers: u32,
    ) -> Result<Self, Error> {
        let (world_id, first) = (HOME.world_id, EventNumber(0));
        let villages = villagers.div_ceil(VILLAGERS_PER_VILLAGE).max(1);
        let locations =
            Vec::from_iter((1..=villages).filter_map(|n| LocationId::new(&format!("vale-{n}"))));

        for (number, &location_id) in (0..).zip(&locations) {
            let people = (villagers - number * VILLAGERS_PER_VILLAGE).min(VILLAGERS_PER_VILLAGE);
            let own_seed = seed.wrapping_add(u64::from(number) + 1);
            let state = found(build, Scope { world_id, location_id }, own_seed, people);
            world.put(location_key(location_id), LocationRecord { state, caravans: Vec::new() })?;
        }

        let muster = |&location| JobRecord { due: Tick(1), location, task: Task::Muster };
        let jobs = locations.iter().step_by(VILLAGES_PER_CARAVAN).map(muster).collect();
        world.put(SCHEDULER.clone(), SchedulerRecord { world_id, jobs })?;
        world
            .put(segment_key(first), EventSegmentRecord { world_id, first, events: Vec::new() })?;

        let region = RegionRecord {
            world_id,
            seed,
            random_position: 0,
            tick: Tick(0),
            locations,
            next_caravan: CaravanId(1),
            open_segment: first,
            goods_delivered: 0,
        };
        world.put(REGION.clone(), region)?;
        Ok(Self::resume(build, world))
    }
}
