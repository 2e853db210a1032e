//! The lock of a real folder.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::system;

/// Takes the system's lock on `file`, which is at `path`.
///
/// Some storage, such as Android's shared storage, has no locks. Saving matters more there than
/// shutting out a second process, which Android does not start, so the lock then covers only this
/// process.
pub(super) fn take(
    file: File,
    path: PathBuf,
    try_lock: fn(&File) -> io::Result<()>,
) -> io::Result<Held> {
    match try_lock(&file) {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            let was_free = held_in_process().insert(path.clone());
            if was_free { Ok(Held::InProcess(path)) } else { Err(ErrorKind::WouldBlock.into()) }
        }
        locked => locked.map(|()| Held::BySystem(file)),
    }
}

#[derive(Debug)]
pub(super) enum Held {
    BySystem(File),
    InProcess(PathBuf),
}

impl Drop for Held {
    fn drop(&mut self) {
        match self {
            // Closing the file is not enough: a child process that is being spawned shares the lock
            // until it starts, and Windows frees a closed file's locks in its own time.
            Self::BySystem(file) => _ = system::unlock(file),
            Self::InProcess(path) => _ = held_in_process().remove(path),
        }
    }
}

fn held_in_process() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn storage_without_locks_is_locked_within_the_process() {
        let refusals: [fn(&File) -> io::Result<()>; 2] =
            [|_| Err(Errno::NOSYS.into()), |_| Err(Errno::OPNOTSUPP.into())];
        for refusal in refusals {
            let lock = || take(tempfile::tempfile().unwrap(), "lock".into(), refusal);
            let held = lock().unwrap();
            assert_eq!(lock().unwrap_err().kind(), ErrorKind::WouldBlock);
            drop(held);
            lock().unwrap();
        }
    }
}
