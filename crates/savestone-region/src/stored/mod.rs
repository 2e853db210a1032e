//! A world's files, as they are on disk.
//!
//! Each file's index describes its own chunks. A generation's manifest lists the files that make
//! up the world, oldest first, and a later file's entry for a key hides an earlier one's. So there
//! is never a full index to write, and compacting the chunks compacts the index with them.

mod catalog;
mod file;
mod format_1;
mod manifest;
mod names;
mod pointer;

pub(crate) use self::catalog::{Catalog, Content, EntryWriter, Profile, StoredChunk};
pub(crate) use self::file::{ENTRY_BYTES, Opened, PackFile};
pub(crate) use self::format_1::Format1Manifest;
pub(crate) use self::manifest::{FileRef, Manifest, Side};
pub use self::names::Generation;
pub(crate) use self::names::{ContentId, FileId, Name, Owner, rescue_name};
pub(crate) use self::pointer::{NAME as POINTER_FILE, Pointer};
