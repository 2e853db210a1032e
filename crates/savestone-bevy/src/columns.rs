//! The decoded values of a save, type by type, on their way into a world.

use std::collections::{BTreeSet, VecDeque};

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use foldhash::{HashMap, HashMapExt};
use savestone_record::{Fault, FaultKind};

use crate::contents::{Contents, Row};
use crate::ids::StableId;
use crate::restorer::Restorer;

/// What each part adds its values to while a save is checked.
pub(crate) struct Columns {
    /// Where each id is in the save's list of entities.
    pub(crate) positions: HashMap<StableId, usize>,
    pub(crate) resources: VecDeque<InsertResource>,
    /// In the order in which an entity gets them.
    pub(crate) components: VecDeque<Column>,
    /// The relationships that have lost a target.
    pub(crate) dangling: BTreeSet<&'static str>,
}

pub(crate) type InsertResource = Box<dyn FnOnce(&mut World, &mut Restorer) + Send + Sync>;
type Insert<T> = fn(&mut World, &mut Restorer, Entity, T);
type InsertNext = Box<dyn FnMut(&mut World, &mut Restorer, Entity) + Send + Sync>;

/// The values of one component type.
pub(crate) struct Column {
    /// The position of each value's entity, ascending.
    pub(crate) positions: Vec<usize>,
    pub(crate) insert_next: InsertNext,
    pub(crate) exact: Option<Exact>,
}

/// A component that the saving build had registered, so that the save lists every entity with it.
#[derive(Clone, Copy)]
pub(crate) struct Exact {
    pub(crate) component: ComponentId,
    /// Whether it was absent from some entity although another component required it.
    pub(crate) was_lacking: bool,
}

impl Columns {
    /// Checks the ids of the entities in `contents`, and has no values yet.
    pub(crate) fn for_entities_of(contents: &Contents) -> Result<Self, Fault> {
        let is_usable = |id: StableId| id >= StableId::FIRST && id.disguised().is_some();
        let unusable = || Fault::new(FaultKind::Limit, "no entity can have this id");
        if !is_usable(contents.next_id) || contents.next_id >= StableId::LIMIT {
            return Err(unusable().in_field("next_id"));
        }
        let mut positions = HashMap::with_capacity(contents.entities.len());
        for (position, &id) in contents.entities.iter().enumerate() {
            let fault = if !is_usable(id) {
                unusable().in_id(id)
            } else if id >= contents.next_id {
                Fault::new(FaultKind::StaleCursor, "`next_id` would give this id again").in_id(id)
            } else if positions.insert(id, position).is_some() {
                listed_twice(id)
            } else {
                continue;
            };
            return Err(fault.in_field("entities"));
        }
        let (resources, components, dangling) = Default::default();
        Ok(Self { positions, resources, components, dangling })
    }

    /// Adds a component's values, to be inserted after those that were added before.
    pub(crate) fn add_values<T: Send + Sync + 'static>(
        &mut self,
        rows: Vec<Row<T>>,
        exact: Option<Exact>,
        insert: Insert<T>,
    ) -> Result<(), Fault> {
        let column = self.column(rows, insert)?;
        self.components.push_back(Column { exact, ..column });
        Ok(())
    }

    /// Adds one end of a relationship. It goes in before any component, whose observers may add to
    /// it.
    pub(crate) fn add_links<T: Send + Sync + 'static>(
        &mut self,
        rows: Vec<Row<T>>,
        insert: Insert<T>,
    ) -> Result<(), Fault> {
        self.column(rows, insert).map(|column| self.components.push_front(column))
    }

    pub(crate) fn position(&self, id: StableId) -> Result<usize, Fault> {
        let missing = || Fault::new(FaultKind::DanglingReference, "no such entity").in_id(id);
        self.positions.get(&id).copied().ok_or_else(missing)
    }

    fn column<T: Send + Sync + 'static>(
        &self,
        rows: Vec<Row<T>>,
        insert: Insert<T>,
    ) -> Result<Column, Fault> {
        let mut placed = Vec::with_capacity(rows.len());
        for row in rows {
            placed.push((self.position(row.id)?, row));
        }
        placed.sort_by_key(|&(position, _)| position);
        if let Some([(_, twice), _]) = placed.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(listed_twice(twice.id));
        }
        let (positions, values): (Vec<_>, Vec<_>) =
            placed.into_iter().map(|(position, row)| (position, row.value)).unzip();
        let mut values = values.into_iter();
        let insert_next: InsertNext = Box::new(move |world, restorer, entity| {
            if let Some(value) = values.next() {
                insert(world, restorer, entity, value);
            }
        });
        Ok(Column { positions, insert_next, exact: None })
    }
}

fn listed_twice(id: StableId) -> Fault {
    Fault::new(FaultKind::DuplicateId, "the entity is listed twice").in_id(id)
}
