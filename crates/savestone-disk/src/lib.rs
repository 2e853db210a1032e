#![doc = include_str!("../README.md")]

mod disk;
mod folder;
mod memory;
mod publish;
mod sim;

pub use disk::{Disk, DiskFile, Entry, Lock};
pub use folder::Folder;
pub use memory::Memory;
pub use publish::{Staged, duplicate, is_temporary, open, remove, rename, stage, staged_name};
pub use sim::{Counters, Operation, SimDisk, Trouble};
