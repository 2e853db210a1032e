//! A game that does nothing but save and load. Its features say how much of Savestone it uses.

use wasm_bindgen::prelude::*;

#[cfg_attr(feature = "slots", savestone_migrate::record(kind = "hero"))]
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Hero {
    name: String,
    gold: u64,
    path: Vec<(f32, f32)>,
}

#[wasm_bindgen]
pub async fn play(name: String) -> Result<String, JsError> {
    let hero = Hero { name, gold: 0, path: Vec::new() };
    #[cfg(feature = "slots")]
    let hero = {
        use savestone_slots::{Details, Slots};

        let slots = Slots::on(savestone_web::open("Smallest").await?);
        slots.save_in_background("quicksave", hero.clone(), Details::default()).await?;
        slots.autosave("auto", &hero, &Details::default())?;
        #[cfg(feature = "worlds")]
        {
            let games = savestone_region::World::in_slots(&slots).kind::<Hero>();
            let (mut world, key) = (games.new_game(), savestone_region::Key::global("hero"));
            world.put(key.clone(), hero)?;
            world.save_in_background("world", Details::default()).await?;
            games.load("world")?.0.require::<Hero>(&key)?;
        }
        for listed in slots.list()?.iter().skip(9) {
            slots.delete(&listed.slot)?;
        }
        slots.load_latest::<Hero>()?.0
    };
    Ok(format!("{} has {} gold, after {} steps", hero.name, hero.gold, hero.path.len()))
}

fn main() {}
