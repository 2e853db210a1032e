//! Objects that nothing names go, and no others.

use std::thread;
use std::time::Duration;

use savestone_disk::Disk;
use savestone_region::StoreError;

use crate::game::{Field, fill, key, open, options, play, store_error, stored_turn};
use crate::mock::{Fault, Mock, Request};

const GRACE: Duration = Duration::from_secs(601);

/// Lets `time` pass, and has two servers start and stop. The second learns the time from the first.
fn visit_after(mock: &Mock, time: Duration) {
    mock.pass(time);
    (0..2).for_each(|_| drop(mock.bucket().lock("lock").unwrap()));
}

#[test]
fn replaced_files_and_a_killed_writers_go_after_the_grace() {
    let mock = Mock::default();
    let link = mock.link();
    let mut world = open(&link.bucket());
    (1..=10).for_each(|turn| play(&mut world, turn).unwrap());
    link.follow(|request| (request != Request::WriteBlob).then_some(Fault::Dropped));
    play(&mut world, 11).unwrap_err();
    drop(world);
    mock.put("saves/savestone-files/notes.txt", b"someone else's");

    visit_after(&mock, GRACE);
    visit_after(&mock, GRACE / 2);
    assert_eq!(mock.blobs().len(), 12);
    visit_after(&mock, GRACE);
    let generations = mock.bucket().list().unwrap().len() - ["CURRENT"].len();
    assert_eq!((generations, mock.blobs().len()), (4, 5));
    assert_eq!(stored_turn(&mock.bucket()), 10);
}

#[test]
fn a_reader_has_the_grace_and_is_then_told_to_open_again() {
    let mock = Mock::default();
    let mut world = open(&mock.bucket());
    fill(&mut world, 0, 0..200, 2000);
    world.commit().unwrap();
    let (view, _) = options(&mock.bucket().with_cache_bytes(0)).view().unwrap();
    fill(&mut world, 1, 0..200, 2000);
    (1..6).for_each(|turn| play(&mut world, turn).unwrap());
    drop(world);

    visit_after(&mock, GRACE);
    assert_eq!(view.read::<Field>(&key(100)).unwrap().unwrap().turn, 0);
    visit_after(&mock, GRACE);
    let error = store_error(view.read::<Field>(&key(100)));
    assert!(matches!(error, StoreError::Unreadable(_)), "{error}");
    assert!(error.to_string().contains("open the saves again"), "{error}");
}

#[test]
fn a_running_server_sweeps_but_spares_what_it_has_open_or_is_about_to_publish() {
    let mock = Mock::default();
    let link = mock.link();
    let bucket = link.bucket().with_lease(Duration::from_millis(30)).with_cache_bytes(0);
    let _lock = bucket.lock("lock").unwrap();
    ["open", "garbage"].iter().for_each(|name| bucket.create(name, &[b"bytes"]).unwrap());
    bucket.sync().unwrap();
    let held = bucket.open("open").unwrap();
    ["open", "garbage"].iter().for_each(|name| bucket.remove(name).unwrap());
    bucket.sync().unwrap();
    bucket.create("unsynced", &[b"bytes"]).unwrap();

    let has = |name| mock.blobs().iter().any(|key| key.ends_with(name));
    let mut polls = (0..10_000).inspect(|_| {
        mock.pass(GRACE);
        // Reading a write back is what tells the server that the store's clock has jumped.
        link.follow(|request| (request == Request::WriteIndex).then_some(Fault::AnswerLost));
        thread::sleep(Duration::from_millis(5));
    });
    assert!(polls.any(|_| has("unsynced")));
    mock.put(&format!("saves/savestone-files/{:032}_later", 1), b"");
    assert!(polls.any(|_| !has("garbage") && !has("later")));

    bucket.sync().unwrap();
    for file in [held, mock.bucket().open("unsynced").unwrap()] {
        file.read_at(0, &mut [0; 5]).unwrap();
    }
}
