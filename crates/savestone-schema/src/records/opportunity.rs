//! Opportunities: the shortages that villagers rally to, older than situations and kept beside them.

use savestone_migrate::{Fields, StepResult, record};
use savestone_record::Fault;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::history::variant;
use crate::{ItemId, OpportunityId, Tick, VillageId};

/// A time when a village ran out of something. Closed ones stay, as history.
#[record(kind = "opportunity", version = 2, steps = [add_lifecycle])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpportunityRecord {
    /// Its id.
    pub id: OpportunityId,
    /// Who ran out.
    pub village: VillageId,
    /// Of what.
    pub item: ItemId,
    /// When.
    pub opened: Tick,
    /// What came of it.
    pub status: OpportunityStatus,
}

/// Where an opportunity is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OpportunityStatus {
    /// The shortage goes on.
    Open,
    /// The storage was filled again, at this tick.
    Met(Tick),
    /// The villagers gave up, at this tick.
    Expired(Tick),
}

/// Two loose fields become one status.
fn add_lifecycle(opportunity: &mut Fields) -> StepResult {
    let closed: Option<u64> = opportunity.take("closed")?;
    let met: bool = opportunity.take("met")?;
    match closed {
        None => opportunity.insert("status", "open"),
        Some(tick) => {
            opportunity.insert("status", variant(if met { "met" } else { "expired" }, tick))
        }
    }
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    cx.chronicle(&cx.opportunities, ("opened", |opportunity| opportunity.opened), |opportunity| {
        cx.villages.require("village", opportunity.village)?;
        cx.defined("item", opportunity.item)?;
        match opportunity.status {
            OpportunityStatus::Open => Ok(()),
            OpportunityStatus::Met(closed) | OpportunityStatus::Expired(closed) => {
                cx.since("status", closed, opportunity.opened)
            }
        }
    })
}
