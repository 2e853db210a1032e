//! The index of one file of a world. The order of fields is the stored format.

use compact_str::CompactString;
use savestone_record::Digest;
use savestone_store::pack::Frame;
use savestone_store::{Damage, Part, Spelling};
use serde::{Deserialize, Serialize};

use super::{FileId, Format1Manifest, Manifest};
use crate::Key;
use crate::links::{Link, LinkSet, each_link, link_set};

const MALFORMED: Damage = Damage::Malformed(Part::Index);

#[derive(Serialize, Deserialize)]
pub(crate) struct Catalog<'a> {
    pub(crate) sequence: u64,
    /// The digest of the build label and the details, so that the file's name covers those too.
    pub(crate) details_digest: [u8; 16],
    #[serde(borrow)]
    pub(crate) content: Content<'a>,
    pub(crate) profiles: Vec<Profile>,
    /// The length of all frames together.
    pub(crate) body_bytes: u64,
    /// One [`Entry`] after another, in the order of their keys and of their frames.
    #[serde(serialize_with = "as_bytes")]
    pub(crate) entries: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Content<'a> {
    Chunks,
    ChunksAndFormat1Manifest(Box<Format1Manifest>),
    /// A dictionary, compressed. Being in the index, it is stored twice.
    Dictionary(Frame, #[serde(serialize_with = "as_bytes")] &'a [u8]),
    ChunksAndManifest(Box<Manifest>),
}

/// What many chunks of a file have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Profile {
    /// `None` for JSON that was imported without a type.
    pub(crate) kind: Option<CompactString>,
    pub(crate) version: u32,
    /// The dictionary's file. Compare only its `content()`, since the file may now be under another
    /// writer's name.
    pub(crate) dictionary: Option<FileId>,
}

/// How many bytes the key shares with the one before, the rest of it, and what it holds.
type Entry<'a, Links> = (usize, &'a str, Holding<(u32, Frame, [u8; 16], Links)>);

/// The order of the variants is the stored format.
#[derive(Serialize, Deserialize)]
enum Holding<Chunk> {
    Removed,
    Json(Chunk),
    Binary(Chunk),
}

/// A chunk in its file.
#[derive(Clone, Debug)]
pub(crate) struct StoredChunk {
    /// From the start of the file's frames.
    pub(crate) offset: u32,
    /// An index into the file's profiles.
    pub(crate) profile: u32,
    pub(crate) frame: Frame,
    pub(crate) spelling: Spelling,
    /// The digest of the content, in the spelling in which it is stored.
    pub(crate) digest: Digest,
    pub(crate) links: LinkSet,
}

impl<'a> Catalog<'a> {
    pub(crate) fn parse(index: &'a [u8]) -> Result<Self, Damage> {
        postcard::from_bytes(index).map_err(|_| MALFORMED)
    }

    /// The bytes that the entries take in a file, which has its index twice.
    pub(crate) fn entry_bytes(&self) -> u64 {
        self.body_bytes.saturating_add(2 * self.entries.len() as u64)
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>, Damage> {
        postcard::to_extend(self, Vec::with_capacity(self.entries.len() + 8192))
            .map_err(|_| MALFORMED)
    }

    /// Calls `each` with every key, and its chunk unless it has been removed.
    #[inline]
    pub(crate) fn each_entry(
        &self,
        mut each: impl FnMut(Key, Option<StoredChunk>),
    ) -> Result<(), Damage> {
        let (mut rest, mut key, mut next_offset) = (self.entries, String::new(), 0_u32);
        while !rest.is_empty() {
            let (shared, suffix, chunk): Entry<'_, Vec<Link>>;
            ((shared, suffix, chunk), rest) =
                postcard::take_from_bytes(rest).map_err(|_| MALFORMED)?;
            key.is_char_boundary(shared).then(|| key.truncate(shared)).ok_or(MALFORMED)?;
            key.push_str(suffix);
            let spelling = match chunk {
                Holding::Binary(_) => Spelling::Binary,
                _ => Spelling::Json,
            };
            let chunk = match chunk {
                Holding::Json((profile, frame, digest, links))
                | Holding::Binary((profile, frame, digest, links)) => {
                    self.profiles.get(profile as usize).ok_or(MALFORMED)?;
                    let offset = next_offset;
                    next_offset = offset.checked_add(frame.stored_bytes).ok_or(MALFORMED)?;
                    let (digest, links) = (Digest::from_bytes(digest), link_set(links));
                    Some(StoredChunk { offset, profile, frame, spelling, digest, links })
                }
                Holding::Removed => None,
            };
            each(CompactString::new(&key).try_into().map_err(|_| MALFORMED)?, chunk);
        }
        if u64::from(next_offset) == self.body_bytes { Ok(()) } else { Err(MALFORMED) }
    }
}

/// Writes [`Catalog::entries`].
#[derive(Default)]
pub(crate) struct EntryWriter {
    pub(crate) bytes: Vec<u8>,
    previous: String,
}

impl EntryWriter {
    pub(crate) fn push(&mut self, key: &Key, chunk: Option<&StoredChunk>) -> Result<(), Damage> {
        let key = key.as_str();
        let common = key.bytes().zip(self.previous.bytes()).take_while(|(a, b)| a == b).count();
        let shared = key.floor_char_boundary(common);
        let chunk = chunk.map_or(Holding::Removed, |it| {
            let fields = (it.profile, it.frame, it.digest.to_bytes(), each_link(&it.links));
            match it.spelling {
                Spelling::Json => Holding::Json(fields),
                Spelling::Binary => Holding::Binary(fields),
            }
        });
        let entry: Entry<'_, &[Link]> = (shared, &key[shared..], chunk);
        self.bytes =
            postcard::to_extend(&entry, std::mem::take(&mut self.bytes)).map_err(|_| MALFORMED)?;
        key.clone_into(&mut self.previous);
        Ok(())
    }
}

fn as_bytes<S: serde::Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}
