//! Times saving and loading a large world, beside what Bevy and serde_json need for the same data.
//!
//! `cargo run --release -p savestone-bevy --example timing -- [ENTITIES]`

use std::error::Error;
use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_ecs::prelude::*;
use savestone_bevy::{Persistent, Restoring, SaveApp, Saves, SavestonePlugin, Slots};
use savestone_migrate::record;
use serde::{Deserialize, Serialize};

const ROUNDS: usize = 21;
const BUDGET: Duration = Duration::from_millis(4);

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

/// A length of time by the clock on the wall, and as CPU time of the main thread. Other programs on
/// the machine lengthen only the first.
#[derive(Clone, Copy, Default)]
struct Time {
    wall: Duration,
    cpu: Duration,
}

#[cfg(unix)]
fn thread_cpu_time() -> Duration {
    let now = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::try_from(now).unwrap_or_default()
}

/// The column of CPU time shows zeros on other systems.
#[cfg(not(unix))]
fn thread_cpu_time() -> Duration {
    Duration::ZERO
}

fn time(work: impl FnOnce()) -> Time {
    let (wall, cpu) = (Instant::now(), thread_cpu_time());
    work();
    Time { wall: wall.elapsed(), cpu: thread_cpu_time() - cpu }
}

/// What it took to answer one request.
struct Answered {
    longest_frame: Time,
    in_all: Time,
    /// The frames that ended with the load half done.
    held_frames: usize,
}

fn answer(app: &mut App, ask: impl FnOnce(&mut Saves)) -> Answered {
    ask(&mut app.world_mut().resource_mut::<Saves>());
    let (mut longest_frame, mut held_frames) = (Time::default(), 0);
    let in_all = time(|| {
        while app.world().resource::<Saves>().is_busy() {
            let frame = time(|| app.update());
            longest_frame.wall = longest_frame.wall.max(frame.wall);
            longest_frame.cpu = longest_frame.cpu.max(frame.cpu);
            held_frames += usize::from(app.world().contains_resource::<Restoring>());
            std::thread::sleep(Duration::from_millis(1));
        }
    });
    Answered { longest_frame, in_all, held_frames }
}

/// The same values through serde_json alone, with no ids, checks, compression or disk.
fn plain_json(world: &mut World) -> Time {
    type All<'a> =
        (&'a Place, &'a Health, Option<&'a Target>, Option<&'a ChildOf>, Option<&'a Label>);
    time(|| {
        let all: Vec<_> = world.query::<All>().iter(world).collect();
        std::hint::black_box(serde_json::to_vec(&all).ok());
    })
}

fn new_app(plugin: SavestonePlugin) -> App {
    let mut app = App::new();
    app.add_plugins(plugin)
        .save_component::<Place>()
        .save_component::<Health>()
        .save_component::<Label>()
        .save_component::<Target>()
        .update();
    app
}

/// Loads into the empty world of `app`, and then again over the full one.
fn load_twice(mut app: App, count: usize) -> [Answered; 2] {
    [(); 2].map(|()| {
        let answered = answer(&mut app, |saves| saves.load("timing"));
        let world = app.world_mut();
        assert_eq!(world.query::<&Place>().iter(world).len(), count);
        answered
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let count = std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?;
    let folder = tempfile::tempdir()?;
    let plugin = || Slots::open(&folder).map(SavestonePlugin::new);

    let (mut rounds, mut frames) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let (mut app, mut all) = (new_app(plugin()?), Vec::new());
        let spawn = time(|| all = populate(app.world_mut(), count));
        let save = answer(&mut app, |saves| saves.save("timing"));
        let json = plain_json(app.world_mut());
        let [load, reload] = load_twice(new_app(plugin()?), all.len());
        let [spread, respread] = load_twice(new_app(plugin()?.with_load_budget(BUDGET)), all.len());
        let world = app.world_mut();
        let despawn = time(|| all.iter().rev().for_each(|&it| _ = world.try_despawn(it)));
        frames.push([spread.held_frames + 1, respread.held_frames + 1]);
        rounds.push([
            ("save: longest frame", save.longest_frame),
            ("save: until it is durable", save.in_all),
            ("load: longest frame", load.longest_frame),
            ("load over a full world: longest frame", reload.longest_frame),
            ("spread load: longest frame", spread.longest_frame),
            ("spread load over a full world: longest frame", respread.longest_frame),
            ("load: in all", load.in_all),
            ("serde_json alone, on the main thread", json),
            ("Bevy alone: spawning", spawn),
            ("Bevy alone: despawning", despawn),
        ]);
    }

    let file = Slots::open(&folder)?.file("timing")?;
    let (json, stored) = (file.json()?.len(), file.header().file_bytes);
    println!("{count} entities, {json} bytes of JSON, {stored} stored; {ROUNDS} rounds");
    println!("{:46}{:>24}{:>24}", "", "wall clock", "main thread's CPU");
    println!("{:46}{}", "ms", "    best  median   worst".repeat(2));
    for (row, (name, _)) in rounds[0].iter().enumerate() {
        let times = || rounds.iter().map(|round| round[row].1);
        let [wall, cpu] = [ranked(times().map(|it| it.wall)), ranked(times().map(|it| it.cpu))];
        print!("{name:46}");
        wall.iter().chain(&cpu).for_each(|time| print!("{:8.2}", time.as_secs_f64() * 1000.0));
        println!();
    }
    let [[_, empty, _], [_, full, _]] = [0, 1].map(|at| ranked(frames.iter().map(|it| it[at])));
    println!("a spread load takes {empty} frames, and {full} over a full world (medians)");
    Ok(())
}

/// The best, the median and the worst of the rounds.
fn ranked<T: Ord + Copy>(rounds: impl Iterator<Item = T>) -> [T; 3] {
    let mut rounds = Vec::from_iter(rounds);
    rounds.sort();
    [0, ROUNDS / 2, ROUNDS - 1].map(|rank| rounds[rank])
}
