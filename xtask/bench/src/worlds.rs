//! A world of a game's own chunks: committing 1% of them from typed state, and reading one back.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use savestone_region::{Chunk, Key, World};

use crate::files::scratch;
use crate::peers::Format;
use crate::plan::{HUGE_MB, Plan};
use crate::states::Chunked;
use crate::stores::{Fjall, Redb, Sqlite, Store};
use crate::table::{Table, Target};
use crate::terrain::keys;
use crate::timing::{race, time};

/// Enough to rewrite the world twice over, so that the mean includes compaction.
const COMMITS: u32 = 200;
const READS_PER_LAP: u32 = 100;

pub fn run<W: Chunked>(table: &mut Table, plan: &Plan) -> Result<()> {
    for &megabytes in &plan.sizes {
        let chunks = W::chunks(megabytes);
        let (all, changed) = (chunks.len(), one_percent(chunks.len()));
        let commit = format!("commit {changed} of {all} chunks, {}, {megabytes} MB", W::NAME);
        let read = format!("read and decode a chunk, {}, {megabytes} MB", W::NAME);
        let ours = measure::<W, World>(&chunks)?;
        if cfg!(feature = "ours-only") || !plan.has_peers() {
            table.alone(&commit, ours.commit);
            table.alone(&read, ours.read);
            continue;
        }
        let peers = [
            (Sqlite::NAME, measure::<W, Postcard<Sqlite>>(&chunks)?, 2.0),
            (Redb::NAME, measure::<W, Postcard<Redb>>(&chunks)?, 2.0),
            (Fjall::NAME, measure::<W, Postcard<Fjall>>(&chunks)?, 1.0),
        ];
        // In a smaller world 1% is a few chunks, and a commit is little but its syncs.
        let target = |times| Target::TimesFaster(times).only_if(megabytes >= HUGE_MB);
        for (name, theirs, times) in &peers {
            let peer = format!("postcard and zstd into {name}");
            table.versus(&commit, ours.commit, &peer, theirs.commit, target(*times));
        }
        for (name, theirs, _) in &peers {
            let peer = format!("postcard and zstd from {name}");
            table.versus(&read, ours.read, &peer, theirs.read, target(1.0));
        }
    }
    Ok(())
}

pub fn one_percent(chunks: usize) -> usize {
    (chunks / 100).max(1)
}

struct Times {
    commit: Duration,
    read: Duration,
}

/// Every store gets the same changes and the same reads.
fn measure<W: Chunked, S: TypedStore<W::Chunk>>(chunks: &[W::Chunk]) -> Result<Times> {
    let (mut chunks, folder, mut random) = (chunks.to_vec(), scratch()?, Rng::with_seed(4));
    let (keys, mut store) = (keys(chunks.len()), S::create(folder.path())?);
    store.commit(keys.iter().zip(chunks.iter().cloned()).collect())?;

    let mut committing = Duration::ZERO;
    for _ in 0..COMMITS {
        let picked = random.choose_multiple(0..keys.len(), one_percent(keys.len()));
        let changed = picked.into_iter().map(|index| {
            W::change(&mut chunks[index]);
            (&keys[index], chunks[index].clone())
        });
        committing += store.commit(changed.collect())?;
    }

    let read = store.reader();
    for (key, chunk) in keys.iter().zip(&chunks) {
        ensure!(read(key)? == *chunk, "chunk {key} did not come back");
    }
    let mut read_any = |_| read(&keys[random.usize(..keys.len())]).map(drop);
    let [reading] = race([&mut || time(|| (0..READS_PER_LAP).try_for_each(&mut read_any))])?;
    Ok(Times { commit: committing / COMMITS, read: reading / READS_PER_LAP })
}

/// A store as a game sees it: typed chunks go in and come out.
pub trait TypedStore<T>: Sized {
    fn create(folder: &Path) -> Result<Self>;

    /// Gives the time from typed state to durable.
    fn commit(&mut self, chunks: Vec<(&Key, T)>) -> Result<Duration>;

    fn reader(&self) -> impl Fn(&Key) -> Result<T>;
}

impl<T: Chunk> TypedStore<T> for World {
    fn create(folder: &Path) -> Result<Self> {
        Ok(World::at(folder).kind::<T>().open()?.0)
    }

    fn commit(&mut self, chunks: Vec<(&Key, T)>) -> Result<Duration> {
        chunks.into_iter().try_for_each(|(key, chunk)| self.put(key.clone(), chunk))?;
        time(|| World::commit(self))
    }

    /// A view keeps no chunk, so every read goes to the files.
    fn reader(&self) -> impl Fn(&Key) -> Result<T> {
        let view = self.view();
        move |key| Ok(view.read::<T>(key)?.context("no such chunk")?.into_inner())
    }
}

/// A store that holds each chunk as postcard, compressed with zstd.
struct Postcard<S>(S);

impl<T: Chunk, S: Store> TypedStore<T> for Postcard<S> {
    fn create(folder: &Path) -> Result<Self> {
        S::create(folder).map(Self)
    }

    fn commit(&mut self, chunks: Vec<(&Key, T)>) -> Result<Duration> {
        let format = Format::postcard();
        time(|| {
            let stored = chunks.iter().map(|(_, chunk)| format.pack(chunk));
            let stored = stored.collect::<Result<Vec<_>>>()?;
            let keys = chunks.iter().map(|(key, _)| key.as_str());
            self.0.commit(&Vec::from_iter(keys.zip(stored.iter().map(Vec::as_slice))))
        })
    }

    fn reader(&self) -> impl Fn(&Key) -> Result<T> {
        let format = Format::postcard();
        move |key| self.0.read(key.as_str(), |stored| format.unpack(stored))
    }
}
