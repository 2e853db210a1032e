//! Committing to a world of 100,000 chunks, opening it and reading from it.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fastrand::Rng;
use savestone_region::{Key, World};

use crate::saved_games::size_of;
use crate::scratch;
use crate::stores::{Fjall, Redb, Sqlite, Store};
use crate::table::{Table, Target};
use crate::terrain::{CHUNKS, Commit, Data, Terrain, ZSTD_LEVEL, random_commit};
use crate::timing::{race, time};

const SMALL_COMMITS: usize = 1000;
pub fn run(table: &mut Table, commits: usize) -> Result<()> {
    let (data, mut random) = (Data::new()?, Rng::with_seed(1));
    let mut plan = |commits, size, world_size| -> Vec<Commit> {
        (0..commits).map(|_| random_commit(&mut random, size, world_size)).collect()
    };
    let (large, small) = (plan(commits, CHUNKS / 100, CHUNKS), plan(SMALL_COMMITS, 10, CHUNKS));
    let small_in_a_tenth = plan(SMALL_COMMITS, 10, CHUNKS / 10);

    let folder = scratch()?;
    let options = World::at(&folder).kind::<Terrain>();
    let mut world = data.world(folder.path(), CHUNKS)?;
    let ours = data.commit_all(&mut world, &large)?;
    let stubs = world.view().stubs();
    let live_mb = stubs.iter().map(|stub| f64::from(stub.stored_bytes)).sum::<f64>() / 1e6;
    let (megabytes, file_count) = size_of(folder.path())?;

    let job = "commit 1% of 100,000 chunks, storing only";
    let peers = scratch()?;
    let (mut sqlite, mut redb) = (Sqlite::create(peers.path())?, Redb::create(peers.path())?);
    let on_sqlite = data.fill_and_commit(&mut sqlite, &large)?;
    table.versus(job, ours.storing, "SQLite", on_sqlite, Target::TimesFaster(3.0));
    table.versus(
        job,
        ours.storing,
        "redb",
        data.fill_and_commit(&mut redb, &large)?,
        Target::TimesFaster(3.0),
    );
    let on_fjall = data.fill_and_commit(&mut Fjall::create(peers.path())?, &large)?;
    table.versus(job, ours.storing, "fjall", on_fjall, Target::TimesFaster(1.0));
    let peer = "serde_json and zstd into SQLite, unproved";
    let typed = data.encoding_time(CHUNKS / 100)? + on_sqlite;
    table.versus(
        "commit 1% of 100,000 chunks, from typed state",
        ours.whole,
        peer,
        typed,
        Target::None,
    );
    table.ratio(
        "bytes written by such a commit",
        ours.written_mb,
        "stored bytes changed",
        live_mb / 100.0,
        "MB",
        1.6,
    );
    let after = format!("after {commits} such commits");
    table.ratio(&format!("size {after}"), megabytes, "live stored bytes", live_mb, "MB", 2.0);
    let files = [&format!("files {after}"), &file_count.to_string(), "", "", ""];
    table.row(files, Some(("at most 128".into(), file_count <= 128)));

    drop(world);
    let around = &data.keys[50_000..50_009];
    let read_all = |keys: &[Key]| {
        let mut world = options.open()?.0;
        for key in keys {
            world.get::<Terrain>(key)?.context("no such chunk")?;
            world.unload(key);
        }
        anyhow::Ok(world)
    };
    let [nine, all] =
        race([&mut || time(|| read_all(around)), &mut || time(|| read_all(&data.keys))])?;
    table.versus(
        "open 100,000 chunks and read nine",
        nine,
        "reading the whole world",
        all,
        Target::TimesFaster(50.0),
    );
    let held = format!("{:.1} MB", crate::memory::of_opening(folder.path())?);
    table.row(
        [
            "peak memory of opening 100,000 chunks",
            &held,
            "live stored bytes",
            &format!("{live_mb:.0} MB"),
            "",
        ],
        None,
    );

    let mut world = options.open()?.0;
    let (view, mut decompressor) = (world.view(), zstd::bulk::Decompressor::new()?);
    let mut on_peer =
        |stored: Vec<u8>| anyhow::Ok(String::from_utf8(decompressor.decompress(&stored, 8192)?)?);
    let on_peer = std::cell::RefCell::new(&mut on_peer);
    let [read, read_sqlite, read_redb] = race([
        &mut data.reading(|key| view.json(key)?.context("no such chunk")),
        &mut data.reading(|key| on_peer.borrow_mut()(sqlite.read(key.as_str())?)),
        &mut data.reading(|key| on_peer.borrow_mut()(redb.read(key.as_str())?)),
    ])?;
    table.versus("read one chunk's JSON", read, "SQLite", read_sqlite, Target::TimesFaster(1.0));
    table.versus("read one chunk's JSON", read, "redb", read_redb, Target::None);
    drop(view);

    let (job, ours) =
        ("commit 10 chunks, storing only", data.commit_all(&mut world, &small)?.storing);
    table.versus(job, ours, "SQLite", data.commit_to(&mut sqlite, &small)?, Target::Within(2.0));
    let tenth = scratch()?;
    let in_a_tenth =
        data.commit_all(&mut data.world(tenth.path(), CHUNKS / 10)?, &small_in_a_tenth)?;
    table.versus(
        job,
        ours,
        "the same in a world a tenth the size",
        in_a_tenth.storing,
        Target::Within(1.5),
    );
    Ok(())
}

/// The mean of our commits, compaction and pruning included.
struct Means {
    storing: Duration,
    whole: Duration,
    written_mb: f64,
}

impl Data {
    fn world(&self, folder: &Path, size: usize) -> Result<World> {
        let mut world = World::at(folder).kind::<Terrain>().open()?.0;
        self.commit_all(&mut world, &[Self::first_commit(size)]).map(|_| world)
    }

    fn commit_all(&self, world: &mut World, commits: &[Commit]) -> Result<Means> {
        let (mut storing, mut whole, mut bytes) = (Duration::ZERO, Duration::ZERO, 0);
        for commit in commits {
            self.put(world, commit)?;
            let start = Instant::now();
            let prepared = world.prepare()?;
            storing += time(|| prepared.store().map(|committed| bytes += committed.file_bytes))?;
            whole += start.elapsed();
        }
        let count = u32::try_from(commits.len())?;
        Ok(Means {
            storing: storing / count,
            whole: whole / count,
            written_mb: bytes as f64 / 1e6 / f64::from(count),
        })
    }

    fn fill_and_commit(&self, store: &mut impl Store, commits: &[Commit]) -> Result<Duration> {
        self.commit_to(store, &[Self::first_commit(CHUNKS)])?;
        self.commit_to(store, commits)
    }

    fn encoding_time(&self, count: usize) -> Result<Duration> {
        let mut compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
        let mut encode = |terrain| anyhow::Ok(compressor.compress(&serde_json::to_vec(terrain)?)?);
        let some = &self.contents[..count];
        Ok(race([&mut || time(|| some.iter().try_for_each(|(it, _)| encode(it).map(drop)))])?[0])
    }

    /// A contender that reads random chunks, and gives the time for one.
    fn reading(
        &self,
        mut read: impl FnMut(&Key) -> Result<String>,
    ) -> impl FnMut() -> Result<Duration> {
        let mut random = Rng::with_seed(2);
        move || {
            Ok(time(|| {
                (0..1000).try_for_each(|_| read(&self.keys[random.usize(..CHUNKS)]).map(drop))
            })? / 1000)
        }
    }
}
