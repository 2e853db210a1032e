//! 100,000 chunks that take 2 KB each when compressed.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use savestone_migrate::record;
use savestone_region::{Key, World};
use serde::{Deserialize, Serialize};

use crate::stores::Store;
use crate::timing::time;

pub const CHUNKS: usize = 100_000;
/// How many different contents there are, made and compressed before any timing.
const CONTENTS: usize = 5000;
/// As for a chunk of an ordinary commit.
pub const ZSTD_LEVEL: i32 = 3;

#[record(kind = "terrain")]
#[derive(Serialize, Deserialize, Clone)]
pub struct Terrain {
    heights: Vec<u16>,
}

/// One commit: which content goes under which key.
pub type Commit = Vec<(usize, usize)>;

pub struct Data {
    pub keys: Vec<Key>,
    pub contents: Vec<(Terrain, Vec<u8>)>,
}

/// New contents for `size` of the first `world_size` keys.
pub fn random_commit(random: &mut Rng, size: usize, world_size: usize) -> Commit {
    let mut picked = BTreeMap::new();
    while picked.len() < size {
        picked.insert(random.usize(..world_size), random.usize(..CONTENTS));
    }
    picked.into_iter().collect()
}

/// The keys of `count` places on a grid.
pub fn keys(count: usize) -> Vec<Key> {
    (0..count).map(|n| Key::location(format_args!("{},{}", n / 316, n % 316))).collect()
}

impl Data {
    /// `encode` gives what a peer compresses and stores.
    pub fn new(encode: fn(&Terrain) -> Result<Vec<u8>>) -> Result<Self> {
        let mut random = Rng::with_seed(0);
        let content = |_| {
            let terrain = Terrain { heights: (0..780).map(|_| random.u16(..)).collect() };
            let stored = zstd::bulk::compress(&encode(&terrain)?, ZSTD_LEVEL)?;
            Ok((terrain, stored))
        };
        let keys = keys(CHUNKS);
        Ok(Self { keys, contents: (0..CONTENTS).map(content).collect::<Result<_>>()? })
    }

    pub fn first_commit(size: usize) -> Commit {
        (0..size).map(|key| (key, key % CONTENTS)).collect()
    }

    pub fn put(&self, world: &mut World, commit: &Commit) -> Result<()> {
        for &(key, content) in commit {
            world.put(self.keys[key].clone(), self.contents[content].0.clone())?;
        }
        Ok(())
    }

    pub fn commit_to(&self, store: &mut impl Store, commits: &[Commit]) -> Result<Duration> {
        let mut total = Duration::ZERO;
        for commit in commits {
            let row = |&(key, content): &(usize, usize)| {
                (self.keys[key].as_str(), self.contents[content].1.as_slice())
            };
            let rows: Vec<_> = commit.iter().map(row).collect();
            total += time(|| store.commit(&rows))?;
        }
        Ok(total / u32::try_from(commits.len())?)
    }
}
