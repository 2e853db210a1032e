#![doc = include_str!("../README.md")]

mod autosave;
mod background;
mod change;
mod files;
mod folder;
mod import;
mod list;
mod load;
mod name;
mod save;
mod slots;

pub use files::Standing;
pub use folder::save_folder;
pub use list::{Listed, Stored};
pub use load::{LoadReport, Migrated, Recovered};
#[doc(hidden)]
pub use name::{folded_name, is_device_name};
pub use save::Saved;
pub use savestone_disk::Disk;
pub use savestone_record::{Fault, FaultKind, NoRules, Opaque, Record, Rules, Snapshot};
pub use savestone_store::{Damage, Details, Error, Header, Limits, Part, Pending, Role, SaveFile};
pub use slots::{PartCheck, Slots};
