//! A small game at two versions, and ways to spoil its files.

use std::collections::BTreeMap;

use savestone_disk::{Operation, SimDisk, Trouble};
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

/// Autosaves on each of these days, and gives the slots.
pub(crate) fn autosaves(slots: &Slots, days: impl IntoIterator<Item = u32>) -> Vec<String> {
    days.into_iter().map(|day| autosave(slots, day).unwrap()).collect()
}

pub(crate) fn file_of(slot: &str) -> String {
    format!("{slot}.sav")
}

/// The day in each listed slot, newest first. The running game stays in its playthrough.
pub(crate) fn listed_days(slots: &Slots) -> Vec<u32> {
    listed(slots).iter().map(|slot| slots.peek::<BetaHero>(slot).unwrap().0.day).collect()
}

/// The name of the one file that starts with `prefix`.
pub(crate) fn name_starting(disk: &SimDisk, prefix: &str) -> String {
    let mut found = names(disk);
    found.retain(|name| name.starts_with(prefix));
    assert_eq!(found.len(), 1, "{prefix} among {:?}", names(disk));
    found.remove(0)
}

/// The bytes of each file that `slot` has set aside, sorted.
pub(crate) fn set_aside(disk: &SimDisk) -> Vec<Vec<u8>> {
    let aside = files(disk).into_iter().filter(|(name, _)| name.starts_with("slot.sav.aside-"));
    sorted(aside.map(|(_, bytes)| bytes))
}

pub(crate) fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// The disk as a kill leaves it just before `save` publishes `slot.sav`.
pub(crate) fn killed_before_publishing(disk: &SimDisk, save: impl Fn(&Slots)) -> SimDisk {
    let (calm, killed) = (disk.fork(), disk.fork());
    save(&Slots::on(calm.clone()));
    let publishes = |it: &Operation| matches!(it, Operation::Rename(_, to) if to == "slot.sav");
    killed.inject(Trouble::FailFrom { operation: calm.log().iter().position(publishes).unwrap() });
    save(&Slots::on(killed.clone()));
    killed.fork()
}

pub(crate) fn listed<R>(slots: &Slots<R>) -> Vec<String> {
    slots.list().unwrap().into_iter().map(|listed| listed.slot).collect()
}

/// Every file but the lock and the hints.
pub(crate) fn files(disk: &SimDisk) -> BTreeMap<String, Vec<u8>> {
    let mut files = disk.files();
    files.retain(|name, _| !name.starts_with(".savestone-"));
    files
}

pub(crate) fn names(disk: &SimDisk) -> Vec<String> {
    files(disk).into_keys().collect()
}

pub(crate) type Spoil = fn(&mut Vec<u8>);

pub(crate) const EMPTY: Spoil = Vec::clear;
pub(crate) const ROT_IN_BODY: Spoil = |bytes| {
    let last = index_start(bytes) - 1;
    bytes[last] ^= 4;
};
/// This alone costs nothing, since the index ends in a spare header.
pub(crate) const ROT_IN_HEADER: Spoil = |bytes| bytes[20] ^= 1;
const ROT_IN_INDEX: Spoil = |bytes| *bytes.last_mut().unwrap() ^= 1;

fn size_at(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

fn index_start(bytes: &[u8]) -> usize {
    bytes.len() - 8 - size_at(bytes, bytes.len() - 8)
}

/// What crashes, failing drives and careless programs do to a file.
pub(crate) const SPOILS: [Spoil; 8] = [
    EMPTY,
    NOT_ZSTD,
    ROT_IN_BODY,
    |bytes| bytes.fill(0),
    |bytes| bytes.truncate(bytes.len() / 2),
    |bytes| [ROT_IN_HEADER, ROT_IN_INDEX].iter().for_each(|how| how(bytes)),
    ROT_IN_INDEX,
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
    let (body, index) = (8 + size_at(bytes, 4), index_start(bytes));
    let old_crc = crc32fast::hash(&bytes[body..index]).to_le_bytes();
    let crc_at = index + bytes[index..].windows(4).position(|it| it == old_crc).unwrap();
    bytes[body] ^= 1;
    for (covered, at) in [(body..index, crc_at), (index..end - 4, end - 4)] {
        let crc = crc32fast::hash(&bytes[covered]);
        bytes[at..at + 4].copy_from_slice(&crc.to_le_bytes());
    }
};

/// Gives a pack the next file format, under a checksum that holds.
pub(crate) const NEXT_FORMAT: Spoil = |bytes| {
    bytes[17] += 1;
    let covered = 4 + size_at(bytes, 4);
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
