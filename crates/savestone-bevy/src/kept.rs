//! The data of kinds that this build has not registered, carried from a load to later saves.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bevy_ecs::prelude::*;
use foldhash::HashSet;
use savestone_record::{Fault, Opaque};

use crate::contents::{Contents, Row, Section, encode_rows};
use crate::part_json::PartJson;

/// What the last load found and no registered type reads, such as an absent mod's components.
///
/// Each save writes it again, so switching the mod back on loses nothing. A kept component lasts as
/// long as its entity. A new game starts with none.
#[derive(Resource, Clone, Debug, Default)]
pub struct Kept {
    parts: BTreeMap<String, Arc<KeptPart>>,
    /// The save's [`Contents::lacking`]. Without the kept types, a save cannot work all of it out.
    lacking: BTreeSet<String>,
}

#[derive(Debug, Default)]
struct KeptPart {
    version: Option<u32>,
    rows: Vec<Row<Opaque>>,
    resource: Option<Opaque>,
}

impl Kept {
    /// The kinds that are kept, in order.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.parts.keys().map(String::as_str)
    }

    /// Stops saving one kind, such as a component that the game has retired.
    pub fn forget(&mut self, kind: &str) {
        self.parts.remove(kind);
    }

    /// Stops saving all of them.
    pub fn clear(&mut self) {
        self.parts.clear();
    }

    pub(crate) fn of(
        contents: &Contents,
        is_registered: impl Fn(&str) -> bool,
    ) -> Result<Self, Fault> {
        let stored = contents.components.keys().chain(contents.resources.keys());
        let kept = stored.filter(|kind| !is_registered(kind)).map(|kind| {
            let rows = contents.components.get(kind).map(PartJson::decode).transpose();
            let resource = contents.resources.get(kind).map(PartJson::decode).transpose();
            let part = KeptPart {
                version: contents.versions.get(kind).copied(),
                rows: rows.map_err(|it| Section::Components.locate(kind, it))?.unwrap_or_default(),
                resource: resource.map_err(|it| Section::Resources.locate(kind, it))?,
            };
            Ok((kind.clone(), Arc::new(part)))
        });
        Ok(Self { parts: kept.collect::<Result<_, Fault>>()?, lacking: contents.lacking.clone() })
    }

    pub(crate) fn write_into(&self, contents: &mut Contents) -> Result<(), Fault> {
        if self.parts.is_empty() {
            return Ok(());
        }
        contents.lacking.extend(self.lacking.iter().cloned());
        let alive: HashSet<_> = contents.entities.iter().copied().collect();
        for (kind, part) in &self.parts {
            let rows = part.rows.iter().filter(|row| alive.contains(&row.id));
            let rows =
                encode_rows(rows.map(|row| Row { id: row.id, value: &row.value }).collect())?;
            let entry = |json| (kind.clone(), PartJson::Encoded(json));
            contents.components.extend(rows.map(entry));
            contents.resources.extend(part.resource.clone().map(entry));
            contents.versions.extend(part.version.map(|version| (kind.clone(), version)));
        }
        Ok(())
    }
}
