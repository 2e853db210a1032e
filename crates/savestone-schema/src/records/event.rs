//! The ordered log of economic events, and who may move goods from where to where.

use savestone_migrate::{Fields, StepResult, record};
use savestone_record::check::{below_cursor, ensure, fault};
use savestone_record::{Fault, FaultKind, Record};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::history::{add_blank_scope, variant};
use crate::{CombatantId, EventId, ItemId, NpcId, Place, PlaceKind, Scope, Tick};

/// Every movement of goods in one location.
#[record(kind = "event_log", version = 2, steps = [add_blank_scope])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EventLogRecord {
    /// Where the events happened.
    pub scope: Scope,
    /// In order of id, and so of tick.
    pub events: Vec<EconomicEventRecord>,
}

/// One movement of goods.
#[record(kind = "event", version = 2, steps = [widen_actor])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EconomicEventRecord {
    /// Its id.
    pub id: EventId,
    /// When it happened.
    pub tick: Tick,
    /// Who did it.
    pub actor: Actor,
    /// What they did.
    pub kind: EventKind,
    /// What moved.
    pub item: ItemId,
    /// How many, at least one.
    pub quantity: u32,
    /// From where.
    pub source: Place,
    /// To where.
    pub destination: Place,
}

/// Who moved goods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    /// A villager.
    Npc(NpcId),
    /// A raider, who may since have been defeated.
    Combatant(CombatantId),
    /// The player.
    Player,
    /// A trader from another location.
    Trader,
}

/// Why goods moved. Each kind fixes its actor, source and destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// By a villager, from a resource to their home.
    Gathered,
    /// By a villager, from their home to themselves.
    Consumed,
    /// By a villager, from their home to a neighbour.
    Given,
    /// By a villager, from their home to an animal.
    Fed,
    /// By a raider, from a storage to themselves.
    Stolen,
    /// By the player, from themselves to a storage.
    Delivered,
    /// By a trader, from a storage to elsewhere.
    Exported,
    /// By a trader, from elsewhere to a storage.
    Imported,
}

impl EconomicEventRecord {
    /// Whether the villager took part, and so knows of the event at first hand.
    pub fn involves(&self, npc: NpcId) -> bool {
        self.actor == Actor::Npc(npc) || self.destination == Place::Npc(npc)
    }
}

/// Before there were raiders, only villagers acted.
fn widen_actor(event: &mut Fields) -> StepResult {
    let npc: u32 = event.take("npc")?;
    event.insert("actor", variant("npc", npc))
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    let scope = cx.state.scope().check("log.scope", cx.state.log.scope);
    scope.map_err(|fault| fault.in_record(EventLogRecord::KIND))?;
    cx.chronicle(&cx.events, ("tick", |event| event.tick), |event| {
        cx.defined("item", event.item)?;
        ensure("quantity", event.quantity > 0, "an event moves at least one item")?;
        check_parties(cx, event)
    })
}

#[inline]
fn check_parties(cx: &Context<'_>, event: &EconomicEventRecord) -> Result<(), Fault> {
    use EventKind::*;

    let (source, destination) = (("source", event.source), ("destination", event.destination));
    let is = |(field, place), expected| if place == expected { Ok(()) } else { misplaced(field) };
    let is_storage = |(field, place)| match place {
        Place::Storage(id) => cx.storages.require(field, id).map(drop),
        _ => misplaced(field),
    };

    match (event.actor, event.kind) {
        (Actor::Npc(id), Gathered) => {
            let npc = cx.npcs.require("actor", id)?;
            let Place::Resource(resource) = event.source else { return misplaced("source") };
            let resource = cx.resources.require("source", resource)?;
            ensure("source", resource.village == npc.village, "belongs to another village")?;
            ensure("source", resource.item == event.item, "does not yield this item")?;
            cx.reachable("destination", npc, PlaceKind::Home, event.destination)
        }
        (Actor::Npc(id), Consumed | Given | Fed) => {
            let npc = cx.npcs.require("actor", id)?;
            let is_their = |(field, place), kind| cx.reachable(field, npc, kind, place);
            is_their(source, PlaceKind::Home)?;
            match event.kind {
                Given => is_their(destination, PlaceKind::Neighbour),
                Fed => is_their(destination, PlaceKind::Animal),
                _ => is(destination, Place::Npc(id)),
            }
        }
        (Actor::Combatant(id), Stolen) => {
            below_cursor("actor", id, cx.state.next_ids.combatant)?;
            is_storage(source).and(is(destination, Place::Combatant(id)))
        }
        (Actor::Player, Delivered) => is(source, Place::Player).and(is_storage(destination)),
        (Actor::Trader, Exported) => is_storage(source).and(is(destination, Place::Elsewhere)),
        (Actor::Trader, Imported) => is(source, Place::Elsewhere).and(is_storage(destination)),
        _ => Err(fault(FaultKind::Invariant, "actor", "cannot cause this kind of event")),
    }
}

fn misplaced(field: &str) -> Result<(), Fault> {
    Err(fault(FaultKind::Invariant, field, "does not fit this kind of event and its actor"))
}
