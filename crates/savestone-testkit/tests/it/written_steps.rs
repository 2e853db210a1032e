//! The step that a failure prints. Each file in `written_steps/` is that text, word for word, and is
//! compiled here, so the tests show both that it compiles and that it passes the step proof.

use std::collections::BTreeMap;

use savestone_migrate::{decode, encode, record, unchanged};
use savestone_record::Record;
use serde::{Deserialize, Serialize};

use crate::releases::{Home, game, saved};

/// Checks what the change from `Old` to `Unraised` prints, and that `Raised` then passes.
fn check<Old, Unraised, Raised>(attribute: &str, step: &str)
where
    Old: Record + Default,
    Unraised: Record + Default,
    Raised: Record + Default,
{
    let home = Home::with::<Old>();
    let failure = home.of::<Unraised>().regenerate().unwrap_err().to_string();
    let printed = failure.split_once("DECIDE:\n\n").unwrap().1;
    assert!(
        format!("{printed}\n") == format!("{attribute}\n\n{}", step.replace('\r', "")),
        "{printed}"
    );
    // This file has the attribute twice: once on a type, and once to compare.
    assert_eq!(include_str!("written_steps.rs").matches(attribute).count(), 2);
    home.of::<Raised>().regenerate().unwrap();
}

include!("written_steps/hero.rs");

#[test]
fn the_printed_step_renames_adds_removes_and_converts_at_any_depth() {
    saved! {
        struct Item { gold: u8 }
        struct NewItem { coins: u8 }
        enum Job { Idle, Haul { load: u32 }, Mage(u8), Sing(String) }
        enum NewJob { Idle { since: u64 }, Haul { load: u8 }, Wizard(u8) }
        enum Plan { Both(Vec<Plan>), Wait { ticks: u8 } }
        enum NewPlan { Both(Vec<NewPlan>), Wait { turns: u8 } }
        #[derive(Default)]
        struct Spot { x: i8 }
    }
    #[record(kind = "hero")]
    #[derive(Default, Serialize, Deserialize)]
    struct Old {
        bags: BTreeMap<String, Vec<(bool, Option<Item>)>>,
        debug: bool,
        hit_points: i64,
        jobs: Vec<Job>,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        nick: String,
        plan: Option<Plan>,
        speed: Option<f32>,
    }
    macro_rules! new {
        (#[$record:meta] $name:ident) => {
            #[$record]
            #[derive(Default, Serialize, Deserialize)]
            struct $name {
                bags: BTreeMap<String, Vec<(bool, Option<NewItem>)>>,
                hitpoints: u16,
                home: Spot,
                jobs: Vec<NewJob>,
                plan: Option<NewPlan>,
                speed: f64,
                title: String,
            }
        };
    }
    new!(
        #[record(kind = "hero")]
        Unraised
    );
    new!(
        #[record(kind = "hero", version = 2, steps = [upgrade_hero_to_v2])]
        Raised
    );
    let attribute = r#"#[record(kind = "hero", version = 2, steps = [upgrade_hero_to_v2])]"#;
    check::<Old, Unraised, Raised>(attribute, include_str!("written_steps/hero.rs"));

    let old = r#"{"bags":{"a":[[true,{"gold":7}]]},"debug":true,"hit_points":70000,"jobs":[{"Mage":3}],
        "nick":"Bo","plan":{"Both":[{"Wait":{"ticks":4}}]},"speed":0.5}"#;
    let new = r#"{"$v":2,"bags":{"a":[[true,{"coins":7}]]},"hitpoints":65535,"home":{"x":1},"jobs":[{"Wizard":3}],"plan":{"Both":[{"Wait":{"turns":4}}]},"speed":0.5,"title":"Bo"}"#;
    assert_eq!(encode(&decode::<Raised>(old).unwrap()).unwrap(), new);
}

include!("written_steps/effect.rs");

#[test]
fn the_printed_attribute_keeps_the_earlier_steps_and_the_step_knows_a_tag() {
    #[record(kind = "effect", version = 3, oldest = 2, steps = [unchanged])]
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Effect {
        Buff { turns: Option<u8> },
        Stun,
    }
    macro_rules! new {
        (#[$record:meta] $name:ident) => {
            #[$record]
            #[derive(Clone, Serialize, Deserialize)]
            #[serde(tag = "type")]
            enum $name {
                Buff { rounds: Option<u8> },
                Stunned,
            }
        };
    }
    new!(
        #[record(kind = "effect", version = 3, oldest = 2, steps = [unchanged])]
        Same
    );
    new!(
        #[record(kind = "effect", version = 4, oldest = 2, steps = [unchanged, upgrade_effect_to_v4])]
        Next
    );
    game!(Old of Effect);
    game!(Unraised of Same);
    game!(Raised of Next, version = 2, steps = [unchanged]);
    let attribute = r#"#[record(kind = "effect", version = 4, oldest = 2, steps = [unchanged, upgrade_effect_to_v4])]"#;
    check::<Old, Unraised, Raised>(attribute, include_str!("written_steps/effect.rs"));
    let loaded = decode::<Next>(r#"{"$v":3,"$":{"turns":99,"type":"Buff"}}"#).unwrap();
    assert!(matches!(loaded, Next::Buff { rounds: Some(99) }));
}
