//! Moves a sword between two towns in one commit, and is stopped from duplicating it.

use savestone_migrate::record;
use savestone_region::{ChunkRules, Error, Fault, Key, Links, Rules, World};
use serde::{Deserialize, Serialize};

#[record(kind = "town")]
#[derive(Serialize, Deserialize, Clone)]
struct Town {
    swords: Vec<u64>,
}

struct TownRules;

impl Rules<Town> for TownRules {}

impl ChunkRules<Town> for TownRules {
    fn links(&self, _: &Key, town: &Town, links: &mut Links) -> Result<(), Fault> {
        links.owns("sword", town.swords.iter().copied());
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let (mut world, _) = World::at(&folder).kind_with::<Town>(TownRules).open()?;
    let (mill, ford) = (Key::location("mill"), Key::location("ford"));
    world.put(mill.clone(), Town { swords: vec![1] })?;
    world.commit()?;

    world.put(ford, Town { swords: vec![1] })?;
    if let Err(refusal @ Error::Refused { .. }) = world.commit() {
        println!("{refusal}");
    }
    if let Some(mill) = world.get_mut::<Town>(&mill)? {
        mill.swords.clear();
    }
    println!("{} chunks written together", world.commit()?.written);
    Ok(())
}
