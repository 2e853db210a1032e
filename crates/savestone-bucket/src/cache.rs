//! The blocks of blobs that were used last. A blob never changes, so none of them goes stale.

use std::io::{self, ErrorKind};
use std::sync::{Arc, OnceLock};

use hashlink::LruCache;
use parking_lot::Mutex;
use uuid::Uuid;

use crate::runtime;

pub(crate) const BLOCK_BYTES: u64 = 32 << 10;
/// About what keeping a block costs beside its bytes.
const OVERHEAD_BYTES: u64 = 256;

/// A blob, and the number of a block in it.
pub(crate) type BlockId = (Uuid, u64);

pub(crate) struct Cache {
    pub(crate) capacity_bytes: u64,
    held: Mutex<Held>,
}

struct Held {
    /// Each with the bytes that it counts for.
    blocks: LruCache<BlockId, (Block, u64)>,
    bytes: u64,
}

/// A block that has arrived or is on its way. Whoever holds it can read it even once it is evicted.
#[derive(Clone, Default)]
pub(crate) struct Block(Arc<OnceLock<Result<Box<[u8]>, Failure>>>);

/// The duty to fill in a block. If it is dropped, those who wait get an error.
pub(crate) struct Promise(Block);

/// Why a block did not arrive.
#[derive(Clone)]
pub(crate) enum Failure {
    BlobIsGone,
    Request(ErrorKind, Arc<str>),
}

impl Cache {
    pub(crate) fn new(capacity_bytes: u64) -> Self {
        Self {
            capacity_bytes,
            held: Mutex::new(Held { blocks: LruCache::new_unbounded(), bytes: 0 }),
        }
    }

    /// The block of `len` bytes, with a promise for the caller to keep if nobody is fetching it.
    pub(crate) fn claim(&self, id: BlockId, len: u64) -> (Block, Option<Promise>) {
        let mut held = self.held.lock();
        if let Some((block, _)) = held.blocks.get(&id).filter(|(it, _)| !it.has_failed()) {
            return (block.clone(), None);
        }
        let (block, weight) = (Block::default(), len + OVERHEAD_BYTES);
        let failed = held.blocks.insert(id, (block.clone(), weight));
        held.bytes = held.bytes + weight - failed.map_or(0, |(_, weight)| weight);
        while held.bytes > self.capacity_bytes
            && let Some((_, (_, weight))) = held.blocks.remove_lru()
        {
            held.bytes -= weight;
        }
        (block.clone(), Some(Promise(block)))
    }

    pub(crate) fn contains(&self, id: BlockId) -> bool {
        self.held.lock().blocks.peek(&id).is_some_and(|(block, _)| !block.has_failed())
    }
}

impl Block {
    /// Its bytes, which are too few if the blob has been cut short.
    pub(crate) fn wait(&self) -> Result<&[u8], Failure> {
        self.0.wait().as_deref().map_err(Failure::clone)
    }

    pub(crate) fn has_arrived(&self) -> bool {
        matches!(self.0.get(), Some(Ok(_)))
    }

    fn has_failed(&self) -> bool {
        matches!(self.0.get(), Some(Err(_)))
    }
}

impl Promise {
    /// The bytes are copied, so that a block does not keep a whole response in memory.
    pub(crate) fn keep(self, outcome: Result<&[u8], Failure>) {
        self.0.0.get_or_init(|| outcome.map(Box::from));
    }
}

impl Drop for Promise {
    fn drop(&mut self) {
        self.0.0.get_or_init(|| Err(runtime::abandoned().into()));
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Request(error.kind(), error.to_string().into())
    }
}
