#![doc = include_str!("../README.md")]

mod clock;
mod definition;
mod host;
mod id;
mod index;
mod matching;
mod report;
mod saved;
mod state;

pub use clock::Clock;
pub use definition::ClockDefinition;
pub use host::{BindError, ClockHost};
pub use id::{ClockId, shared_persistent_ids};
pub use report::{MatchedBy, RestoreReport, Restored, SaveWarning, SkipReason, Skipped};
pub use saved::{SavedClock, SavedClocks};
pub use state::{ClockState, Rate};
pub use uuid::Uuid;
