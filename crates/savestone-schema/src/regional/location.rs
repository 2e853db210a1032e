//! A location chunk: the state that a slot would hold, and who is visiting.

use savestone_migrate::record;
use savestone_record::check::ascending;
use savestone_record::{Fault, Record, Rules};
use serde::{Deserialize, Serialize};

use super::RegionalRules;
use crate::{CaravanId, Scope, SimulationStateRecord, StateRules};

/// One location of a region. Its version rises whenever that of its `state` does.
#[record(kind = "location")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocationRecord {
    /// The location's own simulation, as of the last tick at which it was active.
    pub state: SimulationStateRecord,
    /// The caravans that are here, in order of id.
    pub caravans: Vec<CaravanId>,
}

/// The version of `state` in each version of a location, which normalising it has to know.
const STATE_VERSIONS: [u32; LocationRecord::VERSION as usize] = [16];

impl Rules<LocationRecord> for RegionalRules {
    fn normalise(&self, location: &mut LocationRecord, version: u32) -> Result<(), Fault> {
        let stored = (1..).zip(STATE_VERSIONS).find(|(own, _)| *own == version);
        let version = stored.map_or(SimulationStateRecord::VERSION, |(_, state)| state);
        self.of(location).normalise(&mut location.state, version).map_err(in_state)
    }

    fn validate(&self, location: &LocationRecord) -> Result<(), Fault> {
        self.of(location).validate(&location.state).map_err(in_state)?;
        ascending("caravans", &location.caravans, |id| *id)
    }
}

impl RegionalRules {
    fn of(&self, location: &LocationRecord) -> StateRules {
        let scope = Scope { world_id: self.world_id, location_id: location.state.location_id };
        StateRules { scope, definitions: self.definitions.clone() }
    }
}

fn in_state(fault: Fault) -> Fault {
    fault.in_field("state")
}
