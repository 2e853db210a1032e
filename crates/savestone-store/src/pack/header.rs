//! What a pack says about itself, readable without its body.

use std::cmp::Ordering;
use std::ops::Range;

use savestone_disk::DiskFile;
use savestone_record::{Opaque, Record};
use serde::{Deserialize, Serialize};

use super::read_range;
use super::sealed::{self, Tag};
use crate::{Damage, Error, Part};

const SIGNATURE: &[u8] = b"Savestone";
/// The layout of packs. Whatever a later one changes, the frame, the signature and these two
/// numbers stay where they are, so that this release can tell it from damage.
const FORMAT: u16 = 1;
/// Canonical JSON in zstd frames.
const CODEC: u16 = 1;
/// One read of this much holds all but the rare header with a long summary.
const FIRST_READ_BYTES: usize = 1024;

/// What a game shows in its load menu. All of it can be read without the body.
///
/// ```
/// use savestone_store::Details;
///
/// let details = Details::titled("The old mill").with_summary(&("day", 12))?;
/// # Ok::<(), savestone_record::Fault>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// A name for people to read, free of the limits on a slot's name.
    pub title: String,
    /// Whatever else the menu needs: play time, the date, the party.
    pub summary: Option<Opaque>,
    /// An image in a format of the game's choosing, or nothing.
    pub thumbnail: Vec<u8>,
}

impl Details {
    /// Details with only a title.
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Adds a summary. Make it a record, and it migrates like any other.
    ///
    /// # Errors
    /// When it cannot be encoded.
    pub fn with_summary(self, summary: &impl Serialize) -> Result<Self, savestone_record::Fault> {
        Ok(Self { summary: Some(Opaque::encode(summary)?), ..self })
    }

    /// Adds a thumbnail.
    #[must_use]
    pub fn with_thumbnail(self, thumbnail: impl Into<Vec<u8>>) -> Self {
        Self { thumbnail: thumbnail.into(), ..self }
    }
}

/// Why a pack was written. The order of the variants is the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// A slot's state.
    Save,
    /// A slot's state, which later autosaves rotate out.
    Autosave,
    /// A state that was refused, kept so that it can be repaired.
    Rescue,
    /// The last file of a world's generation, with its manifest.
    Generation,
    /// Another file of a generation.
    GenerationPart,
}

impl Role {
    pub(crate) fn has_spare_index(self) -> bool {
        matches!(self, Self::Generation | Self::GenerationPart)
    }
}

/// What the writer of a pack says about its content.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Label<'a> {
    /// See [`Header::role`].
    pub role: Role,
    /// See [`Header::sequence`].
    pub sequence: u64,
    /// See [`Header::kind`].
    pub kind: Option<&'a str>,
    /// See [`Header::version`].
    pub version: Option<u32>,
    /// See [`Header::build`].
    pub build: &'a str,
}

/// The bytes that each part after the header takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Lengths {
    pub(super) thumbnail: u64,
    pub(super) body: u64,
    pub(super) index: u64,
}

/// The header's fields, in their stored order.
type Fields<'a> = (Label<'a>, Lengths, &'a str, Option<&'a str>);

/// What a save says about itself. It has passed its checksum, and the file is as long as it says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// Why the file was written.
    pub role: Role,
    /// Rises with each save in a folder. Order comes from this, and never from a file's time.
    pub sequence: u64,
    /// The root record's kind, unless the save was imported without a type.
    pub kind: Option<String>,
    /// The root record's version.
    pub version: Option<u32>,
    /// The label of the build that wrote it, or nothing.
    pub build: String,
    /// See [`Details::title`].
    pub title: String,
    /// See [`Details::summary`].
    pub summary: Option<Opaque>,
    /// The length of the file.
    pub file_bytes: u64,
    header_bytes: u64,
    lengths: Lengths,
}

