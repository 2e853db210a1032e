//! The world and location that give a state's ids and coordinates their meaning.

use savestone_record::check::{ensure, fault};
use savestone_record::{Fault, FaultKind};
use serde::{Deserialize, Serialize};

use crate::{LocationId, SimulationStateRecord, WorldId};

/// A location in a world. Equal coordinates in two scopes are different places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    /// The world.
    pub world_id: WorldId,
    /// The location within it.
    pub location_id: LocationId,
}

impl Scope {
    /// The scope with these ids, or `None` if either is empty or not a valid id.
    pub const fn new(world: &str, location: &str) -> Option<Self> {
        match (WorldId::new(world), LocationId::new(location)) {
            (Some(world_id), Some(location_id)) if !world.is_empty() && !location.is_empty() => {
                Some(Self { world_id, location_id })
            }
            _ => None,
        }
    }

    /// Gives this scope to a state from before scopes were saved.
    pub(crate) fn adopt(self, state: &mut SimulationStateRecord) {
        (state.world_id, state.location_id) = (self.world_id, self.location_id);
        state.log.scope = self;
        state.activity_facts.iter_mut().for_each(|fact| fact.scope = self);
    }

    pub(crate) fn check_root(self, state: &SimulationStateRecord) -> Result<(), Fault> {
        ensure("world_id", !state.world_id.as_str().is_empty(), "is empty")?;
        ensure("location_id", !state.location_id.as_str().is_empty(), "is empty")?;
        let field = if state.world_id == self.world_id { "location_id" } else { "world_id" };
        self.check(field, state.scope())
    }

    #[inline]
    pub(crate) fn check(self, field: &str, found: Self) -> Result<(), Fault> {
        if found == self { Ok(()) } else { Err(self.mismatch(field, found)) }
    }

    #[cold]
    fn mismatch(self, field: &str, found: Self) -> Fault {
        let [found, own] = [found, self].map(|of| format!("{}/{}", of.world_id, of.location_id));
        fault(FaultKind::WrongScope, field, format!("belongs to `{found}`, not to `{own}`"))
    }
}
