//! A game that is saved and loaded plays on as one that never stopped.

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use savestone_bevy::{Clocks, StableId, WorldRecord};
use savestone_clock::{Clock, Rate};
use savestone_disk::SimDisk;
use savestone_testkit::{Fault, Game, Run};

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

struct Hunt(App);

impl Game for Hunt {
    type State = WorldRecord;

    fn start(seed: u64) -> Self {
        let mut app = started();
        app.world_mut().resource_mut::<Party>().gold = seed;
        Self(app)
    }

    fn step(&mut self) {
        self.0.update();
    }

    fn capture(&mut self) -> WorldRecord {
        WorldRecord::capture(self.0.world_mut()).unwrap()
    }

    fn restore(state: WorldRecord) -> Result<Self, Fault> {
        let mut app = started();
        state.restore(app.world_mut())?;
        Ok(Self(app))
    }
}

#[test]
fn a_new_app_at_every_tick_plays_the_same_game() {
    let run = || Run::<Hunt>::from_seed(7).ticks(80);
    run().save_every(1).check_continuation().unwrap();
    run().check_saving_changes_nothing().unwrap();

    let Hunt(mut app) = run().replay().unwrap();
    assert_eq!(app.world().resource::<Clocks>().0.get("world").unwrap().time(), 240);
    assert!((10..70).contains(&app.all::<Tag>().len()), "some were hunted, and some live");
}

#[test]
fn a_record_passes_through_another_format() {
    let Hunt(mut app) = Run::<Hunt>::from_seed(7).ticks(20).replay().unwrap();
    let sent = serde_json::to_string(&WorldRecord::capture(app.world_mut()).unwrap()).unwrap();
    let Hunt(mut received) = Hunt::restore(serde_json::from_str(&sent).unwrap()).unwrap();
    assert_eq!(received.json(), app.json());
}
