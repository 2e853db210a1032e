//! A small game at two versions, and ways to spoil its files.

use std::collections::BTreeMap;

use savestone_disk::SimDisk;
use savestone_migrate::{Fields, StepResult, record};
use savestone_slots::{Details, Error, Rules, Slots};
use serde::{Deserialize, Serialize};

#[record(kind = "hero")]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub(crate) struct Hero {
    pub(crate) day: u32,
}

/// The same hero in a later build.
#[record(kind = "hero", version = 2, steps = [add_gold])]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
pub(crate) struct BetaHero {
    pub(crate) day: u32,
    pub(crate) gold: u64,
}

fn add_gold(hero: &mut Fields) -> StepResult {
    hero.insert("gold", 7)
}

#[record(kind = "settings")]
#[derive(Serialize, Deserialize, Debug)]
pub(crate) struct Settings {
    pub(crate) volume: u8,
}

/// A disk on which `slot` has been saved on each of these days.
pub(crate) fn played(days: impl IntoIterator<Item = u32>) -> (SimDisk, Slots) {
    let disk = SimDisk::new();
    let slots = Slots::on(disk.clone());
    for day in days {
        slots.save("slot", &Hero { day }).unwrap();
    }
    (disk, slots)
}

pub(crate) fn day<R: Rules<Hero>>(slots: &Slots<R>, slot: &str) -> u32 {
    slots.load::<Hero>(slot).unwrap().0.day
}

pub(crate) fn autosave(slots: &Slots, day: u32) -> Result<String, Error> {
    slots.autosave("auto", &Hero { day }, &Details::default()).map(|saved| saved.slot)
}

pub(crate) fn listed<R>(slots: &Slots<R>) -> Vec<String> {
    slots.list().unwrap().into_iter().map(|listed| listed.slot).collect()
}

/// Every file but the lock.
pub(crate) fn files(disk: &SimDisk) -> BTreeMap<String, Vec<u8>> {
    let mut files = disk.files();
    files.remove(".savestone-lock");
    files
}

pub(crate) fn names(disk: &SimDisk) -> Vec<String> {
    files(disk).into_keys().collect()
}

pub(crate) type Spoil = fn(&mut Vec<u8>);

pub(crate) const EMPTY: Spoil = Vec::clear;
/// The index of so small a save takes less than 25 bytes, so this leaves the header intact.
pub(crate) const ROT_IN_BODY: Spoil = |bytes| *bytes.iter_mut().nth_back(27).unwrap() ^= 4;

/// What crashes, failing drives and careless programs do to a file.
pub(crate) const SPOILS: [Spoil; 8] = [
    EMPTY,
    NOT_ZSTD,
    ROT_IN_BODY,
    |bytes| bytes.fill(0),
    |bytes| bytes.truncate(bytes.len() / 2),
    |bytes| bytes[20] ^= 1,
    |bytes| *bytes.last_mut().unwrap() ^= 1,
    |bytes| bytes.extend(b"\r\n"),
];

pub(crate) fn spoil(disk: &SimDisk, name: &str, how: Spoil) -> Vec<u8> {
    let mut bytes = disk.get(name).unwrap();
    how(&mut bytes);
    disk.put(name, bytes.clone());
    bytes
}

/// Breaks the zstd frame of a small save, under checksums that hold.
pub(crate) const NOT_ZSTD: Spoil = |bytes| {
    let end = bytes.len();
    let size_at = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    let (body, index) = (8 + size_at(4), end - 8 - size_at(end - 8));
    bytes[body] ^= 1;
    for (covered, at) in [(body..index, end - 12), (index..end - 4, end - 4)] {
        let crc = crc32fast::hash(&bytes[covered]);
        bytes[at..at + 4].copy_from_slice(&crc.to_le_bytes());
    }
};

/// Gives a pack the next file format, under a checksum that holds.
pub(crate) const NEXT_FORMAT: Spoil = |bytes| {
    bytes[17] += 1;
    let covered = 4 + u32::from_le_bytes(bytes[4..8].try_into().unwrap()) as usize;
    let crc = crc32fast::hash(&bytes[..covered]);
    bytes[covered..covered + 4].copy_from_slice(&crc.to_le_bytes());
};

/// Asserts that a call failed, and how.
macro_rules! assert_fails {
    ($result:expr, $pattern:pat $(if $guard:expr)?) => {
        match $result {
            Err($pattern) $(if $guard)? => {}
            other => panic!("expected {}, found {:?}", stringify!($pattern), other.map(drop)),
        }
    };
}
pub(crate) use assert_fails;
