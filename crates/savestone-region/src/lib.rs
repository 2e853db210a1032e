#![doc = include_str!("../README.md")]

mod bundle;
mod error;
mod exported;
mod graph;
mod key;
mod kinds;
mod links;
mod open;
mod options;
mod report;
mod saved_games;
mod scan;
mod state;
mod stored;
mod verify;
mod view;
mod world;
mod writer;

pub use error::Error;
pub use key::{Class, Key};
pub use kinds::Chunk;
pub use links::{ChunkRules, Links};
pub use options::{InPlace, Options, Progress};
pub use report::{Committed, Fork, GenerationInfo, Notice, OpenReport, Recovered};
pub use saved_games::InSlots;
pub use savestone_disk::Disk;
pub use savestone_record::{Fault, FaultKind, NoRules, Record, Rules};
pub use savestone_slots::ExportedFile;
pub use savestone_store::{
    Damage, Details, Error as StoreError, ForkCause, Header, Limits, Lineage, Pending, Spelling,
    Writer,
};
pub use stored::Generation;
pub use verify::Problem;
pub use view::{Loaded, Stub, View};
pub use world::World;

/// What the benchmark needs of this crate. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::writer::Prepared;
}
