//! Finite liquids, and the items on the ground that they used to be.

use savestone_migrate::record;
use savestone_record::check::{ascending, each, ensure};
use savestone_record::{Fault, Record};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{ItemId, SimulationStateRecord, Stack, Terrain, Tile};

/// What is left in a pond, a pool or a channel. An empty one has no record. Which liquid it is,
/// and how much fits, is for today's [`Terrain`] to say.
#[record(kind = "finite_liquid")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FiniteLiquidRecord {
    /// Where it is.
    pub tile: Tile,
    /// How much is left.
    pub charges: u32,
}

/// Something lying on the ground.
#[record(kind = "ground_item")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroundItemRecord {
    /// Where it is.
    pub tile: Tile,
    /// What it is.
    pub item: ItemId,
    /// How many.
    pub quantity: u32,
}

/// Adds charges to basins, leaving one record for each tile that holds any, within its capacity.
pub fn pour(
    liquids: &mut Vec<FiniteLiquidRecord>,
    added: impl IntoIterator<Item = FiniteLiquidRecord>,
    terrain: &dyn Terrain,
) {
    liquids.extend(added);
    liquids.sort_by_key(|liquid| liquid.tile);
    liquids.dedup_by(|more, liquid| {
        let same = more.tile == liquid.tile;
        if same {
            liquid.charges = liquid.charges.saturating_add(more.charges);
        }
        same
    });
    clamp(liquids, terrain);
}

/// Liquid that lies on a basin of that liquid becomes the basin's charges. Other items stay.
pub(crate) fn absorb_ground_liquids(state: &mut SimulationStateRecord, terrain: &dyn Terrain) {
    let absorbed = state
        .ground_items
        .extract_if(.., |ground| {
            terrain.basin(ground.tile).is_some_and(|b| b.liquid == ground.item)
        })
        .map(|ground| FiniteLiquidRecord { tile: ground.tile, charges: ground.quantity });
    pour(&mut state.finite_liquids, absorbed, terrain);
}

/// A basin may be smaller today than when it was saved.
pub(crate) fn clamp(liquids: &mut Vec<FiniteLiquidRecord>, terrain: &dyn Terrain) {
    liquids.retain_mut(|liquid| {
        if let Some(basin) = terrain.basin(liquid.tile) {
            liquid.charges = liquid.charges.min(basin.capacity);
        }
        liquid.charges > 0
    });
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    check_ground(cx).map_err(|fault| fault.in_record(GroundItemRecord::KIND))?;
    check_liquids(cx).map_err(|fault| fault.in_record(FiniteLiquidRecord::KIND))
}

fn check_ground(cx: &Context<'_>) -> Result<(), Fault> {
    each("ground_items", &cx.state.ground_items, |ground| {
        cx.definitions.holdable(Stack { item: ground.item, quantity: ground.quantity })
    })
}

fn check_liquids(cx: &Context<'_>) -> Result<(), Fault> {
    ascending("finite_liquids", &cx.state.finite_liquids, |liquid| liquid.tile)?;
    each("finite_liquids", &cx.state.finite_liquids, |liquid| {
        let capacity = cx.definitions.terrain.basin(liquid.tile).map(|basin| basin.capacity);
        ensure("tile", capacity.is_some(), "is not terrain that holds liquid")?;
        ensure("charges", liquid.charges > 0, "an empty tile has no record")?;
        ensure("charges", Some(liquid.charges) <= capacity, "is more than the terrain holds")
    })
}
