#![doc = include_str!("../README.md")]

mod details;
mod document;
mod error;
mod file;
pub mod hint;
mod limits;
pub mod lineage;
pub mod pack;
#[cfg_attr(target_family = "wasm", path = "parallel/one_thread.rs")]
pub mod parallel;
mod payload;
pub mod pipeline;
mod report;
pub mod retention;
mod text;
pub mod versions;
mod worker;
pub mod world_file;

pub use details::Details;
pub use document::Document;
pub use error::{Damage, Error, Part};
pub use file::{Remains, SaveFile};
pub use limits::Limits;
pub use lineage::{Lineage, Playthrough, SaveId, Writer};
pub use pack::{Header, Role};
pub use payload::Payload;
pub use report::{Fork, ForkCause, Recovered};
pub use savestone_record::Spelling;
pub use text::json_text;
pub use versions::Versions;
pub use worker::{LateFailure, Pending, Queue, Worker};

/// The lock that a writer of a folder holds. The file is never renamed or removed.
pub const LOCK_FILE: &str = ".savestone-lock";

/// Becomes the one writer of `disk`, until the lock is dropped.
///
/// # Errors
/// [`Error::Locked`] if there is another.
pub fn lock(disk: &dyn savestone_disk::Disk) -> Result<savestone_disk::Lock, Error> {
    disk.lock(LOCK_FILE).map_err(|error| match error.kind() {
        std::io::ErrorKind::WouldBlock => Error::Locked,
        // Such as a folder behind a link to a drive that is away.
        _ => disk.list().map_or_else(Error::unreadable, |_| Error::unwritable(error)),
    })
}
