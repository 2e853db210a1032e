//! What a pack says about itself, readable without its body.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use savestone_disk::DiskFile;
use savestone_record::{Fault, Opaque, Record, Spelling};
use serde::{Deserialize, Serialize};

use super::checked::{self, Tag};
use super::{FullLabel, Role, format_1, read_range};
use crate::versions::check_readable;
use crate::world_file::WorldReference;
use crate::{Damage, Details, Error, Lineage, Part, Versions};

pub(super) const SIGNATURE: &[u8] = b"Savestone";
/// The layout of packs. Whatever a later one changes, the frame, the signature and these two
/// numbers stay where they are, so that this release can tell it from damage.
pub(super) const FORMAT: u16 = 2;
/// zstd frames of canonical JSON. A world's files have this too, and tell each chunk's spelling.
const JSON_CODEC: u16 = 1;
/// zstd frames of the binary spelling.
const BINARY_CODEC: u16 = 2;
/// The rest of the file is encrypted.
pub(super) const SEALED_CODEC: u16 = 16;
/// One read of this much holds all but the rare header with a long summary.
const FIRST_READ_BYTES: usize = 1024;
pub(super) const MALFORMED: Damage = Damage::Malformed(Part::Header);

/// The bytes that each part after the header takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Lengths {
    pub(super) thumbnail: u64,
    pub(super) body: u64,
    pub(super) index: u64,
}

/// A header's fields, in their stored order.
#[derive(Serialize, Deserialize)]
pub(super) struct Fields<'a> {
    pub(super) label: Cow<'a, FullLabel>,
    pub(super) lengths: Lengths,
    pub(super) title: &'a str,
    pub(super) summary: Option<Cow<'a, str>>,
}

/// What a save says about itself. It has passed its checksum, and the file is as long as it says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// Why the file was written.
    pub role: Role,
    /// Rises with each save in a folder, in steps of any size: it is the stamp of the lineage.
    /// Order comes from this, and never from a file's time.
    pub sequence: u64,
    /// Its playthrough, its time, and which saves it follows.
    pub lineage: Lineage,
    /// The root record's kind, unless the save was imported without a type.
    pub kind: Option<String>,
    /// The root record's version.
    pub version: Option<u32>,
    /// The version of each kind in it, the root's included.
    pub versions: Versions,
    /// How the state is spelled. In a world each chunk has its own, and this says nothing.
    pub spelling: Spelling,
    /// The label of the build that wrote it, or nothing.
    pub build: String,
    /// See [`Details::title`].
    pub title: String,
    /// See [`Details::summary`].
    pub summary: Option<Opaque>,
    /// The length of the file.
    pub file_bytes: u64,
    /// Set if the state is a world, whose files are beside the slot.
    pub world: Option<WorldReference>,
    /// See [`FullLabel::slot`].
    #[doc(hidden)]
    pub slot: String,
    /// See [`FullLabel::damage_seen`].
    #[doc(hidden)]
    pub damage_seen: Vec<[u8; 8]>,
    /// What is wrong with the file, if this comes from the spare header or from parity. The
    /// state loads all the same.
    pub damage: Option<Damage>,
    header_bytes: u64,
    lengths: Lengths,
}

pub(super) fn write(
    label: &FullLabel,
    spelling: Spelling,
    details: &Details,
    lengths: Lengths,
) -> Result<Vec<u8>, Error> {
    let summary = details.summary.as_ref().map(|summary| summary.json().text().into());
    let fields = Fields { label: Cow::Borrowed(label), lengths, title: &details.title, summary };
    checked::wrap(Tag::Header, &fields.to_payload(spelling)?)
}

/// The copy of a header that ends a document's index. It leaves out the summary, which may be long.
pub(crate) fn spare(label: &FullLabel, spelling: Spelling, title: &str) -> Result<Vec<u8>, Damage> {
    Fields { label: Cow::Borrowed(label), lengths: Lengths::default(), title, summary: None }
        .to_payload(spelling)
}

impl<'a> Fields<'a> {
    fn to_payload(&self, spelling: Spelling) -> Result<Vec<u8>, Damage> {
        let codec = match spelling {
            Spelling::Json => JSON_CODEC,
            Spelling::Binary => BINARY_CODEC,
        };
        let start = [SIGNATURE, &FORMAT.to_le_bytes(), &codec.to_le_bytes()].concat();
        postcard::to_extend(self, start).map_err(|_| MALFORMED)
    }

