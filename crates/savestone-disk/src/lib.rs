#![doc = include_str!("../README.md")]

mod contract;
mod disk;
mod folder;
mod in_memory;
mod memory;
mod publish;
mod refusal;
mod sim;

pub use contract::{Breach, check_contract};
pub use disk::{Disk, DiskFile, Entry, Lock, WhenDurable, check_name};
pub use folder::Folder;
pub use memory::Memory;
pub use publish::{Staged, duplicate, is_temporary, open, remove, rename, stage};
pub use refusal::Refusal;
pub use sim::{Counters, Operation, SimDisk, Trouble};

/// What the other Savestone crates need of this one. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::in_memory::InMemory;
    pub use crate::publish::{barrier, staged_name};
}
