//! Nothing of the running game reaches a new one.

use bevy_app::{App, Update};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use savestone_bevy::{Clocks, Derived, NewGame, SaveApp, SavestonePlugin, Slots};
use savestone_clock::{Clock, ClockHost, Rate};
use savestone_disk::SimDisk;

use crate::game::*;

fn clocks(app: &mut App) -> &mut ClockHost {
    &mut app.world_mut().resource_mut::<Clocks>().into_inner().0
}

fn bind(app: &mut App, name: &str) {
    let mut clock = Clock::new(Rate::per_tick(1)).with_override(name);
    clock.state.set_time(600);
    clocks(app).bind(clock).unwrap();
}

fn launched(disk: &SimDisk) -> App {
    let mut app = game_with(SavestonePlugin::new(Slots::on(disk.clone())).with_clocks_in(Update));
    bind(&mut app, "day");
    app.add_systems(NewGame, |mut commands: Commands| _ = commands.spawn(Tag(100)));
    app
}

#[test]
fn a_new_game_is_the_same_after_a_long_game_as_after_a_launch() {
    let disk = SimDisk::new();
    let mut modded = launched(&disk);
    bind(modded.save_component::<Shield>(), "a mod's");
    let hero = modded.spawn((Tag(0), Shield(1)));
    modded.spawn((Tag(1), Disabled));
    modded.insert_resource(Party { gold: 99, members: vec![hero] });
    let (mut played, loaded) = restarted(&mut modded, launched(&disk));
    assert_eq!(loaded.world.kept, ["shield"]);
    clocks(&mut played).get_mut("day").unwrap().pause();
    let hero = played.tagged(0);
    let (mesh, camera) = (played.spawn(Derived), played.spawn(Name::new("camera")));
    played.world_mut().entity_mut(hero).add_child(camera);

    let mut fresh = launched(&disk);
    for app in [&mut played, &mut fresh] {
        app.saves().new_game();
        (0..2).for_each(|_| app.update());
    }
    assert_eq!(played.json(), fresh.json());
    assert_eq!(played.all::<Tag>(), [Tag(100)]);
    assert_eq!(played.world().get_resource(), Some(&Party::default()));
    assert_eq!(clocks(&mut played).get("day").unwrap().time(), 601);
    assert_eq!([mesh, camera].map(|it| played.world().get_entity(it).is_ok()), [false, true]);
}

#[test]
fn the_saves_around_a_new_game_hold_the_old_world_and_the_new() {
    let mut app = launched(&SimDisk::new());
    app.spawn(Tag(0));
    app.saves().save("slot");
    app.saves().new_game();
    app.saves().save("new");
    app.saved().unwrap();
    app.load().unwrap();
    assert_eq!(app.all::<Tag>(), [Tag(0)]);
    app.saves().load("new");
    app.answers::<savestone_bevy::LoadOutcome>();
    assert_eq!(app.all::<Tag>(), [Tag(100)]);
}

#[test]
fn a_clock_that_a_save_does_not_have_starts_again() {
    let disk = SimDisk::new();
    let mut later = launched(&disk);
    (0..50).for_each(|_| later.update());
    let (mut later, _) = restarted(&mut game(&disk), later);
    assert_eq!(clocks(&mut later).get("day").unwrap().time(), 601);
}

#[test]
fn a_clock_that_was_bound_after_a_load_starts_again_too() {
    let disk = SimDisk::new();
    let (mut app, _) = restarted(&mut launched(&disk), game(&disk));
    clocks(&mut app).bind(Clock::new(Rate::per_tick(1)).with_override("day")).unwrap();
    assert_eq!(clocks(&mut app).get("day").unwrap().time(), 601);
    app.new_game();
    assert_eq!(clocks(&mut app).get("day").unwrap().time(), 0);
}
