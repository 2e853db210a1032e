//! The data of kinds that this build has not registered, carried from a load to later saves.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use foldhash::HashSet;
use savestone_record::{Fault, Opaque};

use crate::WorldRecord;
use crate::part::{Row, Section, encode_rows};
use crate::part_json::PartJson;
use crate::register::Registry;

/// What the last load found and no registered type reads, such as an absent mod's components.
///
/// Each save writes it again, so switching the mod back on loses nothing. A kept component lasts as
/// long as its entity. Call [`clear`](Self::clear) when a new game starts.
#[derive(Resource, Clone, Debug, Default)]
pub struct Kept(BTreeMap<String, Arc<KeptPart>>);

#[derive(Debug, Default)]
struct KeptPart {
    version: Option<u32>,
    rows: Vec<Row<Opaque>>,
    resource: Option<Opaque>,
}

impl Kept {
    /// The kinds that are kept, in order.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Stops saving one kind, such as a component that the game has retired.
    pub fn forget(&mut self, kind: &str) {
        self.0.remove(kind);
    }

    /// Stops saving all of them.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn of(record: &WorldRecord, registry: &Registry) -> Result<Self, Fault> {
        let stored = record.components.keys().chain(record.resources.keys());
        let kept = stored.filter(|kind| registry.part(kind).is_none()).map(|kind| {
            let rows = record.components.get(kind).map(PartJson::decode).transpose();
            let resource = record.resources.get(kind).map(PartJson::decode).transpose();
            let part = KeptPart {
                version: record.versions.get(kind).copied(),
                rows: rows.map_err(|it| Section::Components.locate(kind, it))?.unwrap_or_default(),
                resource: resource.map_err(|it| Section::Resources.locate(kind, it))?,
            };
            Ok((kind.clone(), Arc::new(part)))
        });
        kept.collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn write_into(&self, record: &mut WorldRecord) -> Result<(), Fault> {
        if self.0.is_empty() {
            return Ok(());
        }
        let alive: HashSet<_> = record.entities.iter().copied().collect();
        for (kind, part) in &self.0 {
            let rows = part.rows.iter().filter(|row| alive.contains(&row.id));
            let rows =
                encode_rows(rows.map(|row| Row { id: row.id, value: &row.value }).collect())?;
            let entry = |json| (kind.clone(), PartJson::Encoded(json));
            record.components.extend(rows.map(entry));
            record.resources.extend(part.resource.clone().map(entry));
            record.versions.extend(part.version.map(|version| (kind.clone(), version)));
        }
        Ok(())
    }
}
