//! Reading a sealed file. No byte is handed on before its segment's tag has held.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::OnceLock;

use savestone_disk::DiskFile;
use savestone_store::__private::parity::{self, Checked};
use savestone_store::__private::{has_trace_of_a_pack, sealed};
use savestone_store::{Damage, Error};

use crate::key::{FileKey, SealKey};
use crate::layout::{HEADER_BYTES, Header, Parity, SEGMENT_BYTES, STORED_SEGMENT_BYTES, unseal};

/// A file up to this size is read whole when it is opened. A world reads such a file whole anyway,
/// and where each read is a round trip, a slot's load then needs no other.
const SMALL_FILE_BYTES: u64 = 72 << 10;

/// A file of the inner disk, with the first of its bytes at hand.
pub(crate) struct Stored {
    file: Box<dyn DiskFile>,
    start: Vec<u8>,
}

/// What a file of the inner disk turns out to be.
pub(crate) enum Found {
    /// It is sealed with some key. It may be damaged anywhere but in this header.
    Sealed(Header),
    /// It is an intact save that is not sealed.
    PlainSave,
    /// It is a plain hint, another program's file, or too damaged to tell.
    Unknown,
}

impl Stored {
    pub(crate) fn new(file: Box<dyn DiskFile>) -> io::Result<Self> {
        let first_segment_end = (HEADER_BYTES + STORED_SEGMENT_BYTES) as u64;
        let end = if file.len() <= SMALL_FILE_BYTES { file.len() } else { first_segment_end };
        let mut stored = Self { file, start: Vec::new() };
        stored.start = stored.read(0..end)?.into_owned();
        Ok(stored)
    }

    /// Finds out what the file is. That takes no further read if it is intact.
    pub(crate) fn identify(&self) -> io::Result<Found> {
        if let Some(header) = Header::parse(&self.start) {
            return Ok(Found::Sealed(header));
        }
        match savestone_store::Header::read_at_any_length(self) {
            Ok(_) => return Ok(Found::PlainSave),
            Err(Error::Damaged(_)) => {}
            // This is a seal's header, with fields that no release writes.
            Err(Error::WrongKey) if sealed::fields(&self.start).is_some() => {}
            Err(error) => return Err(io::Error::other(error)),
        }
        // A file without parity is not read whole, since it may be anything.
        let footer = self.len().saturating_sub(parity::FOOTER_BYTES as u64)..self.len();
        if !parity::is_footer(&self.read(footer)?) {
            return Ok(Found::Unknown);
        }
        let whole = self.read_whole()?;
        let header = match parity::check(&whole) {
            Checked::Healed(healed) => Header::parse(&healed),
            Checked::Lost(end) => {
                end.checked_sub(HEADER_BYTES).and_then(|spare| Header::parse(whole.get(spare..)?))
            }
            Checked::Intact(_) | Checked::NoParity => None,
        };
        Ok(header.map_or(Found::Unknown, Found::Sealed))
    }

    pub(crate) fn read_whole(&self) -> io::Result<Cow<'_, [u8]>> {
        self.read(0..self.len())
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        if let Some(at_hand) = part_of(&self.start, &range) {
            return Ok(at_hand.into());
        }
        let len = usize::try_from(range.end - range.start).map_err(|_| ErrorKind::OutOfMemory)?;
        let mut bytes = vec![0; len];
        self.file.read_at(range.start, &mut bytes)?;
        Ok(bytes.into())
    }

    /// The file as one that opens and has no byte to give, because of what is wrong with it.
    pub(crate) fn into_refused(self) -> io::Result<Refused> {
        let was_ours = has_trace_of_a_pack(&self).map_err(io::Error::other)?;
        let damage = if was_ours { Damage::BrokenSeal } else { Damage::NotAPack };
        Ok(Refused { len: self.len(), damage })
    }
}

/// The bytes as they are stored, for a plain file that is being taken over.
impl DiskFile for Stored {
    fn len(&self) -> u64 {
        self.file.len()
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        match part_of(&self.start, &(offset..offset.saturating_add(into.len() as u64))) {
            Some(at_hand) => into.copy_from_slice(at_hand),
            None => self.file.read_at(offset, into)?,
        }
        Ok(())
    }

    fn read_ahead(&self, range: Range<u64>) -> bool {
        part_of(&self.start, &range).is_some() || self.file.read_ahead(range)
    }
}

/// A sealed file with its key. As a [`DiskFile`] it is the content.
pub(crate) struct SealedFile {
    stored: Stored,
    header: Header,
    key: FileKey,
    /// Set once damage has been met: the file as it was written, or `None` if that cannot be had.
    healed: OnceLock<Option<Vec<u8>>>,
}

impl SealedFile {
    pub(crate) fn new(stored: Stored, header: Header, key: &SealKey) -> Self {
        Self { key: header.file_key(key), stored, header, healed: OnceLock::new() }
    }

    /// The file to hand to a reader. Damage to its header or its length is healed at once.
    pub(crate) fn checked(self) -> io::Result<Box<dyn DiskFile>> {
        let (len, written) = (self.stored.len(), self.header.file_bytes());
        let is_as_written = written == Some(len) && Header::parse(&self.stored.start).is_some();
        // What is left of a world's file is worth reading. Its length must be true all the same,
        // since readers set memory aside by it.
        let has_its_segments =
            self.header.parity == Parity::With && len >= self.header.segments().end;
        if is_as_written || self.heal()?.is_some() || has_its_segments {
            return Ok(Box::new(self));
        }
        let damage = if written < Some(len) { Damage::TooLong } else { Damage::CutShort };
        Ok(Box::new(Refused { len, damage }))
    }

