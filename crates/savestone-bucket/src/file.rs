//! Reading a file by range, in as few round trips as can be, and uploading a new one.

use std::fmt;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use savestone_disk::DiskFile;

use crate::cache::{BLOCK_BYTES, Block, Cache, Failure, Promise};
use crate::index::Blob;
use crate::objects::Objects;
use crate::runtime;

/// A longer read is split into requests that run side by side.
const MAX_BLOCKS_PER_REQUEST: usize = 256;
/// How far ahead of a reader that goes through a file in order the blocks are fetched.
const MAX_BLOCKS_AHEAD: u64 = 64;
const MAX_TAIL_BYTES: u64 = 512 << 10;

/// A blob that this process is reading or has just made. No sweep of ours removes it meanwhile.
pub(crate) struct OpenBlob {
    pub(crate) blob: Blob,
    objects: Objects,
    cache: Arc<Cache>,
    /// All of its bytes, until the bucket has them.
    unsent: Mutex<Option<Bytes>>,
    uploading: tokio::sync::Mutex<()>,
}

/// What [`Disk::open`](savestone_disk::Disk::open) gives.
pub(crate) enum File {
    Hint(Vec<u8>),
    Blob(Arc<OpenBlob>),
}

impl OpenBlob {
    pub(crate) fn new(blob: Blob, objects: Objects, cache: Arc<Cache>) -> Self {
        Self { blob, objects, cache, unsent: Mutex::default(), uploading: Default::default() }
    }

    /// Gives a new blob its bytes, and starts to upload them.
    pub(crate) fn fill(self: &Arc<Self>, bytes: Bytes) {
        *self.unsent.lock() = Some(bytes.clone());
        let this = self.clone();
        // If this fails, the next sync tries again and reports it.
        runtime::spawn(async move { drop(this.upload().await) });
        // One large file must not push out everything else.
        let is_large = self.blob.len > self.cache.capacity_bytes / 4;
        let kept = if is_large { self.ends() } else { blocks_of(0..self.blob.len).collect() };
        for number in kept {
            if let (_, Some(promise)) = self.claim(number) {
                promise.keep(Ok(part_of(&bytes, self.bytes_of(number))));
            }
        }
    }

    /// Returns once the bucket has the blob.
    pub(crate) async fn upload(&self) -> io::Result<()> {
        let _turn = self.uploading.lock().await;
        let Some(bytes) = self.unsent.lock().clone() else { return Ok(()) };
        self.objects.write_blob(&self.blob, bytes).await?;
        *self.unsent.lock() = None;
        Ok(())
    }

    /// Starts to fetch both ends, and says whether they are here already.
    pub(crate) fn read_ends_ahead(&self) -> bool {
        self.read_blocks_ahead(self.ends())
    }

    fn read_blocks_ahead(&self, numbers: Vec<u64>) -> bool {
        self.unsent.lock().is_some() || self.fetch(numbers).iter().all(|(_, it)| it.has_arrived())
    }

    fn read(&self, range: Range<u64>, into: &mut [u8]) -> io::Result<()> {
        if let Some(bytes) = self.unsent.lock().clone() {
            return copy(part_of(&bytes, range), into);
        }
        let needed = blocks_of(range.clone());
        let mut wanted: Vec<_> = needed.clone().collect();
        if !needed.clone().all(|number| self.cache.contains((self.blob.id, number))) {
            wanted.extend(self.likely_after(needed.clone()));
        }
        let mut rest = into;
        for (number, block) in self.fetch(wanted).iter().filter(|it| needed.contains(&it.0)) {
            let bytes = block.wait().map_err(|failure| self.explain(failure))?;
            let Range { start, end } = self.bytes_of(*number);
            let within = range.start.max(start) - start..range.end.min(end) - start;
            let len = usize::try_from(within.end - within.start).map_err(io::Error::other)?;
            let (filled, later) = rest.split_at_mut(len);
            copy(part_of(bytes, within), filled)?;
            rest = later;
        }
        Ok(())
    }

    /// The blocks that are worth fetching in the same round trip as `needed`.
    fn likely_after(&self, needed: Range<u64>) -> Vec<u64> {
        let count = self.blob.len.div_ceil(BLOCK_BYTES);
        if needed.start == 0 || needed.end == count {
            return self.ends();
        }
        // As many blocks are fetched ahead as have been read just before, so that a scan doubles
        // its stride.
        let before = (needed.start.saturating_sub(MAX_BLOCKS_AHEAD)..needed.start).rev();
        let run = before.take_while(|number| self.cache.contains((self.blob.id, *number))).count();
        (needed.end..count).take(run).collect()
    }

