//! Keeping the entities that are not saved alive, and attached, through a load.

use bevy_ecs::prelude::*;
use bevy_ecs::relationship::{Relationship, RelationshipAccessor, RelationshipSourceCollection};

use crate::ids::{persistent, unfiltered};
use crate::register::Registry;
use crate::restore::Restorer;
use crate::{Persistent, StableId};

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

/// Gives detached entities the loaded targets that have the ids of their old ones.
pub(crate) type Reattach = Box<dyn FnOnce(&mut Restorer)>;

/// Despawns what is derived, and sees that no persistent entity takes anything else with it.
pub(crate) fn set_apart(world: &mut World, registry: &Registry) -> Vec<Reattach> {
    let detached = registry.parts.iter().filter_map(|part| Some(part.detach?(world))).collect();
    cut_linked_spawns(world);
    let mut query = unfiltered::<Entity, (With<Derived>, Without<Persistent>)>(world);
    for entity in Vec::from_iter(query.iter(world)) {
        // It may have gone with its parent.
        world.try_despawn(entity).ok();
    }
    detached
}

pub(crate) fn detach<R: Relationship>(world: &mut World) -> Reattach {
    let mut unsaved = unfiltered::<(), (Without<Persistent>, Without<Derived>)>(world);
    let mut links = Vec::new();
    for (&id, sources) in persistent::<(&StableId, &R::RelationshipTarget)>(world).iter(world) {
        let staying = sources.iter().filter(|&source| unsaved.get(world, source).is_ok());
        links.extend(staying.map(|source| (source, id)));
    }
    let take = |(source, id): (Entity, StableId)| {
        Some((source, id, world.get_entity_mut(source).ok()?.take::<R>()?))
    };
    let links: Vec<_> = links.into_iter().filter_map(take).collect();
    Box::new(move |restorer| {
        for (source, id, mut relationship) in links {
            if let Some(target) = restorer.find(id)
                && has_room::<R::RelationshipTarget>(restorer.world, target)
                && let Ok(mut source) = restorer.world.get_entity_mut(source)
            {
                relationship.set_risky(target);
                source.insert(relationship);
            }
        }
    })
}

/// In a one-to-one relationship, an unsaved source must not push out the saved one.
fn has_room<T: RelationshipTarget>(world: &World, target: Entity) -> bool {
    world.get::<T>(target).is_none_or(|it| it.collection().source_to_remove_before_add().is_none())
}

/// Reaches the relationships that are not registered, too. `Children` has no entity left to spare,
/// and is too common to be moved for nothing.
fn cut_linked_spawns(world: &mut World) {
    let children = world.component_id::<Children>();
    let linked = world.components().iter_registered().filter_map(|(id, info)| {
        let is_linked = matches!(
            info.relationship_accessor()?,
            RelationshipAccessor::RelationshipTarget { linked_spawn: true, .. }
        );
        (is_linked && Some(id) != children).then_some(id)
    });
    for component in Vec::from_iter(linked) {
        let mut query = persistent::<EntityRef>(world);
        let targets = query.iter(world).filter(|it| it.contains_id(component)).map(|it| it.id());
        for target in Vec::from_iter(targets) {
            if let Ok(mut target) = world.get_entity_mut(target) {
                target.remove_by_id(component);
            }
        }
    }
}