    fn parse(payload: &'a [u8]) -> Result<(Self, Spelling), Error> {
        let payload = payload.strip_prefix(SIGNATURE).ok_or(Damage::NotAPack)?;
        let (&[f0, f1, c0, c1], fields) = payload.split_first_chunk().ok_or(MALFORMED)?;
        let current = || postcard::from_bytes(fields).map_err(|_| MALFORMED);
        match (u16::from_le_bytes([f0, f1]), u16::from_le_bytes([c0, c1])) {
            (FORMAT, JSON_CODEC) => Ok((current()?, Spelling::Json)),
            (FORMAT, BINARY_CODEC) => Ok((current()?, Spelling::Binary)),
            (FORMAT, SEALED_CODEC) => Err(Error::WrongKey),
            (1, JSON_CODEC) => Ok((format_1::parse(fields)?, Spelling::Json)),
            (format, codec) => Err(Error::NewerFormat { format, codec }),
        }
    }

    fn into_header(self, spelling: Spelling, header_bytes: u64) -> Result<Header, Damage> {
        let Self { label, lengths, title, summary } = self;
        let FullLabel { role, lineage, kind, versions, build, slot, damage_seen, world } =
            label.into_owned();
        let spare = if role.has_spare_index() { lengths.index } else { 0 };
        let parts = [lengths.thumbnail, spare, lengths.body, lengths.index];
        Ok(Header {
            role,
            sequence: lineage.id.stamp,
            lineage,
            version: versions.get(kind.as_deref().unwrap_or_default()).copied(),
            kind,
            versions,
            spelling,
            build,
            title: title.to_owned(),
            summary: summary.as_deref().map(Opaque::parse).transpose().map_err(|_| MALFORMED)?,
            file_bytes: parts
                .into_iter()
                .try_fold(header_bytes, u64::checked_add)
                .ok_or(MALFORMED)?,
            slot,
            damage_seen,
            world,
            damage: None,
            header_bytes,
            lengths,
        })
    }
}

impl Header {
    /// Reads and checks the header of `file`.
    ///
    /// # Errors
    /// When it is damaged, in a newer format or unreadable, or the file has another length.
    pub fn read(file: &dyn DiskFile) -> Result<Self, Error> {
        let header = Self::read_at_any_length(file)?;
        match file.len().cmp(&header.file_bytes) {
            Ordering::Less => Err(Damage::CutShort.into()),
            Ordering::Equal => Ok(header),
            Ordering::Greater => Err(Damage::TooLong.into()),
        }
    }

    /// [`read`](Self::read), whatever has become of the rest of the file.
    ///
    /// # Errors
    /// When the header is damaged, in a newer format or unreadable.
    #[doc(hidden)]
    pub fn read_at_any_length(file: &dyn DiskFile) -> Result<Self, Error> {
        let mut first = [0; FIRST_READ_BYTES];
        let len = usize::try_from(file.len()).map_or(first.len(), |len| len.min(first.len()));
        let first = &mut first[..len];
        file.read_at(0, first).map_err(Error::reading)?;
        let no_pack = if first.is_empty() { Damage::Empty } else { Damage::NotAPack };
        let frame_len = checked::frame_len(first, Tag::Header).ok_or(no_pack)?;
        let frame = match usize::try_from(frame_len).ok().and_then(|len| first.get(..len)) {
            Some(frame) => Cow::Borrowed(frame),
            None => Cow::Owned(read_range(file, 0..frame_len)?),
        };
        // The checksum is checked first, so that a damaged format number is never reported as "too
        // new".
        checked::check(&frame, Tag::Header)?;
        let (fields, spelling) = Fields::parse(checked::payload(&frame))?;
        Ok(fields.into_header(spelling, frame_len)?)
    }

    /// The header of a document of `file_bytes`, from the `spare` at the end of its index. Format 1
    /// has none, and nothing is then known but where the `body` is.
    pub(crate) fn from_spare(
        spare: &[u8],
        body: Range<u64>,
        file_bytes: u64,
    ) -> Result<Self, Error> {
        let (fields, spelling) = if spare.is_empty() {
            (format_1::unknown(), Spelling::Json)
        } else {
            Fields::parse(spare)?
        };
        let lengths =
            Lengths { thumbnail: 0, body: body.end - body.start, index: file_bytes - body.end };
        Ok(Fields { lengths, ..fields }.into_header(spelling, body.start)?)
    }

    /// What it takes to write the same header again.
    #[doc(hidden)]
    pub fn into_label(self) -> FullLabel {
        let Self { role, lineage, kind, versions, build, slot, damage_seen, world, .. } = self;
        FullLabel { role, lineage, kind, versions, build, slot, damage_seen, world }
    }

    /// Whether the save's kind and version are ones that this build reads as a `T`.
    pub fn is_readable_as<T: Record>(&self) -> bool {
        self.check_root::<T>().is_ok() && self.version.is_none_or(|it| it >= T::OLDEST)
    }

    pub(crate) fn check_root<T: Record>(&self) -> Result<(), Fault> {
        check_readable((self.kind.as_deref(), self.version), T::KIND, T::VERSION)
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
