//! A short account of a stretch of play in a region, which loads no village.

use std::fmt::{self, Display};

use savestone_region::Error;
use savestone_schema::Stack;
use savestone_schema::regional::*;

use super::Region;
use super::chunks::{caravan_key, segment_key};
use crate::content::{GRAIN, WOOD};

const EVENTS_TOLD: usize = 3;

/// Displays what has happened in a region, and how things stand.
#[derive(Clone, Debug)]
pub struct RegionAccount {
    before: RegionRecord,
    now: RegionRecord,
    active: usize,
    caravans: Vec<CaravanRecord>,
    latest: Vec<TradeEventRecord>,
}

impl Region {
    /// What has happened since the [`record`](Self::record) was as `before`.
    ///
    /// # Errors
    /// When a chunk does not load.
    pub fn account(&mut self, before: RegionRecord) -> Result<RegionAccount, Error> {
        let (now, active) = (self.record()?.clone(), self.active()?.len());
        let ids = Vec::from_iter(self.jobs()?.iter().filter_map(|job| job.task.caravan()));
        let caravans = ids.into_iter().map(|id| self.world.require(&caravan_key(id)).cloned());
        let caravans = caravans.collect::<Result<_, _>>()?;
        let segment = self.world.require::<EventSegmentRecord>(&segment_key(now.open_segment))?;
        let last = segment.events.iter().skip(segment.events.len().saturating_sub(EVENTS_TOLD));
        let latest = last.filter(|event| event.tick > before.tick).copied().collect();
        Ok(RegionAccount { before, now, active, caravans, latest })
    }
}

impl Display for RegionAccount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { before, now, active, caravans, latest } = self;
        let mustered = now.next_caravan.0.saturating_sub(before.next_caravan.0);
        let delivered = now.goods_delivered.saturating_sub(before.goods_delivered);
        let [grain, wood] = [GRAIN, WOOD].map(|item| -> u64 {
            caravans.iter().map(|caravan| u64::from(caravan.stock.quantity(item))).sum()
        });

        writeln!(f, "Played from {} to {}.", before.tick, now.tick)?;
        writeln!(f, "  trade   caravans mustered {mustered}, goods delivered {delivered}")?;
        for TradeEventRecord { tick, caravan, location, deed } in latest {
            let deed = match deed {
                Deed::Mustered => "mustered".to_owned(),
                Deed::Loaded(Stack { item, quantity }) => format!("loaded {quantity} {item}"),
                Deed::Unloaded(Stack { item, quantity }) => format!("unloaded {quantity} {item}"),
                Deed::Disbanded => "disbanded".to_owned(),
            };
            writeln!(f, "  lately  {tick}: caravan {caravan} {deed} at {location}")?;
        }
        let (villages, caravans) = (now.locations.len(), caravans.len());
        writeln!(f, "  now     villages active {active} of {villages}, caravans {caravans}")?;
        writeln!(f, "  cargo   grain {grain}, wood {wood}")
    }
}
