//! What Linux, Android and Apple's systems need.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustix::fs::{FlockOperation, flock, fsync};
use rustix::io::Errno;

pub(super) fn sync_file(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // SMB shares refuse Apple's `F_FULLFSYNC`. The refused call synced nothing, so falling back
        // to `fsync` is not the retry of a failed sync.
        Err(error) if cfg!(target_vendor = "apple") && is_unsupported(&error) => Ok(fsync(file)?),
        result => result,
    }
}

pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    match sync_file(&File::open(path)?) {
        Err(error) if is_unsupported(&error) => Ok(()),
        result => result,
    }
}

fn is_unsupported(error: &io::Error) -> bool {
    let refusals = [Errno::INVAL, Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY];
    Errno::from_io_error(error).is_some_and(|code| refusals.contains(&code))
}

/// Calls `flock` directly, since `File::try_lock` is unsupported on Android.
pub(super) fn try_lock(file: &File) -> io::Result<()> {
    Ok(flock(file, FlockOperation::NonBlockingLockExclusive)?)
}

pub(super) fn unlock(file: &File) -> io::Result<()> {
    Ok(flock(file, FlockOperation::Unlock)?)
}

pub(super) fn read_at(file: &File, offset: u64, into: &mut [u8]) -> io::Result<()> {
    file.read_exact_at(into, offset)
}
