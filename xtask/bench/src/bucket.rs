//! A world in an object store whose every request takes 20 ms more.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result};
use fastrand::Rng;
use futures_util::stream::BoxStream;
use savestone_bucket::Bucket;
use savestone_bucket::object_store::memory::InMemory;
use savestone_bucket::object_store::path::Path;
use savestone_bucket::object_store::{
    self as store, CopyOptions, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta,
    ObjectStore, PutMultipartOptions, PutOptions, PutPayload, PutResult,
};
use savestone_region::{Options, World};

use crate::table::{Table, Target, shown};
use crate::terrain::{CHUNKS, Data, Terrain, random_commit};
use crate::timing::{median, time};

const LATENCY: Duration = Duration::from_millis(20);
/// So long that no background renewal or sweep is counted among a job's round trips.
const LEASE: Duration = Duration::from_secs(3600);
const CACHE_BYTES: u64 = 256 << 20;
/// Enough for compaction to have reached its steady state.
const COMMITS: usize = 200;
const LAPS: usize = 9;
const WORLDS: usize = 100;
/// "About the time of a few" worlds, one after another.
const A_FEW: u32 = 3;

pub fn run(table: &mut Table) -> Result<()> {
    let (data, mut random) = (Data::new(|_| Ok(Vec::new()))?, Rng::with_seed(0));
    let store = Arc::new(Distant::default());
    // Each has a cache of its own, as a server has that has just started.
    let options = |prefix: &str| -> Result<Options> {
        let bucket = Bucket::on(store.clone(), prefix)?.with_cache_bytes(CACHE_BYTES);
        Ok(World::on(bucket.with_lease(LEASE)).kind::<Terrain>())
    };
    let mut world = options("large")?.open()?.0;
    data.put(&mut world, &Data::first_commit(CHUNKS))?;
    world.commit()?;
    drop(world);

    let mut world = options("large")?.open()?.0;
    let commits = (0..COMMITS).map(|_| {
        data.put(&mut world, &random_commit(&mut random, CHUNKS / 100, CHUNKS))?;
        store.lap(|| store.holding_reads(|| Ok(world.commit()?)))
    });
    report(table, "commit 1% of 100,000 chunks", commits.collect::<Result<_>>()?, 2);
    drop(world);

    let (mut openings, mut reads, mut rereads) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..LAPS {
        let (options, mut opened) = (options("large")?, None);
        openings.push(store.lap(|| Ok(opened.replace(options.open()?.0)))?);
        let (view, key) = (opened.as_ref().context("no world")?.view(), random.usize(..CHUNKS));
        let read = || view.read::<Terrain>(&data.keys[key])?.context("no chunk");
        reads.push(store.lap(read)?);
        rereads.push(store.lap(read)?);
    }
    report(table, "open it after those commits", openings, 4);
    report(table, "read a chunk", reads, 1);
    report(table, "read it again", rereads, 0);

    let worlds = (0..WORLDS).map(|number| Ok(options(&number.to_string())?.open()?.0));
    let mut worlds = worlds.collect::<Result<Vec<_>>>()?;
    let mut commit_side_by_side = |count: usize| -> Result<Duration> {
        let laps = (0..LAPS).map(|_| {
            let worlds = &mut worlds[..count];
            worlds
                .iter_mut()
                .try_for_each(|it| data.put(it, &random_commit(&mut random, 10, 100)))?;
            time(|| {
                thread::scope(|scope| {
                    let commits =
                        Vec::from_iter(worlds.iter_mut().map(|it| scope.spawn(|| it.commit())));
                    commits
                        .into_iter()
                        .try_for_each(|it| it.join().expect("a commit panicked").map(drop))
                })
            })
        });
        laps.collect::<Result<_>>().map(median)
    };
    let (one, all) = (commit_side_by_side(1)?, commit_side_by_side(WORLDS)?);
    let target = Target::Within(A_FEW.into());
    table.versus("100 worlds commit 10 chunks each, side by side", all, "one world", one, target);
    Ok(())
}

/// The median time, and the most round trips that any lap took.
fn report(table: &mut Table, job: &str, laps: Vec<(Duration, usize)>, allowed: usize) {
    let (times, trips): (Vec<_>, Vec<_>) = laps.into_iter().unzip();
    let most = trips.into_iter().max().unwrap_or(0);
    let target = Some((format!("at most {allowed}"), most <= allowed));
    table.row([job, &shown(median(times)), "", "", &format!("round trips: {most}")], target);
}

/// A store in memory that answers late, and tells how many requests have had to wait for one another.
#[derive(Debug, Default)]
struct Distant {
    objects: InMemory,
    /// The length of the longest chain of answered requests, each sent after the one before was answered.
    chain: AtomicUsize,
    is_holding_reads: AtomicBool,
}

impl Distant {
    fn lap<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(Duration, usize)> {
        // What the last lap left running in the background ends first.
        thread::sleep(3 * LATENCY);
        let before = self.chain.load(SeqCst);
        Ok((time(work)?, self.chain.load(SeqCst) - before))
    }

    /// A commit sends for files that a later one will compact. So that only the reads which it waits
    /// for count as its round trips, none is answered until it has ended or has waited a second.
    fn holding_reads<T>(&self, commit: impl FnOnce() -> T) -> T {
        self.is_holding_reads.store(true, SeqCst);
        let committed = commit();
        self.is_holding_reads.store(false, SeqCst);
        committed
    }

    async fn late<T>(&self, request: impl Future<Output = T>) -> T {
        let before = self.chain.load(SeqCst);
        tokio::time::sleep(LATENCY).await;
        let answer = request.await;
        self.chain.fetch_max(before + 1, SeqCst);
        answer
    }
}

#[async_trait::async_trait]
impl ObjectStore for Distant {
    async fn put_opts(
        &self,
        path: &Path,
        bytes: PutPayload,
        options: PutOptions,
    ) -> store::Result<PutResult> {
        self.late(self.objects.put_opts(path, bytes, options)).await
    }

    async fn get_opts(&self, path: &Path, options: GetOptions) -> store::Result<GetResult> {
        let sent = Instant::now();
        while self.is_holding_reads.load(SeqCst) && sent.elapsed() < Duration::from_secs(1) {
            tokio::time::sleep(LATENCY).await;
        }
        self.late(self.objects.get_opts(path, options)).await
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> store::Result<ListResult> {
        self.late(self.objects.list_with_delimiter(prefix)).await
    }

    async fn put_multipart_opts(
        &self,
        path: &Path,
        options: PutMultipartOptions,
    ) -> store::Result<Box<dyn MultipartUpload>> {
        self.late(self.objects.put_multipart_opts(path, options)).await
    }

    async fn copy_opts(&self, from: &Path, to: &Path, options: CopyOptions) -> store::Result<()> {
        self.late(self.objects.copy_opts(from, to, options)).await
    }

    /// Only sweeps list and delete, and no job here waits for one.
    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, store::Result<ObjectMeta>> {
        self.objects.list(prefix)
    }

    fn delete_stream(
        &self,
        paths: BoxStream<'static, store::Result<Path>>,
    ) -> BoxStream<'static, store::Result<Path>> {
        self.objects.delete_stream(paths)
    }
}

impl fmt::Display for Distant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a distant store")
    }
}
