//! Worlds whose chunks are in both spellings.

use savestone_disk::SimDisk;
use savestone_region::{Key, Spelling, View};

use crate::game::*;

fn spellings(view: &View) -> Vec<Spelling> {
    view.stubs().into_iter().map(|stub| stub.spelling).collect()
}

#[test]
fn a_world_may_mix_them_and_keeps_its_digest() {
    let (mixed, binary) = (SimDisk::new(), SimDisk::new());
    commit(&mut open(&binary), &[("a", "ash"), ("b", "birch")]);
    commit(&mut options(&mixed).with_spelling(Spelling::Json).open().unwrap().0, &[("a", "ash")]);
    let mut world = open(&mixed);
    commit(&mut world, &[("b", "birch")]);
    world.compact().unwrap();

    let (mixed, binary) = (options(&mixed).view().unwrap().0, options(&binary).view().unwrap().0);
    assert_eq!(spellings(&mixed), [Spelling::Json, Spelling::Binary]);
    assert_eq!(spellings(&binary), [Spelling::Binary; 2]);
    assert_eq!((mixed.digest(), tiles(&mixed)), (binary.digest(), tiles(&binary)));
    assert_eq!(binary.json(&at("a")).unwrap().unwrap(), r#""ash""#);
}

#[test]
fn the_json_of_a_binary_chunk_changes_nothing() {
    let mut world = open(&SimDisk::new());
    commit(&mut world, &[("a", "ash")]);
    world.import(at("a"), r#" "ash" "#.into()).unwrap();
    assert_eq!(world.commit().unwrap().written, 0);
    world.import(at("a"), r#""alder""#.into()).unwrap();
    assert_eq!((world.commit().unwrap().written, tile(&world.view(), "a")), (1, "alder".into()));
}

#[test]
fn sealed_events_may_change_their_spelling_and_nothing_else() {
    let disk = SimDisk::new();
    let segment =
        |first, gold| Piece { events: Some((first, first + 5)), gold, ..Piece::default() };
    let mut world = options(&disk).with_spelling(Spelling::Json).open().unwrap().0;
    [0, 5].into_iter().for_each(|first| world.put(Key::events(first), segment(first, 1)).unwrap());
    world.commit().unwrap();
    drop(world);

    let mut world = open(&disk);
    world.put(Key::events(0), segment(0, 1)).unwrap();
    assert_eq!(world.commit().unwrap().written, 1);
    world.put(Key::events(0), segment(0, 2)).unwrap();
    assert!(matches!(world.commit(), Err(savestone_region::Error::Sealed(_))));
}

#[test]
fn a_chunk_that_fits_the_limit_only_as_json_is_stored_so() {
    let mut limits = savestone_region::Limits::default();
    limits.max_chunk_bytes = 20;
    let mut world = options(&SimDisk::new()).with_limits(limits).open().unwrap().0;
    commit(&mut world, &[("a", "ash")]);
    assert_eq!(spellings(&world.view()), [Spelling::Json]);
}

#[test]
fn a_damaged_sealed_segment_is_mended_by_its_events_in_the_other_spelling() {
    let segment = |first| Piece { events: Some((first, first + 5)), ..Piece::default() };
    for stored in [Spelling::Json, Spelling::Binary] {
        let disk = SimDisk::new();
        let mut world = options(&disk).with_spelling(stored).open().unwrap().0;
        [0, 5].into_iter().for_each(|first| world.put(Key::events(first), segment(first)).unwrap());
        let (file, json) = (commit(&mut world, &[]), world.view().json(&Key::events(0)).unwrap());
        drop(world);
        // The start of the first zstd frame.
        strip_parity(&disk, &file);
        let mut bytes = disk.get(&file).unwrap();
        let frame = bytes.windows(4).position(|it| it == b"\x28\xb5\x2f\xfd").unwrap();
        bytes[frame] ^= 1;
        disk.put(&file, bytes);

        let mut world = open(&disk);
        assert!(world.view().json(&Key::events(0)).is_err());
        match stored {
            Spelling::Json => world.put(Key::events(0), segment(0)).unwrap(),
            Spelling::Binary => world.import(Key::events(0), json.clone().unwrap()).unwrap(),
        }
        world.commit().unwrap();
        assert_eq!(world.view().json(&Key::events(0)).unwrap(), json);
    }
}
