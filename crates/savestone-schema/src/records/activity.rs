//! Activity facts: how each activity ended, and the events that prove it.

use savestone_migrate::record;
use savestone_record::Fault;
use savestone_record::check::ensure;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::history::add_blank_scope;
use crate::{ActionId, Actor, EventId, EventKind, FactId, NpcId, Place, Scope, Tick};

/// The end of one activity.
#[record(kind = "activity_fact", version = 2, steps = [add_blank_scope])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActivityFactRecord {
    /// Its id.
    pub id: FactId,
    /// When the activity ended.
    pub tick: Tick,
    /// Where.
    pub scope: Scope,
    /// Whose it was.
    pub actor: NpcId,
    /// How it ended.
    pub outcome: Outcome,
}

/// How an activity ended. The action's [`ActionContract`](crate::ActionContract) says what fits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It was done.
    Succeeded {
        /// What was done.
        action: ActionId,
        /// To what.
        target: Place,
        /// The event by which it was paid for.
        cost: Option<EventId>,
        /// The event by which it yielded.
        effect: Option<EventId>,
    },
    /// It could not be done, and moved nothing.
    Blocked {
        /// What was tried.
        action: ActionId,
        /// On what.
        target: Place,
        /// What stood in the way.
        reason: BlockReason,
    },
    /// The free-form note of a save from before version 14. The game makes no new ones.
    LegacyTaskBlocked(String),
}

/// What stood in an activity's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockReason {
    /// The actor's home lacked what it costs.
    NoStock,
    /// The target had nothing left to give.
    Exhausted,
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    let scope = cx.state.scope();
    let (mut last_claimed, mut structured) = (None, false);
    cx.chronicle(&cx.facts, ("tick", |fact| fact.tick), |fact| {
        scope.check("scope", fact.scope)?;
        let npc = cx.npcs.require("actor", fact.actor)?;
        let (variant, checked) = match fact.outcome {
            // Otherwise marking a fact as legacy would be a way round every contract.
            Outcome::LegacyTaskBlocked(_) => {
                return ensure("outcome", !structured, "a legacy fact follows a structured one");
            }
            Outcome::Blocked { action, target, .. } => {
                ("blocked", cx.aimed(npc, action, target).map(drop))
            }
            Outcome::Succeeded { action, target, cost, effect } => {
                let mut proof = Proof { cx, fact, target, last_claimed: &mut last_claimed };
                let checked = cx.aimed(npc, action, target).and_then(|contract| {
                    let Some(contract) = contract else { return Ok(()) };
                    proof.claim("cost", cost, contract.cost)?;
                    proof.claim("effect", effect, contract.effect)
                });
                ("succeeded", checked)
            }
        };
        structured = true;
        checked.map_err(|fault| fault.in_field(variant).in_field("outcome"))
    })
}

/// A success, and the events that it may claim as its own.
struct Proof<'a> {
    cx: &'a Context<'a>,
    fact: &'a ActivityFactRecord,
    target: Place,
    /// Facts claim events in order, so this alone shows that no event is claimed twice.
    last_claimed: &'a mut Option<EventId>,
}

impl Proof<'_> {
    #[inline]
    fn claim(
        &mut self,
        field: &str,
        claimed: Option<EventId>,
        required: Option<EventKind>,
    ) -> Result<(), Fault> {
        let event = claimed.map(|id| self.cx.events.require(field, id)).transpose()?;
        let fits = event.map(|event| event.kind) == required;
        ensure(field, fits, "is not the kind of event that the action's contract asks for")?;
        let Some(event) = event else { return Ok(()) };

        ensure(field, event.actor == Actor::Npc(self.fact.actor), "is another actor's event")?;
        ensure(field, event.tick == self.fact.tick, "is an event of another tick")?;
        let on_target = event.source == self.target || event.destination == self.target;
        ensure(field, on_target, "is an event that does not touch the target")?;
        let earlier = self.last_claimed.replace(event.id);
        ensure(field, earlier < claimed, "is not after the events that earlier facts claim")
    }
}
