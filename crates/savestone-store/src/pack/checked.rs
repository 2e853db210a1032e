//! A zstd skippable frame that checks itself, and can be found from either end.
//!
//! ```text
//! magic: u32 | size: u32 | payload | size: u32 | CRC-32 of all before it: u32
//! ```

use std::ops::Range;

use savestone_disk::DiskFile;

use super::read_range;
use crate::{Damage, Error, Part};

const OPENING_BYTES: usize = 8;
const CLOSING_BYTES: usize = 8;

/// Four of the sixteen magic numbers that zstd skips.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(super) enum Tag {
    Header = 0x184d_2a5a,
    Thumbnail = 0x184d_2a5b,
    Index = 0x184d_2a5c,
    /// The spare index has a number of its own. With that of the index, a file that is cut off just
    /// after the spare would look like a whole one.
    SpareIndex = 0x184d_2a5d,
}

impl Tag {
    pub(super) fn magic(self) -> [u8; 4] {
        (self as u32).to_le_bytes()
    }

    fn failed(self) -> Damage {
        Damage::Checksum(match self {
            Self::Header => Part::Header,
            Self::Thumbnail => Part::Thumbnail,
            Self::Index | Self::SpareIndex => Part::Index,
        })
    }
}

pub(super) fn wrap(tag: Tag, payload: &[u8]) -> Result<Vec<u8>, Error> {
    let size = payload.len() + CLOSING_BYTES;
    let too_large =
        |_| Error::Limit { name: "pack index", limit: u32::MAX.into(), found: size as u64 };
    let size = u32::try_from(size).map_err(too_large)?.to_le_bytes();
    let mut frame = Vec::with_capacity(OPENING_BYTES + payload.len() + CLOSING_BYTES);
    for part in [&tag.magic(), &size, payload, &size] {
        frame.extend_from_slice(part);
    }
    frame.extend(crc32fast::hash(&frame).to_le_bytes());
    Ok(frame)
}

/// The whole length of the frame that `bytes` starts with, if it starts with `tag`.
pub(super) fn frame_len(bytes: &[u8], tag: Tag) -> Option<u64> {
    bytes.strip_prefix(&tag.magic())?.first_chunk().map(|size| len_of(*size))
}

fn len_of(size: [u8; 4]) -> u64 {
    u64::from(u32::from_le_bytes(size)) + OPENING_BYTES as u64
}

pub(super) fn check(frame: &[u8], tag: Tag) -> Result<(), Damage> {
    let is_intact = frame.len() >= OPENING_BYTES + CLOSING_BYTES
        && frame_len(frame, tag) == Some(frame.len() as u64)
        && frame
            .split_last_chunk()
            .is_some_and(|(covered, crc)| crc32fast::hash(covered) == u32::from_le_bytes(*crc));
    if is_intact { Ok(()) } else { Err(tag.failed()) }
}

/// The payload of a frame that has passed [`check`].
pub(super) fn payload(frame: &[u8]) -> &[u8] {
    &frame[OPENING_BYTES..frame.len() - CLOSING_BYTES]
}

pub(super) fn read(file: &dyn DiskFile, tag: Tag, range: Range<u64>) -> Result<Vec<u8>, Error> {
    let frame = read_range(file, range)?;
    check(&frame, tag)?;
    Ok(frame)
}

/// Reads the frame that ends where the file does.
pub(super) fn read_last(file: &dyn DiskFile, tag: Tag) -> Result<Vec<u8>, Error> {
    let closing = file.len().checked_sub(CLOSING_BYTES as u64).ok_or(Damage::CutShort)?;
    let mut size = [0; 4];
    file.read_at(closing, &mut size).map_err(Error::reading)?;
    let start = file.len().checked_sub(len_of(size)).ok_or(tag.failed())?;
    read(file, tag, start..file.len())
}
