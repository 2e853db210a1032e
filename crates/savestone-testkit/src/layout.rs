//! The stored layout of a record and of every record inside it.

pub(crate) mod assumptions;
mod compare;
pub(crate) mod fields;
mod filler;
pub(crate) mod infer;
pub(crate) mod probe;
pub(crate) mod shape;
mod step_source;
pub(crate) mod trace;
pub(crate) mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use savestone_record::Opaque;
use serde::{Deserialize, Serialize};

use self::fields::{Fields, ITSELF, shown};

/// The format of the layout files that this release writes. Savestone 0.1.0 named none.
const FORMAT: u32 = 2;

/// The versions and fields of a root record and of every record inside it. A layout holds no Rust
/// type names, so renaming or moving a type changes nothing here.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layout {
    #[serde(default)]
    format: Option<u32>,
    pub(crate) root: String,
    /// By kind. A generic record with several layouts has `kind`, `kind#2` and so on.
    pub(crate) records: BTreeMap<String, RecordLayout>,
}

/// The layout of one record. Only a change to `fields` calls for a new version. The other members
/// tell the kit which samples to make.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RecordLayout {
    pub(crate) version: u32,
    pub(crate) oldest: u32,
    /// The type at each path, down to but not into nested records.
    pub(crate) fields: Fields,
    /// The fields that a save sometimes leaves out.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) skippable: BTreeSet<String>,
    /// The fields and variants that are read and never written.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) unwritten: BTreeSet<String>,
    /// The values to sample at each path whose type is hidden or refuses made-up ones.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) values: BTreeMap<String, Vec<Opaque>>,
}

/// A path in a record. It prints as `hero.pets[].mood`, which is how a game names it to the kit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) record: String,
    /// Empty for the record itself.
    pub(crate) path: String,
}

impl Place {
    pub(crate) fn new(record: &str, path: &str) -> Self {
        Self { record: record.to_owned(), path: fields::unshown(path).to_owned() }
    }

    /// The path as a layout file spells it.
    pub(crate) fn key(&self) -> String {
        shown(&self.path).to_owned()
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_field = !self.path.is_empty() && !self.path.starts_with([':', '[', '{']);
        write!(f, "{}{}{}", self.record, if is_field { "." } else { "" }, self.path)
    }
}

impl RecordLayout {
    fn new(version: u32, oldest: u32, fields: Fields) -> Self {
        Self { version, oldest, fields, ..Self::default() }
    }
}

impl Layout {
    fn new(root: &str) -> Self {
        Self { format: Some(FORMAT), root: root.to_owned(), records: BTreeMap::new() }
    }

    /// Whether Savestone 0.1.0 froze this layout, which then has nothing but its `fields`.
    pub(crate) fn is_first_format(&self) -> bool {
        self.format.is_none()
    }

    /// Converts a layout that has been read from a file to today's notation, so that it can be
    /// compared with today's layout.
    pub(crate) fn respelled(mut self) -> Self {
        if self.is_first_format() {
            self.records.values_mut().for_each(|it| fields::respell_first_format(&mut it.fields));
        }
        self
    }

    /// Changes the record that holds `place`, given the path as that record spells it.
    pub(crate) fn edit(&mut self, place: &Place, change: impl FnOnce(&mut RecordLayout, String)) {
        if let Some(record) = self.records.get_mut(&place.record) {
            change(record, place.key());
        }
    }

    /// Makes samples use only these pieces of JSON at `place`.
    pub(crate) fn set_values(&mut self, place: &Place, values: &[String]) {
        let values = values.iter().filter_map(|text| Opaque::parse(text).ok()).collect();
        self.edit(place, |record, path| drop(record.values.insert(path, values)));
    }

    /// Every place, each record's own included.
    pub(crate) fn places(&self) -> impl Iterator<Item = Place> {
        self.records.iter().flat_map(|(name, record)| {
            let paths = record.fields.keys().map(String::as_str).filter(|it| *it != ITSELF);
            paths.chain([""]).map(|path| Place::new(name, path))
        })
    }

    /// The words for the type at `place`.
    pub(crate) fn type_at(&self, place: &Place) -> Option<&str> {
        Some(self.records.get(&place.record)?.fields.get(shown(&place.path))?)
    }

    /// Several roots as one layout, in which a record inside one is named `root/kind`.
    pub(crate) fn of_world(chunks: impl Iterator<Item = Self>) -> Self {
        let qualified = chunks.flat_map(|Self { root, records, .. }| {
            records.into_iter().map(move |(kind, record)| {
                (if kind == root { kind } else { format!("{root}/{kind}") }, record)
            })
        });
        Self { records: qualified.collect(), ..Self::new("") }
    }

    /// Takes the layout of one root out of a layout that [`of_world`](Self::of_world) has joined.
    /// The layout of a slot has only one root, and is returned whole.
    pub(crate) fn part(&self, root: &str) -> Self {
        if !self.root.is_empty() {
            return self.clone();
        }
        let own = self.records.iter().filter_map(|(name, record)| {
            let kind =
                if name == root { root } else { name.strip_prefix(root)?.strip_prefix('/')? };
            Some((kind.to_owned(), record.clone()))
        });
        Self { format: self.format, root: root.to_owned(), records: own.collect() }
    }

    pub(crate) fn root_version(&self) -> u32 {
        self.records.get(&self.root).map_or(0, |root| root.version)
    }

    /// The fields of the record `name`, for comparing with `old`. If a plain type in `old` has
    /// since become a record, that record's fields are included, because they would otherwise seem
    /// to have been removed.
    pub(crate) fn fields_beside(&self, name: &str, old: &Fields) -> Fields {
        let chunk = name.split('/').next().unwrap_or(name);
        let record = |kind: &str| match self.root.as_str() {
            "" if kind != chunk => self.records.get(&format!("{chunk}/{kind}")),
            _ => self.records.get(kind),
        };
        let mut fields = self.records.get(name).map(|it| it.fields.clone()).unwrap_or_default();
        // In order of path, so a record is opened before any inside it is looked for.
        for (path, _) in old.iter().filter(|(_, old_type)| record_kind(old_type).is_none()) {
            let inner = fields.get(path).and_then(|it| record(record_kind(it)?));
            let outer = if path == ITSELF { "" } else { path };
            for (field, field_type) in inner.iter().flat_map(|it| &it.fields) {
                let is_named = !outer.is_empty() && !field.starts_with([':', '[', '{']);
                if field != ITSELF {
                    let dot = if is_named { "." } else { "" };
                    fields.insert(format!("{outer}{dot}{field}"), field_type.clone());
                }
            }
        }
        fields
    }
}

fn record_kind(field_type: &str) -> Option<&str> {
    field_type.trim_start_matches("optional ").strip_prefix("record ")
}
