//! Saving, in two halves: copying on the main thread, and encoding on any.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy_ecs::archetype::{Archetype, ArchetypeEntity};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use savestone_clock::{SaveWarning, SavedClocks};
use savestone_record::Fault;

use crate::clocks::Clocks;
use crate::contents::{Contents, Section};
use crate::encoding::Encoding;
use crate::ids::{Ids, OwnId, StableId, persistent};
use crate::kept::Kept;
use crate::part::Copied;
use crate::part_json::PartJson;
use crate::registry::{Registry, SavedTypes};

/// Copies of everything that is saved, as they were at one moment.
pub(crate) struct Capture {
    registry: Arc<Registry>,
    /// One for each of the registry's parts.
    copies: Vec<Copied>,
    entities: Vec<(Entity, StableId)>,
    /// The entities with which a table starts.
    first_rows: EntityHashSet,
    /// The entities of each archetype whose order is not that of its table.
    reordered: Vec<Vec<Entity>>,
    lacking: BTreeSet<String>,
    next_id: StableId,
    clocks: SavedClocks,
    kept: Kept,
}

impl Capture {
    pub(crate) fn of(world: &mut World) -> (Self, Vec<SaveWarning>) {
        let registry = world.resource::<SavedTypes>().now();
        let copies = registry.parts.iter().map(|part| (part.copy)(world)).collect();
        let (clocks, warnings) = world.resource::<Clocks>().0.save();

        let mut query = persistent::<(Entity, &OwnId)>(world);
        let all = query.iter(world);
        let mut entities = Vec::with_capacity(all.len());
        all.for_each(|(entity, &OwnId(id))| entities.push((entity, id)));
        let tables = query.matched_tables().filter_map(|id| world.storages().tables.get(id));
        let archetypes = query.matched_archetypes().map(|id| &world.archetypes()[id]);
        let archetypes = Vec::from_iter(archetypes.filter(|it| !it.is_empty()));
        let capture = Self {
            copies,
            entities,
            first_rows: tables.filter_map(|table| table.entities().first().copied()).collect(),
            reordered: archetypes.iter().filter_map(|it| own_order(it)).collect(),
            lacking: lacking_kinds(world, &archetypes, &registry),
            next_id: world.resource::<Ids>().next,
            clocks,
            kept: world.resource::<Kept>().clone(),
            registry,
        };
        (capture, warnings)
    }

    /// Gives the contents of the save, and any reason why it must not replace a good one.
    pub(crate) fn encode(self) -> Result<(Contents, Option<Fault>), Fault> {
        let Self { registry, entities, first_rows, next_id, clocks, lacking, .. } = self;
        let tables = entities.chunk_by(|_, next| !first_rows.contains(&next.0));
        let ids = by_first_id(tables.map(|table| table.iter().map(|&(_, id)| id).collect()));
        let mut encoding = Encoding::new(entities.into_iter().collect());
        let ids_of = |entities: &Vec<Entity>| {
            entities.iter().filter_map(|&entity| encoding.id_of(entity)).collect()
        };
        let mut contents = Contents {
            entities: ids,
            sparse_order: by_first_id(self.reordered.iter().map(ids_of)),
            versions: registry.versions(),
            next_id,
            clocks,
            lacking,
            ..Contents::empty()
        };
        for (part, copy) in registry.parts.iter().zip(self.copies) {
            let data = copy(&mut encoding, registry.rules.get(part.kind));
            let data = data.map_err(|fault| part.section.locate(part.kind, fault))?;
            let section = match part.section {
                Section::Components => &mut contents.components,
                Section::Resources => &mut contents.resources,
            };
            section.extend(data.map(|data| (part.kind.to_owned(), PartJson::Encoded(data))));
        }
        self.kept.write_into(&mut contents)?;
        Ok((contents, encoding.refusal))
    }
}

/// Joins groups of ids. Bevy's order of tables and of archetypes comes from this process's history,
/// which no load can bring back, so it must not show in a save.
fn by_first_id(groups: impl Iterator<Item = Vec<StableId>>) -> Vec<StableId> {
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|group| group.first().copied());
    groups.concat()
}

/// The archetype's entities, unless they are in the order of its table.
fn own_order(archetype: &Archetype) -> Option<Vec<Entity>> {
    let entities = archetype.entities();
    let is_in_table_order = entities.is_sorted_by_key(|it| it.table_row().index());
    (!is_in_table_order).then(|| entities.iter().map(ArchetypeEntity::id).collect())
}

/// See [`Contents::lacking`].
fn lacking_kinds(
    world: &World,
    archetypes: &[&Archetype],
    registry: &Registry,
) -> BTreeSet<String> {
    let mut lacking = BTreeSet::new();
    for archetype in archetypes {
        let required = archetype.iter_components();
        let required = required.filter_map(|id| world.get_required_components_by_id(id));
        lacking.extend(required.flat_map(|it| it.iter_ids()).filter(|&id| !archetype.contains(id)));
    }
    let parts = registry.parts.iter();
    let parts = parts.filter(|part| part.component.is_some_and(|id| lacking.contains(&id)));
    parts.map(|part| part.kind.to_owned()).collect()
}
