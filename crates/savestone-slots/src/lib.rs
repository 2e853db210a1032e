#![doc = include_str!("../README.md")]

mod autosave;
mod background;
mod delete;
mod exported;
mod folder;
mod forks;
mod import;
mod last_stamp;
mod latest;
mod list;
mod listing;
mod load;
mod name;
mod rename;
mod replace;
mod save;
mod slot;
mod slots;
mod standing;
mod store;
mod world_files;
mod world_slots;
mod writing;

pub use exported::ExportedFile;
pub use folder::save_folder;
pub use forks::{Fork, Place};
pub use list::{Listed, Stored};
pub use load::{LoadReport, Migrated, Recovered};
pub use save::Saved;
pub use savestone_disk::Disk;
pub use savestone_record::{Fault, FaultKind, NoRules, Opaque, Record, Rules, Snapshot};
pub use savestone_store::{
    Damage, Details, Error, ForkCause, Header, Limits, Lineage, Part, Pending, Playthrough, Role,
    SaveFile, SaveId, Spelling, Writer,
};
pub use slots::Slots;
pub use standing::Standing;

/// What the other Savestone crates need of slots. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::load::Source;
    pub use crate::name::{check as check_name, folded_name, is_device_name};
    pub use crate::replace::Replacing;
    pub use crate::save::Target;
    pub use crate::world_slots::{Survey, WorldSlots};
}
