//! Small damage to any file is undone from its parity, reported, and mended.

use std::collections::BTreeMap;

use savestone_disk::SimDisk;
use savestone_region::{Damage, Details, Key, Notice, StoreError};

use crate::game::{
    Tile, at, commit, fill_with_prose, games, noise, open, options, packs, rot, tile, tiles,
};

const SECTOR_BYTES: usize = 4096;

/// `bytes` with the one at `place` flipped, cut, and preceded by another.
fn with_one_bad_byte(bytes: &[u8], place: usize) -> [Vec<u8>; 3] {
    let (before, byte, after) = (&bytes[..place], bytes[place], &bytes[place + 1..]);
    [&[byte ^ 0x10][..], &[], &[0x5a, byte]].map(|middle| [before, middle, after].concat())
}

/// Checks that the world opens whole with `damaged` as its file `name`, that this is reported, and
/// that the next commit brings the file back as it was.
fn assert_heals(disk: &SimDisk, name: &str, damaged: Vec<u8>, whole: &BTreeMap<Key, String>) {
    let copy = disk.fork();
    copy.put(name, damaged);
    let (mut world, report) = options(&copy).open().unwrap();
    assert_eq!((report.recovered, &tiles(&world.view())), (None, whole));
    let problems = world.view().verify();
    let causes = Vec::from_iter(problems.iter().map(|it| (&*it.file, &it.cause)));
    assert!(matches!(causes[..], [(it, StoreError::Damaged(Damage::Healed))] if it == name));
    assert_eq!(world.view().notices(), [Notice::Healed(name.to_owned())]);
    assert_eq!(world.commit().unwrap().mended, [name]);
    assert!(copy.get(name) == disk.get(name) && world.view().notices().is_empty());
}

#[test]
fn any_flipped_cut_or_added_byte_in_a_small_file_costs_nothing() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    commit(&mut world, &[("a", "one"), ("b", "two")]);
    world.set_details(Details { thumbnail: vec![7; 40], ..Details::titled("the farm") });
    commit(&mut world, &[("a", "three")]);
    let whole = tiles(&world.view());
    drop(world);
    for name in packs(&disk) {
        let bytes = disk.get(&name).unwrap();
        let damaged = (0..bytes.len()).flat_map(|place| with_one_bad_byte(&bytes, place));
        for damaged in damaged.chain([[&bytes[..], &[0]].concat()]) {
            assert_heals(&disk, &name, damaged, &whole);
        }
    }
}

#[test]
fn a_bad_byte_or_a_zeroed_sector_in_a_large_file_costs_nothing() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    (0..4).for_each(|name| world.put(at(name), Tile(noise(name, 86_000))).unwrap());
    let name = commit(&mut world, &[]);
    let (whole, bytes) = (tiles(&world.view()), disk.get(&name).unwrap());
    drop(world);
    assert!((256_000..280_000).contains(&bytes.len()), "{}", bytes.len());

    let ends = (0..800).step_by(41).chain(bytes.len() - 20..bytes.len());
    for place in ends.chain((0..bytes.len()).step_by(7919)) {
        for damaged in with_one_bad_byte(&bytes, place) {
            assert_heals(&disk, &name, damaged, &whole);
        }
    }
    for start in (0..bytes.len()).step_by(SECTOR_BYTES) {
        let mut damaged = bytes.clone();
        damaged[start..].iter_mut().take(SECTOR_BYTES).for_each(|byte| *byte = 0);
        assert_heals(&disk, &name, damaged, &whole);
    }
}

#[test]
fn a_dictionary_heals_too() {
    let disk = SimDisk::new();
    fill_with_prose(&mut open(&disk));
    let whole = tiles(&open(&disk).view());
    let name = packs(&disk).into_iter().find(|name| name.ends_with(".part")).unwrap();
    let [_, cut, _] = with_one_bad_byte(&disk.get(&name).unwrap(), 900);
    assert_heals(&disk, &name, cut, &whole);
}

#[test]
fn reading_a_rotten_chunk_is_enough_to_have_its_file_mended() {
    let disk = SimDisk::new();
    let name = commit(&mut open(&disk), &[("a", "precious"), ("big", &noise(0, 200_000))]);
    let intact = disk.get(&name);
    rot(&disk, &name, "precious");
    let mut world = open(&disk);
    assert_eq!(tile(&world.view(), "a"), "precious");
    assert_eq!(world.view().notices(), [Notice::Healed(name.clone())]);
    commit(&mut world, &[("b", "new")]);
    assert!(disk.get(&name) == intact);
}

#[test]
fn compaction_moves_a_rotten_chunk_healed() {
    let disk = SimDisk::new();
    let name = commit(&mut open(&disk), &[("a", "precious"), ("big", &noise(0, 600_000))]);
    rot(&disk, &name, "precious");
    let mut world = open(&disk);
    (0..4).for_each(|round| _ = commit(&mut world, &[("big", &round.to_string())]));
    assert_eq!((disk.get(&name), &*tile(&world.view(), "a")), (None, "precious"));
}

#[test]
fn any_bad_byte_in_a_saved_game_or_its_slot_costs_nothing() {
    let disk = SimDisk::new();
    let mut world = games(&disk).new_game();
    world.put(at("a"), Tile("one".into())).unwrap();
    world.save_as("farm", &Details::titled("The farm")).unwrap();
    drop(world);
    for (name, bytes) in disk.files() {
        for damaged in (0..bytes.len()).flat_map(|place| with_one_bad_byte(&bytes, place)) {
            let copy = disk.fork();
            copy.put(&name, damaged);
            let (mut world, report) = games(&copy).load_latest().unwrap();
            assert_eq!([&*report.header.title, &tile(&world.view(), "a")], ["The farm", "one"]);
            let is_reported = report.header.damage.is_some() || !world.view().notices().is_empty();
            assert_eq!(is_reported, !name.starts_with('.'), "{name}");
            world.commit().unwrap();
            assert!(!is_reported || copy.get(&name).as_ref() == Some(&bytes), "{name}");
        }
    }
}

#[test]
fn a_slot_with_a_large_thumbnail_heals_too() {
    let disk = SimDisk::new();
    let details = Details { thumbnail: noise(0, 100_000).into(), ..Details::titled("The farm") };
    games(&disk).new_game().save_as("farm", &details).unwrap();
    let bytes = disk.get("farm.sav").unwrap();
    for place in (0..bytes.len()).step_by(3001) {
        for damaged in with_one_bad_byte(&bytes, place) {
            let copy = disk.fork();
            copy.put("farm.sav", damaged);
            let (mut world, report) = games(&copy).load("farm").unwrap();
            assert!(world.view().details().unwrap() == details, "at {place}");
            assert_eq!(report.header.damage, Some(Damage::Healed));
            world.commit().unwrap();
            assert!(copy.get("farm.sav").as_ref() == Some(&bytes));
        }
    }
}