    /// All the content that is left, and the numbers of the segments that are lost. Those are zeros
    /// in the content. A file that is cut short ends with one of them.
    pub(crate) fn remains(&self) -> io::Result<(Vec<u8>, Vec<usize>)> {
        let mut file = match self.heal()? {
            Some(healed) => healed.to_vec(),
            None => self.stored.read_whole()?.into_owned(),
        };
        let with_a_lost_segment = (file.len() + STORED_SEGMENT_BYTES) as u64;
        let end = self.header.segments().end.min(with_a_lost_segment);
        file.resize(end.try_into().map_err(|_| ErrorKind::OutOfMemory)?, 0);

        let (mut content, mut lost) = (Vec::with_capacity(file.len()), Vec::new());
        for (number, segment) in unseal(&self.key, 0, &mut file[HEADER_BYTES..]).enumerate() {
            content.extend_from_slice(segment.unwrap_or(&[0; SEGMENT_BYTES]));
            lost.extend(segment.is_none().then_some(number));
        }
        content.truncate(self.header.content_bytes.try_into().unwrap_or(usize::MAX));
        Ok((content, lost))
    }

    /// The file as it was written, if it is damaged and its parity can undo that.
    fn heal(&self) -> io::Result<Option<&[u8]>> {
        if self.header.parity == Parity::With && self.healed.get().is_none() {
            self.check_parity(&self.stored.read_whole()?);
            // Intact parity cannot help either, so the file is not read whole again.
            self.healed.get_or_init(|| None);
        }
        Ok(self.healed_bytes())
    }

    fn check_parity(&self, whole: &[u8]) {
        let candidate = match parity::check(whole) {
            Checked::Intact(_) => return,
            Checked::Healed(healed) => healed,
            // The damage may be all in the parity.
            Checked::Lost(_) | Checked::NoParity => whole.to_vec(),
        };
        let is_authentic = part_of(&candidate, &self.header.segments()).is_some_and(|segments| {
            unseal(&self.key, 0, &mut segments.to_vec()).all(|it| it.is_some())
        });
        self.healed.get_or_init(|| is_authentic.then_some(candidate));
    }

    fn healed_bytes(&self) -> Option<&[u8]> {
        self.healed.get()?.as_deref()
    }

    /// Fills `into` from the `stored` segments that hold it, and says whether all their tags held.
    fn unseal_into(&self, offset: u64, stored: &mut [u8], mut into: &mut [u8]) -> bool {
        let (first, skipped) = (offset / SEGMENT_BYTES as u64, offset % SEGMENT_BYTES as u64);
        let mut skipped = usize::try_from(skipped).unwrap_or_default();
        for segment in unseal(&self.key, first, stored) {
            let Some(content) = segment else { return false };
            let wanted = &content[std::mem::take(&mut skipped)..];
            let (place, rest) = into.split_at_mut(wanted.len().min(into.len()));
            place.copy_from_slice(&wanted[..place.len()]);
            into = rest;
        }
        into.is_empty()
    }
}

impl DiskFile for SealedFile {
    fn len(&self) -> u64 {
        self.header.content_bytes
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let end = offset.checked_add(into.len() as u64).filter(|end| *end <= self.len());
        let content = offset..end.ok_or(ErrorKind::UnexpectedEof)?;
        if content.is_empty() {
            return Ok(());
        }
        let segments = self.header.locate(content.clone());
        if !self.is_healed() {
            // Whoever reads all of a file is checking it, and wants to hear of rot in its parity
            // too.
            let mut stored = if self.header.parity == Parity::With && content == (0..self.len()) {
                let whole = self.stored.read_whole()?;
                self.check_parity(&whole);
                part_of(&whole, &segments).unwrap_or_default().to_vec()
            } else {
                self.stored.read(segments.clone())?.into_owned()
            };
            if self.unseal_into(offset, &mut stored, into) {
                return Ok(());
            }
        }
        match self.heal()?.and_then(|healed| part_of(healed, &segments)) {
            Some(stored) if self.unseal_into(offset, &mut stored.to_vec(), into) => Ok(()),
            _ => Err(damaged(Damage::BrokenSeal)),
        }
    }

    fn read_ahead(&self, range: Range<u64>) -> bool {
        let content = range.start.min(self.len())..range.end.min(self.len());
        content.is_empty() || self.stored.read_ahead(self.header.locate(content))
    }

    fn is_healed(&self) -> bool {
        self.healed_bytes().is_some()
    }
}

/// A file of which nothing can be trusted. It opens, as any damaged file does, and its reads fail.
#[derive(Debug)]
pub(crate) struct Refused {
    pub(crate) len: u64,
    pub(crate) damage: Damage,
}

impl DiskFile for Refused {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, _: u64, into: &mut [u8]) -> io::Result<()> {
        if into.is_empty() { Ok(()) } else { Err(damaged(self.damage)) }
    }
}

fn damaged(damage: Damage) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, Error::Damaged(damage))
}

fn part_of<'b>(bytes: &'b [u8], range: &Range<u64>) -> Option<&'b [u8]> {
    bytes.get(range.start.try_into().ok()?..range.end.try_into().ok()?)
}

impl fmt::Debug for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.fmt(f)
    }
}

impl fmt::Debug for SealedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SealedFile").field(&self.stored).finish()
    }
}
