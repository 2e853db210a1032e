//! The type of a save or a chunk as a set of function pointers, so that the kit needs no type
//! parameter for it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use savestone_record::{Fault, FaultKind, Record, decode, encode};

use crate::layout::probe::{Answer, Question, probe};

/// The record that a whole save or chunk holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    pub(crate) kind: &'static str,
    pub(crate) version: u32,
    pub(crate) oldest: u32,
    pub(crate) probe: fn(Question<'_>) -> Answer,
    /// Decodes a state, and encodes it again. The outer fault is the decoder's.
    pub(crate) resave: fn(&str) -> Result<Result<String, Fault>, Fault>,
}

impl Root {
    pub(crate) const fn of<T: Record>() -> Self {
        Self {
            kind: T::KIND,
            version: T::VERSION,
            oldest: T::OLDEST,
            probe: probe::<T>,
            resave: |json| caught(|| decode::<T>(json)).map(|state| caught(|| encode(&state))),
        }
    }
}

/// Turns a panic in the game's code into a fault, so that the sample which caused it is named.
fn caught<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Fault::new(FaultKind::Step, format!("panicked: {text}")))
    })
}
