//! A system that is neither Unix nor Windows, such as a browser. It has no folders that can be
//! synced and locked.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

pub(super) fn sync_file(_: &File) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn sync_folder(_: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn try_lock(_: &File) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn unlock(_: &File) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn read_at(_: &File, _: u64, _: &mut [u8]) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}
