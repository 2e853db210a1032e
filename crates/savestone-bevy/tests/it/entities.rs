//! Ids, references, relationships and order across a load.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use savestone_bevy::{Persistent, Restoring, SaveApp, StableId};
use savestone_disk::SimDisk;

use crate::game::*;

#[derive(Component, Clone, Debug, PartialEq)]
struct Unsaved(u32);

#[derive(Component)]
#[relationship(relationship_target = Rider)]
struct Riding(Entity);

#[derive(Component)]
#[relationship_target(relationship = Riding)]
struct Rider(Entity);

#[test]
fn a_save_shows_ids_and_kinds_and_nothing_of_the_process() {
    let mut app = game(&SimDisk::new());
    app.spawn(Unsaved(0));
    let parent = app.spawn(Tag(10));
    let child = app.spawn((Tag(11), ChildOf(parent), Target(parent)));
    app.insert_resource(Party { gold: 5, members: vec![child] });
    insta::assert_snapshot!(savestone_record::Json::parse(&app.json()).unwrap().pretty());
}

#[test]
fn references_survive_forwards_backwards_and_from_resources() {
    let disk = SimDisk::new();
    let mut app = game(&disk);
    let first = app.spawn(Tag(0));
    let second = app.spawn((Tag(1), Target(first)));
    app.world_mut().entity_mut(first).insert(Target(second));
    app.insert_resource(Party { gold: 5, members: vec![second, Entity::PLACEHOLDER, first] });

    let (mut next, loaded) = restarted(&mut app, game(&disk));
    let (first, second) = (next.tagged(0), next.tagged(1));
    assert_eq!(next.get(0), Some(&Target(second)));
    assert_eq!(next.get(1), Some(&Target(first)));
    assert_eq!(next.world().resource::<Party>().members, [second, Entity::PLACEHOLDER, first]);
    assert!(loaded.world.dangling.is_empty());
}

#[test]
fn references_to_despawned_and_unsaved_entities_stay_dead_and_distinct() {
    let disk = SimDisk::new();
    let mut app = game(&disk);
    let (dead, unsaved) = (app.spawn(Tag(9)), app.spawn(Unsaved(0)));
    app.spawn((Tag(0), Target(dead), Grudges([(dead, 1), (unsaved, 2)].into())));
    app.world_mut().despawn(dead);

    let (mut next, loaded) = restarted(&mut app, game(&disk));
    next.world_mut().spawn_batch([(); 1000]);
    let (grudges, target) = (next.all::<Grudges>().remove(0).0, next.all::<Target>()[0].0);
    assert_eq!((grudges.len(), grudges[&target]), (2, 1));
    assert!(grudges.keys().all(|&entity| next.world().get_entity(entity).is_err()));
    assert_eq!(loaded.world.dangling, ["grudges", "target"]);
}

#[test]
fn ids_survive_and_are_never_given_again() {
    let disk = SimDisk::new();
    let mut app = game(&disk);
    app.spawn(Tag(0));
    let gone = app.spawn(Tag(1));
    app.world_mut().despawn(gone);

    let (mut next, _) = restarted(&mut app, game(&disk));
    for app in [&mut app, &mut next] {
        let original = app.tagged(0);
        app.world_mut().entity_mut(original).clone_and_spawn();
        assert_eq!(app.all::<StableId>().iter().map(|id| id.get()).collect::<Vec<_>>(), [2, 4]);
    }
}

#[test]
fn types_and_entities_may_come_before_the_plugin() {
    let disk = SimDisk::new();
    let mut app = bevy_app::App::new();
    app.save_component::<Tag>().world_mut().spawn_batch([Tag(0), Tag(1)]);
    app.add_plugins(savestone_bevy::SavestonePlugin::new(savestone_bevy::Slots::on(disk.clone())));
    app.spawn(Tag(2));
    assert_eq!(restarted(&mut app, game(&disk)).0.all::<Tag>(), [Tag(0), Tag(1), Tag(2)]);
}

#[test]
fn children_keep_their_order_and_still_behave_as_children() {
    let disk = SimDisk::new();
    let mut app = game(&disk);
    let [a, b, c, parent] = [1, 2, 3, 0].map(|tag| app.spawn(Tag(tag)));
    let mesh = app.spawn(Unsaved(0));
    app.world_mut().entity_mut(parent).add_children(&[c, mesh, a, b]);

    let (mut next, _) = restarted(&mut app, game(&disk));
    let [a, b, c, parent] = [1, 2, 3, 0].map(|tag| next.tagged(tag));
    assert_eq!(**next.get::<Children>(0).unwrap(), [c, a, b]);
    assert_eq!(next.get(2), Some(&ChildOf(parent)));
    next.world_mut().despawn(a);
    assert_eq!(**next.get::<Children>(0).unwrap(), [c, b]);
    next.world_mut().despawn(parent);
    assert_eq!(next.all::<Tag>(), []);
}

