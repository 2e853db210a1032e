//! The sizes, counts and depths past which a save or a load is refused.

use savestone_record::Codec;

use crate::Error;

/// The lengths of a pack's parts are stored in 32 bits.
const MAX_PART_BYTES: u64 = 1 << 30;

/// The sizes, counts and depths past which a save or a load is refused. A save is held to the same
/// limits as a load, so what was saved can be loaded.
///
/// ```
/// let mut limits = savestone_store::Limits::default();
/// limits.max_save_bytes = 4 << 30;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The JSON of one slot, before compression. 1 GiB by default.
    pub max_save_bytes: u64,
    /// The JSON of one chunk, before compression. 64 MiB by default, which keeps every file of a
    /// world under the 100 MiB that cloud saves allow. At most 1 GiB has effect.
    pub max_chunk_bytes: u64,
    /// The chunks of one world, removed ones included. 16,777,216 by default.
    pub max_chunks: u64,
    /// The title, summary and thumbnail together. 4 MiB by default.
    pub max_details_bytes: u64,
    /// How many lists and objects may enclose a value. 256 by default.
    pub max_depth: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_save_bytes: 1 << 30,
            max_chunk_bytes: 64 << 20,
            max_chunks: 1 << 24,
            max_details_bytes: 4 << 20,
            max_depth: Codec::DEFAULT_MAX_DEPTH,
        }
    }
}

impl Limits {
    /// The codec that keeps a slot to these limits.
    pub fn codec(&self) -> Codec {
        Codec::with_max_depth(self.max_depth).with_max_json_bytes(self.max_save_bytes)
    }

    /// The codec that keeps a chunk to these limits.
    pub fn chunk_codec(&self) -> Codec {
        self.codec().with_max_json_bytes(self.max_chunk_bytes.min(MAX_PART_BYTES))
    }

    /// Holds a slot's content to [`max_save_bytes`](Self::max_save_bytes).
    ///
    /// # Errors
    /// [`Error::Limit`].
    pub fn check_save_bytes(&self, bytes: u64) -> Result<(), Error> {
        check("max_save_bytes", self.max_save_bytes, bytes)
    }

    /// Holds a chunk's content to [`max_chunk_bytes`](Self::max_chunk_bytes).
    ///
    /// # Errors
    /// [`Error::Limit`].
    pub fn check_chunk_bytes(&self, bytes: u64) -> Result<(), Error> {
        check("max_chunk_bytes", self.max_chunk_bytes.min(MAX_PART_BYTES), bytes)
    }

    /// Holds a world to [`max_chunks`](Self::max_chunks).
    ///
    /// # Errors
    /// [`Error::Limit`].
    pub fn check_chunk_count(&self, count: u64) -> Result<(), Error> {
        check("max_chunks", self.max_chunks, count)
    }

    /// Holds `details` to [`max_details_bytes`](Self::max_details_bytes).
    ///
    /// # Errors
    /// [`Error::Limit`].
    pub fn check_details(&self, details: &crate::Details) -> Result<(), Error> {
        let summary = details.summary.as_ref().map_or(0, |summary| summary.json().text().len());
        let bytes = details.title.len() + summary + details.thumbnail.len();
        check("max_details_bytes", self.max_details_bytes.min(MAX_PART_BYTES), bytes as u64)
    }
}

fn check(name: &'static str, limit: u64, found: u64) -> Result<(), Error> {
    if found > limit { Err(Error::Limit { name, limit, found }) } else { Ok(()) }
}
