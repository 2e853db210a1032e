//! A layout that Savestone 0.1.0 froze, of types that it could not see into.

use savestone_migrate::{record, unchanged};
use serde::{Deserialize, Serialize};

use crate::fixtures::regenerate;
use crate::hidden::Tile;
use crate::releases::Home;

/// What 0.1.0 wrote for [`Released`].
const FROZEN: &str = include_str!("first_release/v01.layout.json");

macro_rules! release {
    ($name:ident, $item:ty, $effect:ty $(, $($arguments:tt)*)?) => {
        #[record(kind = "game" $(, $($arguments)*)?)]
        #[derive(Default, Serialize, Deserialize)]
        struct $name {
            #[serde(alias = "cash")]
            gold: u8,
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            ids: Vec<uuid::Uuid>,
            grid: [[u8; 5]; 5],
            loot: Vec<(Tile, $item)>,
            effects: Vec<$effect>,
            orders: Vec<Order>,
            pets: Vec<Pet>,
        }
    };
}

#[derive(Serialize, Deserialize)]
struct Item {
    gold: u8,
}

#[record(kind = "effect")]
#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
enum Effect {
    Buff { turns: Option<u8> },
}

#[record(kind = "order")]
#[derive(Serialize, Deserialize)]
#[serde(tag = "t", content = "c")]
enum Order {
    Go(u8),
    Halt,
}

#[record(kind = "pet")]
#[derive(Serialize, Deserialize)]
struct Pet {
    age: u8,
    #[serde(flatten)]
    collar: Item,
}

release!(Released, Item, Effect);

#[derive(Serialize, Deserialize)]
struct NewItem {
    coins: u8,
}

fn frozen_by_first_release() -> Home {
    let home = Home::with::<Released>();
    std::fs::write(home.0.path().join("v01.layout.json"), FROZEN).unwrap();
    home
}

#[test]
fn seeing_more_is_no_change_and_what_is_newly_seen_is_protected() {
    let home = frozen_by_first_release();
    assert_eq!(regenerate(&home.of::<Released>()), "added v01.amended.json");
    assert_eq!(home.read("v01.layout.json"), FROZEN);
    home.of::<Released>().check().unwrap();

    release!(SameVersion, NewItem, Effect);
    release!(Broken, NewItem, Effect, version = 2, steps = [unchanged]);
    for failure in [home.of::<SameVersion>().check(), home.of::<Broken>().check()] {
        let failure = failure.unwrap_err().to_string();
        assert!(failure.contains("[1].gold"), "{failure}");
    }
}

#[test]
fn its_samples_prove_the_steps_of_a_later_version_without_false_alarms() {
    release!(Sound, Item, Effect, version = 2, steps = [unchanged]);
    let home = frozen_by_first_release();
    assert!(!regenerate(&home.of::<Sound>()).contains("v01.amended.json"));

    release!(
        Narrowed,
        Item,
        Effect,
        version = 2,
        steps = [|it| it.retype("gold", |it: i8| Ok(it))]
    );
    let failure = frozen_by_first_release().of::<Narrowed>().check().unwrap_err().to_string();
    assert!(failure.contains("gold: in the step from version 1 to 2: expected i8"), "{failure}");
}
