#![doc = include_str!("../README.md")]

mod disk;
mod folder;
mod publish;
mod sim;

pub use disk::{Disk, DiskFile, Entry, Lock};
pub use folder::Folder;
pub use publish::{Staged, is_temporary, remove, rename, stage};
pub use sim::{Counters, Operation, SimDisk, Trouble};
