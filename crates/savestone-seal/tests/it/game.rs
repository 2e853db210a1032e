//! A small game, and ways to look at what it has stored.

use std::collections::BTreeMap;
use std::io;

use savestone_disk::{Disk, SimDisk};
use savestone_migrate::record;
use savestone_region::{Error as WorldError, Key, Options, View, World};
use savestone_seal::{SealKey, Sealed};
use savestone_slots::{Details, Slots};
use serde::{Deserialize, Serialize};

pub(crate) const TITLE: &str = "The old mill";
pub(crate) const HEADER_BYTES: usize = 62;
pub(crate) const STORED_SEGMENT_BYTES: usize = 2064;

#[record(kind = "hero")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hero {
    pub(crate) gold: u32,
}

#[record(kind = "town")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Town {
    soil: Vec<u64>,
}

pub(crate) fn key(number: u8) -> SealKey {
    SealKey::new(&[number; 32])
}

pub(crate) fn sealed(disk: &SimDisk, number: u8) -> Sealed {
    Sealed::new(disk.clone(), key(number))
}

pub(crate) fn place(number: u64) -> Key {
    Key::location(format!("riverside-{number}"))
}

/// About a kilobyte that does not compress.
pub(crate) fn town(seed: u64) -> Town {
    let mut random = fastrand::Rng::with_seed(seed);
    Town { soil: (0..125).map(|_| random.u64(..)).collect() }
}

pub(crate) fn world_on(disk: impl Disk) -> Options {
    World::on(disk).kind::<Town>()
}

/// Commits a world of this many towns.
pub(crate) fn found_world(disk: impl Disk, towns: u64) {
    let (mut world, _) = world_on(disk).open().unwrap();
    (0..towns).for_each(|number| world.put(place(number), town(number)).unwrap());
    world.set_details(Details::titled(TITLE));
    world.commit().unwrap();
}

/// How many of the towns read. Each of those must be right, and the others must be damaged.
pub(crate) fn towns_read(view: &View, towns: u64) -> u64 {
    let reads = |number: &u64| match view.read::<Town>(&place(*number)) {
        Ok(read) => {
            assert_eq!(read.unwrap().into_inner(), town(*number));
            true
        }
        Err(WorldError::Chunk { cause: savestone_slots::Error::Damaged(_), .. }) => false,
        Err(error) => panic!("{error}"),
    };
    (0..towns).filter(reads).count() as u64
}

/// Saves the slot `quick` twice, makes an autosave, and saves a world as `sandbox`.
pub(crate) fn play(disk: impl Disk) {
    let (slots, details) = (Slots::on(disk), Details::titled(TITLE));
    slots.autosave("auto", &Hero { gold: 0 }, &details).unwrap();
    (1..=2).for_each(|gold| drop(slots.save_with("quick", &Hero { gold }, &details).unwrap()));
    let mut world = World::in_slots(&slots).kind::<Town>().new_game();
    world.put(place(0), town(0)).unwrap();
    world.save_as("sandbox", &details).unwrap();
}

pub(crate) fn read(disk: &dyn Disk, name: &str) -> io::Result<Vec<u8>> {
    let file = disk.open(name)?;
    let mut bytes = vec![0; file.len().try_into().unwrap()];
    file.read_at(0, &mut bytes).map(|()| bytes)
}

/// The content of each file but the temporaries.
pub(crate) fn contents(disk: &dyn Disk) -> BTreeMap<String, Vec<u8>> {
    let names = disk.list().unwrap().into_iter().map(|it| it.name.into_string().unwrap());
    let names = names.filter(|name| !savestone_disk::is_temporary(name));
    names.map(|name| (name.clone(), read(disk, &name).expect(&name))).collect()
}

pub(crate) fn largest_file(disk: &SimDisk) -> (String, Vec<u8>) {
    disk.files().into_iter().max_by_key(|(_, bytes)| bytes.len()).unwrap()
}

/// A copy of `disk` in which the file `name` has been edited.
pub(crate) fn edited(disk: &SimDisk, name: &str, edit: impl FnOnce(&mut Vec<u8>)) -> SimDisk {
    let (copy, mut bytes) = (disk.fork(), disk.get(name).unwrap());
    edit(&mut bytes);
    copy.put(name, bytes);
    copy
}
