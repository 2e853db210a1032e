//! Random worlds load as they were, in the order in which queries visit them, and play on alike.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use fastrand::Rng;
use savestone_bevy::{Persistent, SaveApp, SavestonePlugin, Slots, StableId};
use savestone_disk::SimDisk;
use savestone_migrate::record;
use serde::{Deserialize, Serialize};

use crate::game::*;

const SEEDS: u64 = 30;

/// A sparse-set component that brings a table component with it.
#[record(kind = "burning")]
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
#[require(Guard)]
struct Burning;

#[derive(Component, Clone)]
#[relationship(relationship_target = LikedBy)]
struct Likes(Entity);

#[derive(Component)]
#[relationship_target(relationship = Likes)]
struct LikedBy(Vec<Entity>);

fn app_on(disk: &SimDisk, seed: u64) -> App {
    let plugin = SavestonePlugin::new(Slots::on(disk.clone()));
    let is_spread = seed.is_multiple_of(10);
    let mut app =
        game_with(if is_spread { plugin.with_load_budget(Duration::ZERO) } else { plugin });
    app.save_component::<Stunned>().save_component::<Guard>().save_component::<Shield>();
    app.save_component::<Burning>().save_relationship::<Likes>("likes");
    app
}

fn in_order_of_id(world: &mut World) -> Vec<Entity> {
    let mut all = world.query_filtered::<(Entity, &StableId), Allow<Disabled>>();
    all.iter(world).sort::<&StableId>().map(|(entity, _)| entity).collect()
}

fn change_at_random(world: &mut World, random: &mut Rng) {
    let (all, value) = (in_order_of_id(world), random.u32(..100));
    if all.len() < 2 || random.u8(..6) == 0 {
        world.spawn(Tag(value));
        return;
    }
    // Parents and likes lead to earlier entities, so there is no cycle.
    let later = random.usize(1..all.len());
    let (earlier, other) = (all[random.usize(..later)], all[random.usize(..all.len())]);
    let mut entity = world.entity_mut(all[later]);
    match random.u8(..21) {
        0 => _ = entity.insert(Target(other)),
        1 => _ = entity.remove::<Target>(),
        2..=4 => _ = entity.insert(Stunned(value)),
        5 | 6 => _ = entity.remove::<Stunned>(),
        7 => _ = entity.insert(Burning),
        8 => _ = entity.remove::<Burning>(),
        9 => _ = entity.insert((Guard, Shield(value))),
        10 => _ = entity.remove::<Guard>(),
        11 => _ = entity.remove::<Shield>(),
        12 => _ = entity.insert(ChildOf(earlier)),
        13 => _ = entity.remove::<ChildOf>(),
        14 => _ = entity.insert(Likes(earlier)),
        15 => _ = entity.remove::<(Likes, Disabled)>(),
        16 => _ = entity.insert(Disabled),
        17 => _ = entity.clone_and_spawn(),
        18 => {
            let onto = entity.id();
            world.entity_mut(earlier).clone_with_opt_out(onto, |_| {});
        }
        19 => _ = entity.move_components::<Stunned>(earlier),
        _ => entity.despawn(),
    }
}

/// Each entity's components, read without the plugin's help, and with ids in place of entities.
fn describe(world: &mut World) -> Vec<String> {
    let all = in_order_of_id(world);
    let id = |entity: Entity| world.get::<StableId>(entity).map(|it| it.get());
    let describe = |entity: Entity| {
        let it = world.entity(entity);
        let values = (it.get::<Tag>(), it.get::<Stunned>(), it.get::<Shield>());
        let markers = [it.contains::<Guard>(), it.contains::<Burning>(), it.contains::<Disabled>()];
        let targets = [
            it.get::<Target>().map(|it| id(it.0)),
            it.get::<ChildOf>().map(|it| id(it.0)),
            it.get::<Likes>().map(|it| id(it.0)),
        ];
        let sources = [
            it.get::<Children>().map(|it| Vec::from_iter(it.iter().map(id))),
            it.get::<LikedBy>().map(|it| Vec::from_iter(it.iter().map(id))),
        ];
        format!("{:?}", (id(entity), values, markers, targets, sources))
    };
    all.into_iter().map(describe).collect()
}

/// The ids in the order in which a query visits them, for each set of components that `group` tells
/// apart. The order of those sets is Bevy's own.
fn visits<F: QueryFilter>(
    world: &mut World,
    group: fn(EntityRef) -> Vec<bool>,
) -> BTreeMap<Vec<bool>, Vec<u64>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut query = world.query_filtered::<(Entity, &StableId), (F, Allow<Disabled>)>();
    for (entity, id) in query.iter(world) {
        groups.entry(group(world.entity(entity))).or_default().push(id.get());
    }
    groups
}

fn table_of(it: EntityRef) -> Vec<bool> {
    let values = [it.contains::<Target>(), it.contains::<Guard>(), it.contains::<Shield>()];
    let family = [it.contains::<ChildOf>(), it.contains::<Children>(), it.contains::<Disabled>()];
    [&values[..], &family, &[it.contains::<Likes>(), it.contains::<LikedBy>()]].concat()
}

fn archetype_of(it: EntityRef) -> Vec<bool> {
    [table_of(it), vec![it.contains::<Stunned>(), it.contains::<Burning>()]].concat()
}

fn assert_alike(loaded: &mut World, original: &mut World, seed: u64) {
    assert_eq!(in_order_of_id(loaded).len(), in_order_of_id(original).len(), "seed {seed}");
    for (loaded, original) in describe(loaded).into_iter().zip(describe(original)) {
        assert_eq!(loaded, original, "seed {seed}");
    }
    let by_table = |world| visits::<With<Persistent>>(world, table_of);
    assert_eq!(by_table(loaded), by_table(original), "seed {seed}, in a dense query");
    let by_archetype = |world| visits::<Or<(With<Stunned>, Without<Stunned>)>>(world, archetype_of);
    assert_eq!(by_archetype(loaded), by_archetype(original), "seed {seed}, in a sparse query");
}

#[test]
fn a_random_world_loads_as_it_was_and_plays_on_alike() {
    for seed in 0..SEEDS {
        let (disk, mut random) = (SimDisk::new(), Rng::with_seed(seed));
        let (mut original, mut loaded) = (app_on(&disk, seed), app_on(&disk, seed));
        // The first load is into an empty world, and the second over a full one.
        for _ in 0..2 {
            (0..random.usize(..250))
                .for_each(|_| change_at_random(original.world_mut(), &mut random));
            original.save().unwrap();
            loaded.load().unwrap();
            assert_alike(loaded.world_mut(), original.world_mut(), seed);
            assert_eq!(loaded.json(), original.json(), "seed {seed}");

            let next_seed = random.u64(..);
            for app in [&mut original, &mut loaded] {
                let mut random = Rng::with_seed(next_seed);
                (0..40).for_each(|_| change_at_random(app.world_mut(), &mut random));
            }
            assert_alike(loaded.world_mut(), original.world_mut(), seed);
        }
    }
}
