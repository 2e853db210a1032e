//! Despawning the world that a load replaces, in small steps, and sparing what is not saved.

use std::vec;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipAccessor;
use foldhash::HashMap;

use crate::ids::{IsDerived, StableId, persistent, unfiltered};
use crate::part::{Link, Reattach, ReleaseSources};
use crate::registry::Registry;

/// How often persistent entities are swept away, when observers of a despawn spawn more.
const MAX_SWEEPS: usize = 16;

/// The work that is left. Each search of the world fills one of the lists, which is then emptied
/// before the next search.
pub(crate) struct Clearing {
    searches: vec::IntoIter<Search>,
    links: vec::IntoIter<Link>,
    linked_spawns: Vec<(Entity, ComponentId)>,
    doomed: Vec<Entity>,
    /// The unsaved entities that wait for a loaded entity, by its id.
    pub(crate) detached: HashMap<StableId, Vec<Reattach>>,
}

#[derive(Clone, Copy)]
enum Search {
    Links(ReleaseSources),
    LinkedSpawns,
    Derived,
    Persistent,
}

impl Clearing {
    pub(crate) fn new(registry: &Registry) -> Self {
        let links =
            registry.parts.iter().filter_map(|part| part.release_sources).map(Search::Links);
        let searches = links.chain([Search::LinkedSpawns, Search::Derived]);
        let searches = Vec::from_iter(searches.chain([Search::Persistent; MAX_SWEEPS])).into_iter();
        let (links, linked_spawns, doomed, detached) = Default::default();
        Self { searches, links, linked_spawns, doomed, detached }
    }

    /// Does one small piece of the work. Gives `false` if there was none left.
    pub(crate) fn step(&mut self, world: &mut World) -> bool {
        // Despawning from the last row of each table leaves no gap for another row to fill.
        if let Some(entity) = self.doomed.pop() {
            // It may have gone with its parent.
            world.try_despawn(entity).ok();
        } else if let Some(Link { source, target, detach }) = self.links.next() {
            self.detached.entry(target).or_default().extend(detach(world, source));
        } else if let Some((target, sources)) = self.linked_spawns.pop() {
            if let Ok(mut target) = world.get_entity_mut(target) {
                target.remove_by_id(sources);
            }
        } else {
            match self.searches.next() {
                Some(Search::Links(release)) => self.links = release(world).into_iter(),
                Some(Search::LinkedSpawns) => self.linked_spawns = linked_spawns(world),
                Some(Search::Derived) => {
                    self.doomed.extend(unfiltered::<Entity, IsDerived>(world).iter(world));
                }
                Some(Search::Persistent) => {
                    self.doomed.extend(persistent::<Entity>(world).iter(world));
                    return !self.doomed.is_empty();
                }
                None => return false,
            }
        }
        true
    }
}

/// The persistent targets that would take their sources along when despawned, each with its list of
/// sources. This reaches the relationships that are not registered, too. `Children` has been
/// emptied by now, and is too common to be removed for nothing.
fn linked_spawns(world: &mut World) -> Vec<(Entity, ComponentId)> {
    let (query, children) = (persistent::<()>(world), world.component_id::<Children>());
    let is_linked = |id: &ComponentId| {
        let accessor = world.components().get_info(*id).and_then(|it| it.relationship_accessor());
        matches!(
            accessor,
            Some(RelationshipAccessor::RelationshipTarget { linked_spawn: true, .. })
        ) && Some(*id) != children
    };
    let mut found = Vec::new();
    for archetype in query.matched_archetypes().map(|id| &world.archetypes()[id]) {
        for sources in archetype.iter_components().filter(is_linked) {
            found.extend(archetype.entities().iter().map(|target| (target.id(), sources)));
        }
    }
    found
}
