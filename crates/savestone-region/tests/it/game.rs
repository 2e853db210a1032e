//! The small game that the tests save.

use std::collections::BTreeMap;

use savestone_disk::SimDisk;
use savestone_migrate::record;
use savestone_region::{
    ChunkRules, Fault, FaultKind, InSlots, Key, Links, Options, Rules, View, World,
};
use savestone_slots::Slots;
use serde::{Deserialize, Serialize};

#[record(kind = "tile")]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub(crate) struct Tile(pub(crate) String);

/// A chunk that declares whatever links a test gives it.
#[record(kind = "piece")]
#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub(crate) struct Piece {
    pub(crate) scope: Option<String>,
    pub(crate) swords: Vec<u64>,
    pub(crate) next_sword: Option<u64>,
    pub(crate) needs: Vec<Key>,
    pub(crate) holds: Vec<Key>,
    pub(crate) held_by: Option<Key>,
    pub(crate) events: Option<(u64, u64)>,
    pub(crate) gold: i32,
}

pub(crate) struct PieceRules;

impl Rules<Piece> for PieceRules {
    fn validate(&self, piece: &Piece) -> Result<(), Fault> {
        let debt = || Fault::new(FaultKind::Invariant, "below zero").in_field("gold");
        if piece.gold < 0 { Err(debt()) } else { Ok(()) }
    }
}

impl ChunkRules<Piece> for PieceRules {
    fn links(&self, _: &Key, piece: &Piece, links: &mut Links) -> Result<(), Fault> {
        piece.scope.iter().for_each(|scope| links.scope(scope));
        links.owns("sword", piece.swords.iter().copied());
        piece.next_sword.iter().for_each(|&next| links.next_id("sword", next));
        piece.needs.iter().for_each(|key| links.refers_to(key.clone()));
        piece.holds.iter().for_each(|key| links.holds(key.clone()));
        piece.held_by.iter().for_each(|key| links.held_by(key.clone()));
        piece.events.iter().for_each(|&(first, end)| links.events(first..end));
        Ok(())
    }
}

pub(crate) fn at(name: impl std::fmt::Display) -> Key {
    Key::location(name)
}

pub(crate) fn options(disk: &SimDisk) -> Options {
    World::on(disk.clone()).kind::<Tile>().kind_with::<Piece>(PieceRules)
}

pub(crate) fn games(disk: &SimDisk) -> Options<InSlots> {
    World::in_slots(&Slots::on(disk.clone())).kind::<Tile>().kind_with::<Piece>(PieceRules)
}

pub(crate) fn open(disk: &SimDisk) -> World {
    options(disk).open().unwrap().0
}

/// Commits these tiles, and returns the name of the new generation's file.
pub(crate) fn commit(world: &mut World, tiles: &[(&str, &str)]) -> String {
    for (name, text) in tiles {
        world.put(at(name), Tile((*text).to_owned())).unwrap();
    }
    format!("{}.gen", world.commit().unwrap().generation.unwrap())
}

pub(crate) fn tiles(view: &View) -> BTreeMap<Key, String> {
    let read = |key: Key| (key.clone(), view.read::<Tile>(&key).unwrap().unwrap().into_inner().0);
    view.stubs().into_iter().map(|stub| read(stub.key)).collect()
}

pub(crate) fn tile(view: &View, name: &str) -> String {
    view.read::<Tile>(&at(name)).unwrap().unwrap().into_inner().0
}

/// Text that compresses to about `len` times three quarters.
pub(crate) fn noise(seed: u64, len: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.alphanumeric()).collect()
}

/// Chunks that are alike, and enough of them for a dictionary.
pub(crate) fn fill_with_prose(world: &mut World) {
    let words: Vec<_> = (0..200).map(|word| noise(word, 12)).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for name in 0..300 {
        let text = (0..160).map(|_| words[random.usize(..words.len())].as_str()).collect();
        world.put(at(name), Tile(text)).unwrap();
    }
    world.commit().unwrap();
}

/// Flips a bit of the first place where the file holds `needle`. Short chunks are stored as they are.
pub(crate) fn rot(disk: &SimDisk, file: &str, needle: &str) {
    let mut bytes = disk.get(file).unwrap();
    let place = bytes.windows(needle.len()).position(|it| it == needle.as_bytes()).unwrap();
    bytes[place] ^= 1;
    disk.put(file, bytes);
}

/// Cuts the parity off a file, which leaves it as Savestone 0.1.0 would have.
pub(crate) fn strip_parity(disk: &SimDisk, file: &str) {
    let bytes = disk.get(file).unwrap();
    let footer = bytes.last_chunk::<16>().unwrap();
    let pack_bytes = u64::from_le_bytes(*footer.first_chunk().unwrap());
    disk.put(file, &bytes[..pack_bytes.try_into().unwrap()]);
}

pub(crate) fn rot_beyond_healing(disk: &SimDisk, file: &str, needle: &str) {
    strip_parity(disk, file);
    rot(disk, file, needle);
}

pub(crate) fn packs(disk: &SimDisk) -> Vec<String> {
    disk.files()
        .into_keys()
        .filter(|name| name.ends_with(".gen") || name.ends_with(".part"))
        .collect()
}
