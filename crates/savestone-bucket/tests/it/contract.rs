//! A bucket does what a folder does.

use std::io::ErrorKind;

use savestone_disk::{Disk, check_contract};
use savestone_region::{Details, World};
use savestone_slots::{Error, Slots};

use crate::game::{Field, fill, key, open, play, saved_turn, stored_turn, turn_of};
use crate::mock::{Mock, Request};

#[test]
fn the_contract_holds_with_any_cache() {
    for cache_bytes in [0, 100_000, 64 << 20] {
        check_contract(&Mock::default().bucket().with_cache_bytes(cache_bytes)).unwrap();
    }
}

#[test]
fn any_range_reads_as_it_was_written() {
    let (mock, mut random) = (Mock::default(), fastrand::Rng::with_seed(1));
    let bytes: Vec<_> = (0..9_000_001).map(|_| random.u8(..)).collect();
    mock.bucket().create("a", &[&bytes]).unwrap();
    for cache_bytes in [0, 1 << 20, 64 << 20] {
        let file = mock.bucket().with_cache_bytes(cache_bytes).open("a").unwrap();
        let mut ranges = Vec::from_iter((0..100).map(|_| {
            let start = random.usize(..bytes.len());
            start..bytes.len().min(start + random.usize(..200_000))
        }));
        ranges.push(0..bytes.len());
        for range in ranges {
            let mut read = vec![0; range.len()];
            file.read_at(range.start as u64, &mut read).unwrap();
            assert!(read == bytes[range]);
        }
    }
}

#[test]
fn slots_keep_their_backup_and_their_writer_from_server_to_server() {
    let mock = Mock::default();
    Slots::on(mock.bucket()).save("hero", &Field::small(1)).unwrap();
    let slots = Slots::on(mock.bucket());
    slots.load::<Field>("hero").unwrap();
    slots.save("hero", &Field::small(2)).unwrap();

    assert_eq!(saved_turn(&mock.bucket()), 2);
    let files = Slots::on(mock.bucket()).files().unwrap();
    assert_eq!(Vec::from_iter(files.iter().map(|it| &it.file_name)), ["hero.sav", "hero.sav.bak"]);
    let writer = |at: usize| files[at].header.as_ref().unwrap().lineage.id.writer;
    assert_eq!(writer(0), writer(1));

    slots.delete("hero").unwrap();
    assert!(matches!(Slots::on(mock.bucket()).load::<Field>("hero"), Err(Error::NotFound)));
}

#[test]
fn saved_games_that_are_worlds_move_from_server_to_server() {
    let mock = Mock::default();
    let games = || World::in_slots(&Slots::on(mock.bucket())).kind::<Field>();
    let mut world = games().new_game();
    fill(&mut world, 0, 2..100, 2000);
    play(&mut world, 1).unwrap();
    world.save_as("early", &Details::default()).unwrap();
    play(&mut world, 2).unwrap();
    world.save_as("late", &Details::default()).unwrap();
    play(&mut world, 3).unwrap();
    drop(world);

    let (early, late) = (games().load("early").unwrap().0, games().load_latest().unwrap().0);
    assert_eq!((turn_of(&early.view()), turn_of(&late.view())), (1, 2));
    assert_eq!(*late.view().read::<Field>(&key(50)).unwrap().unwrap(), Field::of(0, 50, 2000));
    assert!(late.view().verify().is_empty());
}

#[test]
fn a_reader_that_stays_open_sees_each_commit() {
    let mock = Mock::default();
    let (mut world, reader) = (open(&mock.bucket()), mock.bucket().read_only());
    for turn in 1..6 {
        play(&mut world, turn).unwrap();
        assert_eq!(stored_turn(&reader), turn);
    }
}

#[test]
fn a_read_only_bucket_writes_nothing() {
    let mock = Mock::default();
    let link = mock.link();
    let reader = link.bucket().read_only();
    assert!(Slots::on(reader.clone()).list().unwrap().is_empty());
    assert_eq!(reader.lock("a").unwrap_err().kind(), ErrorKind::ReadOnlyFilesystem);
    assert_eq!(mock.keys(), [""; 0]);

    Slots::on(mock.bucket()).save("hero", &Field::small(1)).unwrap();
    link.take_log();
    assert_eq!(saved_turn(&reader), 1);
    let refused = Slots::on(reader.clone()).save("hero", &Field::small(2));
    assert!(matches!(refused, Err(Error::Unwritable(_))), "{refused:?}");
    assert_eq!(reader.remove("hero.sav").unwrap_err().kind(), ErrorKind::ReadOnlyFilesystem);
    let reads = link.take_log();
    assert!(
        reads.iter().all(|it| matches!(it, Request::ReadIndex | Request::ReadBlob)),
        "{reads:?}"
    );
}

#[test]
fn prefixes_are_apart_even_one_inside_another() {
    let (mock, paths) = (Mock::default(), ["a/b", "a", "ab", "50% 存档"]);
    let child = |path| mock.bucket().child(path).unwrap();
    let mut worlds = paths.map(|path| open(&child(path)));
    (1..).zip(&mut worlds).for_each(|(turn, world)| play(world, turn).unwrap());
    assert_eq!(paths.map(|path| stored_turn(&child(path))), [1, 2, 3, 4]);
    assert_eq!(mock.bucket().child("../a").unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[test]
fn it_works_inside_any_tokio_runtime() {
    use tokio::runtime::Builder;
    for mut builder in [Builder::new_current_thread(), Builder::new_multi_thread()] {
        let runtime = builder.build().unwrap();
        let task = runtime.spawn(async {
            let mock = Mock::default();
            play(&mut open(&mock.bucket()), 7).unwrap();
            stored_turn(&mock.bucket())
        });
        assert_eq!(runtime.block_on(task).unwrap(), 7);
    }
}
