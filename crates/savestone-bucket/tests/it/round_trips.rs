//! How many requests each job makes, and how many of them wait for one another.

use std::thread;

use savestone_disk::Disk;
use savestone_region::{Details, World};
use savestone_slots::Slots;

use crate::game::{Field, fill, key, open, options, play};
use crate::mock::{Fault, Mock, Request};

#[test]
fn a_commit_takes_two_even_in_many_files() {
    let link = Mock::default().link();
    let mut world = options(&link.bucket()).part_bytes(100_000).open().unwrap().0;
    play(&mut world, 0).unwrap();
    for turn in 1..10 {
        link.in_rounds(&[1, 1], || play(&mut world, turn).unwrap());
    }
    fill(&mut world, 0, 2..7, 80_000);
    link.in_rounds(&[5, 1], || world.commit().unwrap());
}

#[test]
fn a_commit_waits_for_no_distant_file_to_compare_or_to_compact() {
    let (mock, turn_at) = (Mock::default(), |place| u64::from(place % 5 != 0));
    let mut world = open(&mock.bucket());
    fill(&mut world, 0, 0..50, 20_000);
    world.commit().unwrap();
    drop(world);

    let link = mock.link();
    let mut world = open(&link.bucket());
    link.follow(|request| (request == Request::ReadBlob).then_some(Fault::Stuck));
    // One chunk is put as it is stored, and the first file is left mostly waste.
    fill(&mut world, 0, 25..26, 20_000);
    for place in (0..50).filter(|place| turn_at(*place) == 1) {
        world.put(key(place), Field::of(1, place, 10_000)).unwrap();
    }
    world.commit().unwrap();
    assert!(!link.take_log().contains(&Request::TimedOut));

    let (view, _) = options(&mock.bucket()).view().unwrap();
    for place in 0..50 {
        assert_eq!(view.read::<Field>(&key(place)).unwrap().unwrap().turn, turn_at(place));
    }
}

#[test]
fn pruning_reads_no_file_that_the_writer_has_had_open() {
    let link = Mock::default().link();
    let bucket = link.bucket().with_cache_bytes(0);
    let mut world = options(&bucket).part_bytes(1).open().unwrap().0;
    (0..10).for_each(|turn| play(&mut world, turn).unwrap());
    assert!(!link.take_log().contains(&Request::ReadBlob));
    assert!(bucket.list().unwrap().len() < 10);
}

#[test]
fn a_hundred_worlds_commit_in_the_same_two() {
    let link = Mock::default().link();
    let root = link.bucket();
    let mut worlds = Vec::from_iter((0..100).map(|it| open(&root.child(&it.to_string()).unwrap())));
    link.in_rounds(&[100, 100], || {
        thread::scope(|scope| {
            worlds.iter_mut().for_each(|world| drop(scope.spawn(|| play(world, 1).unwrap())));
        });
    });
}

#[test]
fn opening_takes_four_and_a_chunk_one_and_then_none() {
    const FILES: usize = 4;
    let mock = Mock::default();
    let mut world = open(&mock.bucket());
    for file in 0..FILES as u64 {
        fill(&mut world, 0, file * 5000..(file + 1) * 5000, 30);
        world.commit().unwrap();
    }
    drop(world);

    let link = mock.link();
    let dictionaries = mock.blobs().len() - FILES;
    // The index and two tests of the store; the lease; both ends of each file; their indexes.
    let rounds = [3, 1, 2 * FILES + dictionaries, FILES];
    let mut world = link.in_rounds(&rounds, || open(&link.bucket()));
    let view = world.view();
    link.in_rounds(&[1], || view.read::<Field>(&key(7000)).unwrap().unwrap());
    link.in_rounds(&[], || view.read::<Field>(&key(7000)).unwrap().unwrap());
    link.in_rounds(&[1, 1], || play(&mut world, 1).unwrap());
}

#[test]
fn a_slot_takes_four_and_two_when_reserved() {
    let link = Mock::default().link();
    let bucket = link.bucket();
    let slots = Slots::on(bucket.clone());
    slots.save("hero", &Field::small(0)).unwrap();
    link.in_rounds(&[1, 1, 1, 1], || slots.save("hero", &Field::small(1)).unwrap());

    let _reservation = bucket.reserve().unwrap();
    link.in_rounds(&[1, 1], || slots.save("hero", &Field::small(2)).unwrap());
    let mut world = World::in_slots(&slots).kind::<Field>().new_game();
    for turn in 0..4 {
        fill(&mut world, turn, 0..2, 10);
        link.in_rounds(&[2, 1], || world.save_as("world", &Details::default()).unwrap());
    }
}

#[test]
fn a_load_menu_takes_two() {
    let mock = Mock::default();
    let slots = Slots::on(mock.bucket());
    (0..20)
        .for_each(|turn| drop(slots.save(&format!("hero {turn}"), &Field::small(turn)).unwrap()));
    let link = mock.link();
    assert_eq!(link.in_rounds(&[1, 20], || Slots::on(link.bucket()).list().unwrap()).len(), 20);
}

#[test]
fn a_scan_takes_ever_longer_strides_and_the_cache_is_bounded() {
    let (mock, len) = (Mock::default(), 8_u64 << 20);
    mock.bucket().create("a", &[&vec![1; 8 << 20]]).unwrap();
    for (cache_bytes, fits) in [(2 * len, true), (len / 2 + len / 4, false)] {
        let link = mock.link();
        let file = link.bucket().with_cache_bytes(cache_bytes).open("a").unwrap();
        let scan = || {
            (0..len).step_by(4096).for_each(|at| file.read_at(at, &mut [0; 4096]).unwrap());
            link.take_log().len()
        };
        assert!(scan() < 16);
        assert_eq!(scan() == 0, fits);
    }
}

#[test]
fn compaction_keeps_up_even_when_each_server_commits_once_and_reads_whole_files() {
    let (mock, mut random) = (Mock::default(), fastrand::Rng::with_seed(1));
    let mut world = open(&mock.bucket());
    fill(&mut world, 0, 0..200, 4000);
    let whole = world.commit().unwrap().file_bytes;
    drop(world);
    for turn in 1..30 {
        let link = mock.link();
        let bucket = link.bucket();
        let mut world = open(&bucket);
        for place in (0..80).map(|_| random.u64(..200)) {
            fill(&mut world, turn, place..place + 1, 4000);
        }
        link.take_log();
        world.commit().unwrap();
        let reads = link.take_log().into_iter().filter(|it| *it == Request::ReadBlob).count();
        let files = bucket.list().unwrap();
        assert!(reads <= files.len(), "{reads}");
        let len = |name: &str| bucket.open(name).unwrap().len();
        let stored: u64 = files.iter().map(|it| len(it.name.to_str().unwrap())).sum();
        assert!(stored < 6 * whole, "{stored} of {whole} at turn {turn}");
    }
}
