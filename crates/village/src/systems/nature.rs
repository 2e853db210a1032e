//! Crops grow back, and rain fills the ponds.

use savestone_schema::{FiniteLiquidRecord, pour};

use crate::turn::{Elapsed, Turn};

pub(crate) fn run(turn: &mut Turn<'_>, elapsed: Elapsed) {
    let balance = turn.build.balance;
    if elapsed.growth {
        for resource in &mut turn.state.resources {
            let grown = resource.remaining.saturating_add(balance.regrowth);
            resource.remaining = grown.min(balance.resource_capacity);
        }
    }
    if elapsed.weather && turn.one_in(3) {
        let terrain = &*turn.build.definitions.terrain;
        let wells = turn.state.villages.iter().map(|village| village.well);
        let rain = wells
            .filter(|tile| terrain.basin(*tile).is_some())
            .map(|tile| FiniteLiquidRecord { tile, charges: balance.rainfall });
        pour(&mut turn.state.finite_liquids, rain, terrain);
    }
}
