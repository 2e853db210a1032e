//! An event segment's chunk: a run of the region's log of trade.

use std::ops::Range;

use savestone_migrate::record;
use savestone_record::check::{each, ensure};
use savestone_record::{Fault, Rules};
use serde::{Deserialize, Serialize};

use super::RegionalRules;
use crate::{CaravanId, LocationId, Stack, Tick, WorldId};

/// Consecutive events. Once another segment follows it, it never changes.
#[record(kind = "event_segment")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventSegmentRecord {
    /// The world.
    pub world_id: WorldId,
    /// The number of the first event. The others count on from it.
    pub first: EventNumber,
    /// In order of tick.
    pub events: Vec<TradeEventRecord>,
}

/// An event's place in the region's log, from 0. A segment is named by that of its first event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EventNumber(pub u64);

/// Something that a caravan did. The caravan may since have disbanded.
#[record(kind = "trade_event")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TradeEventRecord {
    /// When.
    pub tick: Tick,
    /// Who.
    pub caravan: CaravanId,
    /// Where.
    pub location: LocationId,
    /// What.
    pub deed: Deed,
}

/// What a caravan did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// It formed.
    Mustered,
    /// It took goods from the location's storage.
    Loaded(Stack),
    /// It left goods there.
    Unloaded(Stack),
    /// It ended its travels.
    Disbanded,
}

impl EventSegmentRecord {
    /// The numbers of its events.
    pub fn numbers(&self) -> Range<u64> {
        self.first.0..self.first.0.saturating_add(self.events.len() as u64)
    }
}

impl Rules<EventSegmentRecord> for RegionalRules {
    fn normalise(&self, segment: &mut EventSegmentRecord, _: u32) -> Result<(), Fault> {
        self.definitions.ledger.update(segment).map(drop)
    }

    fn validate(&self, segment: &EventSegmentRecord) -> Result<(), Fault> {
        ensure("first", segment.numbers().end < u64::MAX, "the event numbers have run out")?;
        ensure("events", segment.events.is_sorted_by_key(|event| event.tick), "out of order")?;
        each("events", &segment.events, |event| match event.deed {
            Deed::Loaded(Stack { item, quantity }) | Deed::Unloaded(Stack { item, quantity }) => {
                self.definitions.defined("deed", item)?;
                ensure("deed", quantity > 0, "an event moves at least one item")
            }
            Deed::Mustered | Deed::Disbanded => Ok(()),
        })
    }
}
