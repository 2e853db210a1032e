//! The little game that the tests save.

use std::ops::Range;

use savestone_bucket::Bucket;
use savestone_migrate::record;
use savestone_region::{Error, Key, Options, StoreError, View, World};
use savestone_slots::Slots;
use serde::{Deserialize, Serialize};

#[record(kind = "field")]
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) turn: u64,
    /// It does not compress, so a test can choose the size of its files.
    noise: String,
}

impl Field {
    pub(crate) fn small(turn: u64) -> Self {
        Self::of(turn, 0, 10)
    }

    pub(crate) fn of(turn: u64, place: u64, letters: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(turn << 32 | place);
        Self { turn, noise: (0..letters).map(|_| random.alphanumeric()).collect() }
    }
}

pub(crate) fn key(place: u64) -> Key {
    Key::location(place)
}

pub(crate) fn options(bucket: &Bucket) -> Options {
    World::on(bucket.clone()).kind::<Field>()
}

/// Opens the world, which must have nothing to report.
#[track_caller]
pub(crate) fn open(bucket: &Bucket) -> World {
    let (world, report) = options(bucket).open().unwrap();
    assert_eq!((report.notices, report.forks), (vec![], vec![]));
    world
}

pub(crate) fn fill(world: &mut World, turn: u64, places: Range<u64>, letters: usize) {
    places.for_each(|place| world.put(key(place), Field::of(turn, place, letters)).unwrap());
}

/// Commits `turn` in two chunks.
pub(crate) fn play(world: &mut World, turn: u64) -> Result<(), Error> {
    fill(world, turn, 0..2, 10);
    world.commit().map(drop)
}

/// The turn that both chunks are at.
#[track_caller]
pub(crate) fn turn_of(view: &View) -> u64 {
    let [first, second] = [0, 1].map(|it| view.read::<Field>(&key(it)).unwrap().unwrap().turn);
    assert_eq!(first, second);
    first
}

/// The turn that a reader finds, with nothing to report.
#[track_caller]
pub(crate) fn stored_turn(bucket: &Bucket) -> u64 {
    let (view, report) = options(bucket).view().unwrap();
    assert_eq!((report.notices, report.forks), (vec![], vec![]));
    turn_of(&view)
}

/// The turn in the slot `hero`.
#[track_caller]
pub(crate) fn saved_turn(bucket: &Bucket) -> u64 {
    let (field, report) = Slots::on(bucket.clone()).load::<Field>("hero").unwrap();
    assert!(report.recovered.is_none(), "{report:?}");
    field.turn
}

#[track_caller]
pub(crate) fn store_error<T>(result: Result<T, Error>) -> StoreError {
    match result.map(drop) {
        Err(Error::Store(error) | Error::Chunk { cause: error, .. }) => error,
        other => panic!("{other:?}"),
    }
}
