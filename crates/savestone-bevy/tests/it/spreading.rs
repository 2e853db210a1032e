//! Loads that take several frames. With a budget of zero, each frame takes exactly one step.

use std::time::Duration;

use bevy_app::{App, AppExit, Last, PostUpdate, PreUpdate, Update};
use bevy_ecs::prelude::*;
use savestone_bevy::{LoadOutcome, LoadingScreen, Restoring, SavestonePlugin, Slots};
use savestone_disk::SimDisk;

use crate::game::*;

const SAVED: usize = 30;
const RUNNING: usize = 50;

#[derive(Resource, Default)]
struct Seen {
    counts: Vec<usize>,
    progress: Vec<f32>,
    pings: usize,
}

fn count(tags: Query<&Tag>, mut seen: ResMut<Seen>) {
    seen.counts.push(tags.iter().len());
}

/// A game that is about to load a smaller world over its own. Each world is one family.
fn loading(configure: impl FnOnce(SavestonePlugin) -> SavestonePlugin) -> App {
    let plugin = SavestonePlugin::new(Slots::on(SimDisk::new())).with_load_budget(Duration::ZERO);
    let mut app = game_with(configure(plugin));
    let root = app.spawn(Tag(0));
    app.world_mut().spawn_batch(vec![(Tag(1), ChildOf(root)); SAVED - 1]);
    app.save().unwrap();
    app.world_mut().spawn_batch(vec![(Tag(2), ChildOf(root)); RUNNING - SAVED]);
    app.init_resource::<Seen>().saves().load("slot");
    app
}

fn seen(app: &mut App) -> Seen {
    app.answers::<LoadOutcome>().pop().unwrap().result.unwrap();
    app.world_mut().remove_resource().unwrap()
}

#[test]
fn the_games_systems_see_the_old_world_and_then_the_whole_new_one() {
    let mut app = loading(|plugin| plugin);
    app.add_systems(PreUpdate, count).add_systems(Update, count);
    app.add_systems(PostUpdate, count).add_systems(Last, count);
    let mut counts = seen(&mut app).counts;
    counts.dedup();
    assert_eq!(counts, [RUNNING, SAVED]);
    assert!(!app.world().contains_resource::<Restoring>());
}

#[test]
fn the_loading_screen_sees_one_entity_go_or_come_in_each_step_and_the_progress_rise() {
    let mut app = loading(|plugin| plugin);
    let show = |restoring: Res<Restoring>, mut seen: ResMut<Seen>| {
        seen.progress.push(restoring.progress());
    };
    app.add_systems(LoadingScreen, (count, show));
    let Seen { mut counts, progress, .. } = seen(&mut app);
    counts.dedup();
    assert_eq!(counts, Vec::from_iter((0..=RUNNING).rev().chain(1..=SAVED)));
    assert!(progress.is_sorted());
    assert_eq!((progress.first(), progress.last()), (Some(&0.0), Some(&1.0)));
}

#[test]
fn a_schedule_that_is_named_keeps_running() {
    let mut app = loading(|plugin| plugin.running_while_loading(PostUpdate));
    app.add_systems(PostUpdate, count);
    assert!(seen(&mut app).counts.contains(&0));
}

#[test]
fn systems_that_are_held_back_miss_no_message() {
    #[derive(Message)]
    struct Ping;
    let mut app = loading(|plugin| plugin);
    let ping = |mut pings: MessageWriter<Ping>, mut seen: ResMut<Seen>| {
        pings.write(Ping);
        seen.counts.push(0);
    };
    let hear = |mut pings: MessageReader<Ping>, mut seen: ResMut<Seen>| {
        seen.pings += pings.read().count();
    };
    app.add_message::<Ping>().add_systems(LoadingScreen, ping).add_systems(Update, hear);
    let seen = seen(&mut app);
    assert!(seen.pings > SAVED && seen.pings == seen.counts.len());
}

#[test]
fn a_save_that_is_asked_for_halfway_holds_the_whole_world_even_at_an_exit() {
    for is_exiting in [false, true] {
        let mut app = loading(|plugin| plugin);
        while app.world().get_resource::<Restoring>().is_none_or(|it| it.progress() < 0.7) {
            app.update();
        }
        app.saves().save("slot");
        if is_exiting {
            app.world_mut().write_message(AppExit::Success);
            app.update();
            assert!(!app.saves().is_busy());
            app.world_mut().resource_mut::<Messages<AppExit>>().clear();
        }
        app.load().unwrap();
        assert_eq!(app.all::<Tag>().len(), SAVED);
        assert_eq!(app.saves().slots().history("slot").unwrap().len(), 2);
    }
}
