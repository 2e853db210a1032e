//! The root's steps, oldest first. A nested record's own steps are in its file.
//!
//! A shipped step never changes, so none of them uses today's types or constants: each spells out
//! the old shapes that it reads and writes.

use std::collections::BTreeMap;

use savestone_migrate::{Fields, StepResult};
use savestone_record::{Fault, Opaque};
use serde::Deserialize;

use crate::{
    ActivityFactRecord, EconomicEventRecord, EventLogRecord, FactionRecord, RelationshipRecord,
    StorageRecord, VillageRecord,
};

const NONE: [(); 0] = [];

/// Each village's stock moves to a storage, which takes the village's id.
pub(crate) fn split_storages(state: &mut Fields) -> StepResult {
    let mut stocks = Vec::<(u32, Opaque)>::new();
    state.children::<VillageRecord>("villages", 1, |village| {
        stocks.push((village.get("id")?, village.take("stock")?));
        Ok(())
    })?;
    let storages = stocks.into_iter().map(|(id, stock)| {
        state.create::<StorageRecord>(1, |storage| {
            storage.insert("id", id)?;
            storage.insert("village", id)?;
            storage.insert("stock", stock)
        })
    });
    let storages = all(storages)?;
    state.insert("storages", storages)?;
    state.edit("next_ids", |next| next.insert("storage", next.get::<u32>("village")?))
}

/// The villages' lists of harvests become one stream of events, in order of tick.
pub(crate) fn merge_trades(state: &mut Fields) -> StepResult {
    #[derive(Deserialize)]
    struct Trade {
        tick: u64,
        npc: u32,
        resource: u32,
        item: String,
        quantity: u32,
    }

    let mut trades = Vec::new();
    state.children::<VillageRecord>("villages", 2, |village| {
        let storage: u32 = village.get("storage")?;
        trades.extend(village.take::<Vec<Trade>>("trades")?.into_iter().map(|t| (t, storage)));
        Ok(())
    })?;
    trades.sort_by_key(|(trade, _)| trade.tick);
    let events = all((1_u64..).zip(trades).map(|(id, (trade, storage))| {
        state.create::<EconomicEventRecord>(1, |event| {
            event.insert("id", id)?;
            event.insert("tick", trade.tick)?;
            event.insert("npc", trade.npc)?;
            event.insert("kind", "gathered")?;
            event.insert("item", trade.item)?;
            event.insert("quantity", trade.quantity)?;
            event.insert("source", variant("resource", trade.resource))?;
            event.insert("destination", variant("storage", storage))
        })
    }))?;
    add_cursor(state, "event", events.len())?;
    let log = state.create::<EventLogRecord>(1, |log| log.insert("events", events))?;
    state.insert("log", log)
}

/// A mutual bond becomes a relationship in each direction.
pub(crate) fn direct_relationships(state: &mut Fields) -> StepResult {
    #[derive(Deserialize)]
    struct Bond {
        between: (u32, u32),
        trust: i32,
    }

    let mut directed = Vec::new();
    for Bond { between: (a, b), trust } in state.take::<Vec<Bond>>("bonds")? {
        directed.extend([(a, b, trust), (b, a, trust)]);
    }
    directed.sort_unstable();
    let relationships = all(directed.into_iter().map(|(from, to, trust)| {
        state.create::<RelationshipRecord>(1, |relationship| {
            relationship.insert("from", from)?;
            relationship.insert("to", to)?;
            relationship.insert("trust", trust)
        })
    }))?;
    state.insert("relationships", relationships)
}

pub(crate) fn add_knowledge(state: &mut Fields) -> StepResult {
    state.insert("knowledge", NONE)
}

pub(crate) fn add_opportunities(state: &mut Fields) -> StepResult {
    add_list(state, "opportunities", "opportunity")
}

/// An old game gets one calm faction, or it would never see a raid.
pub(crate) fn add_combat(state: &mut Fields) -> StepResult {
    let faction = state.create::<FactionRecord>(1, |faction| {
        faction.insert("id", 1)?;
        faction.insert("hostility", 0)
    })?;
    state.insert("factions", [faction])?;
    add_cursor(state, "faction", 1)?;
    add_list(state, "combatants", "combatant")
}

pub(crate) fn add_situations(state: &mut Fields) -> StepResult {
    add_list(state, "situations", "situation")?;
    add_list(state, "journal", "journal_entry")?;
    add_list(state, "commitments", "commitment")?;
    add_list(state, "conversation_acts", "conversation_act")
}

/// The old notes have no action or target to recover, so they are kept and marked as legacy.
pub(crate) fn structure_facts(state: &mut Fields) -> StepResult {
    #[derive(Deserialize)]
    struct TaskBlocked {
        tick: u64,
        npc: u32,
        note: String,
    }

    let blocked: Vec<TaskBlocked> = state.take("task_blocked")?;
    let facts = all((1_u64..).zip(blocked).map(|(id, old)| {
        state.create::<ActivityFactRecord>(1, |fact| {
            fact.insert("id", id)?;
            fact.insert("tick", old.tick)?;
            fact.insert("actor", old.npc)?;
            fact.insert("outcome", variant("legacy_task_blocked", old.note))
        })
    }))?;
    add_cursor(state, "fact", facts.len())?;
    state.insert("activity_facts", facts)
}

/// Filling the list needs today's terrain, so that is left to [`StateRules`](crate::StateRules).
pub(crate) fn add_finite_liquids(state: &mut Fields) -> StepResult {
    state.insert("finite_liquids", NONE)
}

/// Only the loading game knows the scope, so that is left to [`StateRules`](crate::StateRules).
pub(crate) fn add_scope(state: &mut Fields) -> StepResult {
    state.insert("world_id", "")?;
    state.insert("location_id", "")
}

/// The same for the log and for each fact.
pub(crate) fn add_blank_scope(record: &mut Fields) -> StepResult {
    record.insert("scope", BTreeMap::from([("location_id", ""), ("world_id", "")]))
}

/// An enum's variant that holds a value, as it is stored.
pub(crate) fn variant<T>(name: &str, value: T) -> BTreeMap<&str, T> {
    BTreeMap::from([(name, value)])
}

fn add_list(state: &mut Fields, list: &str, cursor: &str) -> StepResult {
    state.insert(list, NONE)?;
    add_cursor(state, cursor, 0)
}

fn add_cursor(state: &mut Fields, cursor: &str, used: usize) -> StepResult {
    state.edit("next_ids", |next| next.insert(cursor, used + 1))
}

fn all(records: impl Iterator<Item = Result<Opaque, Fault>>) -> Result<Vec<Opaque>, Fault> {
    records.collect()
}

#[cfg(test)]
mod tests;
