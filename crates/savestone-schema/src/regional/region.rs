//! The global chunk: what belongs to no location.

use savestone_migrate::record;
use savestone_record::check::{each, ensure, unique};
use savestone_record::{Fault, Rules};
use serde::{Deserialize, Serialize};

use super::{EventNumber, RegionalRules};
use crate::{CaravanId, LocationId, Tick, WorldId};

/// A region's time, chance, map and cursors.
#[record(kind = "region")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegionRecord {
    /// The world.
    pub world_id: WorldId,
    /// The seed of the random generator. Each location has one of its own.
    pub seed: u64,
    /// How many numbers have been drawn from it.
    pub random_position: u64,
    /// The last tick that was played. An inactive location lags behind it.
    pub tick: Tick,
    /// Every location, in the order in which they were founded.
    pub locations: Vec<LocationId>,
    /// The next caravan's id.
    pub next_caravan: CaravanId,
    /// The first event of the segment that is being added to.
    pub open_segment: EventNumber,
    /// All the goods that caravans have ever delivered. The events that tell of them do not last.
    pub goods_delivered: u64,
}

impl Rules<RegionRecord> for RegionalRules {
    fn validate(&self, region: &RegionRecord) -> Result<(), Fault> {
        ensure("locations", !region.locations.is_empty(), "a region has at least one location")?;
        each("locations", &region.locations, |id| ensure("", !id.as_str().is_empty(), "is empty"))?;
        unique("locations", &region.locations, |id| id)
    }
}
