//! Each of the root's steps by itself, on just the fields that it touches.

use savestone_migrate::record;
use savestone_record::{Opaque, canonicalise, decode};
use serde::{Deserialize, Serialize};
use serde_json::json;

/// Runs one step on `before`, twice, and expects `after` both times.
macro_rules! step {
    ($step:ident: $before:tt => $after:tt) => {
        #[test]
        fn $step() {
            #[record(kind = "stepped", version = 2, steps = [super::$step])]
            #[derive(Serialize, Deserialize)]
            struct Stepped(Opaque);

            for _ in 0..2 {
                let Stepped(found) = decode(&json!($before).to_string()).unwrap();
                let found = canonicalise(found.json().text()).unwrap();
                assert_eq!(found, canonicalise(&json!($after).to_string()).unwrap());
            }
        }
    };
}

step!(split_storages: {
    "next_ids": {"village": 8},
    "villages": [{"id": 7, "stock": [{"item": "corn", "quantity": 2}]}],
} => {
    "next_ids": {"village": 8, "storage": 8},
    "villages": [{"id": 7}],
    "storages": [{"id": 7, "village": 7, "stock": [{"item": "corn", "quantity": 2}]}],
});

step!(merge_trades: {
    "next_ids": {},
    "villages": [
        {"id": 1, "trades": [{"tick": 9, "npc": 3, "resource": 5, "item": "corn", "quantity": 2}]},
        {"id": 2, "trades": [{"tick": 4, "npc": 8, "resource": 6, "item": "wood", "quantity": 1}]},
    ],
} => {
    "next_ids": {"event": 3},
    "villages": [{"$v": 2, "id": 1, "storage": 1}, {"$v": 2, "id": 2, "storage": 2}],
    "log": {"events": [
        {"id": 1, "tick": 4, "npc": 8, "kind": "gathered", "item": "wood", "quantity": 1,
         "source": {"resource": 6}, "destination": {"storage": 2}},
        {"id": 2, "tick": 9, "npc": 3, "kind": "gathered", "item": "corn", "quantity": 2,
         "source": {"resource": 5}, "destination": {"storage": 1}},
    ]},
});

step!(direct_relationships: {
    "bonds": [{"between": [2, 3], "trust": -1}, {"between": [1, 2], "trust": 4}],
} => {
    "relationships": [
        {"from": 1, "to": 2, "trust": 4}, {"from": 2, "to": 1, "trust": 4},
        {"from": 2, "to": 3, "trust": -1}, {"from": 3, "to": 2, "trust": -1},
    ],
});

step!(add_knowledge: {} => {"knowledge": []});

step!(add_opportunities: {"next_ids": {}} => {"next_ids": {"opportunity": 1}, "opportunities": []});

step!(add_combat: {"next_ids": {}} => {
    "next_ids": {"faction": 2, "combatant": 1},
    "factions": [{"id": 1, "hostility": 0}],
    "combatants": [],
});

step!(add_situations: {"next_ids": {}} => {
    "next_ids": {"situation": 1, "journal_entry": 1, "commitment": 1, "conversation_act": 1},
    "situations": [], "journal": [], "commitments": [], "conversation_acts": [],
});

step!(structure_facts: {
    "next_ids": {},
    "task_blocked": [{"tick": 5, "npc": 2, "note": "no food?"}],
} => {
    "next_ids": {"fact": 2},
    "activity_facts": [
        {"id": 1, "tick": 5, "actor": 2, "outcome": {"legacy_task_blocked": "no food?"}},
    ],
});

step!(add_finite_liquids: {} => {"finite_liquids": []});

step!(add_scope: {} => {"world_id": "", "location_id": ""});