pub(super) fn write(
    label: &Label<'_>,
    details: &Details,
    lengths: Lengths,
) -> Result<Vec<u8>, Error> {
    let summary = details.summary.as_ref().map(|summary| summary.json().text());
    let fields: Fields<'_> = (*label, lengths, &details.title, summary);
    let start = [SIGNATURE, &FORMAT.to_le_bytes(), &CODEC.to_le_bytes()].concat();
    let payload =
        postcard::to_extend(&fields, start).map_err(|_| Damage::Malformed(Part::Header))?;
    sealed::seal(Tag::Header, &payload)
}

impl Header {
    /// Reads and checks the header of `file`.
    ///
    /// # Errors
    /// When it is damaged, in a newer format or unreadable, or the file has another length.
    pub fn read(file: &dyn DiskFile) -> Result<Self, Error> {
        let mut first = [0; FIRST_READ_BYTES];
        let len = usize::try_from(file.len()).map_or(first.len(), |len| len.min(first.len()));
        let first = &mut first[..len];
        file.read_at(0, first).map_err(Error::reading)?;
        let no_pack = if first.is_empty() { Damage::Empty } else { Damage::NotAPack };
        let frame_len = sealed::frame_len(first, Tag::Header).ok_or(no_pack)?;
        let header = match usize::try_from(frame_len).ok().and_then(|len| first.get(..len)) {
            Some(frame) => Self::parse(frame),
            None => Self::parse(&read_range(file, 0..frame_len)?),
        }?;
        match file.len().cmp(&header.file_bytes) {
            Ordering::Less => Err(Damage::CutShort.into()),
            Ordering::Equal => Ok(header),
            Ordering::Greater => Err(Damage::TooLong.into()),
        }
    }

    fn parse(frame: &[u8]) -> Result<Self, Error> {
        const MALFORMED: Damage = Damage::Malformed(Part::Header);
        // The checksum comes first, so that rot in the format number is never "too new".
        sealed::check(frame, Tag::Header)?;
        let payload = sealed::payload(frame).strip_prefix(SIGNATURE).ok_or(Damage::NotAPack)?;
        let (&[f0, f1, c0, c1], payload) = payload.split_first_chunk().ok_or(MALFORMED)?;
        let (format, codec) = (u16::from_le_bytes([f0, f1]), u16::from_le_bytes([c0, c1]));
        if (format, codec) != (FORMAT, CODEC) {
            return Err(Error::NewerFormat { format, codec });
        }
        let (label, lengths, title, summary): Fields<'_> =
            postcard::from_bytes(payload).map_err(|_| MALFORMED)?;
        let header_bytes = frame.len() as u64;
        let spare = if label.role.has_spare_index() { lengths.index } else { 0 };
        let parts = [lengths.thumbnail, spare, lengths.body, lengths.index];
        Ok(Self {
            role: label.role,
            sequence: label.sequence,
            kind: label.kind.map(str::to_owned),
            version: label.version,
            build: label.build.to_owned(),
            title: title.to_owned(),
            summary: summary.map(Opaque::parse).transpose().map_err(|_| MALFORMED)?,
            file_bytes: parts
                .into_iter()
                .try_fold(header_bytes, u64::checked_add)
                .ok_or(MALFORMED)?,
            header_bytes,
            lengths,
        })
    }

    /// Whether the save's kind and version are ones that this build reads as a `T`.
    pub fn is_readable_as<T: Record>(&self) -> bool {
        self.admit(T::KIND, T::VERSION).is_ok() && self.version.is_none_or(|it| it >= T::OLDEST)
    }

    pub(crate) fn admit(&self, kind: &str, newest: u32) -> Result<(), Error> {
        Ok(crate::pipeline::admit((self.kind.as_deref(), self.version), kind, newest)?)
    }

    pub(super) fn thumbnail(&self) -> Range<u64> {
        self.header_bytes..self.header_bytes + self.lengths.thumbnail
    }

    pub(super) fn spare_index(&self) -> Range<u64> {
        self.thumbnail().end..self.body().start
    }

    pub(crate) fn body(&self) -> Range<u64> {
        let end = self.file_bytes - self.lengths.index;
        end - self.lengths.body..end
    }
}
