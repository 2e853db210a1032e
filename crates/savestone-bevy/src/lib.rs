#![doc = include_str!("../README.md")]

// The files are listed from the top down. Each uses only files in the groups below its own.

// The plugin, and what it does in each frame.
mod plugin;

mod frame;

mod runner;

// What a game asks for, and what it is told.
mod autosave;
mod opening;
mod summary;
#[cfg(feature = "worlds")]
mod terrain;

mod saves;
mod storage;

mod folder;
mod outcome;

mod request;

// A whole world: copying it out, checking a stored one, and putting that in.
mod world_record;

mod capture;
mod register;
mod restore;

mod clearing;
mod stage;

mod clocks;
mod kept;
mod registry;

// One registered type.
mod relationship;
mod value;

mod part;

mod columns;

mod contents;

mod encoding;
mod part_json;
mod restorer;

mod entity_count;
mod ids;

pub use autosave::Autosave;
pub use clocks::Clocks;
pub use folder::SaveFolder;
pub use frame::LoadingScreen;
pub use ids::{Derived, Persistent, StableId};
pub use kept::Kept;
pub use outcome::{LoadOutcome, Loaded, SaveOutcome};
pub use plugin::SavestonePlugin;
pub use register::SaveApp;
pub use registry::SavedTypes;
pub use restore::{Restoring, WorldReport};
pub use runner::NewGame;
pub use saves::Saves;
pub use savestone_slots::{Details, Error, ExportedFile, Place, Slots, Standing};
pub use summary::Summary;
#[cfg(feature = "worlds")]
pub use terrain::Terrain;
pub use world_record::WorldRecord;
