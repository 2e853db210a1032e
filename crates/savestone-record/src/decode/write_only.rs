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
    /// erased-serde gives all visitors one type, so `name` and `fields` are needed to tell structs
    /// apart.
    pub(super) name: &'static str,
    pub(super) fields: &'static [&'static str],
    pub(super) key: String,
}

#[derive(Default)]
pub(super) struct WriteOnly<'a> {
    /// The innermost record that is being read, and where it starts.
    pub(super) record: Option<(&'static Descriptor, Cursor<'a>)>,
    pub(super) known: Vec<FieldId>,
    /// Set once a trial has shown that the load will fail anyway. Every skipped field is then
    /// accepted and added to `known`.
    accepts_all: bool,
}

/// The fields that a record still skips after it has been loaded from `json` and saved again.
fn write_only_fields(trial: Trial<'_>, json: &str) -> Result<Vec<FieldId>, Fault> {
    let first = trial.run(json)?;
    // The load gave each skipped field its default value, and `skip_serializing_if` often leaves a
    // default out of the save. A field that was left out for that reason is write-only too.
    let is_left_out = |field: &FieldId| first.left_out.contains(&(field.name, &field.key));
    let left_out = first.skipped.into_iter().filter(is_left_out);
    Ok(left_out.chain(trial.run(&first.json)?.skipped).collect())
}

impl Decoder<'_> {
    /// Whether the next save would write `field` again. `value` is the text that was skipped.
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
            // Only a record can be saved on trial. Outside one, accept just the tag of a
            // `#[serde(tag = "…")]` struct, whose value is the struct's name.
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
            // The real load will meet the same fault. If it is about a version, let the load go on
            // until it does, because that fault says more than "unknown field".
            Err(fault) => {
                *accepts_all = matches!(fault.kind(), FaultKind::TooNew | FaultKind::TooOld);
                *accepts_all
            }
        }
    }
}
