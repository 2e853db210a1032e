//! A voxel game with several saved games and a load menu.

use savestone_migrate::record;
use savestone_region::{Details, Key, World};
use savestone_slots::Slots;

#[record(kind = "terrain")]
#[derive(serde::Serialize, serde::Deserialize, Clone)]
struct Terrain {
    blocks: Vec<u8>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?; // A real game uses `savestone_slots::save_folder`.
    let slots = Slots::open(&folder)?;
    let games = World::in_slots(&slots).kind::<Terrain>();

    let (mut world, here) = (games.new_game(), Key::location("0,0,0"));
    world.put(here.clone(), Terrain { blocks: vec![1; 4096] })?;
    world.save_as("before the dig", &Details::titled("Untouched"))?;
    world.require_mut::<Terrain>(&here)?.blocks[..256].fill(0);
    world.autosave("auto", &Details::titled("A deep pit"))?;

    for saved in slots.list()? {
        let (mut world, _) = games.load(&saved.slot)?;
        let blocks = world.require::<Terrain>(&here)?.blocks.iter().filter(|it| **it != 0).count();
        println!("{}: {blocks} blocks", saved.header?.title);
    }
    let (_world, report) = games.load_latest()?;
    println!("Continue: {}", report.header.title);
    Ok(())
}
