//! Turning the ids in loaded values into entities.

use std::collections::BTreeSet;

use bevy_ecs::entity::EntityMapper;
use bevy_ecs::prelude::*;
use foldhash::HashMap;

use crate::ids::StableId;

/// Which entity of the world each id of the save has become.
pub(crate) struct Restorer {
    /// In the order of the save's list of entities.
    pub(crate) entities: Vec<Entity>,
    /// Where each id is in that list.
    positions: HashMap<StableId, usize>,
    /// A despawned entity for each id that is referred to and was not saved.
    dead: HashMap<StableId, Entity>,
    /// The kinds that hold such references.
    pub(crate) dangling: BTreeSet<&'static str>,
}

impl Restorer {
    pub(crate) fn new(
        positions: HashMap<StableId, usize>,
        dangling: BTreeSet<&'static str>,
    ) -> Self {
        let entities = Vec::with_capacity(positions.len());
        Self { entities, positions, dead: HashMap::default(), dangling }
    }

    /// Turns each id in `value`, which is of `kind`, into an entity of `world`.
    pub(crate) fn remap<C: Component>(
        &mut self,
        world: &mut World,
        kind: &'static str,
        value: &mut C,
    ) {
        C::map_entities(value, &mut Mapper { restorer: self, world, kind });
    }

    pub(crate) fn entity(&self, id: StableId) -> Entity {
        self.find(id).unwrap_or(Entity::PLACEHOLDER)
    }

    fn find(&self, id: StableId) -> Option<Entity> {
        self.positions.get(&id).map(|&position| self.entities[position])
    }
}

struct Mapper<'a> {
    restorer: &'a mut Restorer,
    world: &'a mut World,
    kind: &'static str,
}

impl EntityMapper for Mapper<'_> {
    fn get_mapped(&mut self, stored: Entity) -> Entity {
        let id = StableId::behind(stored);
        if id == StableId::NOBODY {
            return Entity::PLACEHOLDER;
        }
        self.restorer.find(id).unwrap_or_else(|| {
            self.restorer.dangling.insert(self.kind);
            *self.restorer.dead.entry(id).or_insert_with(|| {
                let entity = self.world.spawn_empty().id();
                self.world.despawn(entity);
                entity
            })
        })
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}
