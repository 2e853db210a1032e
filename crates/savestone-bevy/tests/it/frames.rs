//! When requests take effect: order, autosaves, clocks and exit.

use std::time::Duration;

use bevy_app::{App, AppExit, Last, ScheduleRunnerPlugin, Update};
use bevy_ecs::prelude::*;
use savestone_bevy::{
    Autosave, Clocks, Details, LoadOutcome, SaveOutcome, Saves, SavestonePlugin, Slots, Summary,
};
use savestone_clock::{Clock, Rate};
use savestone_disk::{SimDisk, Trouble};

use crate::game::*;

#[test]
fn a_save_holds_the_end_of_its_frame_whatever_happens_later() {
    let disk = SimDisk::new();
    let mut app = game(&disk);
    app.add_systems(Last, |mut commands: Commands| _ = commands.spawn(Tag(7)));
    app.save().unwrap();
    assert!(app.all::<Tag>().len() > 1);

    let mut next = game(&disk);
    next.load().unwrap();
    assert_eq!(next.all::<Tag>(), [Tag(7)]);
}

#[test]
fn a_save_behind_a_load_holds_the_loaded_world() {
    let mut app = game(&SimDisk::new());
    let hero = app.spawn(Tag(0));
    app.saves().save("slot");
    app.update();
    app.world_mut().despawn(hero);
    app.saves().load("slot");
    app.save().unwrap();
    app.load().unwrap();
    assert_eq!(app.all::<Tag>(), [Tag(0)]);
}

fn exit_with_a_save(disk: &SimDisk) -> AppExit {
    let mut app = game(disk);
    app.spawn(Tag(3));
    let quit = |mut saves: ResMut<Saves>, mut exit: MessageWriter<AppExit>| {
        saves.save("before");
        saves.load("before");
        saves.save("slot");
        exit.write(AppExit::Success);
    };
    app.add_plugins(ScheduleRunnerPlugin::default()).add_systems(Last, quit).run()
}

#[test]
fn a_save_in_the_last_frame_finishes_and_its_failure_is_the_exit_code() {
    let disk = SimDisk::new();
    assert_eq!(exit_with_a_save(&disk), AppExit::Success);
    let mut next = game(&disk);
    next.load().unwrap();
    assert_eq!(next.all::<Tag>(), [Tag(3)]);

    disk.inject(Trouble::Full { capacity_bytes: 0 });
    assert_eq!(exit_with_a_save(&disk), AppExit::error());
}

#[test]
fn dropping_the_app_finishes_a_save_in_flight() {
    let disk = SimDisk::new();
    let mut app = game(&disk);
    app.world_mut().spawn_batch((0..5000).map(Tag));
    app.saves().save("slot");
    app.update();
    drop(app);
    let mut next = game(&disk);
    next.load().unwrap();
    assert_eq!(next.all::<Tag>().len(), 5000);
}

#[test]
fn autosaves_fall_due_one_at_a_time_and_rotate() {
    let mut app = game(&SimDisk::new());
    app.insert_resource(Autosave::every(Duration::MAX)).update();
    assert!(!app.saves().is_busy());

    app.insert_resource(Autosave::every(Duration::ZERO));
    for tag in 0..5 {
        app.spawn(Tag(tag));
        app.update();
        app.saves().slots();
    }
    app.world_mut().remove_resource::<Autosave>();
    let slots = app.listed();
    let without_writers = Vec::from_iter(slots.iter().map(|slot| slot.rsplit_once('-').unwrap().0));
    assert_eq!(without_writers, ["autosave-5", "autosave-4", "autosave-3"]);

    app.spawn(Tag(5));
    app.saves().load_latest();
    let loaded = app.answers::<LoadOutcome>().remove(0).result.unwrap();
    assert_eq!((&*loaded.file.slot, app.all::<Tag>().len()), (&*slots[0], 5));
}

#[test]
fn a_menu_reads_the_games_own_details() {
    let mut app = game(&SimDisk::new());
    app.saves().save_with("slot", Details::titled("Dawn").with_summary(&[4, 2]).unwrap());
    let header = app.answers::<SaveOutcome>().pop().map(|_| app.saves().slots().file("slot"));
    let header = header.unwrap().unwrap().into_header();
    assert_eq!(header.title, "Dawn");
    assert_eq!(Summary::of(&header).game.unwrap().decode::<[u8; 2]>().unwrap(), [4, 2]);
}

#[test]
fn clocks_tick_in_the_chosen_schedule_and_an_anonymous_one_is_warned_of() {
    let mut app = App::new();
    app.add_plugins(SavestonePlugin::new(Slots::on(SimDisk::new())).with_clocks_in(Update));
    let id = app.world_mut().resource_mut::<Clocks>().0.bind(Clock::new(Rate::per_tick(2)));
    app.update();
    app.update();
    assert_eq!(app.world().resource::<Clocks>().0.get(&id.unwrap()).unwrap().time(), 4);
    app.saves().save("slot");
    assert_eq!(app.answers::<SaveOutcome>()[0].clock_warnings.len(), 1);
}
