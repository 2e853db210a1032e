#![doc = include_str!("../README.md")]

mod document;
mod error;
mod file;
mod limits;
pub mod pack;
pub mod parallel;
pub mod pipeline;
mod text;
mod worker;

pub use document::Document;
pub use error::{Damage, Error, Part};
pub use file::SaveFile;
pub use limits::Limits;
pub use pack::{Details, Header, Role};
pub use text::json_text;
pub use worker::{Pending, Worker};

/// The lock that a writer of a folder holds. The file is never renamed or removed.
const LOCK_FILE: &str = ".savestone-lock";

/// Becomes the one writer of `disk`, until the lock is dropped.
///
/// # Errors
/// [`Error::Locked`] if there is another.
pub fn lock(disk: &dyn savestone_disk::Disk) -> Result<savestone_disk::Lock, Error> {
    disk.lock(LOCK_FILE).map_err(|error| match error.kind() {
        std::io::ErrorKind::WouldBlock => Error::Locked,
        _ => Error::Unwritable(error),
    })
}
