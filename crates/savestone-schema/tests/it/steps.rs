//! Each nested record steps up from its own version.

use savestone_record::{Record, canonicalise, decode, encode};
use savestone_schema::*;
use serde_json::{Value, json};

/// A record with the fields `kept` and `old` loads, every time, as one with `kept` and `new`.
#[track_caller]
fn check<T: Record>(kept: Value, old: Value, new: Value) {
    let with = |changed: Value| {
        let mut fields = kept.as_object().unwrap().clone();
        fields.extend(changed.as_object().unwrap().clone());
        canonicalise(&Value::from(fields).to_string()).unwrap()
    };
    let (old, new) = (with(old), with(new));
    for _ in 0..2 {
        assert_eq!(encode(&decode::<T>(&old).unwrap()).unwrap(), new);
    }
}

fn no_needs() -> Value {
    json!({"hunger": 0, "thirst": 0, "fatigue": 0})
}

#[test]
fn a_village_and_its_people_find_the_storage_with_its_id() {
    let village = json!({"id": 7, "well": {"x": 8, "y": 0}});
    check::<VillageRecord>(village.clone(), json!({}), json!({"$v": 3, "storage": 7}));
    check::<VillageRecord>(village, json!({"$v": 2, "storage": 9}), json!({"$v": 3, "storage": 9}));
    let npc = json!({"id": 1, "village": 7, "workplace": 2, "needs": no_needs(), "activity": null});
    check::<NpcRecord>(npc, json!({}), json!({"$v": 2, "home": 7}));
}

#[test]
fn an_old_relationship_has_no_cause() {
    let view = json!({"from": 1, "to": 2, "trust": -3});
    check::<RelationshipRecord>(view, json!({}), json!({"$v": 2, "cause": null}));
}

#[test]
fn old_knowledge_was_witnessed() {
    let known = json!({"event": 4, "knower": 2, "learned": 9});
    check::<KnowledgeRecord>(known, json!({}), json!({"$v": 2, "provenance": "witnessed"}));
}

#[test]
fn an_opportunity_gets_its_status() {
    for (closed, met, status) in [
        (None, false, json!("open")),
        (Some(9), true, json!({"met": 9})),
        (Some(9), false, json!({"expired": 9})),
    ] {
        let kept = json!({"id": 1, "village": 1, "item": "wheat", "opened": 5});
        let old = json!({"closed": closed, "met": met});
        check::<OpportunityRecord>(kept, old, json!({"$v": 2, "status": status}));
    }
}

#[test]
fn an_animal_gets_a_definition_and_a_routine() {
    for (species, definition) in [("Goat", "goat"), ("Chicken", "hen")] {
        let kept = json!({"id": 1, "village": 1, "keeper": 3, "hunger": 40});
        let new = json!({
            "$v": 2, "definition": definition,
            "routine": "grazing", "reservation": null, "last_fed": null,
        });
        check::<AnimalRecord>(kept, json!({"species": species}), new);
    }
}

#[test]
fn the_player_starts_out_well() {
    let new = json!({"$v": 2, "needs": no_needs(), "health": 100});
    check::<PlayerRecord>(json!({"stock": [{"item": "wheat", "quantity": 2}]}), json!({}), new);
}

#[test]
fn an_old_event_was_a_villagers() {
    let kept = json!({
        "id": 1, "tick": 2, "kind": "given", "item": "grain", "quantity": 1,
        "source": {"storage": 1}, "destination": {"npc": 4},
    });
    check::<EconomicEventRecord>(kept, json!({"npc": 3}), json!({"$v": 2, "actor": {"npc": 3}}));
}

#[test]
fn a_combatant_gets_a_definition() {
    for (armed, definition) in [(true, "bandit"), (false, "wolf")] {
        let kept = json!({"id": 1, "faction": 1, "village": 2, "health": 5});
        let new = json!({"$v": 2, "definition": definition});
        check::<CombatantRecord>(kept, json!({"armed": armed}), new);
    }
}

#[test]
fn the_log_and_facts_leave_their_scope_to_the_game() {
    let new = json!({"$v": 2, "scope": {"world_id": "", "location_id": ""}});
    check::<EventLogRecord>(json!({"events": []}), json!({}), new.clone());
    let fact = json!({"id": 1, "tick": 2, "actor": 3, "outcome": {"legacy_task_blocked": "?"}});
    check::<ActivityFactRecord>(fact, json!({}), new);
}
