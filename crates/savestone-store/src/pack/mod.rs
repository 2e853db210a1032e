//! The pack: the one container of slots and generations.
//!
//! ```text
//! header | thumbnail? | spare index? | zstd frames … | index | parity?
//! ```
//!
//! Everything but the frames is a zstd skippable frame with its own CRC-32, and the index holds
//! each frame's. What else an index says is up to whoever writes it. A world's packs have the spare
//! index, so that no single damaged place loses their chunks.

mod checked;
mod format_1;
mod frame;
mod header;
mod label;
pub(crate) mod parity;
pub(crate) mod sealed;
pub(crate) mod trace;

use savestone_disk::DiskFile;

use self::checked::Tag;
pub(crate) use self::frame::BELIEVABLE_RATIO;
pub use self::frame::{Dictionary, Frame, Level, compress};
pub use self::header::Header;
pub(crate) use self::header::spare as spare_header;
pub use self::label::{FullLabel, Label, Role};
use crate::{Damage, Details, Error, Part, Spelling};

/// What goes before and after a pack's frames.
#[derive(Debug)]
pub struct Envelope {
    /// The header, the thumbnail and the spare index.
    pub head: Vec<u8>,
    /// The index.
    pub tail: Vec<u8>,
}

impl Envelope {
    /// The envelope for frames of `body_bytes` in all, described by `index`.
    ///
    /// # Errors
    /// When a part is too large for a skippable frame.
    pub fn new(
        label: &FullLabel,
        details: &Details,
        body_bytes: u64,
        index: &[u8],
    ) -> Result<Self, Error> {
        Self::spelled(Spelling::Json, label, details, body_bytes, index)
    }

    /// [`new`](Self::new), for a document, whose header tells its spelling.
    pub(crate) fn spelled(
        spelling: Spelling,
        label: &FullLabel,
        details: &Details,
        body_bytes: u64,
        index: &[u8],
    ) -> Result<Self, Error> {
        let tail = checked::wrap(Tag::Index, index)?;
        let thumbnail = match details.thumbnail.as_slice() {
            [] => Vec::new(),
            thumbnail => checked::wrap(Tag::Thumbnail, thumbnail)?,
        };
        let spare = match label.role.has_spare_index() {
            true => checked::wrap(Tag::SpareIndex, index)?,
            false => Vec::new(),
        };
        let lengths = header::Lengths {
            thumbnail: thumbnail.len() as u64,
            body: body_bytes,
            index: tail.len() as u64,
        };
        let header = header::write(label, spelling, details, lengths)?;
        Ok(Self { head: [header, thumbnail, spare].concat(), tail })
    }
}

/// An index that has passed its checksum.
#[derive(Debug)]
pub struct Index(Vec<u8>);

impl Index {
    /// Reads the index at the end of `file`, which needs no header.
    ///
    /// # Errors
    /// When it is not intact, or cannot be read.
    pub fn read(file: &dyn DiskFile) -> Result<Self, Error> {
        checked::read_last(file, Tag::Index).map(Self)
    }

    /// Reads the copy of the index that a world's pack has before its frames.
    ///
    /// # Errors
    /// When it is not intact, or cannot be read.
    pub fn read_spare(file: &dyn DiskFile, header: &Header) -> Result<Self, Error> {
        checked::read(file, Tag::SpareIndex, header.spare_index()).map(Self)
    }

    /// What the writer put in the index.
    pub fn bytes(&self) -> &[u8] {
        checked::payload(&self.0)
    }

    /// The bytes that end a pack with this index.
    ///
    /// # Errors
    /// When it is too large for a skippable frame, which one that has been read is not.
    pub fn to_last_part(&self) -> Result<Vec<u8>, Error> {
        checked::wrap(Tag::Index, self.bytes())
    }

    /// Where the frames start in a file of `file_bytes`, given that they take `body_bytes`.
    ///
    /// # Errors
    /// When they cannot fit.
    pub fn body_offset(&self, file_bytes: u64, body_bytes: u64) -> Result<u64, Damage> {
        let index_offset = file_bytes.checked_sub(self.0.len() as u64);
        index_offset
            .and_then(|end| end.checked_sub(body_bytes))
            .ok_or(Damage::Malformed(Part::Index))
    }
}

/// Reads the thumbnail, which is empty if the pack has none.
///
/// # Errors
/// When it is not intact, or cannot be read.
pub fn read_thumbnail(file: &dyn DiskFile, header: &Header) -> Result<Vec<u8>, Error> {
    if header.thumbnail().is_empty() {
        return Ok(Vec::new());
    }
    Ok(checked::payload(&checked::read(file, Tag::Thumbnail, header.thumbnail())?).to_vec())
}

/// Reads a range, which has to lie within the file before any memory is set aside for it.
///
/// # Errors
/// When it does not, or the file cannot be read.
pub fn read_range(file: &dyn DiskFile, range: std::ops::Range<u64>) -> Result<Vec<u8>, Error> {
    let len = range.end.checked_sub(range.start).filter(|_| range.end <= file.len());
    let mut bytes = vec![0; len.and_then(|len| len.try_into().ok()).ok_or(Damage::CutShort)?];
    file.read_at(range.start, &mut bytes).map_err(Error::reading)?;
    Ok(bytes)
}
