//! The index: the one object of a prefix that changes. It names the files and holds the lease, so
//! one conditional write both commits and proves that the writer still has the right to.
//!
//! ```text
//! "savestone-index" | format: u8 | the index in postcard | CRC-32 of all before it: u32
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

const MAGIC: &[u8] = b"savestone-index";
const FORMAT: u8 = 1;
/// How many sessions' last writes the index remembers. A few are enough, since a writer reads back
/// its write within moments, unless it stalls just then.
const REMEMBERED_WRITERS: usize = 16;
const MAX_LABEL_BYTES: usize = 100;
/// Enough for some hundred thousand files. Each commit writes the index whole.
pub(crate) const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Index {
    /// The writer that the saves name, whichever server makes them.
    pub(crate) identity: Uuid,
    pub(crate) lease: Option<Lease>,
    /// The last write of each recent session, newest first.
    writes: Vec<WriteId>,
    pub(crate) files: BTreeMap<String, Content>,
    /// When the blobs were last swept, in milliseconds since 1970 on the store's clock.
    pub(crate) swept_at_ms: u64,
    /// The blobs that nothing needed then. They are never named again, and the next sweep removes
    /// them.
    pub(crate) condemned: BTreeSet<Uuid>,
}

/// The right to change the prefix. It lapses when the index has not been written for `duration_ms`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lease {
    pub(crate) session: Uuid,
    pub(crate) duration_ms: u64,
}

/// One try at writing the index. It also makes each index differ from all others, as S3's entity
/// tags need, since they are hashes of the content.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct WriteId {
    pub(crate) session: Uuid,
    pub(crate) number: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Content {
    Hint(Vec<u8>),
    Blob(Blob),
}

/// An object that holds one file's bytes. It is written once, under a key that is never used again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blob {
    pub(crate) id: Uuid,
    /// The file's first name, for a person who looks into the bucket.
    label: String,
    pub(crate) len: u64,
}

impl Index {
    pub(crate) fn parse(bytes: &[u8]) -> io::Result<Self> {
        let (covered, crc) = bytes.split_last_chunk().ok_or_else(damaged)?;
        // The checksum comes first, so that rot in the format number is never "newer".
        let intact = (crc32fast::hash(covered).to_le_bytes() == *crc).then_some(covered);
        match intact.and_then(|it| it.strip_prefix(MAGIC)).ok_or_else(damaged)? {
            [FORMAT, index @ ..] => postcard::from_bytes(index).map_err(|_| damaged()),
            _ => Err(io::Error::new(
                ErrorKind::InvalidData,
                "the bucket's `savestone-index` was written by a later release of Savestone",
            )),
        }
    }

    pub(crate) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let start = [MAGIC, &[FORMAT]].concat();
        let mut bytes = postcard::to_extend(self, start).map_err(io::Error::other)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        if bytes.len() as u64 > MAX_BYTES {
            return Err(io::Error::new(ErrorKind::StorageFull, "the prefix has too many files"));
        }
        Ok(bytes)
    }

    pub(crate) fn is_leased_to(&self, session: Uuid) -> bool {
        self.lease.is_some_and(|lease| lease.session == session)
    }

    pub(crate) fn note(&mut self, write: WriteId) {
        self.writes.retain(|earlier| earlier.session != write.session);
        self.writes.insert(0, write);
        self.writes.truncate(REMEMBERED_WRITERS);
    }

    /// Whether `write`, or a later one of its session, has landed.
    pub(crate) fn includes(&self, write: WriteId) -> bool {
        self.writes.iter().any(|it| it.session == write.session && it.number >= write.number)
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = Uuid> {
        self.files.values().filter_map(Content::blob_id)
    }
}

impl Content {
    pub(crate) fn blob_id(&self) -> Option<Uuid> {
        if let Self::Blob(blob) = self { Some(blob.id) } else { None }
    }
}

impl Blob {
    pub(crate) fn new(name: &str, len: u64) -> Self {
        let name = savestone_disk::__private::staged_name(name).unwrap_or(name);
        let plain = |it: char| if it.is_ascii_alphanumeric() || it == '.' { it } else { '-' };
        let label = name.chars().map(plain).take(MAX_LABEL_BYTES).collect();
        Self { id: Uuid::new_v4(), label, len }
    }

    pub(crate) fn key(&self) -> String {
        format!("{}_{}", self.id.simple(), self.label)
    }

    /// The id in a [`key`](Self::key), unless that is some other program's.
    pub(crate) fn id_in(key: &str) -> Option<Uuid> {
        Uuid::try_parse(key.split_once('_')?.0).ok()
    }
}

pub(crate) fn damaged() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "the bucket's `savestone-index` is damaged")
}
