//! Declared content ids in other crates' types, and in Bevy.

use std::collections::HashMap;

use bevy_app::App;
use bevy_ecs::prelude::*;
use fixedbitset::FixedBitSet;
use savestone::bevy::{Persistent, SaveApp, SavestonePlugin, Slots, WorldRecord};
use savestone_migrate::ledger::{Catalog, ContentIds, Ledger};
use savestone_migrate::{content_id, decode, encode, record};
use serde::{Deserialize, Serialize};

content_id! {
    kind = "item",
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Item(String);
}

fn item(id: &str) -> Item {
    Item(id.into())
}

fn ids() -> ContentIds {
    let ledger = r#"{"item": {"corn": {"rename": "grain"}, "charm": {"retire": "drop"}}}"#;
    ContentIds::new(Ledger::from_json(ledger).unwrap(), Catalog::of(&item("grain")).unwrap())
}

#[record(kind = "bag", version = 2, steps = [savestone_migrate::unchanged])]
#[derive(Clone, Component, Debug, PartialEq, Serialize, Deserialize)]
struct Bag {
    counts: HashMap<Item, u32>,
}

#[typetag::serde]
trait External {}
#[typetag::serde(name = "bag")]
impl External for Bag {}

#[typetag::serde(tag = "type")]
trait Internal {}
#[typetag::serde(name = "bag")]
impl Internal for Bag {}

#[test]
fn ids_change_in_trait_objects_and_other_crates_types_come_through_unchanged() {
    type State = (
        Box<dyn External>,
        Box<dyn Internal>,
        slotmap::SlotMap<slotmap::DefaultKey, Item>,
        (FixedBitSet, glam::Vec3, rand_pcg::Pcg64, serde_json::Value),
    );
    let state = |ids: &[&str]| -> State {
        let bag = || Box::new(Bag { counts: ids.iter().map(|id| (item(id), 2)).collect() });
        let mut slots = slotmap::SlotMap::new();
        slots.insert(item(ids[0]));
        let bits = FixedBitSet::from_iter([3, 70]);
        let value = serde_json::json!({"a": [1, -2, 0.5, null, "corn"]});
        (bag(), bag(), slots, (bits, glam::Vec3::splat(0.1), rand_pcg::Pcg64::new(1, 2), value))
    };
    let mut old = state(&["corn", "charm"]);
    ids().update(&mut old).unwrap();
    assert_eq!(encode(&old).unwrap(), encode(&state(&["grain"])).unwrap());
}

#[test]
fn a_bevy_component_follows_the_ledger() {
    let folder = tempfile::tempdir().unwrap();
    let app = || {
        let mut app = App::new();
        app.add_plugins(SavestonePlugin::new(Slots::open(folder.path()).unwrap()));
        app.save_component::<Bag>();
        app
    };
    let mut old = app();
    let counts = [(item("corn"), 2), (item("charm"), 1)].into();
    old.world_mut().spawn((Persistent, Bag { counts }));
    let saved = encode(&WorldRecord::capture(old.world_mut()).unwrap()).unwrap();
    drop(old);

    let mut new = app();
    new.with_save_rules::<Bag>(ids());
    let world = new.world_mut();
    decode::<WorldRecord>(&saved).unwrap().restore(world).unwrap();
    let bag = world.query::<&Bag>().single(world).unwrap();
    assert_eq!(bag.counts, [(item("grain"), 2)].into());
}
