//! Telling a ruined pack from some other program's file.

use savestone_disk::DiskFile;

use super::checked::Tag;
use super::{header, read_range};
use crate::{Damage, Error};

/// Whether a file that is no intact pack may once have been one: it is empty, starts with zeros as
/// a power cut can leave it, or still has the start of a header.
///
/// # Errors
/// When the file cannot be read.
pub fn has_trace_of_a_pack(file: &dyn DiskFile) -> Result<bool, Error> {
    const SECTOR_BYTES: u64 = 512;
    let start = match read_range(file, 0..file.len().min(SECTOR_BYTES)) {
        // A sealed disk hands on no damaged byte, and has looked for the trace itself.
        Err(Error::Damaged(damage)) => return Ok(damage != Damage::NotAPack),
        start => start?,
    };
    Ok(start.iter().all(|byte| *byte == 0)
        || start.iter().zip(Tag::Header.magic()).all(|(byte, magic)| *byte == magic)
        || start.windows(header::SIGNATURE.len()).any(|bytes| bytes == header::SIGNATURE))
}
