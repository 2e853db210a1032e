//! A mobile group's chunk: a caravan and its goods.

use savestone_migrate::record;
use savestone_record::{Fault, Rules};
use serde::{Deserialize, Serialize};

use super::{EventNumber, RegionalRules};
use crate::{CaravanId, LocationId, Stock, WorldId, content};

/// Traders who carry goods from location to location.
#[record(kind = "caravan")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaravanRecord {
    /// The world that it travels.
    pub world_id: WorldId,
    /// Its id.
    pub id: CaravanId,
    /// Where it is.
    pub whereabouts: Whereabouts,
    /// What it carries.
    pub stock: Stock,
    /// How many more journeys it makes before it disbands.
    pub journeys_left: u32,
    /// The segment in which its story begins, which is retained for as long as it travels.
    pub first_segment: EventNumber,
}

/// Where a caravan is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Whereabouts {
    /// In this location, which lists it.
    At(LocationId),
    /// On the road to this location, and in none.
    BoundFor(LocationId),
}

impl Rules<CaravanRecord> for RegionalRules {
    fn normalise(&self, caravan: &mut CaravanRecord, _: u32) -> Result<(), Fault> {
        content::update(caravan, &self.definitions, |caravan| [&mut caravan.stock])
    }

    fn validate(&self, caravan: &CaravanRecord) -> Result<(), Fault> {
        caravan.stock.check(&self.definitions)
    }
}
