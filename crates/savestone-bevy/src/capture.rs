//! Saving, in two halves: copying on the main thread, and encoding on any.

use std::sync::Arc;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet, EntityMapper};
use bevy_ecs::prelude::*;
use savestone_clock::{SaveWarning, SavedClocks};
use savestone_record::Fault;

use crate::ids::{Ids, StableId, persistent};
use crate::part::{Copied, Section};
use crate::part_json::PartJson;
use crate::register::Registry;
use crate::{Clocks, Kept, SavedTypes, WorldRecord};

/// Copies of everything that is saved, as they were at one moment.
pub(crate) struct Capture {
    registry: Arc<Registry>,
    /// One for each of the registry's parts.
    copies: Vec<Copied>,
    entities: Vec<(Entity, StableId)>,
    /// The entities with which a table starts.
    first_rows: EntityHashSet,
    next_id: StableId,
    clocks: SavedClocks,
    kept: Kept,
}

impl Capture {
    pub(crate) fn of(world: &mut World) -> (Self, Vec<SaveWarning>) {
        let registry = world.resource::<SavedTypes>().now();
        let (clocks, warnings) = world.resource::<Clocks>().0.save();
        let mut query = persistent::<(Entity, &StableId)>(world);
        let all = query.iter(world);
        let mut entities = Vec::with_capacity(all.len());
        all.for_each(|(entity, &id)| entities.push((entity, id)));
        let tables = query.matched_tables().filter_map(|id| world.storages().tables.get(id));
        let first_rows = tables.filter_map(|table| table.entities().first().copied()).collect();
        let copies = registry.parts.iter().map(|part| (part.copy)(world)).collect();
        let (next_id, kept) = (world.resource::<Ids>().next, world.resource::<Kept>().clone());
        (Self { registry, copies, entities, first_rows, next_id, clocks, kept }, warnings)
    }

    pub(crate) fn encode(self) -> Result<WorldRecord, Fault> {
        let Self { registry, copies, entities, first_rows, next_id, clocks, kept } = self;
        // The order of the tables is this process's history, which no load can bring back.
        let mut tables: Vec<_> =
            entities.chunk_by(|_, next| !first_rows.contains(&next.0)).collect();
        tables.sort_by_key(|table| table[0].1);
        let ids = tables.into_iter().flatten().map(|&(_, id)| id).collect();
        let mut record = WorldRecord::new(ids, next_id, clocks, registry.versions());
        let mut encoding = Encoding {
            registry: registry.clone(),
            refusal: None,
            saved: entities.into_iter().collect(),
            unsaved: EntityHashMap::default(),
            last_unsaved_id: StableId::LIMIT,
            remapped: 0,
        };
        for (part, copy) in registry.parts.iter().zip(copies) {
            let data = copy(&mut encoding).map_err(|it| part.section.locate(part.kind, it))?;
            let section = match part.section {
                Section::Components => &mut record.components,
                Section::Resources => &mut record.resources,
            };
            section.extend(data.map(|data| (part.kind.to_owned(), PartJson::Encoded(data))));
        }
        kept.write_into(&mut record)?;
        record.refusal = encoding.refusal;
        Ok(record)
    }
}

/// What the parts of one save share while they are encoded.
pub(crate) struct Encoding {
    pub(crate) registry: Arc<Registry>,
    /// The first reason found why the save must not replace a good one.
    pub(crate) refusal: Option<Fault>,
    saved: EntityHashMap<StableId>,
    /// Each gets an id of its own, or two of them as keys of a map would become one.
    unsaved: EntityHashMap<StableId>,
    last_unsaved_id: StableId,
    remapped: usize,
}

impl Encoding {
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
