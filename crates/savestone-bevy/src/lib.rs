#![doc = include_str!("../README.md")]

mod autosave;
mod capture;
mod entity_count;
mod ids;
mod kept;
mod outcome;
mod part;
mod part_json;
mod plugin;
mod register;
mod relationship;
mod restore;
mod saves;
mod stage;
mod summary;
mod unsaved;
mod value;
mod world_record;

pub use autosave::Autosave;
pub use ids::{Persistent, StableId};
pub use kept::Kept;
pub use outcome::{LoadOutcome, Loaded, SaveOutcome, WorldReport};
pub use plugin::{Clocks, SavestonePlugin};
pub use register::{SaveApp, SavedTypes};
pub use restore::Restoring;
pub use saves::Saves;
pub use savestone_slots::{Details, Error, Place, Slots, Standing};
pub use summary::Summary;
pub use unsaved::Derived;
pub use world_record::WorldRecord;
