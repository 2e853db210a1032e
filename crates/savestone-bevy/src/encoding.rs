//! Turning the entities in saved values into their ids.

use bevy_ecs::entity::{EntityHashMap, EntityMapper};
use bevy_ecs::prelude::*;
use savestone_record::Fault;

use crate::ids::StableId;

/// What the parts of one save share while they are encoded.
pub(crate) struct Encoding {
    /// The first reason found why the save must not replace a good one.
    pub(crate) refusal: Option<Fault>,
    saved: EntityHashMap<StableId>,
    /// The ids of entities that are referred to and not saved. Each gets its own, or two of them as
    /// keys of a map would become one.
    unsaved: EntityHashMap<StableId>,
    last_unsaved_id: StableId,
    remapped: usize,
}

impl Encoding {
    pub(crate) fn new(saved: EntityHashMap<StableId>) -> Self {
        let (refusal, unsaved, remapped) = Default::default();
        Self { refusal, saved, unsaved, last_unsaved_id: StableId::LIMIT, remapped }
    }

    pub(crate) fn id_of(&self, entity: Entity) -> Option<StableId> {
        self.saved.get(&entity).copied()
    }

    /// Turns each reference in `value` into its id, and says how many there were.
    pub(crate) fn remap<C: Component>(&mut self, value: &mut C) -> usize {
        self.remapped = 0;
        C::map_entities(value, self);
        self.remapped
    }
}

impl EntityMapper for Encoding {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        self.remapped += 1;
        let id = match self.id_of(entity) {
            Some(id) => id,
            None if entity == Entity::PLACEHOLDER => StableId::NOBODY,
            None => *self.unsaved.entry(entity).or_insert_with(|| {
                self.last_unsaved_id = self.last_unsaved_id.next();
                self.last_unsaved_id
            }),
        };
        id.disguised().unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}
