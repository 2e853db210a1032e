//! The bytes of a sealed file, which `docs/sealing.md` describes.
//!
//! ```text
//! header | segment | segment | … | (spare header | parity)?
//! ```
//!
//! One changed bit spoils a whole segment, which is more than the parity inside a world's file can
//! undo. So such a file gets parity of its own outside the seal. Healing then works on ciphertext
//! alone, and what it yields has to pass the same tags as any other bytes.

use std::io;
use std::ops::Range;

use savestone_store::__private::{parallel, parity, sealed};

use crate::key::{FileKey, KeyId, SealKey, TAG_BYTES};

/// The content of one segment. Reading a small chunk decrypts one or two of them.
pub(crate) const SEGMENT_BYTES: usize = 2048;
pub(crate) const STORED_SEGMENT_BYTES: usize = SEGMENT_BYTES + TAG_BYTES;
pub(crate) const HEADER_BYTES: usize = 62;
/// The salt is random, so that no two files share a key and no segment fits into another file.
const SALT_BYTES: usize = 16;
/// How many segments a thread encrypts at a time.
const SEGMENTS_PER_TASK: usize = 64;
/// No sum of offsets overflows below this length.
const MAX_CONTENT_BYTES: u64 = 1 << 62;

/// Whether a sealed file can undo damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parity {
    Without = 0,
    With = 1,
}

/// What a sealed file says about itself. It has passed its checksum, and no segment decrypts under
/// any other header, since the file's key is derived from it.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub(crate) key_id: KeyId,
    pub(crate) content_bytes: u64,
    pub(crate) parity: Parity,
    stored: [u8; HEADER_BYTES],
}

impl Header {
    fn new(key: &SealKey, content_bytes: u64, parity: Parity) -> io::Result<Self> {
        let mut salt = [0; SALT_BYTES];
        getrandom::fill(&mut salt).map_err(|error| io::Error::other(error.to_string()))?;
        let fields = [&key.id()[..], &salt, &content_bytes.to_le_bytes(), &[parity as u8]].concat();
        let stored = sealed::header(&fields).map_err(io::Error::other)?;
        Ok(Self::parse(&stored).unwrap_or_else(|| unreachable!("a new header is intact")))
    }

    /// The header that `bytes` start with, if they start with an intact one.
    pub(crate) fn parse(bytes: &[u8]) -> Option<Self> {
        let stored = *bytes.first_chunk()?;
        let (&key_id, rest) = sealed::fields(&stored)?.split_first_chunk()?;
        let (&length, rest) = rest.get(SALT_BYTES..)?.split_first_chunk()?;
        let content_bytes =
            Some(u64::from_le_bytes(length)).filter(|it| *it < MAX_CONTENT_BYTES)?;
        let parity = match rest {
            [0] => Parity::Without,
            [1] => Parity::With,
            _ => return None,
        };
        Some(Self { key_id, content_bytes, parity, stored })
    }

    /// Where in the file the segments are that hold this range of the content.
    pub(crate) fn locate(&self, content: Range<u64>) -> Range<u64> {
        let first = content.start / SEGMENT_BYTES as u64;
        let end = content.end.div_ceil(SEGMENT_BYTES as u64);
        let offset_of = |segment: u64| {
            let content_before = (segment * SEGMENT_BYTES as u64).min(self.content_bytes);
            HEADER_BYTES as u64 + content_before + segment * TAG_BYTES as u64
        };
        offset_of(first)..offset_of(end)
    }

    /// Where all the segments are in the file.
    pub(crate) fn segments(&self) -> Range<u64> {
        self.locate(0..self.content_bytes)
    }

    /// The length of the whole file, if this machine can count that far.
    pub(crate) fn file_bytes(&self) -> Option<u64> {
        let end = self.segments().end;
        let covered = end + HEADER_BYTES as u64;
        match self.parity {
            Parity::Without => Some(end),
            Parity::With => {
                let countable = isize::try_from(covered).ok()?.cast_unsigned();
                Some(covered + parity::bytes_for(countable) as u64)
            }
        }
    }

    pub(crate) fn file_key(&self, key: &SealKey) -> FileKey {
        key.for_file(&self.stored)
    }
}

/// Decrypts the `stored` segments in place, counting from the number `first`. It gives the content
/// of each, or `None` for one that fails its tag.
pub(crate) fn unseal<'b>(
    key: &FileKey,
    first: u64,
    stored: &'b mut [u8],
) -> impl Iterator<Item = Option<&'b [u8]>> {
    let segments = stored.chunks_mut(STORED_SEGMENT_BYTES).zip(first..);
    segments.map(|(segment, number)| key.decrypt(number, segment))
}

impl Parity {
    /// Gives parity to a sealed file whose content has parity, so that it can still be healed.
    pub(crate) fn like(parts: &[&[u8]]) -> Self {
        if parts.last().is_some_and(|it| parity::is_footer(it)) {
            Self::With
        } else {
            Self::Without
        }
    }
}

/// The sealed file whose content is `parts`, one after another.
///
/// The segments with the numbers in `lost` are written as zeros, which fail their tags.
pub(crate) fn seal(
    key: &SealKey,
    parts: &[&[u8]],
    parity: Parity,
    lost: &[usize],
) -> io::Result<Vec<u8>> {
    let content_bytes: usize = parts.iter().map(|part| part.len()).sum();
    let header = Header::new(key, content_bytes as u64, parity)?;
    let file_bytes = header.file_bytes().and_then(|it| it.try_into().ok());
    let mut file = Vec::with_capacity(file_bytes.ok_or(io::ErrorKind::FileTooLarge)?);
    file.extend(header.stored);
    lay_out(parts, &mut file);

    let key = header.file_key(key);
    let tasks = file[HEADER_BYTES..].chunks_mut(SEGMENTS_PER_TASK * STORED_SEGMENT_BYTES);
    parallel::map(content_bytes, tasks.enumerate().collect(), |(task, segments)| {
        let numbers = task * SEGMENTS_PER_TASK..;
        for (segment, number) in segments.chunks_mut(STORED_SEGMENT_BYTES).zip(numbers) {
            let (content, tag) = segment.split_at_mut(segment.len() - TAG_BYTES);
            if lost.binary_search(&number).is_ok() {
                content.fill(0);
            } else {
                tag.copy_from_slice(&key.encrypt(number as u64, content));
            }
        }
    });
    if parity == Parity::With {
        file.extend(header.stored);
        file.extend(parity::of(&file));
    }
    Ok(file)
}

/// Appends `parts` to `file` in segments, each with room for its tag.
fn lay_out(parts: &[&[u8]], file: &mut Vec<u8>) {
    let mut room = SEGMENT_BYTES;
    for mut part in parts.iter().copied() {
        while let Some((filling, rest)) = part.split_at_checked(room) {
            file.extend_from_slice(filling);
            file.extend([0; TAG_BYTES]);
            (part, room) = (rest, SEGMENT_BYTES);
        }
        file.extend_from_slice(part);
        room -= part.len();
    }
    if room < SEGMENT_BYTES {
        file.extend([0; TAG_BYTES]);
    }
}
