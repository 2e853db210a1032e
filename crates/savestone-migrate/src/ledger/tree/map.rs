//! Writing a map, from which a dropped entry is removed, and in which two keys may become one.

use std::any::TypeId;
use std::collections::BTreeMap;

use savestone_record::FaultKind;
use serde::{Serialize, ser};

use super::place::Step;
use super::write::{Writer, Written};
use super::{Error, Node};

/// A map, or a struct with a flattened field, which serde writes as a map.
pub(super) struct Map<'w, 'a> {
    writer: &'w mut Writer<'a>,
    position: usize,
    /// The key whose value comes next, unless it was dropped.
    key: Option<Key>,
    entries: Vec<Entry>,
    dropped_field: Option<Error>,
}

struct Key {
    node: Node,
    type_id: TypeId,
    /// The ids in it that were changed, as they were before.
    old_ids: Vec<String>,
}

struct Entry {
    key: Key,
    value: Node,
    value_type: TypeId,
}

impl Key {
    /// The step into the current member, if that is a struct's field and not a map's entry. serde
    /// passes the name of a field as a bare `str`, and a map's key as a reference to one. The test
    /// `a_field_beside_a_flattened_one_is_no_map_entry` pins this.
    fn field_name(&self) -> Option<Step> {
        match &self.node {
            Node::Text(name) if self.type_id == TypeId::of::<str>() => {
                Some(Step::Field(name.clone()))
            }
            _ => None,
        }
    }
}

impl<'w, 'a> Map<'w, 'a> {
    pub(super) fn new(writer: &'w mut Writer<'a>) -> Self {
        Self { writer, position: 0, key: None, entries: Vec::new(), dropped_field: None }
    }

    /// The entries, with those that now share a key merged at the place of the first.
    fn merged(self) -> Result<Vec<(Node, Node)>, Error> {
        if self.entries.iter().all(|entry| entry.key.old_ids.is_empty()) {
            return Ok(self.entries.into_iter().map(|it| (it.key.node, it.value)).collect());
        }
        let (mut positions, mut groups) = (BTreeMap::new(), Vec::<Vec<Entry>>::new());
        for entry in self.entries {
            let position = *positions.entry(entry.key.node.clone()).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(entry);
        }
        let merged = groups.into_iter().filter_map(|mut group| {
            // The order of a hash map must not decide the result.
            group.sort_by(|a, b| a.key.old_ids.cmp(&b.key.old_ids));
            let mut group = group.into_iter();
            let first = group.next()?;
            Some(group.try_fold(first, |first, second| merge(self.writer, first, &second)))
        });
        merged.map(|entry| entry.map(|it| (it.key.node, it.value))).collect()
    }
}

fn merge(writer: &Writer<'_>, first: Entry, second: &Entry) -> Result<Entry, Error> {
    let refusal = |kind, problem| {
        let old = second.key.old_ids.join(" and ");
        writer.place.error(kind, format!("{old} becomes a key that the map already has, {problem}"))
    };
    let mut merges = writer.holders.merges.iter();
    let Some(merge) = merges.rfind(|it| it.applies_to(first.key.type_id, first.value_type)) else {
        let problem = "so one value would be lost: say how to combine the two with `merge_values`";
        return Err(refusal(FaultKind::RepeatedKey, problem));
    };
    match (merge.combine)(&first.value, &second.value)? {
        Some(value) => Ok(Entry { value, ..first }),
        None => Err(refusal(FaultKind::Limit, "and the two values cannot be merged")),
    }
}

impl ser::SerializeMap for Map<'_, '_> {
    type Ok = Written;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let outer = self.writer.old_ids_of_key.replace(Vec::new());
        let written = self.writer.value_at(Step::Key(self.position), key)?;
        let old_ids = self.writer.old_ids_of_key.take().unwrap_or_default();
        // This map may itself be part of another map's key.
        self.writer.old_ids_of_key = outer.map(|outer| [outer, old_ids.clone()].concat());
        self.key = match written {
            Written::Node(node) => Some(Key { node, type_id: typeid::of::<T>(), old_ids }),
            Written::Dropped(_) | Written::HoldsDropped(_) => None,
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let entry = Step::Value(self.position);
        self.position += 1;
        let Some(key) = self.key.take() else { return Ok(()) };
        let field = key.field_name();
        let is_field = field.is_some();
        match self.writer.value_at(field.unwrap_or(entry), value)? {
            Written::Node(value) => {
                self.entries.push(Entry { key, value, value_type: typeid::of::<T>() });
            }
            Written::Dropped(error) | Written::HoldsDropped(error) if is_field => {
                self.dropped_field.get_or_insert(error);
            }
            Written::Dropped(_) => {}
            Written::HoldsDropped(error) => return Err(error),
        }
        Ok(())
    }

    fn end(mut self) -> Result<Written, Error> {
        match self.dropped_field.take() {
            Some(error) => Ok(Written::HoldsDropped(error)),
            None => self.merged().map(|entries| Written::Node(Node::Map(entries))),
        }
    }
}
