//! What Windows needs.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

/// Without this flag a folder cannot be opened.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
/// For a folder this is the right to add a subfolder. It is enough to flush, and ordinary users
/// have it even at the root of a drive.
const FILE_APPEND_DATA: u32 = 4;

/// `ERROR_INVALID_FUNCTION`, `ERROR_NOT_SUPPORTED` and `ERROR_INVALID_PARAMETER`: how file systems
/// that cannot flush a folder say so.
const UNSUPPORTED: [i32; 3] = [1, 50, 87];

pub(super) fn sync_file(file: &File) -> io::Result<()> {
    file.sync_all()
}

pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    let mut options = OpenOptions::new();
    options.access_mode(FILE_APPEND_DATA).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    match options.open(path)?.sync_all() {
        Err(error) if error.raw_os_error().is_some_and(|code| UNSUPPORTED.contains(&code)) => {
            Ok(())
        }
        result => result,
    }
}

pub(super) fn try_lock(file: &File) -> io::Result<()> {
    Ok(file.try_lock()?)
}

pub(super) fn unlock(file: &File) -> io::Result<()> {
    file.unlock()
}

/// `seek_read` also moves the file's cursor, which nothing here depends on.
pub(super) fn read_at(file: &File, mut offset: u64, mut into: &mut [u8]) -> io::Result<()> {
    while !into.is_empty() {
        let count = file.seek_read(into, offset)?;
        if count == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        into = &mut into[count..];
        offset += count as u64;
    }
    Ok(())
}
