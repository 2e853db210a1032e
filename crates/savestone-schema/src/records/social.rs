//! Who knows what, how they came to know it, and whom they trust because of it.

use savestone_migrate::{Fields, StepResult, record};
use savestone_record::check::{ascending, each, ensure};
use savestone_record::{Fault, Record};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{Actor, EventId, EventKind, NpcId, Tick};

/// One villager's view of another. It says nothing of the other's view.
#[record(kind = "relationship", version = 2, steps = [add_cause])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RelationshipRecord {
    /// Whose view it is.
    pub from: NpcId,
    /// Of whom.
    pub to: NpcId,
    /// Higher is better.
    pub trust: i32,
    /// The gift of `to`'s that last changed it, which `from` received or was told of.
    pub cause: Option<EventId>,
}

/// That a villager knows of an event.
#[record(kind = "knowledge", version = 2, steps = [add_provenance])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnowledgeRecord {
    /// What is known.
    pub event: EventId,
    /// Who knows.
    pub knower: NpcId,
    /// Since when.
    pub learned: Tick,
    /// How.
    pub provenance: Provenance,
}

/// How a villager came to know of an event. News travels one hop and no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Provenance {
    /// They took part.
    Witnessed,
    /// They heard it from this villager, who took part.
    ToldBy(NpcId),
}

impl KnowledgeRecord {
    /// What the list of knowledge is ordered by.
    pub fn key(&self) -> (EventId, NpcId) {
        (self.event, self.knower)
    }
}

/// What caused an old relationship was never recorded, and is not invented.
fn add_cause(relationship: &mut Fields) -> StepResult {
    relationship.insert("cause", ())
}

/// Villagers did not talk yet, so all that they knew they had seen.
fn add_provenance(knowledge: &mut Fields) -> StepResult {
    knowledge.insert("provenance", "witnessed")
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    check_knowledge(cx).map_err(|fault| fault.in_record(KnowledgeRecord::KIND))?;
    check_relationships(cx).map_err(|fault| fault.in_record(RelationshipRecord::KIND))
}

fn check_knowledge(cx: &Context<'_>) -> Result<(), Fault> {
    ascending("knowledge", &cx.state.knowledge, KnowledgeRecord::key)?;
    each("knowledge", &cx.state.knowledge, |known| {
        let event = cx.events.require("event", known.event)?;
        cx.npcs.require("knower", known.knower)?;
        cx.since("learned", known.learned, event.tick)?;
        let took_part = event.involves(known.knower);
        match known.provenance {
            Provenance::Witnessed => ensure("provenance", took_part, "the knower was not there"),
            Provenance::ToldBy(teller) => {
                ensure("provenance", !took_part, "the knower was there")?;
                ensure("provenance", event.involves(teller), "the teller was not there")
            }
        }
    })
}

fn check_relationships(cx: &Context<'_>) -> Result<(), Fault> {
    let (relationships, knowledge) = (&cx.state.relationships, &cx.state.knowledge);
    ascending("relationships", relationships, |view| (view.from, view.to))?;
    each("relationships", relationships, |&RelationshipRecord { from, to, cause, .. }| {
        cx.npcs.require("from", from)?;
        cx.npcs.require("to", to)?;
        ensure("to", from != to, "is the same villager as `from`")?;

        let Some(cause) = cause else { return Ok(()) };
        let event = cx.events.require("cause", cause)?;
        let gift = event.kind == EventKind::Given && event.actor == Actor::Npc(to);
        ensure("cause", gift, "is not a gift from `to`")?;
        let known = event.involves(from)
            || knowledge.binary_search_by_key(&(cause, from), KnowledgeRecord::key).is_ok();
        ensure("cause", known, "is not known to `from`")
    })
}
