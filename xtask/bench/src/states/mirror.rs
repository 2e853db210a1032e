//! The village's state twice more: [`Older`] has the derives that the floor needs, and [`Newer`] has
//! one more version on every record, for the migration rows.
//!
//! Both have the five lists that are over 98% of the JSON. Names are enums, which suits the binary
//! formats best.

use anyhow::Result;
use savefile::prelude::Savefile;
use savestone_migrate::{record, unchanged};
use savestone_schema::SimulationStateRecord;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The types that have no versions, and the records at version 1.
macro_rules! with_every_derive {
    ($($(#[$record:meta])? { $item:item })*) => {$(
        $(#[$record])?
        #[derive(Serialize, Deserialize, Savefile, bitcode::Encode, bitcode::Decode, PartialEq)]
        #[serde(rename_all = "snake_case")]
        $item
    )*};
}

macro_rules! with_serde {
    ($(#[$record:meta] { $item:item })*) => {$(
        #[$record]
        #[derive(Serialize, Deserialize, PartialEq)]
        $item
    )*};
}

with_serde! {
    #[record(kind = "state", version = 2, steps = [unchanged])]
    { pub struct Newer {
        npcs: Vec<Npc>,
        events: Vec<Event>,
        activity_facts: Vec<Fact>,
        relationships: Vec<Relationship>,
        knowledge: Vec<Knowledge>,
    } }

    #[record(kind = "npc", version = 2, steps = [|npc| npc.insert("gold", 0)])]
    { struct Npc { id: u32, village: u32, home: u32, workplace: u32, needs: Needs, activity: Option<Activity>, gold: u32 } }

    #[record(kind = "event", version = 2, steps = [|event| event.rename("quantity", "amount")])]
    { struct Event { id: u32, tick: u64, actor: Place, kind: Word, item: Word, amount: u32, source: Place, destination: Place } }

    #[record(kind = "fact", version = 2, steps = [|fact| fact.insert("witnesses", 0)])]
    { struct Fact { id: u32, tick: u64, scope: Scope, actor: u32, outcome: Outcome, witnesses: u8 } }

    #[record(kind = "relationship", version = 2, steps = [|it| it.retype("trust", |trust: i32| Ok(trust * 10))])]
    { struct Relationship { from: u32, to: u32, trust: i32, cause: Option<u32> } }

    #[record(kind = "knowledge", version = 2, steps = [|it| it.rename("learned", "since")])]
    { struct Knowledge { event: u32, knower: u32, since: u64, provenance: Provenance } }
}

with_every_derive! {
    #[record(kind = "state")]
    { pub struct Older {
        npcs: Vec<OlderNpc>,
        events: Vec<OlderEvent>,
        activity_facts: Vec<OlderFact>,
        relationships: Vec<OlderRelationship>,
        knowledge: Vec<OlderKnowledge>,
    } }

    #[record(kind = "npc")]
    { struct OlderNpc { id: u32, village: u32, home: u32, workplace: u32, needs: Needs, activity: Option<Activity> } }

    #[record(kind = "event")]
    { struct OlderEvent { id: u32, tick: u64, actor: Place, kind: Word, item: Word, quantity: u32, source: Place, destination: Place } }

    #[record(kind = "fact")]
    { struct OlderFact { id: u32, tick: u64, scope: Scope, actor: u32, outcome: Outcome } }

    #[record(kind = "relationship")]
    { struct OlderRelationship { from: u32, to: u32, trust: i32, cause: Option<u32> } }

    #[record(kind = "knowledge")]
    { struct OlderKnowledge { event: u32, knower: u32, learned: u64, provenance: Provenance } }

    { struct Needs { hunger: u32, thirst: u32, fatigue: u32 } }
    { struct Activity { action: Word, target: Place, ends: u64 } }
    { struct Scope { world_id: Word, location_id: Word } }
    { enum Provenance { Witnessed, ToldBy(u32) } }
    { enum Outcome {
        Succeeded { action: Word, target: Place, cost: Option<u32>, effect: Option<u32> },
        Blocked { action: Word, target: Place, reason: Word },
    } }
    { enum Place {
        Storage(u32), Resource(u32), Npc(u32), Animal(u32), Combatant(u32), Tile { x: u32, y: u32 },
        Player, Trader, Elsewhere,
    } }
    { enum Word {
        Gather, Eat, Drink, Rest, Share, Feed, Grain, Wood, Water, Gathered, Consumed, Given, Fed,
        Stolen, Delivered, Exported, Imported, NoStock, Exhausted, Greenvale,
        #[serde(other)] AnyLocation,
    } }
}

impl Older {
    pub fn of(state: &SimulationStateRecord) -> Result<Self> {
        fn convert<T: DeserializeOwned>(list: &impl Serialize) -> Result<T> {
            Ok(serde_json::from_str(&serde_json::to_string(list)?)?)
        }
        Ok(Self {
            npcs: convert(&state.npcs)?,
            events: convert(&state.log.events)?,
            activity_facts: convert(&state.activity_facts)?,
            relationships: convert(&state.relationships)?,
            knowledge: convert(&state.knowledge)?,
        })
    }
}

/// The same steps the usual way: over a `Value` of the whole document.
pub fn migrate_through_value(json: &str) -> Result<Newer> {
    let mut root: Value = serde_json::from_str(json)?;
    let mut each = |list: &str, step: fn(&mut serde_json::Map<String, Value>)| {
        let records = root[list].as_array_mut().into_iter().flatten();
        records.filter_map(Value::as_object_mut).for_each(step);
    };
    fn rename(record: &mut serde_json::Map<String, Value>, from: &str, to: &str) {
        let value = record.remove(from).unwrap_or_default();
        record.insert(to.into(), value);
    }
    each("npcs", |npc| _ = npc.insert("gold".into(), 0.into()));
    each("events", |event| rename(event, "quantity", "amount"));
    each("activity_facts", |fact| _ = fact.insert("witnesses".into(), 0.into()));
    each("relationships", |it| it["trust"] = it["trust"].as_i64().map(|trust| trust * 10).into());
    each("knowledge", |it| rename(it, "learned", "since"));
    Ok(serde_json::from_value(root)?)
}
