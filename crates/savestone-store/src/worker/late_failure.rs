//! A failure that comes after its call has returned `Ok`. Only a disk whose `sync` cannot wait has
//! those, as in a browser.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use savestone_disk::Disk;

use crate::Error;

/// The oldest late failure of one folder that the game has not been told of. It lives in the disk's
/// `Memory`, so whichever handle on the folder is asked next gives it.
#[derive(Debug, Default)]
pub struct LateFailure(Mutex<Option<io::Error>>);

impl LateFailure {
    /// Turns a late failure into the error of the next save, for a game that never asks for
    /// failures. Call this only once that save has been made, so that the earlier failure does not
    /// prevent it.
    ///
    /// # Errors
    /// [`Error::NotDurable`], once for each late failure.
    pub fn report(&self) -> Result<(), Error> {
        let Some(cause) = self.0.lock().take() else { return Ok(()) };
        let message = format!("an earlier change was not stored, since {cause}");
        Err(Error::NotDurable(io::Error::new(cause.kind(), message)))
    }

    /// Notes a late failure if `disk` undoes any change made so far that no background job watches.
    pub(super) fn watch(self: &Arc<Self>, disk: &dyn Disk) {
        let this = self.clone();
        disk.when_durable(Box::new(move |stored| stored.unwrap_or_else(|it| this.note(it))));
    }

    pub(super) fn note(&self, cause: io::Error) {
        self.0.lock().get_or_insert(cause);
    }

    pub(super) fn take(&self) -> Option<Error> {
        self.0.lock().take().map(Error::unwritable)
    }
}
