//! One independently compressed piece of content.

use std::cell::RefCell;
use std::io::{self, Read};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use zstd::zstd_safe::{CCtx, CDict, DCtx, DDict, compress_bound, get_error_name};

use crate::{Damage, Error, Part};

/// If the length that an index claims is at most this many times the stored bytes, memory is set
/// aside for it at once. A larger claim gets memory only as decompressing proves it true.
pub(crate) const BELIEVABLE_RATIO: u64 = 64;
const ALWAYS_BELIEVABLE_BYTES: u64 = 1 << 20;
/// zstd sets aside the window that a frame asks for. No [`Level`] asks for more than 8 MiB.
const MAX_WINDOW_LOG: u32 = 23;
const MALFORMED: Damage = Damage::Malformed(Part::Body);

thread_local! {
    // Making a context costs more than a small frame does.
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// What an index says about a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Its length in the file.
    pub stored_bytes: u32,
    /// The length of its content.
    pub content_bytes: u32,
    /// The CRC-32 of its stored bytes.
    #[serde(with = "postcard::fixint::le")]
    pub crc: u32,
}

/// How hard to compress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// For a whole state, while the player waits.
    Quickest,
    /// For the chunks of an ordinary commit.
    Quick,
    /// For the chunks that a dictionary has just been trained on, which tend to stay.
    Thorough,
    /// For a full compaction.
    Smallest,
}

impl Level {
    fn zstd(self) -> i32 {
        match self {
            Self::Quickest => 1,
            Self::Quick => 3,
            Self::Thorough => 6,
            Self::Smallest => 17,
        }
    }
}

/// Compresses `content` as one frame.
///
/// # Errors
/// When it is 4 GiB or more, or zstd runs out of memory.
pub fn compress(
    content: &[u8],
    level: Level,
    dictionary: Option<&Dictionary>,
) -> Result<(Frame, Vec<u8>), Error> {
    let failed = |cause: &str| Error::Unwritable(io::Error::other(cause.to_owned()));
    let mut stored = Vec::with_capacity(compress_bound(content.len()));
    COMPRESSOR
        .with_borrow_mut(|context| match dictionary.and_then(|it| it.for_compressing(level)) {
            Some(dictionary) => context.compress_using_cdict(&mut stored, content, dictionary),
            None => context.compress(&mut stored, content, level.zstd()),
        })
        .map_err(|code| failed(get_error_name(code)))?;
    stored.shrink_to_fit();
    let length = |bytes: &[u8]| u32::try_from(bytes.len()).map_err(|_| failed("frame too large"));
    let (stored_bytes, content_bytes) = (length(&stored)?, length(content)?);
    Ok((Frame { stored_bytes, content_bytes, crc: crc32fast::hash(&stored) }, stored))
}

impl Frame {
    /// Checks that `stored` is what was written.
    ///
    /// # Errors
    /// When it is not.
    pub fn check(&self, stored: &[u8]) -> Result<(), Damage> {
        if crc32fast::hash(stored) == self.crc { Ok(()) } else { Err(Damage::Checksum(Part::Body)) }
    }

    /// Checks and decompresses `stored`. A length that the stored bytes make unlikely sets no
    /// memory aside until it turns out to be true.
    ///
    /// # Errors
    /// When the frame is damaged, or is not as the index says.
    pub fn decompress(
        &self,
        stored: &[u8],
        dictionary: Option<&Dictionary>,
    ) -> Result<Vec<u8>, Damage> {
        let claimed = u64::from(self.content_bytes);
        if claimed <= ALWAYS_BELIEVABLE_BYTES.max(stored.len() as u64 * BELIEVABLE_RATIO) {
            let mut content = vec![0; self.content_bytes as usize];
            return self.decompress_into(stored, dictionary, &mut content).map(|()| content);
        }
        self.check(stored)?;
        let mut content = Vec::new();
        zstd::Decoder::with_dictionary(stored, dictionary.map_or(&[], Dictionary::bytes))
            .and_then(|mut decoder| {
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                decoder.take(claimed + 1).read_to_end(&mut content)
            })
            .ok()
            .filter(|&len| len as u64 == claimed)
            .map_or(Err(MALFORMED), |_| Ok(content))
    }

    pub(crate) fn decompress_into(
        &self,
        stored: &[u8],
        dictionary: Option<&Dictionary>,
        content: &mut [u8],
    ) -> Result<(), Damage> {
        self.check(stored)?;
        let written = DECOMPRESSOR.with_borrow_mut(|context| match dictionary {
            Some(it) => context.decompress_using_ddict(content, stored, &it.decompressing),
            None => context.decompress(content, stored),
        });
        if written == Ok(content.len()) { Ok(()) } else { Err(MALFORMED) }
    }
}

/// A zstd dictionary, which lets small chunks share what they have in common.
pub struct Dictionary {
    bytes: Vec<u8>,
    decompressing: DDict<'static>,
    compressing: [OnceLock<Option<CDict<'static>>>; 4],
}

impl Dictionary {
    /// Trains a dictionary of at most `max_bytes`, unless the samples are too few or too alike.
    pub fn train(samples: &[impl AsRef<[u8]>], max_bytes: usize) -> Option<Self> {
        Self::new(zstd::dict::from_samples(samples, max_bytes).ok()?).ok()
    }

    /// The dictionary with these bytes.
    ///
    /// # Errors
    /// When zstd does not accept them.
    pub fn new(bytes: Vec<u8>) -> Result<Self, Damage> {
        let malformed = Damage::Malformed(Part::Index);
        let decompressing = DDict::try_create(&bytes).ok_or(malformed)?;
        Ok(Self { bytes, decompressing, compressing: Default::default() })
    }

    /// The bytes to store.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn for_compressing(&self, level: Level) -> Option<&CDict<'static>> {
        self.compressing[level as usize]
            .get_or_init(|| CDict::try_create(&self.bytes, level.zstd()))
            .as_ref()
    }
}

impl std::fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Dictionary({} bytes)", self.bytes.len())
    }
}
