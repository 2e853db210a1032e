//! Components that Bevy or the game adds by itself, and resources that require `Persistent`.

use bevy_app::App;
use bevy_ecs::prelude::*;
use savestone_bevy::{Derived, Persistent, SaveApp};
use savestone_disk::SimDisk;
use savestone_migrate::record;
use serde::{Deserialize, Serialize};

use crate::game::*;

/// A `Guard` of a build in which it requires nothing.
#[record(kind = "guard")]
#[derive(Component, Clone, Serialize, Deserialize)]
struct PlainGuard;

fn guarded(disk: &SimDisk) -> App {
    let mut app = game(disk);
    app.save_component::<Shield>().save_component::<Guard>();
    app
}

fn plain(disk: &SimDisk) -> App {
    let mut app = game(disk);
    app.save_component::<Shield>().save_component::<PlainGuard>();
    app
}

fn one_guard_without_a_shield(disk: &SimDisk) -> App {
    let mut app = guarded(disk);
    let disarmed = app.spawn((Tag(0), Guard));
    app.world_mut().entity_mut(disarmed).remove::<Shield>();
    app.spawn((Tag(1), Guard, Shield(7)));
    app
}

#[test]
fn a_required_component_that_was_removed_stays_removed() {
    let disk = SimDisk::new();
    let (mut next, _) = restarted(&mut one_guard_without_a_shield(&disk), guarded(&disk));
    assert_eq!((next.all::<Guard>().len(), next.all::<Shield>()), (2, vec![Shield(7)]));
}

#[test]
fn it_stays_removed_through_a_build_that_lacks_either_type() {
    let registrations: [fn(&mut App) -> &mut App; 2] =
        [App::save_component::<Shield>, App::save_component::<PlainGuard>];
    for register in registrations {
        let disk = SimDisk::new();
        let mut between = game(&disk);
        register(&mut between);
        let (mut between, _) = restarted(&mut one_guard_without_a_shield(&disk), between);
        assert_eq!(restarted(&mut between, guarded(&disk)).0.all::<Shield>(), [Shield(7)]);
    }
}

#[test]
fn a_requirement_that_is_newer_than_the_save_gives_its_default() {
    let disk = SimDisk::new();
    let mut earlier = plain(&disk);
    earlier.spawn((Tag(0), PlainGuard));
    assert_eq!(restarted(&mut earlier, guarded(&disk)).0.all::<Shield>(), [Shield(0)]);
}

#[test]
fn what_an_observer_gives_each_new_entity_stays_removed_too() {
    let mut app = plain(&SimDisk::new());
    app.add_observer(|add: On<Add<PlainGuard>>, mut commands: Commands| {
        commands.entity(add.entity).insert_if_new(Shield(1));
    });
    let [disarmed, _] = [0, 1].map(|tag| app.spawn((Tag(tag), PlainGuard)));
    app.world_mut().entity_mut(disarmed).remove::<Shield>();
    app.save().unwrap();
    app.load().unwrap();
    assert_eq!((app.get::<Shield>(0).cloned(), app.all::<Shield>()), (None, vec![Shield(1)]));
}

#[test]
fn a_resource_is_never_taken_for_an_entity() {
    #[record(kind = "score")]
    #[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[require(Persistent)]
    struct Score(u32);
    #[derive(Resource)]
    #[require(Persistent)]
    struct Volume;
    #[derive(Resource)]
    #[require(Derived)]
    struct Cache;

    let disk = SimDisk::new();
    let [mut app, mut next] = [game(&disk), game(&disk)];
    app.save_resource::<Score>().insert_resource(Score(9)).spawn(Tag(0));
    next.save_resource::<Score>().insert_resource(Volume).insert_resource(Cache);
    let (mut next, _) = restarted(&mut app, next);
    next.load().unwrap();
    assert_eq!(next.world().get_resource(), Some(&Score(9)));
    assert!(
        next.world().contains_resource::<Volume>() && next.world().contains_resource::<Cache>()
    );
    assert_eq!(next.json(), app.json());
}

#[test]
#[should_panic = "the saved kind `party` is a resource: use `save_resource`"]
fn a_resource_cannot_be_registered_as_a_component() {
    bare(&SimDisk::new()).save_component::<Party>();
}
