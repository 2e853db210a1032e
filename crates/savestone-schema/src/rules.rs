//! What happens to a state between decoding and play: normalising, then validating.

use std::sync::Arc;

use savestone_record::{Fault, Record, Rules};

use crate::context::Context;
use crate::records::*;
use crate::{Definitions, Scope, SimulationStateRecord, Stock, content};

const FINITE_LIQUIDS_SINCE: u32 = 15;
const SCOPE_SINCE: u32 = 16;

/// The [`Rules`] of one location in today's build. Give them to the store that saves it.
#[derive(Clone, Debug)]
pub struct StateRules {
    /// Where the game is being played. Older saves are given this scope; others must have it.
    pub scope: Scope,
    /// Today's content.
    pub definitions: Arc<Definitions>,
}

impl Rules<SimulationStateRecord> for StateRules {
    fn normalise(&self, state: &mut SimulationStateRecord, version: u32) -> Result<(), Fault> {
        if version < SCOPE_SINCE {
            self.scope.adopt(state);
        }
        // Another world's content ids mean nothing here, so that is the fault to report.
        self.scope.check_root(state).map_err(in_root)?;
        content::update(state, &self.definitions, stocks).map_err(in_root)?;
        if version < FINITE_LIQUIDS_SINCE {
            liquid::absorb_ground_liquids(state, &*self.definitions.terrain);
        }
        liquid::clamp(&mut state.finite_liquids, &*self.definitions.terrain);
        Ok(())
    }

    fn validate(&self, state: &SimulationStateRecord) -> Result<(), Fault> {
        self.scope.check_root(state).map_err(in_root)?;
        let cx = Context::new(state, &self.definitions).map_err(in_root)?;
        // Each family relies only on those before it. Knowledge and opportunities are derived
        // from events and facts, so they come after them and are never what catches a forgery.
        let families = [
            village::check,
            npc::check,
            animal::check,
            player::check,
            combat::check,
            liquid::check,
            event::check,
            activity::check,
            animal::check_feeding,
            situation::check,
            conversation::check,
            social::check,
            opportunity::check,
        ];
        families.iter().try_for_each(|check| check(&cx)).map_err(in_root)
    }
}

fn stocks(state: &mut SimulationStateRecord) -> impl Iterator<Item = &mut Stock> {
    state.storages.iter_mut().map(|storage| &mut storage.stock).chain([&mut state.player.stock])
}

fn in_root(fault: Fault) -> Fault {
    fault.in_record(SimulationStateRecord::KIND)
}
