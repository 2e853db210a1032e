#![doc = include_str!("../README.md")]

mod contract;
mod disk;
mod folder;
mod memory;
mod publish;
mod refusal;
mod sim;

pub use contract::{Breach, check_contract};
pub use disk::{Disk, DiskFile, Entry, Lock, WhenDurable, check_name};
pub use folder::Folder;
pub use memory::Memory;
pub use publish::{
    Staged, barrier, duplicate, is_temporary, open, remove, rename, stage, staged_name,
};
pub use refusal::Refusal;
pub use sim::{Counters, Operation, SimDisk, Trouble};
