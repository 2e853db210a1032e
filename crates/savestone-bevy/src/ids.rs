//! Which entities are saved, and the ids by which a save knows them.

use std::fmt;

use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, QueryFilter};
use bevy_ecs::resource::{IS_RESOURCE, IsResource};
use bevy_ecs::world::DeferredWorld;
use serde::{Deserialize, Serialize};

/// Marks an entity to be saved, with its registered components, and to be replaced by a load.
///
/// Put `#[require(Persistent)]` on a component to save every entity that has it. It has no effect
/// on a resource, which is saved by being registered.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(StableId = StableId::NOBODY, OwnId = OwnId(StableId::NOBODY))]
#[component(on_add = assign)]
pub struct Persistent;

/// Marks an unsaved entity that the game builds from saved state, such as a mesh under a guard.
///
/// A load despawns it with its descendants, so the system that builds it for each new entity leaves
/// no duplicate. Every other unsaved entity outlives a load.
///
/// ```
/// # use {bevy_ecs::prelude::*, savestone_bevy::Derived};
/// # #[derive(Component)] struct Guard;
/// # #[derive(Component)] struct Mesh;
/// fn dress(new: Query<Entity, Added<Guard>>, mut commands: Commands) {
///     for guard in &new {
///         commands.spawn((Mesh, Derived, ChildOf(guard)));
///     }
/// }
/// # bevy_ecs::system::assert_is_system(dress);
/// ```
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Derived;

/// The id that saves use. The game can clone, insert or remove the public [`StableId`], so that is
/// only a copy of this one.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct OwnId(pub(crate) StableId);

/// A [`Persistent`] entity's id, the same after every load. Ids rise in the order in which entities
/// become persistent and are never used again, so they give an order that a load does not change:
/// `query.iter().sort::<&StableId>()`.
///
/// A clone of an entity gets a new id, and an entity that another is cloned onto keeps its own.
#[derive(
    Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[component(on_insert = copy_own_id)]
#[serde(transparent)]
pub struct StableId(u64);

impl StableId {
    /// Stands for `Entity::PLACEHOLDER` in a save.
    pub(crate) const NOBODY: Self = Self(1);
    pub(crate) const FIRST: Self = Self(2);
    /// Ids above this stand for entities that are referred to and not saved.
    pub(crate) const LIMIT: Self = Self(1 << 52);

    /// The number that a save shows for the entity, and for each reference to it.
    pub fn get(self) -> u64 {
        self.0
    }

    /// Skips the ids whose low half is zero, since no `Entity` has such bits.
    pub(crate) fn next(self) -> Self {
        let next = Self(self.0 + 1);
        if next.disguised().is_some() { next } else { next.next() }
    }

    /// The `Entity` that serde writes as this id.
    pub(crate) fn disguised(self) -> Option<Entity> {
        Entity::try_from_bits(self.0)
    }

    /// The id that serde has read as `entity`.
    pub(crate) fn behind(entity: Entity) -> Self {
        Self(entity.to_bits())
    }
}

impl fmt::Display for StableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Where the next persistent entity's id comes from.
#[derive(Resource)]
pub(crate) struct Ids {
    pub(crate) next: StableId,
    /// The id that a load is giving back.
    pub(crate) restored: Option<StableId>,
}

fn assign(mut world: DeferredWorld, context: HookContext) {
    if world.entity(context.entity).contains_id(IS_RESOURCE) {
        return;
    }
    // An entity that is spawned before the plugin is added gets its id in `start`.
    let Some(mut ids) = world.get_resource_mut::<Ids>() else { return };
    let id = ids.restored.take().unwrap_or_else(|| {
        let after = ids.next.next();
        std::mem::replace(&mut ids.next, after)
    });
    if let Some(mut own) = world.get_mut::<OwnId>(context.entity) {
        own.0 = id;
    }
    if let Some(mut copy) = world.get_mut::<StableId>(context.entity) {
        *copy = id;
    }
}

fn copy_own_id(mut world: DeferredWorld, context: HookContext) {
    if let Some(&OwnId(own)) = world.get(context.entity)
        && let Some(mut copy) = world.get_mut::<StableId>(context.entity)
    {
        *copy = own;
    }
}

/// Numbers the entities that are persistent already, and lets later ones be numbered as they come.
pub(crate) fn start(world: &mut World) {
    let mut next = StableId::FIRST;
    for (mut own, mut copy) in persistent::<(&mut OwnId, &mut StableId)>(world).iter_mut(world) {
        (own.0, *copy, next) = (next, next, next.next());
    }
    world.insert_resource(Ids { next, restored: None });
}

/// Bevy keeps each resource on an entity, which must never be saved or despawned as one.
pub(crate) type IsSaved = (With<Persistent>, Without<IsResource>);
pub(crate) type IsDerived = (With<Derived>, Without<Persistent>, Without<IsResource>);
pub(crate) type StaysThroughALoad = Or<((Without<Persistent>, Without<Derived>), With<IsResource>)>;

/// A query over the persistent entities, disabled ones included.
pub(crate) fn persistent<D: QueryData>(world: &mut World) -> QueryState<D, IsSaved> {
    unfiltered(world)
}

pub(crate) fn count_persistent(world: &mut World) -> usize {
    persistent::<()>(world).iter(world).len()
}

/// A query that no disabling component hides an entity from, the game's own included.
pub(crate) fn unfiltered<D: QueryData, F: QueryFilter>(world: &mut World) -> QueryState<D, F> {
    let swap = |world: &mut World, filters| {
        let mut installed = world.get_resource_mut::<DefaultQueryFilters>()?;
        Some(std::mem::replace(installed.bypass_change_detection(), filters))
    };
    let filters = swap(world, DefaultQueryFilters::empty());
    let query = world.query_filtered();
    filters.and_then(|filters| swap(world, filters));
    query
}
