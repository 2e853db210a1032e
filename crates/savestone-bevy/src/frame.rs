//! Where in a frame the plugin works, and holding the game back while a load is spread over frames.
//!
//! ```text
//! poll, replace the world -> First -> write the outcomes -> ... Last -> start the requests
//! ```

use std::time::Duration;

use bevy_app::{App, AppExit, First, Last, Main, MainScheduleOrder};
use bevy_ecs::message::{MessageRegistry, ShouldUpdateMessages};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_platform::time::Instant;

use crate::outcome::SaveOutcome;
use crate::runner::Runner;
use crate::saves::Saves;
use crate::{autosave, clocks, opening};

/// The schedule that runs in place of the game's own, in each frame that ends with a load half
/// done. Its systems show [`Restoring::progress`](crate::Restoring::progress). It runs only after
/// [`with_load_budget`](crate::SavestonePlugin::with_load_budget).
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct LoadingScreen;

/// The schedule that writes the outcomes. It runs after `First`, where Bevy ages its messages, so
/// that an outcome lasts as long as any other message.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct FrameStart;

/// The schedule that starts the requests. It runs after `Last`, so that every command is applied
/// and any system's `AppExit` is seen.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct FrameEnd;

/// How a load is spread over frames.
#[derive(Resource, Clone, Debug, Default)]
pub(crate) struct Spreading {
    /// `None` puts every load into one frame.
    pub(crate) budget: Option<Duration>,
    /// The game's schedules that are not held back.
    pub(crate) running: Vec<InternedScheduleLabel>,
}

/// What a frame that holds the game back has changed, to be put back at its end.
#[derive(Resource)]
struct HeldBack {
    schedules: Vec<InternedScheduleLabel>,
    message_updates: ShouldUpdateMessages,
}

pub(crate) fn add_systems(app: &mut App) {
    let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
    order.insert_after(First, FrameStart);
    order.insert_after(Last, FrameEnd);
    // The order of the schedules can change only while `run_main` is not going through it.
    app.add_systems(Main, (begin_frame.before(Main::run_main), let_game_go.after(Main::run_main)))
        .add_systems(FrameStart, (write_messages, clocks::note_starting_states).chain())
        .add_systems(FrameEnd, (autosave::ask_when_due, end_frame).chain());
}

fn begin_frame(world: &mut World) {
    world.resource_scope(|world, mut runner: Mut<Runner>| {
        if let Some(result) = opening::poll(world) {
            runner.open(world, result);
        }
        runner.poll_jobs(world);
        if runner.has_replacement() {
            let limit = world.resource::<Spreading>().budget.map(|it| (Instant::now(), it));
            let is_spent = || limit.is_some_and(|(start, budget)| start.elapsed() >= budget);
            runner.replace_world(world, is_spent);
        }
        if runner.has_replacement() {
            hold_game_back(world);
        }
    });
}

/// Leaves this frame only the schedules that may see half a world. `First` is always one of them,
/// since Bevy's renderer panics unless the time is read there in every frame.
fn hold_game_back(world: &mut World) {
    let running = world.resource::<Spreading>().running.clone();
    let labels = &mut world.resource_mut::<MainScheduleOrder>().labels;
    let schedules = labels.clone();
    let own = [First.intern(), FrameStart.intern(), FrameEnd.intern()];
    labels.retain(|label| own.contains(label) || running.contains(label));
    let start = labels.iter().position(|label| *label == FrameStart.intern());
    labels.insert(start.map_or(0, |index| index + 1), LoadingScreen.intern());

    // Messages do not age meanwhile, so the systems that are held back miss none.
    let updates = &mut world.resource_mut::<MessageRegistry>().should_update;
    let message_updates = std::mem::replace(updates, ShouldUpdateMessages::Waiting);
    world.insert_resource(HeldBack { schedules, message_updates });
}

fn let_game_go(world: &mut World) {
    if let Some(HeldBack { schedules, message_updates }) = world.remove_resource() {
        world.resource_mut::<MainScheduleOrder>().labels = schedules;
        world.resource_mut::<MessageRegistry>().should_update = message_updates;
    }
}

fn write_messages(world: &mut World) {
    world.resource_scope(|world, mut runner: Mut<Runner>| runner.write_messages(world));
}

fn end_frame(world: &mut World) {
    world.resource_scope(|world, mut runner: Mut<Runner>| {
        runner.start_requests(world);
        if world.get_resource::<Messages<AppExit>>().is_some_and(|exits| !exits.is_empty()) {
            finish_before_exit(&mut runner, world);
        }
    });
}

/// Runs every request to its end. A browser cannot wait for a result, so there this starts what it
/// can and returns.
fn finish_before_exit(runner: &mut Runner, world: &mut World) {
    let mut outcomes = world.resource::<Messages<SaveOutcome>>().get_cursor_current();
    loop {
        // Polling a failed load queues the refusals of the saves behind it, so it takes two rounds.
        for _ in 0..2 {
            world.resource::<Saves>().folder.wait();
            runner.poll_jobs(world);
        }
        runner.replace_world(world, || false);
        runner.write_messages(world);
        if !runner.start_requests(world) {
            break;
        }
    }
    let saves = world.resource::<Saves>();
    let has_not_started = saves.opened().is_none() && saves.is_busy();
    if has_not_started || outcomes.read(world.resource()).any(|outcome| outcome.result.is_err()) {
        world.write_message(AppExit::error());
    }
}
