//! F5 saves and F9 loads. There is no window here, so a script presses the keys.

use std::error::Error;
use std::time::Duration;

use bevy_app::ScheduleRunnerPlugin;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::prelude::*;
use bevy_time::TimePlugin;
use savestone_bevy::{
    Autosave, Clocks, LoadOutcome, Persistent, SaveApp, SaveOutcome, Saves, SavestonePlugin, Slots,
};
use savestone_clock::{Clock, Rate};
use savestone_migrate::record;
use serde::{Deserialize, Serialize};

#[record(kind = "walker")]
#[derive(Component, Clone, Serialize, Deserialize)]
#[require(Persistent)]
struct Walker {
    steps: u32,
}

fn main() -> Result<(), Box<dyn Error>> {
    // A game would open `savestone_slots::save_folder`.
    let folder = tempfile::tempdir()?;
    let mut app = App::new();
    app.add_plugins((TimePlugin, ScheduleRunnerPlugin::run_loop(Duration::from_millis(16))))
        .add_plugins(SavestonePlugin::new(Slots::open(&folder)?))
        .save_component::<Walker>()
        .insert_resource(Autosave::every(Duration::from_secs(300)))
        .init_resource::<ButtonInput<KeyCode>>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Walker { steps: 0 }))
        .add_systems(FixedUpdate, |mut walker: Single<&mut Walker>| walker.steps += 1)
        .add_systems(Update, (press_keys, bind_keys, report).chain());
    let clock = Clock::new(Rate::per_tick(1)).with_override("world");
    app.world_mut().resource_mut::<Clocks>().0.bind(clock)?;
    if app.run().is_success() { Ok(()) } else { Err("the last save failed".into()) }
}

fn bind_keys(keys: Res<ButtonInput<KeyCode>>, mut saves: ResMut<Saves>) {
    if keys.just_pressed(KeyCode::F5) {
        saves.save("quicksave");
    }
    if keys.just_pressed(KeyCode::F9) {
        saves.load("quicksave");
    }
}

fn report(
    mut saves: MessageReader<SaveOutcome>,
    mut loads: MessageReader<LoadOutcome>,
    walker: Single<&Walker>,
) {
    for outcome in saves.read() {
        match &outcome.result {
            Ok(saved) => println!("saved `{}`", saved.slot),
            Err(error) => println!("not saved: {error}"),
        }
    }
    for outcome in loads.read() {
        match &outcome.result {
            Ok(_) => println!("loaded, and playing on at step {}", walker.steps),
            Err(error) => println!("not loaded: {error}"),
        }
    }
}

/// Stands in for the player.
fn press_keys(
    mut frame: Local<u32>,
    mut keys: ResMut<ButtonInput<KeyCode>>,
    mut exit: MessageWriter<AppExit>,
    walker: Single<&Walker>,
) {
    *frame += 1;
    keys.reset_all();
    let key = match *frame {
        10 => KeyCode::F5,
        40 => KeyCode::F9,
        60 => {
            exit.write(AppExit::Success);
            return;
        }
        _ => return,
    };
    println!("{key:?} at step {}", walker.steps);
    keys.press(key);
}
