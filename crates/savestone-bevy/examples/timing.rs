//! Times saving and loading a large world, beside what Bevy and serde_json need for the same data.
//!
//! `cargo run --release -p savestone-bevy --example timing -- [ENTITIES]`

use std::error::Error;
use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_ecs::prelude::*;
use savestone_bevy::{Persistent, SaveApp, Saves, SavestonePlugin, Slots};
use savestone_migrate::record;
use serde::{Deserialize, Serialize};

const ROUNDS: usize = 21;

#[record(kind = "place")]
#[derive(Component, Clone, Serialize, Deserialize)]
struct Place {
    translation: [f32; 3],
    rotation: [f32; 4],
}

#[record(kind = "health")]
#[derive(Component, Clone, Serialize, Deserialize)]
struct Health {
    now: u32,
    most: u32,
}

#[record(kind = "label")]
#[derive(Component, Clone, Serialize, Deserialize)]
struct Label(String);

#[record(kind = "target")]
#[derive(Component, Clone, Serialize, Deserialize)]
struct Target(#[entities] Entity);

/// Every entity has a place and health, every second a target, every fourth a parent, and every
/// tenth a label.
fn populate(world: &mut World, count: u32) -> Vec<Entity> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut all = Vec::new();
    for n in 0..count {
        let translation = [(); 3].map(|()| random.f32() * 1000.0);
        let place = Place { translation, rotation: [(); 4].map(|()| random.f32()) };
        let mut entity = world.spawn((Persistent, place, Health { now: n % 100, most: 100 }));
        if n % 2 == 1 {
            entity.insert(Target(all[random.usize(..all.len())]));
        }
        if n % 4 == 3 {
            entity.insert(ChildOf(all[all.len() / 16 * 16]));
        }
        if n % 10 == 0 {
            entity.insert(Label(format!("villager {n}")));
        }
        all.push(entity.id());
    }
    all
}

/// Runs frames until the request is answered. Gives the longest frame, and the time in all.
fn answer(app: &mut App, ask: impl FnOnce(&mut Saves)) -> [Duration; 2] {
    ask(&mut app.world_mut().resource_mut::<Saves>());
    let (start, mut longest) = (Instant::now(), Duration::ZERO);
    while app.world().resource::<Saves>().is_busy() {
        longest = longest.max(time(|| app.update()));
        std::thread::sleep(Duration::from_millis(1));
    }
    [longest, start.elapsed()]
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The same values through serde_json alone, with no ids, checks, compression or disk.
fn plain_json(world: &mut World) -> Duration {
    type All<'a> =
        (&'a Place, &'a Health, Option<&'a Target>, Option<&'a ChildOf>, Option<&'a Label>);
    time(|| {
        let all: Vec<_> = world.query::<All>().iter(world).collect();
        std::hint::black_box(serde_json::to_vec(&all).ok());
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let count = std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?;
    let folder = tempfile::tempdir()?;
    let new_app = || {
        let mut app = App::new();
        app.add_plugins(SavestonePlugin::new(Slots::open(&folder)?))
            .save_component::<Place>()
            .save_component::<Health>()
            .save_component::<Label>()
            .save_component::<Target>()
            .update();
        Ok::<_, savestone_bevy::Error>(app)
    };

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let (mut app, mut fresh) = (new_app()?, new_app()?);
        let mut all = Vec::new();
        let spawn = time(|| all = populate(app.world_mut(), count));
        let [save_frame, save] = answer(&mut app, |saves| saves.save("timing"));
        let json = plain_json(app.world_mut());
        let [load_frame, load] = answer(&mut fresh, |saves| saves.load("timing"));
        let world = fresh.world_mut();
        assert_eq!(world.query::<&Place>().iter(world).len(), all.len());
        let [reload_frame, _] = answer(&mut fresh, |saves| saves.load("timing"));
        let world = app.world_mut();
        let despawn = time(|| all.iter().rev().for_each(|&it| _ = world.try_despawn(it)));
        rounds.push([save_frame, save, load_frame, reload_frame, load, json, spawn, despawn]);
    }

    let file = Slots::open(&folder)?.file("timing")?;
    let (json, stored) = (file.json()?.len(), file.header().file_bytes);
    println!("{count} entities, {json} bytes of JSON, {stored} stored; {ROUNDS} rounds");
    println!("{:42}{:>9}{:>9}", "ms", "best", "median");
    let names = [
        "save: longest frame",
        "save: until it is durable",
        "load into an empty world: longest frame",
        "load over a full world: longest frame",
        "load into an empty world: in all",
        "serde_json alone, on the main thread",
        "Bevy alone: spawning",
        "Bevy alone: despawning",
    ];
    for (column, name) in names.into_iter().enumerate() {
        rounds.sort_by_key(|round| round[column]);
        let [best, median] = [0, ROUNDS / 2].map(|at| rounds[at][column].as_secs_f64() * 1000.0);
        println!("{name:42}{best:9.2}{median:9.2}");
    }
    Ok(())
}