    /// The blocks at both ends, where files describe themselves. A longer file has a longer
    /// trailer.
    fn ends(&self) -> Vec<u64> {
        let len = self.blob.len;
        let tail_bytes = (BLOCK_BYTES + len / 128).min(MAX_TAIL_BYTES);
        blocks_of(0..len.min(1)).chain(blocks_of(len.saturating_sub(tail_bytes)..len)).collect()
    }

    /// The blocks with these numbers, in order. Each run of missing ones is asked for in one
    /// request.
    fn fetch(&self, mut numbers: Vec<u64>) -> Vec<(u64, Block)> {
        numbers.sort_unstable();
        numbers.dedup();
        let (mut blocks, mut runs) = (Vec::new(), Vec::<(Range<u64>, Vec<Promise>)>::new());
        for number in numbers {
            let ((block, promise), bytes) = (self.claim(number), self.bytes_of(number));
            blocks.push((number, block));
            let Some(promise) = promise else { continue };
            match runs.last_mut() {
                Some((run, its))
                    if run.end == bytes.start && its.len() < MAX_BLOCKS_PER_REQUEST =>
                {
                    run.end = bytes.end;
                    its.push(promise);
                }
                _ => runs.push((bytes, vec![promise])),
            }
        }
        for (range, promises) in runs {
            runtime::spawn(request(self.objects.clone(), self.blob.clone(), range, promises));
        }
        blocks
    }

    /// A blob that is gone is damage only if the index still names it.
    fn explain(&self, failure: Failure) -> io::Error {
        if let Failure::Request(kind, message) = failure {
            return io::Error::new(kind, &*message);
        }
        let objects = self.objects.clone();
        match runtime::wait(async move { objects.index().await }) {
            Ok(Some(now)) if now.index.blobs().any(|id| id == self.blob.id) => {
                io::Error::new(ErrorKind::UnexpectedEof, "the file's object has been removed")
            }
            Ok(_) => io::Error::new(
                ErrorKind::StaleNetworkFileHandle,
                "the writer has long since replaced this file; open the saves again",
            ),
            Err(error) => error,
        }
    }

    fn claim(&self, number: u64) -> (Block, Option<Promise>) {
        let bytes = self.bytes_of(number);
        self.cache.claim((self.blob.id, number), bytes.end - bytes.start)
    }

    fn bytes_of(&self, number: u64) -> Range<u64> {
        let start = number * BLOCK_BYTES;
        start..start.saturating_add(BLOCK_BYTES).min(self.blob.len)
    }
}

/// Fetches `range`, and fills in its blocks.
async fn request(objects: Objects, blob: Blob, range: Range<u64>, promises: Vec<Promise>) {
    let answer = objects.read_blob(&blob, range).await.map_err(Failure::from);
    let answer = answer.and_then(|bytes| bytes.ok_or(Failure::BlobIsGone));
    for (number, promise) in (0..).zip(promises) {
        let within = number * BLOCK_BYTES..(number + 1) * BLOCK_BYTES;
        promise.keep(answer.as_ref().map(|bytes| part_of(bytes, within)).map_err(Failure::clone));
    }
}

fn blocks_of(bytes: Range<u64>) -> Range<u64> {
    if bytes.is_empty() { 0..0 } else { bytes.start / BLOCK_BYTES..bytes.end.div_ceil(BLOCK_BYTES) }
}

/// As much of `range` as `bytes` has.
fn part_of(bytes: &[u8], range: Range<u64>) -> &[u8] {
    let within = |at: u64| usize::try_from(at).map_or(bytes.len(), |at| at.min(bytes.len()));
    &bytes[within(range.start)..within(range.end)]
}

fn copy(from: &[u8], into: &mut [u8]) -> io::Result<()> {
    if from.len() != into.len() {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    into.copy_from_slice(from);
    Ok(())
}

impl DiskFile for File {
    fn len(&self) -> u64 {
        match self {
            Self::Hint(bytes) => bytes.len() as u64,
            Self::Blob(open) => open.blob.len,
        }
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let end = offset.checked_add(into.len() as u64).filter(|end| *end <= self.len());
        let range = offset..end.ok_or(ErrorKind::UnexpectedEof)?;
        match self {
            Self::Hint(bytes) => copy(part_of(bytes, range), into),
            Self::Blob(open) => open.read(range, into),
        }
    }

    fn read_ahead(&self, range: Range<u64>) -> bool {
        let Self::Blob(open) = self else { return true };
        // More than this would be evicted before it is read.
        let room = range.start.saturating_add(open.cache.capacity_bytes / 2);
        open.read_blocks_ahead(
            blocks_of(range.start..range.end.min(room).min(self.len())).collect(),
        )
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File").field("len", &self.len()).finish_non_exhaustive()
    }
}
