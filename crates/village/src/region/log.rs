//! The region's log of trade, which is cut into segments so that old ones can be dropped.

use savestone_region::Error;
use savestone_schema::regional::*;
use savestone_schema::{CaravanId, LocationId, Stack};

use super::Region;
use super::chunks::segment_key;

const EVENTS_PER_SEGMENT: usize = 32;

impl Region {
    /// Logs a deed, unless it moved no goods.
    pub(super) fn log(
        &mut self,
        caravan: CaravanId,
        location: LocationId,
        deed: Deed,
    ) -> Result<(), Error> {
        if let Deed::Loaded(Stack { quantity: 0, .. }) | Deed::Unloaded(Stack { quantity: 0, .. }) =
            deed
        {
            return Ok(());
        }
        let &RegionRecord { world_id, tick, open_segment, .. } = self.record()?;
        let event = TradeEventRecord { tick, caravan, location, deed };
        let key = segment_key(open_segment);
        let segment = self.world.require_mut::<EventSegmentRecord>(&key)?;
        // Segments are cut by count and never at a save, so that saving changes nothing.
        if segment.events.len() < EVENTS_PER_SEGMENT {
            segment.events.push(event);
            return Ok(());
        }
        let first = EventNumber(segment.numbers().end);
        self.world.unload(&key);
        self.record_mut()?.open_segment = first;
        self.world
            .put(segment_key(first), EventSegmentRecord { world_id, first, events: vec![event] })
    }
}
