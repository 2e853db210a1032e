//! The header of a sealed file. It is framed as a pack's is, so that a reader without the key can
//! tell it from damage, and an earlier release takes the file for a newer one.

use super::checked::{self, Tag};
use super::header::{FORMAT, SEALED_CODEC, SIGNATURE};
use crate::Error;

/// The header with these `fields`, which are the seal's own business.
///
/// # Errors
/// When they are too long for a skippable frame.
pub fn header(fields: &[u8]) -> Result<Vec<u8>, Error> {
    let payload = [SIGNATURE, &FORMAT.to_le_bytes(), &SEALED_CODEC.to_le_bytes(), fields];
    checked::wrap(Tag::Header, &payload.concat())
}

/// The fields of the header that `bytes` start with, if it is intact and is that of a sealed file.
pub fn fields(bytes: &[u8]) -> Option<&[u8]> {
    let frame = bytes.get(..checked::frame_len(bytes, Tag::Header)?.try_into().ok()?)?;
    checked::check(frame, Tag::Header).ok()?;
    let payload = checked::payload(frame).strip_prefix(SIGNATURE)?;
    payload.strip_prefix(&FORMAT.to_le_bytes())?.strip_prefix(&SEALED_CODEC.to_le_bytes())
}