#[test]
fn a_child_of_an_unsaved_parent_loads_as_a_root_and_is_reported() {
    let mut app = game(&SimDisk::new());
    let level = app.spawn(Unsaved(0));
    app.spawn((Tag(0), ChildOf(level)));
    app.save().unwrap();
    assert_eq!(app.load().unwrap().world.dangling, ["bevy-children"]);
    assert_eq!(app.get::<ChildOf>(0), None);
    assert_eq!(app.all::<Unsaved>(), [Unsaved(0)]);
}

#[test]
fn a_games_own_relationship_may_be_one_to_one_and_circular() {
    let disk = SimDisk::new();
    let [mut app, mut next] = [game(&disk), game(&disk)];
    app.save_relationship::<Riding>("riding");
    next.save_relationship::<Riding>("riding");
    let horse = app.spawn(Tag(0));
    let knight = app.spawn((Tag(1), Riding(horse)));
    app.world_mut().entity_mut(horse).insert(Riding(knight));

    let (mut next, _) = restarted(&mut app, next);
    let (horse, knight) = (next.tagged(0), next.tagged(1));
    assert_eq!(next.get::<Rider>(0).unwrap().0, knight);
    assert_eq!(next.get::<Riding>(1).unwrap().0, horse);
    assert_eq!(next.get::<Riding>(0).unwrap().0, knight);
}

#[test]
fn disabled_entities_are_saved_and_replaced_too() {
    #[derive(Component)]
    struct Asleep;
    let mut app = game(&SimDisk::new());
    app.world_mut().register_disabling_component::<Asleep>();
    app.spawn((Tag(0), Disabled));
    app.spawn((Tag(1), Asleep));
    app.save().unwrap();
    app.spawn((Tag(2), Disabled));

    app.load().unwrap();
    assert_eq!(app.all::<Tag>(), [Tag(1)], "`Asleep` is not registered, and `Disabled` is");
    let world = app.world_mut();
    let mut disabled = world.query_filtered::<&Tag, With<Disabled>>();
    assert_eq!(disabled.iter(world).collect::<Vec<_>>(), [&Tag(0)]);
}

#[test]
fn observers_may_add_children_and_can_tell_a_load() {
    let mut app = game(&SimDisk::new());
    let child = app.spawn(Tag(1));
    let parent = app.spawn(Tag(0));
    app.world_mut().entity_mut(child).insert(ChildOf(parent));
    app.save().unwrap();
    app.add_observer(|add: On<Add<Tag>>, _: Res<Restoring>, mut commands: Commands| {
        commands.spawn((Unsaved(0), ChildOf(add.entity)));
    });
    // Loot that is dropped by the world that is left does not belong in the loaded one.
    app.add_observer(|_: On<Remove<Tag>>, mut commands: Commands| _ = commands.spawn(Persistent));

    app.load().unwrap();
    let child = app.tagged(1);
    let children = app.get::<Children>(0).unwrap();
    assert_eq!((children.len(), children[0]), (2, child));
    assert_eq!(app.all::<Persistent>().len(), 2);
    assert!(!app.world().contains_resource::<Restoring>());
}

#[test]
fn an_entity_keeps_its_own_id_whatever_is_put_on_it() {
    let meddlings: [fn(&mut World, Entity, Entity); 4] = [
        |world, from, onto| _ = world.entity_mut(from).clone_with_opt_out(onto, |_| {}),
        |world, from, onto| _ = world.entity_mut(from).clone_components::<StableId>(onto),
        |world, from, onto| {
            let id = *world.get::<StableId>(from).unwrap();
            world.entity_mut(onto).remove::<StableId>().insert(id);
        },
        |world, from, onto| _ = world.entity_mut(from).move_components::<StableId>(onto),
    ];
    for meddle in meddlings {
        let disk = SimDisk::new();
        let mut app = game(&disk);
        let [from, onto] = [0, 1].map(|tag| app.spawn(Tag(tag)));
        app.insert_resource(Party { gold: 0, members: vec![from, onto] });
        meddle(app.world_mut(), from, onto);
        assert_eq!(app.world().get::<StableId>(onto).unwrap().get(), 3);

        let (next, _) = restarted(&mut app, game(&disk));
        let members = next.world().resource::<Party>().members.iter();
        let ids = members.map(|&it| next.world().get::<StableId>(it).unwrap().get());
        assert_eq!(Vec::from_iter(ids), [2, 3]);
    }
}

#[test]
fn a_sparse_component_keeps_the_order_in_which_it_was_inserted() {
    let disk = SimDisk::new();
    let [mut app, mut next] = [game(&disk), game(&disk)];
    app.save_component::<Stunned>();
    next.save_component::<Stunned>();
    let all = [0, 1, 2, 3].map(|tag| app.spawn(Tag(tag)));
    for tag in [3, 0, 2] {
        app.world_mut().entity_mut(all[tag as usize]).insert(Stunned(tag));
    }
    let (mut next, _) = restarted(&mut app, next);
    assert_eq!(next.all::<Stunned>(), [3, 0, 2].map(Stunned));
    assert_eq!(next.all::<Tag>(), [0, 1, 2, 3].map(Tag));
}
