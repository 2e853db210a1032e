//! Merging the indexes of a generation's files into one, which is most of what opening costs.
//!
//! Files are taken a batch at a time. A batch is parsed file by file, and then merged lane by
//! lane, a lane being a group of shards, so that both halves can use every core.

use std::collections::hash_map::Entry as Slot;
use std::sync::Arc;

use foldhash::HashMap;
use savestone_store::__private::parallel;

use super::{ContentBytes, Entry, FileNo, FileTrouble, SHARDS, shard_of};
use crate::Key;
use crate::stored::{Opened, PackFile, StoredChunk};

const LANES: usize = 4;
/// The index bytes in a batch: enough to be worth splitting, and few enough to stay in the cache.
const BATCH_BYTES: usize = 512 << 10;
/// About the least that an entry takes in an index.
const ENTRY_BYTES: usize = 28;

/// One file's entries for one lane, each with its shard within the lane.
type Share = Vec<(usize, Key, Option<StoredChunk>)>;

pub(super) struct IndexBuilder {
    waiting: Vec<(FileNo, Opened)>,
    /// Each lane's shards.
    lanes: Vec<Vec<HashMap<Key, Entry>>>,
    keys_per_shard: usize,
    built: Built,
}

#[derive(Default)]
pub(super) struct Built {
    pub(super) shards: Vec<Arc<HashMap<Key, Entry>>>,
    /// Each file, with the weight of its entries that no newer file hides.
    pub(super) files: Vec<(FileNo, PackFile, u64)>,
    pub(super) content_bytes: ContentBytes,
}

impl IndexBuilder {
    pub(super) fn expecting(keys: u64) -> Self {
        Self {
            waiting: Vec::new(),
            lanes: vec![vec![HashMap::default(); SHARDS / LANES]; LANES],
            keys_per_shard: usize::try_from(keys).unwrap_or(0) / SHARDS,
            built: Built::default(),
        }
    }

    /// Adds a file that is older than all before it.
    pub(super) fn add(&mut self, number: FileNo, file: Opened) -> Result<(), FileTrouble> {
        self.waiting.push((number, file));
        if self.waiting_bytes() < BATCH_BYTES { Ok(()) } else { self.merge_waiting() }
    }

    pub(super) fn finish(mut self) -> Result<Built, FileTrouble> {
        self.merge_waiting()?;
        Ok(Built { shards: self.lanes.into_iter().flatten().map(Arc::new).collect(), ..self.built })
    }

    fn waiting_bytes(&self) -> usize {
        self.waiting.iter().map(|(_, file)| file.index_bytes()).sum()
    }

    fn merge_waiting(&mut self) -> Result<(), FileTrouble> {
        let (work, first) = (self.waiting_bytes(), self.built.files.len());
        let mut lanes: Vec<_> = self.lanes.iter_mut().map(|shards| (shards, Vec::new())).collect();
        for parsed in parallel::map(work, std::mem::take(&mut self.waiting), parse) {
            let (number, file, shares) = parsed?;
            self.built.files.push((number, file, 0));
            lanes.iter_mut().zip(shares).for_each(|((_, lane), share)| lane.push((number, share)));
        }
        let keys_per_shard = self.keys_per_shard;
        let merged = parallel::map(work, lanes, |(shards, shares)| {
            let each =
                shares.into_iter().map(|(file, share)| merge(shards, keys_per_shard, file, share));
            each.collect::<Vec<_>>()
        });
        for lane in merged {
            for ((_, _, live_bytes), (weight, content_bytes)) in
                self.built.files[first..].iter_mut().zip(lane)
            {
                *live_bytes += weight;
                self.built.content_bytes.add(content_bytes);
            }
        }
        Ok(())
    }
}

fn parse(
    (number, opened): (FileNo, Opened),
) -> Result<(FileNo, PackFile, [Share; LANES]), FileTrouble> {
    let (id, room) = (opened.id, opened.index_bytes().min(BATCH_BYTES) / ENTRY_BYTES / LANES);
    let mut shares = [(); LANES].map(|()| Share::with_capacity(room));
    let file = opened.into_file(|key, chunk| {
        let shard = shard_of(&key);
        shares[shard / (SHARDS / LANES)].push((shard % (SHARDS / LANES), key, chunk));
    });
    Ok((number, file.map_err(|damage| (id, damage.into()))?, shares))
}

/// Adds the entries that no newer file hides. Returns their weight, and their length before
/// compression.
fn merge(
    shards: &mut [HashMap<Key, Entry>],
    keys_per_shard: usize,
    file: FileNo,
    share: Share,
) -> (u64, ContentBytes) {
    let (mut weight, mut content_bytes) = (0, ContentBytes::default());
    for (shard, key, chunk) in share {
        let shard = &mut shards[shard];
        // The expected count comes from a file and may be false. So a shard grows to at most about
        // 128 times the keys that it really has.
        if shard.len() == shard.capacity() {
            shard.reserve(keys_per_shard.saturating_sub(shard.len()).min(shard.len() * 128));
        }
        if let Slot::Vacant(slot) = shard.entry(key) {
            let entry = slot.insert(Entry { file, chunk });
            weight += entry.weight();
            content_bytes.add(entry.content_bytes());
        }
    }
    (weight, content_bytes)
}
