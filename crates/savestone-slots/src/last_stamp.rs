//! The last stamp that a writer has given to a save. It is kept in a hint file, so that it is still
//! known after that save is deleted.
//!
//! Another machine may have played on from a save that is deleted here. If this machine's clock is
//! behind, its next save would get a stamp that the other takes for its own past.

use savestone_disk::Disk;
use savestone_store::__private::hint;

use crate::{SaveId, Writer};

fn file_name(writer: Writer) -> String {
    format!(".savestone-stamp-{writer}")
}

/// The last stamp of `writer`, or 0 if the hint is missing or cannot be read.
pub(crate) fn read(disk: &dyn Disk, writer: Writer) -> u64 {
    hint::read(disk, &file_name(writer)).ok().flatten().unwrap_or(0)
}

pub(crate) fn write(disk: &dyn Disk, last: SaveId) {
    hint::write(disk, &file_name(last.writer), &last.stamp);
}
