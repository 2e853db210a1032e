//! Many locations and the trade between them, as the five classes of chunk that a world holds.
//!
//! [`RegionalRules`] checks each chunk alone. What ties chunks together is declared by the game,
//! as links, so that these records know nothing of how they are stored.

mod caravan;
mod location;
mod region;
mod scheduler;
mod segment;

use std::sync::Arc;

use savestone_migrate::record;
use serde::{Deserialize, Serialize};

pub use self::caravan::{CaravanRecord, Whereabouts};
pub use self::location::LocationRecord;
pub use self::region::RegionRecord;
pub use self::scheduler::{JobRecord, SchedulerRecord, Task};
pub use self::segment::{Deed, EventNumber, EventSegmentRecord, TradeEventRecord};
use crate::{Definitions, WorldId};

/// A whole region as one value. A game never needs one; an audit or an export does.
#[record(kind = "regional_envelope")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegionalEnvelope {
    /// The global chunk.
    pub region: RegionRecord,
    /// The scheduler chunk.
    pub scheduler: SchedulerRecord,
    /// The location chunks.
    pub locations: Vec<LocationRecord>,
    /// The mobile groups.
    pub caravans: Vec<CaravanRecord>,
    /// The event segments that are retained, oldest first.
    pub segments: Vec<EventSegmentRecord>,
}

/// The [`Rules`](savestone_record::Rules) of all five kinds of chunk in today's build.
#[derive(Clone, Debug)]
pub struct RegionalRules {
    /// The world that is being played.
    pub world_id: WorldId,
    /// Today's content.
    pub definitions: Arc<Definitions>,
}
