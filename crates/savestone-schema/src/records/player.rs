//! The player as a citizen. Where they stand and what they look at is presentation, and not saved.

use std::collections::BTreeMap;

use savestone_migrate::{Fields, StepResult, record};
use savestone_record::{Fault, Record};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{Needs, Stock};

/// The player.
#[record(kind = "player", version = 2, steps = [add_needs_and_health])]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerRecord {
    /// What they carry.
    pub stock: Stock,
    /// What they lack.
    pub needs: Needs,
    /// How much more they can take.
    pub health: u32,
}

/// 100 was full health when health came in, whatever it is today.
fn add_needs_and_health(player: &mut Fields) -> StepResult {
    player.insert("needs", BTreeMap::from([("fatigue", 0), ("hunger", 0), ("thirst", 0)]))?;
    player.insert("health", 100)
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    let stock = cx.state.player.stock.check(cx.definitions);
    stock.map_err(|fault| fault.in_record(PlayerRecord::KIND).in_field("player"))
}
