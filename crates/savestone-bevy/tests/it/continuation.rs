//! A game that is saved and loaded plays on as one that never stopped.

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use savestone_bevy::{Clocks, StableId, WorldRecord};
use savestone_clock::{Clock, Rate};
use savestone_disk::SimDisk;
use savestone_record::{Json, decode};

use crate::game::*;

/// Spawns, hunts, adopts and despawns, with the party's gold as the random generator's state.
fn play(
    all: Query<(Entity, &StableId, Option<&Target>), With<Tag>>,
    clocks: Res<Clocks>,
    mut party: ResMut<Party>,
    mut commands: Commands,
) {
    let mut random = fastrand::Rng::with_seed(party.gold);
    let now = clocks.0.get("world").unwrap().time();
    let newborn = commands.spawn(Tag(u32::try_from(now).unwrap())).id();
    for (entity, _, target) in all.iter().sort::<&StableId>() {
        match (random.u8(..40), target) {
            (0..4, _) => _ = commands.entity(entity).try_insert(Target(newborn)),
            (4, Some(&Target(prey))) if all.contains(prey) => commands.entity(prey).try_despawn(),
            (5, _) => _ = commands.entity(entity).try_insert(ChildOf(newborn)),
            _ => {}
        }
    }
    party.gold = random.get_seed();
}

fn started() -> App {
    let mut app = game(&SimDisk::new());
    app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let clock = Clock::new(Rate::per_tick(3)).with_override("world");
    app.world_mut().resource_mut::<Clocks>().0.bind(clock).unwrap();
    // In its first frame an app has no time to step through.
    app.init_resource::<Party>().add_systems(FixedUpdate, play).update();
    app
}

/// Everything but the order of the tables, which is the process's own.
fn state(app: &mut App) -> [String; 4] {
    let json = app.json();
    let json = Json::parse(&json).unwrap();
    ["clocks", "components", "next_id", "resources"].map(|it| json.get(it).unwrap().text().into())
}

#[test]
fn a_new_app_at_every_tick_plays_the_same_game() {
    let (mut unbroken, mut broken) = (started(), started());
    for tick in 1..=80 {
        let record: WorldRecord = decode(&broken.json()).unwrap();
        broken = started();
        record.restore(broken.world_mut()).unwrap();
        unbroken.update();
        broken.update();
        assert_eq!(state(&mut broken), state(&mut unbroken), "tick {tick}");
    }
    assert_eq!(broken.world().resource::<Clocks>().0.get("world").unwrap().time(), 240);
    assert!((10..70).contains(&broken.all::<Tag>().len()), "some were hunted, and some live");
}
