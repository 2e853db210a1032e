//! Factions and the raiders that they send.

use savestone_migrate::{Fields, StepResult, record};
use savestone_record::Fault;
use savestone_record::check::ensure;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{CombatantId, EnemyId, FactionId, VillageId};

/// A band that raids the villages.
#[record(kind = "faction")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FactionRecord {
    /// Its id.
    pub id: FactionId,
    /// How near it is to its next raid.
    pub hostility: u32,
}

/// A raider. A defeated one has no record, and lives on only as an id in events.
#[record(kind = "combatant", version = 2, steps = [name_the_enemy])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CombatantRecord {
    /// Its id.
    pub id: CombatantId,
    /// Who sent it.
    pub faction: FactionId,
    /// What it is.
    pub definition: EnemyId,
    /// Where it is raiding.
    pub village: VillageId,
    /// How much more it can take.
    pub health: u32,
}

/// There were two enemies, told apart by a flag.
fn name_the_enemy(combatant: &mut Fields) -> StepResult {
    let armed: bool = combatant.take("armed")?;
    combatant.insert("definition", if armed { "bandit" } else { "wolf" })
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    cx.combatants.each(|combatant| {
        cx.factions.require("faction", combatant.faction)?;
        cx.defined("definition", combatant.definition)?;
        cx.villages.require("village", combatant.village)?;
        ensure("health", combatant.health > 0, "a defeated combatant has no record")
    })
}
