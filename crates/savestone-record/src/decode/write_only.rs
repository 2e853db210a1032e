//! Telling a field that a type writes and never reads from a field that it does not have.
//!
//! A `skip_deserializing` field and the tag of a `#[serde(tag = "…")]` struct are skipped just as an
//! unknown field is. What matters is whether the next save would erase the field, so the record
//! around it is loaded and saved on trial. That happens once per such field of a type in a load.

use std::any::TypeId;

use super::{Decoder, Trial};
use crate::cursor::Cursor;
use crate::hook::Descriptor;
use crate::{Fault, FaultKind};

/// A field that one type of struct or variant skips.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct FieldId {
    pub(super) visitor: TypeId,
    /// The struct's name and the fields that it reads tell erased visitors apart.
    pub(super) name: &'static str,
    pub(super) fields: &'static [&'static str],
    pub(super) key: String,
}

#[derive(Default)]
pub(super) struct WriteOnly<'a> {
    /// The innermost record that is being read, and where it starts.
    pub(super) record: Option<(&'static Descriptor, Cursor<'a>)>,
    pub(super) known: Vec<FieldId>,
    /// Whether every skipped field is accepted and added to `known`, since the load is bound to fail.
    accepts_all: bool,
}

/// The fields that a record still skips after it has been loaded from `json` and saved again.
fn write_only_fields(trial: Trial<'_>, json: &str) -> Result<Vec<FieldId>, Fault> {
    let first = trial.run(json)?;
    // The load gave each such field its default, for which `skip_serializing_if` often holds.
    let is_left_out = |field: &FieldId| first.left_out.contains(&(field.name, &field.key));
    let left_out = first.skipped.into_iter().filter(is_left_out);
    Ok(left_out.chain(trial.run(&first.json)?.skipped).collect())
}

impl Decoder<'_> {
    /// Whether the next save writes `field` again, whose `value` was skipped.
    pub(super) fn is_write_only(&mut self, field: FieldId, value: &str) -> bool {
        let trial = self.write_only.record.map(|(record, start)| (self.trial(record), start));
        let WriteOnly { known, accepts_all, .. } = &mut self.write_only;
        if known.contains(&field) {
            return true;
        }
        if *accepts_all || self.is_in_trial {
            known.push(field);
            return true;
        }
        let Some((trial, mut start)) = trial else {
            // Outside a record nothing can be saved on trial, but a struct's tag holds its name.
            return Cursor::new(value)
                .string()
                .is_ok_and(|tag| !tag.is_empty() && tag == field.name);
        };
        let Ok(json) = start.skip() else { return false };
        match write_only_fields(trial, json) {
            Ok(fields) => {
                known.extend(fields);
                known.contains(&field)
            }
            // The load is bound to meet this fault too, and a version's fault is the one to report.
            Err(fault) => {
                *accepts_all = matches!(fault.kind(), FaultKind::TooNew | FaultKind::TooOld);
                *accepts_all
            }
        }
    }
}
