//! Objects that someone else has changed.

use std::fs;
use std::io::ErrorKind;

use savestone_disk::Disk;
use savestone_region::{StoreError, World};
use savestone_slots::Slots;

use crate::game::{Field, open, options, play, store_error, turn_of};
use crate::mock::{INDEX, LEASE, Mock};

fn played() -> Mock {
    let mock = Mock::default();
    let mut world = open(&mock.bucket());
    (1..=2).for_each(|turn| play(&mut world, turn).unwrap());
    mock
}

/// Neither a world nor slots take the prefix for an empty one, and nothing is stored.
#[track_caller]
fn assert_refused(mock: &Mock, cause: &str) {
    let (bucket, before) = (mock.bucket(), mock.blobs());
    let slots = Slots::on(bucket.clone());
    for error in [
        store_error(options(&bucket).open()),
        store_error(options(&bucket).view()),
        slots.load::<Field>("hero").unwrap_err(),
        slots.save("hero", &Field::small(1)).unwrap_err(),
    ] {
        assert!(matches!(error, StoreError::Unreadable(_)), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(mock.blobs(), before);
}

#[test]
fn a_damaged_index_is_never_an_empty_world() {
    let mock = played();
    let index = mock.get(INDEX);
    for at in 0..index.len() {
        let mut flipped = index.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped[..], &index[..at]] {
            mock.put(INDEX, damaged);
            assert_refused(&mock, "is damaged");
            assert_eq!(mock.get(INDEX), damaged);
        }
    }
}

#[test]
fn a_missing_index_is_never_an_empty_world() {
    let mock = played();
    mock.delete(INDEX);
    assert_refused(&mock, "`savestone-index` is missing");
}

#[test]
fn without_its_index_a_world_is_recovered_as_the_manual_says() {
    let (mock, folder) = (played(), tempfile::tempdir().unwrap());
    for key in mock.blobs() {
        fs::write(folder.path().join(key.split_once('_').unwrap().1), mock.get(&key)).unwrap();
    }
    assert_eq!(turn_of(&World::at(&folder).kind::<Field>().view().unwrap().0), 2);
}

#[test]
fn a_folder_that_was_copied_in_by_another_tool_is_never_an_empty_world() {
    let mock = Mock::default();
    mock.put("saves/hero.sav", b"a save");
    assert_refused(&mock, "a prefix of their own");
}

#[test]
fn an_index_from_a_later_release_is_not_called_damaged() {
    let (mock, covered) = (played(), b"savestone-index\x02 and anything");
    mock.put(INDEX, &[&covered[..], &crc32fast::hash(covered).to_le_bytes()].concat());
    assert_refused(&mock, "a later release");
}

#[test]
fn a_lost_or_cut_object_is_damage_and_leads_to_the_generation_before() {
    let harms: [fn(&Mock, &str); 3] = [
        |mock, key| mock.delete(key),
        |mock, key| mock.put(key, &mock.get(key)[..40]),
        |mock, key| mock.put(key, b""),
    ];
    for harm in harms {
        let mock = played();
        let newest =
            mock.blobs().into_iter().max_by_key(|key| key.split_once('_').unwrap().1.to_owned());
        harm(&mock, &newest.unwrap());
        let (world, report) = options(&mock.bucket()).open().unwrap();
        assert_eq!(turn_of(&world.view()), 1);
        assert!(report.recovered.is_some());
    }
}

#[test]
fn the_first_format_of_the_index_opens() {
    let mock = Mock::default();
    mock.put(INDEX, include_bytes!("frozen/savestone-index"));
    mock.put(include_str!("frozen/key-of-the-blob").trim(), b"a file");
    let bucket = mock.bucket();
    let read = |name| {
        let (file, mut bytes) = (bucket.open(name).unwrap(), [0; 6]);
        file.read_at(0, &mut bytes).map(|()| bytes).unwrap()
    };
    assert_eq!([read("存档.sav"), read("hint")], [*b"a file", *b"a hint"]);
    assert_eq!(bucket.lock("lock").unwrap_err().kind(), ErrorKind::WouldBlock);
    mock.pass(10 * LEASE);
    drop(bucket.lock("lock").unwrap());
    assert_eq!(mock.blobs().len(), 1);
}
