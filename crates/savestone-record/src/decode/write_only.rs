//! Telling a field that a type writes and never reads from a field that it does not have.
//!
//! A `skip_deserializing` field and the tag of a `#[serde(tag = "…")]` struct are skipped just as an
//! unknown field is. What matters is whether the next save would erase the field, so the record
//! around it is loaded and saved on trial. That happens once per such field of a type in a load.

use std::any::TypeId;

use bumpalo::Bump;

use super::Decoder;
use crate::context::{self, Strictness};
use crate::cursor::Cursor;
use crate::encode::Encoder;
use crate::hook::{Descriptor, Plain, Records};
use crate::{Fault, FaultKind};

/// A field that one type of struct or variant skips.
#[derive(Debug, PartialEq, Eq)]
pub struct FieldId {
    pub(super) visitor: TypeId,
    /// The struct's name and the fields that it reads tell erased visitors apart.
    pub(super) name: &'static str,
    pub(super) fields: &'static [&'static str],
    pub(super) key: String,
}

/// A record's text, and how the load that found it reads.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    pub(super) json: &'a str,
    pub(super) max_depth: u32,
    pub(super) strictness: Strictness,
}

impl Trial<'_> {
    /// A decoder that reads `json` as the load does, but makes no trials of its own.
    pub(super) fn decoder<'j>(&self, json: &'j str, arena: &'j Bump) -> Decoder<'j> {
        let mut decoder = Decoder::new(json, arena, self.max_depth, Records::Allowed);
        (decoder.write_only.accepts_all, decoder.fields_in_use.is_in_trial) = (true, true);
        decoder.with_strictness(self.strictness)
    }
}

#[derive(Default)]
pub(super) struct WriteOnly<'a> {
    /// The innermost record that is being read, and where it starts.
    pub(super) record: Option<(&'static Descriptor, Cursor<'a>)>,
    known: Vec<FieldId>,
    /// Whether every skipped field is accepted and added to `known`, as it is in a trial.
    accepts_all: bool,
}

/// The fields that a `T` still skips after it has been loaded and saved again.
///
/// # Errors
/// When it cannot be loaded or saved.
#[cold]
pub fn write_only_fields<T: Plain>(trial: Trial<'_>) -> Result<Vec<FieldId>, Fault> {
    let load = |json: &str| {
        let arena = Bump::new();
        let mut decoder = trial.decoder(json, &arena);
        context::scoped(|| decoder.whole::<T>()).map(|record| (record, decoder.write_only.known))
    };
    let (record, mut fields) = load(trial.json)?;
    let (left_out, json) = Encoder::with(trial.max_depth, Records::Allowed, |encoder| {
        let left_out = context::scoped(|| encoder.value_noting_skips(&record))?;
        encoder.json().map(|json| (left_out, json))
    })?;
    // The load gave each such field its default, for which `skip_serializing_if` often holds.
    fields.retain(|field| left_out.contains(&(field.name, &field.key)));
    fields.extend(load(&json)?.1);
    Ok(fields)
}

impl Decoder<'_> {
    /// Whether the next save writes `field` again, whose `value` was skipped.
    pub(super) fn is_write_only(&mut self, field: FieldId, value: &str) -> bool {
        let WriteOnly { record, known, accepts_all } = &mut self.write_only;
        if known.contains(&field) {
            return true;
        }
        if *accepts_all {
            known.push(field);
            return true;
        }
        let Some((record, mut start)) = *record else {
            // Outside a record nothing can be saved on trial, but a struct's tag holds its name.
            return Cursor::new(value)
                .string()
                .is_ok_and(|tag| !tag.is_empty() && tag == field.name);
        };
        let Ok(json) = start.skip() else { return false };
        let trial = Trial { json, max_depth: self.max_depth, strictness: self.strictness };
        match (record.write_only_fields)(trial) {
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
