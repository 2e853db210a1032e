//! Where each record lives in the world, and how it is tied to the others.
//!
//! The world checks these links at each commit and each opening, without reading a chunk.

use std::sync::LazyLock;

use savestone_region::{ChunkRules, Fault, FaultKind, Key, Links, Rules};
use savestone_schema::regional::*;
use savestone_schema::{CaravanId, LocationId, WorldId};

pub(super) static REGION: LazyLock<Key> = LazyLock::new(|| Key::global("region"));
pub(super) static SCHEDULER: LazyLock<Key> = LazyLock::new(|| Key::scheduler("trade"));

/// The space of ids that caravans own.
const CARAVANS: &str = "caravan";

pub(super) fn location_key(id: LocationId) -> Key {
    Key::location(id)
}

pub(super) fn caravan_key(id: CaravanId) -> Key {
    Key::group(id)
}

pub(super) fn segment_key(first: EventNumber) -> Key {
    Key::events(first.0)
}

/// The schema's rules for each chunk, with its links.
#[derive(Clone)]
pub(super) struct ChunkLinks(pub(super) RegionalRules);

impl ChunkRules<RegionRecord> for ChunkLinks {
    fn links(&self, key: &Key, region: &RegionRecord, links: &mut Links) -> Result<(), Fault> {
        belongs(key, &REGION, region.world_id, links)?;
        links.next_id(CARAVANS, region.next_caravan.into());
        links.refers_to(SCHEDULER.clone());
        links.refers_to(segment_key(region.open_segment));
        region.locations.iter().for_each(|&id| links.refers_to(location_key(id)));
        Ok(())
    }
}

impl ChunkRules<LocationRecord> for ChunkLinks {
    fn links(&self, key: &Key, location: &LocationRecord, links: &mut Links) -> Result<(), Fault> {
        belongs(key, &location_key(location.state.location_id), location.state.world_id, links)?;
        location.caravans.iter().for_each(|&id| links.holds(caravan_key(id)));
        Ok(())
    }
}

impl ChunkRules<CaravanRecord> for ChunkLinks {
    fn links(&self, key: &Key, caravan: &CaravanRecord, links: &mut Links) -> Result<(), Fault> {
        belongs(key, &caravan_key(caravan.id), caravan.world_id, links)?;
        links.owns(CARAVANS, [caravan.id.into()]);
        links.refers_to(segment_key(caravan.first_segment));
        match caravan.whereabouts {
            Whereabouts::At(location) => links.held_by(location_key(location)),
            Whereabouts::BoundFor(location) => links.refers_to(location_key(location)),
        }
        Ok(())
    }
}

impl ChunkRules<SchedulerRecord> for ChunkLinks {
    fn links(&self, key: &Key, queue: &SchedulerRecord, links: &mut Links) -> Result<(), Fault> {
        belongs(key, &SCHEDULER, queue.world_id, links)?;
        for job in &queue.jobs {
            links.refers_to(location_key(job.location));
            job.task.caravan().into_iter().for_each(|id| links.refers_to(caravan_key(id)));
        }
        Ok(())
    }
}

impl ChunkRules<EventSegmentRecord> for ChunkLinks {
    fn links(&self, key: &Key, log: &EventSegmentRecord, links: &mut Links) -> Result<(), Fault> {
        belongs(key, &segment_key(log.first), log.world_id, links)?;
        links.events(log.numbers());
        Ok(())
    }
}

impl<T> Rules<T> for ChunkLinks
where
    RegionalRules: Rules<T>,
{
    fn normalise(&self, chunk: &mut T, loaded_version: u32) -> Result<(), Fault> {
        self.0.normalise(chunk, loaded_version)
    }

    fn validate(&self, chunk: &T) -> Result<(), Fault> {
        self.0.validate(chunk)
    }
}

/// Every chunk says which world and key are its own, so that a misplaced one is refused.
fn belongs(key: &Key, own: &Key, world: WorldId, links: &mut Links) -> Result<(), Fault> {
    if key != own {
        return Err(Fault::new(FaultKind::WrongScope, format!("it belongs under `{own}`")));
    }
    links.scope(world.as_str());
    Ok(())
}
