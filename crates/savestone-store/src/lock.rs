//! The lock that lets only one writer change a folder at a time.

use std::io::ErrorKind;

use savestone_disk::{Disk, Lock};

use crate::Error;

/// The lock that a writer of a folder holds. The file is never renamed or removed.
pub const LOCK_FILE: &str = ".savestone-lock";

/// Becomes the one writer of `disk`, until the lock is dropped.
///
/// # Errors
/// [`Error::Locked`] if there is another.
pub fn lock(disk: &dyn Disk) -> Result<Lock, Error> {
    disk.lock(LOCK_FILE).map_err(|error| match error.kind() {
        ErrorKind::WouldBlock => Error::Locked,
        // Such as a folder behind a link to a drive that is away.
        _ => disk.list().map_or_else(Error::unreadable, |_| Error::unwritable(error)),
    })
}
