//! What a small commit writes, and what views hold on to.

use std::io;
use std::sync::Arc;

use savestone_disk::{Disk, DiskFile, Entry, Lock, SimDisk};
use savestone_region::{Details, Key, World};

use crate::game::{Piece, Tile, at, commit, noise, open, options, tiles};

#[test]
fn long_links_are_not_taken_for_waste() {
    let mut world = open(&SimDisk::new());
    let piece = |name: u64, gold| Piece {
        scope: Some("5f0c1d9e-7a55-4b52-9d0e-3c1f6a2b8e47".into()),
        needs: (1..=4).map(|step| at((name + step) % 4000)).collect::<Vec<Key>>(),
        gold,
        ..Piece::default()
    };
    (0..4000).for_each(|name| world.put(at(name), piece(name, 0)).unwrap());
    world.commit().unwrap();
    for name in 0..5 {
        world.put(at(name), piece(name, 1)).unwrap();
        let written = world.commit().unwrap().file_bytes;
        assert!(written < 3000, "{written}");
    }
}

#[test]
fn a_thumbnail_is_written_only_when_it_changes() {
    let disk = SimDisk::new();
    let details = |title: &str, seed| Details {
        thumbnail: noise(seed, 100_000).into_bytes(),
        ..Details::titled(title)
    };
    let written =
        [("one", 1), ("two", 1), ("two", 1), ("two", 2), ("three", 2)].map(|(title, seed)| {
            let mut world = open(&disk);
            world.set_details(details(title, seed));
            world.put(at("a"), Tile(noise(disk.counters().bytes_written, 9))).unwrap();
            let bytes = world.commit().unwrap().file_bytes;
            assert_eq!(options(&disk).view().unwrap().0.details().unwrap(), details(title, seed));
            bytes > 3000
        });
    assert_eq!(written, [true, false, false, true, false]);
}

/// A disk whose `handles` has one more holder for each open file.
#[derive(Debug)]
struct Counting {
    disk: SimDisk,
    handles: Arc<()>,
}

#[derive(Debug)]
struct Counted(Box<dyn DiskFile>, #[expect(dead_code, reason = "it is only counted")] Arc<()>);

impl DiskFile for Counted {
    fn len(&self) -> u64 {
        self.0.len()
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.0.read_at(offset, into)
    }
}

impl Disk for Counting {
    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        Ok(Box::new(Counted(self.disk.open(name)?, self.handles.clone())))
    }

    fn create(&self, name: &str, parts: &[&[u8]]) -> io::Result<()> {
        self.disk.create(name, parts)
    }

    fn write_hint(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.disk.write_hint(name, bytes)
    }

    fn list(&self) -> io::Result<Vec<Entry>> {
        self.disk.list()
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.disk.rename(from, to)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.disk.remove(name)
    }

    fn sync(&self) -> io::Result<()> {
        self.disk.sync()
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        self.disk.lock(name)
    }
}

#[test]
fn views_that_are_held_through_many_commits_leave_most_handles_to_the_game() {
    let (disk, handles) = (SimDisk::new(), Arc::new(()));
    let counting = Counting { disk: disk.clone(), handles: handles.clone() };
    let (mut world, _) = World::on(counting).kind::<Tile>().open().unwrap();
    let (mut views, mut most) = (Vec::new(), 0);
    for round in 0..300 {
        commit(&mut world, &[(&(round % 100).to_string(), &noise(round, 90_000))]);
        views.extend([99, 199].contains(&round).then(|| world.view()));
        most = most.max(Arc::strong_count(&handles) - 1);
    }
    assert!((100..128).contains(&most), "{most}");
    assert_eq!(tiles(&views[0])[&at(7)], noise(7, 90_000));
    assert_eq!(tiles(&views[1])[&at(7)], noise(107, 90_000));

    drop(views);
    commit(&mut world, &[("0", "small")]);
    assert!(disk.files().len() < 110, "{}", disk.files().len());
}
