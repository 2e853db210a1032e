//! Storing in a world of 100,000 small chunks, opening it and reading from it. The world is spelled
//! as JSON, so that every store holds the same bytes and only the storing differs.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use fastrand::Rng;
use savestone_region::{Key, World};

use crate::files::{scratch, size_of};
use crate::ours::json_world;
use crate::plan::Plan;
use crate::stores::{Fjall, Redb, Sqlite, Store};
use crate::table::{Table, Target};
use crate::terrain::{CHUNKS, Commit, Data, Terrain, random_commit};
use crate::timing::{race, time};

const SMALL_COMMITS: usize = 1000;
/// Enough to rewrite the world three times over. Ours takes more, to show how large it grows.
const PEER_COMMITS: usize = 300;
const STORING: &str = "commit 1% of 100,000 chunks, storing only";
const STORING_TEN: &str = "commit 10 chunks, storing only";
const READING: &str = "read one chunk's JSON";

pub fn run(table: &mut Table, plan: &Plan) -> Result<()> {
    let (data, mut random) = (Data::new(|it| Ok(serde_json::to_vec(it)?))?, Rng::with_seed(1));
    let mut pick = |commits, size, world_size| -> Vec<Commit> {
        (0..commits).map(|_| random_commit(&mut random, size, world_size)).collect()
    };
    let commits = plan.commits.get();
    let (large, small) = (pick(commits, CHUNKS / 100, CHUNKS), pick(SMALL_COMMITS, 10, CHUNKS));
    let small_in_a_tenth = pick(SMALL_COMMITS, 10, CHUNKS / 10);

    let folder = scratch()?;
    let options = json_world(folder.path()).kind::<Terrain>();
    let mut world = data.world(folder.path(), CHUNKS)?;
    let ours = data.commit_all(&mut world, &large)?;
    let stubs = world.view().stubs();
    let live_mb = stubs.iter().map(|stub| f64::from(stub.stored_bytes)).sum::<f64>() / 1e6;
    let (megabytes, file_count) = size_of(folder.path())?;

    table.sizes(
        "bytes written by a commit of 1% of 100,000 chunks",
        ours.written_mb,
        "stored bytes changed",
        live_mb / 100.0,
        1.6,
    );
    let after = format!("after {commits} such commits");
    table.sizes(&format!("size {after}"), megabytes, "live stored bytes", live_mb, 2.0);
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
    let view = world.view();
    let [read] = race([&mut data.reading(|key| view.json(key)?.context("no such chunk"))])?;
    drop(view);
    let ten = data.commit_all(&mut world, &small)?.storing;
    let tenth = scratch()?;
    let in_a_tenth =
        data.commit_all(&mut data.world(tenth.path(), CHUNKS / 10)?, &small_in_a_tenth)?;
    table.versus(
        STORING_TEN,
        ten,
        "the same in a world a tenth the size",
        in_a_tenth.storing,
        Target::Within(1.5),
    );
    if !plan.has_peers() {
        table.alone(STORING, ours.storing);
        table.alone(READING, read);
        return Ok(());
    }

    let (peers, large) = (scratch()?, &large[..commits.min(PEER_COMMITS)]);
    let (mut sqlite, mut redb) = (Sqlite::create(peers.path())?, Redb::create(peers.path())?);
    let on_sqlite = data.fill_and_commit(&mut sqlite, large)?;
    let on_redb = data.fill_and_commit(&mut redb, large)?;
    let on_fjall = data.fill_and_commit(&mut Fjall::create(peers.path())?, large)?;
    table.versus(STORING, ours.storing, Sqlite::NAME, on_sqlite, Target::TimesFaster(3.0));
    table.versus(STORING, ours.storing, Redb::NAME, on_redb, Target::TimesFaster(3.0));
    table.versus(STORING, ours.storing, Fjall::NAME, on_fjall, Target::TimesFaster(1.0));
    table.versus(READING, read, Sqlite::NAME, data.read_from(&sqlite)?, Target::TimesFaster(1.0));
    table.versus(READING, read, Redb::NAME, data.read_from(&redb)?, Target::None);
    let on_sqlite = data.commit_to(&mut sqlite, &small)?;
    table.versus(STORING_TEN, ten, Sqlite::NAME, on_sqlite, Target::Within(2.0));
    Ok(())
}

/// The mean of our commits, compaction and pruning included.
struct Means {
    storing: Duration,
    written_mb: f64,
}

impl Data {
    fn world(&self, folder: &Path, size: usize) -> Result<World> {
        let mut world = json_world(folder).kind::<Terrain>().open()?.0;
        self.commit_all(&mut world, &[Self::first_commit(size)]).map(|_| world)
    }

    fn commit_all(&self, world: &mut World, commits: &[Commit]) -> Result<Means> {
        let (mut storing, mut bytes) = (Duration::ZERO, 0);
        for commit in commits {
            self.put(world, commit)?;
            let prepared = world.prepare()?;
            storing += time(|| prepared.store().map(|committed| bytes += committed.file_bytes))?;
        }
        let count = u32::try_from(commits.len())?;
        Ok(Means { storing: storing / count, written_mb: bytes as f64 / 1e6 / f64::from(count) })
    }

    fn fill_and_commit(&self, store: &mut impl Store, commits: &[Commit]) -> Result<Duration> {
        self.commit_to(store, &[Self::first_commit(CHUNKS)])?;
        self.commit_to(store, commits)
    }

    fn read_from(&self, store: &impl Store) -> Result<Duration> {
        let mut decompressor = zstd::bulk::Decompressor::new()?;
        let mut json =
            |stored: &[u8]| Ok(String::from_utf8(decompressor.decompress(stored, 8192)?)?);
        Ok(race([&mut self.reading(|key| store.read(key.as_str(), &mut json))])?[0])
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
