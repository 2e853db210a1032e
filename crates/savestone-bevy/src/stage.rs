//! The half of a load that can fail: decoding and checking, with no `World` at hand.

use std::collections::BTreeSet;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use foldhash::{HashMap, HashMapExt};
use savestone_clock::SavedClocks;
use savestone_record::{Fault, FaultKind};
use savestone_store::versions::check_not_ahead;

use crate::part::{Row, Section, Stored};
use crate::register::Registry;
use crate::restore::Restorer;
use crate::{Kept, StableId, WorldRecord};

/// A save that has passed every check, as values that are ready to be inserted.
pub(crate) struct Staged {
    pub(crate) registry: Arc<Registry>,
    pub(crate) entities: Vec<StableId>,
    /// Where each id is in `entities`.
    pub(crate) positions: HashMap<StableId, usize>,
    pub(crate) next_id: StableId,
    pub(crate) clocks: SavedClocks,
    pub(crate) resources: Vec<InsertResource>,
    /// In the order in which an entity gets them.
    pub(crate) columns: Vec<Column>,
    /// The position and column of each value, in the order in which they are inserted.
    pub(crate) plan: Vec<(usize, usize)>,
    pub(crate) kept: Kept,
    pub(crate) migrated: Vec<&'static str>,
    pub(crate) dangling: BTreeSet<&'static str>,
}

type InsertResource = Box<dyn FnOnce(&mut Restorer) + Send + Sync>;
type InsertNext = Box<dyn FnMut(&mut Restorer, Entity) + Send + Sync>;

/// The values of one component type.
pub(crate) struct Column {
    /// The position of each value's entity, ascending.
    positions: Vec<usize>,
    pub(crate) insert_next: InsertNext,
}

impl Staged {
    pub(crate) fn of(record: &WorldRecord, registry: Arc<Registry>) -> Result<Self, Fault> {
        check_not_ahead(&record.versions, &registry.versions())?;
        let positions = positions(record)?;
        let mut staged = Self {
            kept: Kept::of(record, &registry)?,
            registry: registry.clone(),
            entities: record.entities.clone(),
            positions,
            next_id: record.next_id,
            clocks: record.clocks.clone(),
            resources: Vec::new(),
            columns: Vec::new(),
            plan: Vec::new(),
            migrated: Vec::new(),
            dangling: BTreeSet::new(),
        };
        for part in &registry.parts {
            let (own, other) = match part.section {
                Section::Components => (&record.components, &record.resources),
                Section::Resources => (&record.resources, &record.components),
            };
            let locate = |fault| part.section.locate(part.kind, fault);
            if other.contains_key(part.kind) {
                let message = "one build has this kind as a component, and the other as a resource";
                return Err(locate(Fault::new(FaultKind::Shape, message)));
            }
            let version = record.versions.get(part.kind).copied();
            let data = own.get(part.kind);
            (part.stage)(Stored { kind: part.kind, version, data }, &mut staged).map_err(locate)?;
            if data.is_some() && version.is_some_and(|version| version < part.version) {
                staged.migrated.push(part.kind);
            }
        }
        for (index, column) in staged.columns.iter_mut().enumerate() {
            staged.plan.extend(column.positions.drain(..).map(|position| (position, index)));
        }
        staged.plan.sort();
        Ok(staged)
    }

    /// Adds a component's values, to be inserted after those that were added before.
    pub(crate) fn add_rows<T: Send + Sync + 'static>(
        &mut self,
        rows: Vec<Row<T>>,
        insert: fn(&mut Restorer, Entity, T),
    ) -> Result<(), Fault> {
        let mut placed = Vec::with_capacity(rows.len());
        for Row { id, value } in rows {
            let missing = || Fault::new(FaultKind::DanglingReference, "no such entity").in_id(id);
            placed.push((*self.positions.get(&id).ok_or_else(missing)?, value));
        }
        placed.sort_by_key(|&(position, _)| position);
        let (positions, values): (Vec<_>, Vec<_>) = placed.into_iter().unzip();
        if let Some(&[twice, _]) = positions.array_windows().find(|[a, b]| a == b) {
            return Err(listed_twice(self.entities[twice]));
        }
        let mut values = values.into_iter();
        let insert_next: InsertNext = Box::new(move |restorer, entity| {
            if let Some(value) = values.next() {
                insert(restorer, entity, value);
            }
        });
        self.columns.push(Column { positions, insert_next });
        Ok(())
    }

    /// Adds one end of a relationship. It goes in before any component, whose observers may add to it.
    pub(crate) fn add_links<T: Send + Sync + 'static>(
        &mut self,
        rows: Vec<Row<T>>,
        insert: fn(&mut Restorer, Entity, T),
    ) -> Result<(), Fault> {
        self.add_rows(rows, insert).map(|()| self.columns.rotate_right(1))
    }
}

fn positions(record: &WorldRecord) -> Result<HashMap<StableId, usize>, Fault> {
    let is_usable = |id: StableId| id >= StableId::FIRST && id.disguised().is_some();
    if !is_usable(record.next_id) || record.next_id >= StableId::LIMIT {
        return Err(Fault::new(FaultKind::Limit, "no entity can have this id").in_field("next_id"));
    }
    let mut positions = HashMap::with_capacity(record.entities.len());
    for (position, &id) in record.entities.iter().enumerate() {
        let fault = if !is_usable(id) {
            Fault::new(FaultKind::Limit, "no entity can have this id").in_id(id)
        } else if id >= record.next_id {
            Fault::new(FaultKind::StaleCursor, "`next_id` would give this id again").in_id(id)
        } else if positions.insert(id, position).is_some() {
            listed_twice(id)
        } else {
            continue;
        };
        return Err(fault.in_field("entities"));
    }
    Ok(positions)
}

fn listed_twice(id: StableId) -> Fault {
    Fault::new(FaultKind::DuplicateId, "the entity is listed twice").in_id(id)
}
