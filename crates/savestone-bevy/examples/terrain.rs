//! A miner digs through terrain in chunks. One saved game holds the miner and the terrain, so a
//! load can never bring back the ore in both the ground and the bag.
//!
//! `cargo run -p savestone-bevy --features worlds --example terrain`

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use savestone_bevy::{NewGame, Persistent, SaveApp, Saves, SavestonePlugin, Slots, Terrain};
use savestone_migrate::record;
use savestone_region::Key;
use serde::{Deserialize, Serialize};

const CHUNK_WIDTH: usize = 16;

/// One chunk of the terrain.
#[record(kind = "rock")]
#[derive(Clone, Serialize, Deserialize)]
struct Rock {
    ore: Vec<u32>,
}

#[record(kind = "miner")]
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[require(Persistent)]
struct Miner {
    x: usize,
    bag: u32,
}

fn main() -> Result {
    // A game would open `savestone_slots::save_folder`.
    let folder = tempfile::tempdir()?;
    let plugin = SavestonePlugin::new(Slots::open(&folder)?).with_terrain(|it| it.kind::<Rock>());
    let mut app = App::new();
    app.add_plugins(plugin)
        .save_component::<Miner>()
        .add_systems(NewGame, |mut commands: Commands| _ = commands.spawn(Miner::default()))
        .add_systems(FixedUpdate, dig);

    ask(&mut app, Saves::new_game);
    play(&mut app, 20);
    ask(&mut app, |saves| saves.save("mine"));
    let saved = show(&mut app, "saved")?;
    play(&mut app, 30);
    show(&mut app, "dug on")?;
    ask(&mut app, |saves| saves.load("mine"));
    assert_eq!(show(&mut app, "loaded")?, saved);
    Ok(())
}

/// Moves the ore under the miner into the bag, and takes a step.
fn dig(mut miner: Single<&mut Miner>, mut terrain: ResMut<Terrain>) -> Result {
    let key = Key::location(miner.x / CHUNK_WIDTH);
    if !terrain.contains(&key) {
        terrain.put(key.clone(), Rock { ore: vec![3; CHUNK_WIDTH] })?;
    }
    let rock = terrain.require_mut::<Rock>(&key)?;
    miner.bag += std::mem::take(&mut rock.ore[miner.x % CHUNK_WIDTH]);
    miner.x += 1;
    if miner.x.is_multiple_of(CHUNK_WIDTH) {
        // The chunk leaves memory once a save or a commit has written it.
        terrain.unload(&key);
    }
    Ok(())
}

/// Stands in for Bevy's fixed timestep.
fn play(app: &mut App, steps: u32) {
    (0..steps).for_each(|_| app.world_mut().run_schedule(FixedUpdate));
}

/// Runs frames until the request is answered.
fn ask(app: &mut App, request: impl FnOnce(&mut Saves)) {
    request(&mut app.world_mut().resource_mut::<Saves>());
    while app.world().resource::<Saves>().is_busy() {
        app.update();
    }
}

/// Prints and returns the ore in the bag and in each chunk.
fn show(app: &mut App, moment: &str) -> Result<(u32, Vec<u32>)> {
    let world = app.world_mut();
    let bag = world.query::<&Miner>().single(world)?.bag;
    let (mut terrain, mut chunks) = (world.resource_mut::<Terrain>(), Vec::new());
    while let Some(rock) = terrain.get::<Rock>(&Key::location(chunks.len()))? {
        chunks.push(rock.ore.iter().sum());
    }
    println!("{moment}: {bag} ore in the bag, and {chunks:?} in the chunks");
    Ok((bag, chunks))
}
