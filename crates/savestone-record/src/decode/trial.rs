//! Loading a record's text and saving it again, to find out what that does to its fields.

use bumpalo::Bump;

use super::{Decoder, FieldId};
use crate::Fault;
use crate::context::{self, Strictness};
use crate::encode::Encoder;
use crate::hook::{Descriptor, Records, Resave};

/// The type of record to load and save, and the settings of the load that asked for the trial.
#[derive(Clone, Copy)]
pub(super) struct Trial<'r> {
    record: &'r Descriptor,
    max_depth: u32,
    strictness: Strictness,
}

/// What a trial has come to.
pub(super) struct Resaved {
    pub(super) json: String,
    /// The fields that the load skipped.
    pub(super) skipped: Vec<FieldId>,
    /// The struct and the name of each field that `skip_serializing_if` left out of the save.
    pub(super) left_out: Vec<(&'static str, &'static str)>,
}

impl Decoder<'_> {
    pub(super) fn trial<'r>(&self, record: &'r Descriptor) -> Trial<'r> {
        Trial { record, max_depth: self.max_depth, strictness: self.strictness }
    }
}

impl Trial<'_> {
    /// Loads `json` and saves it again. This load accepts every unknown field, and starts no
    /// further trials.
    pub(super) fn run(self, json: &str) -> Result<Resaved, Fault> {
        let arena = Bump::new();
        let mut decoder = Decoder::new(json, &arena, self.max_depth, Records::Allowed);
        (decoder.strictness, decoder.is_in_trial) = (self.strictness, true);
        Encoder::with(self.max_depth, Records::Allowed, |encoder| {
            encoder.start_noting_skips();
            context::scoped(|| (self.record.resave)(Resave { decoder: &mut decoder, encoder }))?;
            let (skipped, left_out) = (decoder.write_only.known, encoder.take_skips());
            Ok(Resaved { json: encoder.json()?, skipped, left_out })
        })
    }
}
