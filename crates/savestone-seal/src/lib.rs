#![doc = include_str!("../README.md")]

mod disk;
mod file;
mod in_memory;
mod key;
mod layout;
mod reseal;

pub use disk::Sealed;
pub use key::{BadKey, SealKey};
pub use reseal::Resealed;
pub use savestone_disk::Folder;
