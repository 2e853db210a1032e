//! Canonical JSON for game state.

pub mod check;
mod fault;
mod path;
mod record;

pub use fault::{Fault, FaultKind};
pub use path::Path;
pub use record::{NoRules, Record, Rules};
