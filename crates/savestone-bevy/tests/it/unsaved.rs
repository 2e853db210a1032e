//! What a load does to the entities that are not saved.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use savestone_bevy::{Derived, SaveApp};
use savestone_disk::SimDisk;

use crate::game::*;

#[derive(Component, Debug, PartialEq)]
#[relationship(relationship_target = Holding)]
struct HeldBy(Entity);

#[derive(Component)]
#[relationship_target(relationship = HeldBy, linked_spawn)]
struct Holding(Entity);

#[test]
fn unsaved_children_stay_with_their_parent_or_become_roots() {
    let mut app = game(&SimDisk::new());
    let hero = app.spawn(Tag(0));
    app.spawn((Tag(1), ChildOf(hero)));
    app.save().unwrap();
    let late = app.spawn(Tag(2));
    let (menu, bar) = (app.spawn(()), app.spawn(Disabled));
    let camera = app.spawn(ChildOf(hero));
    app.world_mut().entity_mut(hero).add_child(bar);
    let (lens, light) = (app.spawn(ChildOf(camera)), app.spawn(ChildOf(late)));

    for _ in 0..2 {
        app.load().unwrap();
        let (hero, pet) = (app.tagged(0), app.tagged(1));
        assert_eq!(**app.get::<Children>(0).unwrap(), [pet, camera, bar]);
        let parent = |it: Entity| app.world().entity(it).get().map(ChildOf::parent);
        assert_eq!([menu, camera, lens, light].map(parent), [None, Some(hero), Some(camera), None]);
    }
}

#[test]
fn a_games_own_relationship_is_kept_unless_the_save_fills_its_one_place() {
    let mut app = game(&SimDisk::new());
    app.save_relationship::<HeldBy>("held-by");
    let (free, busy) = (app.spawn(Tag(0)), app.spawn(Tag(1)));
    let sword = app.spawn((Tag(2), HeldBy(busy)));
    app.save().unwrap();
    app.world_mut().despawn(sword);
    let torches = [free, busy].map(|holder| app.spawn(HeldBy(holder)));

    app.load().unwrap();
    let (free, sword) = (app.tagged(0), app.tagged(2));
    assert_eq!(torches.map(|it| app.world().entity(it).get()), [Some(&HeldBy(free)), None]);
    assert_eq!(app.get::<Holding>(1).unwrap().0, sword);
}

#[test]
fn an_unregistered_relationship_takes_no_unsaved_entity_with_it() {
    let mut app = game(&SimDisk::new());
    let hero = app.spawn(Tag(0));
    let torch = app.spawn(HeldBy(hero));
    app.save().unwrap();
    app.load().unwrap();
    assert_eq!(app.world().entity(torch).get::<HeldBy>(), None);
}

#[test]
fn derived_entities_are_built_again_and_never_pile_up() {
    let mut app = game(&SimDisk::new());
    app.add_systems(bevy_app::Update, |new: Query<Entity, Added<Tag>>, mut commands: Commands| {
        for entity in &new {
            commands.spawn((Derived, ChildOf(entity))).with_child(Name::new("bone"));
        }
    });
    app.spawn(Tag(0));
    app.save().unwrap();
    app.spawn(Tag(1));
    for _ in 0..2 {
        app.update();
        app.load().unwrap();
        app.update();
        assert_eq!((app.all::<Derived>().len(), app.all::<Name>().len()), (1, 1));
        assert_eq!(app.get::<Children>(0).unwrap().len(), 1);
    }
}

#[test]
fn giving_an_entity_its_unsaved_child_back_moves_no_other_entity() {
    let mut app = game(&SimDisk::new());
    let hero = app.spawn(Tag(0));
    app.spawn(ChildOf(hero));
    app.world_mut().spawn_batch((1..5).map(Tag));
    app.save().unwrap();
    app.load().unwrap();
    let world = app.world_mut();
    let mut others = world.query_filtered::<&Tag, Without<Children>>();
    assert_eq!(Vec::from_iter(others.iter(world).map(|tag| tag.0)), [1, 2, 3, 4]);
}
