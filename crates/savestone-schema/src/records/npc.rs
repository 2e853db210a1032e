//! Villagers: their needs, and the activity that they are in the middle of.

use savestone_migrate::{Fields, StepResult, record};
use savestone_record::Fault;
use savestone_record::check::ensure;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{ActionId, NpcId, Place, PlaceKind, ResourceId, StorageId, Tick, VillageId};

/// A villager. Villagers never move house, so their history is checked against these fields.
#[record(kind = "npc", version = 2, steps = [add_home])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NpcRecord {
    /// Their id.
    pub id: NpcId,
    /// Where they live.
    pub village: VillageId,
    /// The storage that they fill and live from.
    pub home: StorageId,
    /// Where they gather.
    pub workplace: ResourceId,
    /// What they lack.
    pub needs: Needs,
    /// What they are doing, if anything.
    pub activity: Option<Activity>,
}

/// What someone lacks. Higher is worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Needs {
    /// The lack of food.
    pub hunger: u32,
    /// The lack of water.
    pub thirst: u32,
    /// The lack of sleep.
    pub fatigue: u32,
}

/// An action that takes several ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity {
    /// What is being done.
    pub action: ActionId,
    /// To what.
    pub target: Place,
    /// When it succeeds or turns out to be blocked.
    pub ends: Tick,
}

/// The storage that was split out of a village took the village's id.
fn add_home(npc: &mut Fields) -> StepResult {
    npc.insert("home", npc.get::<u32>("village")?)
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    cx.npcs.each(|npc| {
        cx.villages.require("village", npc.village)?;
        let home = cx.storages.require("home", npc.home)?;
        ensure("home", home.village == npc.village, "belongs to another village")?;
        cx.reachable("workplace", npc, PlaceKind::Resource, Place::Resource(npc.workplace))?;
        if let Some(Activity { action, target, .. }) = npc.activity {
            cx.aimed(npc, action, target).map_err(|fault| fault.in_field("activity"))?;
        }
        Ok(())
    })
}
