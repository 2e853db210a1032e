//! The stored layout of a record and of every record inside it.

mod filler;
mod probe;
mod trace;

use std::collections::{BTreeMap, BTreeSet};

use savestone_record::Record;
use serde::{Deserialize, Serialize};

/// Holds no Rust type names, so renaming or moving a type changes nothing here.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub(crate) root: String,
    /// By kind. A generic record with several layouts has `kind`, `kind#2` and so on.
    pub(crate) records: BTreeMap<String, RecordLayout>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RecordLayout {
    pub(crate) version: u32,
    pub(crate) oldest: u32,
    /// The type at each path, down to but not into nested records.
    pub(crate) fields: Fields,
}

pub(crate) type Fields = BTreeMap<String, String>;

/// A path whose type differs between two layouts of one record.
pub(crate) struct FieldChange<'a> {
    pub(crate) path: &'a str,
    pub(crate) before: Option<&'a str>,
    pub(crate) after: Option<&'a str>,
}

impl Layout {
    pub(crate) fn of<T: Record>() -> Self {
        trace::trace::<T>()
    }

    /// Several roots as one layout, in which a record inside one is named `root/kind`.
    pub(crate) fn of_world(chunks: impl Iterator<Item = Self>) -> Self {
        let qualified = chunks.flat_map(|Self { root, records }| {
            records.into_iter().map(move |(kind, record)| {
                (if kind == root { kind } else { format!("{root}/{kind}") }, record)
            })
        });
        Self { root: String::new(), records: qualified.collect() }
    }

    /// Takes one root out of [`of_world`](Self::of_world) again.
    pub(crate) fn chunk(&self, root: &str) -> Self {
        let own = self.records.iter().filter_map(|(name, record)| {
            let kind =
                if name == root { root } else { name.strip_prefix(root)?.strip_prefix('/')? };
            Some((kind.to_owned(), record.clone()))
        });
        Self { root: root.to_owned(), records: own.collect() }
    }

    pub(crate) fn root_version(&self) -> u32 {
        self.records.get(&self.root).map_or(0, |root| root.version)
    }

    /// The fields of the record `name`, and those of each record in it that was a plain type in
    /// `old`, where they would otherwise seem to have been removed.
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
            let outer = if path == trace::ITSELF { "" } else { path };
            for (field, field_type) in inner.iter().flat_map(|it| &it.fields) {
                let is_named = !outer.is_empty() && !field.starts_with([':', '[', '{']);
                if field != trace::ITSELF {
                    let dot = if is_named { "." } else { "" };
                    fields.insert(format!("{outer}{dot}{field}"), field_type.clone());
                }
            }
        }
        fields
    }

    /// The ways in which this layout would misread, or be misread by, the build that froze `frozen`.
    pub(crate) fn problems_since(&self, frozen: &Self) -> Vec<String> {
        if self.root != frozen.root {
            let (old, new) = (&frozen.root, &self.root);
            return vec![format!(
                "The root's kind changed from `{old}` to `{new}`, so old saves would be refused. \
                 Change it back."
            )];
        }
        let mut problems = Vec::new();
        let mut raised = Vec::new();
        for (kind, new) in &self.records {
            let Some(old) = frozen.records.get(kind) else { continue };
            if new.version < old.version {
                let (old, new) = (old.version, new.version);
                problems.push(format!("The version of `{kind}` fell from {old} to {new}."));
            } else if new.version > old.version {
                raised.push(format!("`{kind}`"));
            } else if new.fields != old.fields {
                problems.push(unraised(kind, old, &self.fields_beside(kind, &old.fields)));
            }
        }
        let root_version = self.root_version();
        if !raised.is_empty() && root_version == frozen.root_version() {
            problems.push(format!(
                "The version of {} was raised, but the root's was not, so an older build could not \
                 tell from the header that a save is too new. Raise `{}` to version {}, with the \
                 step `unchanged` if it needs no other.",
                raised.join(" and "),
                self.root,
                root_version.saturating_add(1),
            ));
        }
        problems
    }
}

fn record_kind(field_type: &str) -> Option<&str> {
    field_type.split_once("record ").map(|(_, kind)| kind)
}

fn unraised(kind: &str, old: &RecordLayout, new: &Fields) -> String {
    let mut text = format!(
        "The layout of `{kind}` changed, but its version is still {}. Raise it to {} and add a step.",
        old.version,
        old.version.saturating_add(1),
    );
    for change in changes(&old.fields, new) {
        for (sign, kind) in [('-', change.before), ('+', change.after)] {
            text.extend(kind.map(|kind| format!("\n  {sign} {}: {kind}", change.path)));
        }
    }
    text
}

pub(crate) fn changes<'a>(before: &'a Fields, after: &'a Fields) -> Vec<FieldChange<'a>> {
    let paths = BTreeSet::from_iter(before.keys().chain(after.keys()));
    let change = |path: &'a String| {
        let [before, after] = [before, after].map(|fields| fields.get(path).map(String::as_str));
        (before != after).then_some(FieldChange { path, before, after })
    };
    paths.into_iter().filter_map(change).collect()
}
