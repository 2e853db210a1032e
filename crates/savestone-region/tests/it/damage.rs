//! Files that have rotted or been cut short beyond what parity heals, or cannot be read.

use savestone_disk::{Disk, SimDisk, Trouble};
use savestone_region::{Error, Notice, StoreError};

use crate::game::{
    Tile, at, commit, fill_with_prose, noise, open, options, packs, rot_beyond_healing,
    strip_parity, tile, tiles,
};

fn is_damage(error: &Error) -> bool {
    matches!(error, Error::Chunk { cause: StoreError::Damaged(_), .. })
}

#[test]
fn a_damaged_chunk_is_named_and_an_older_copy_is_used_only_on_request() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    commit(&mut world, &[("a", "older"), ("b", "fine")]);
    let file = commit(&mut world, &[("a", "rotten"), ("c", "fine")]);
    rot_beyond_healing(&disk, &file, "rotten");

    let (view, report) = options(&disk).view().unwrap();
    assert_eq!((report.generation, report.notices), (world.view().generation(), vec![]));
    let error = view.read::<Tile>(&at("a")).unwrap_err();
    assert_eq!(error.to_string(), "chunk `a`: the save is damaged: the checksum of the body fails");
    assert_eq!([tile(&view, "b"), tile(&view, "c")], ["fine", "fine"]);
    assert_eq!(view.older_copy(&at("a")).unwrap(), Some((Tile("older".into()), 1)));
    assert_eq!(view.older_json(&at("c")).unwrap(), None);
    let problems: Vec<_> = view.verify().into_iter().map(|it| (it.key, it.file)).collect();
    assert_eq!(problems, [(Some(at("a")), file)]);
}

#[test]
fn a_good_value_is_written_over_its_rotten_twin() {
    let disk = SimDisk::new();
    let file = commit(&mut open(&disk), &[("a", "precious")]);
    rot_beyond_healing(&disk, &file, "precious");
    let mut world = open(&disk);
    commit(&mut world, &[("a", "precious")]);
    assert_eq!(tile(&world.view(), "a"), "precious");
}

#[test]
fn compaction_keeps_a_damaged_chunk_damaged_and_still_frees_its_file() {
    for is_full in [false, true] {
        let disk = SimDisk::new();
        let file = commit(&mut open(&disk), &[("a", "rotten"), ("big", &noise(0, 600_000))]);
        rot_beyond_healing(&disk, &file, "rotten");
        let mut world = open(&disk);
        if is_full {
            world.compact().unwrap();
        }
        (0..4).for_each(|round| _ = commit(&mut world, &[("big", &round.to_string())]));
        assert!(disk.get(&file).is_none());
        assert!(is_damage(&options(&disk).view().unwrap().0.read::<Tile>(&at("a")).unwrap_err()));
    }
}

#[test]
fn a_flipped_bit_in_a_dictionary_or_an_index_costs_nothing() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    fill_with_prose(&mut world);
    let whole = tiles(&world.view());
    assert_eq!(packs(&disk).iter().filter(|name| name.ends_with(".part")).count(), 1);
    for name in packs(&disk) {
        strip_parity(&disk, &name);
        for from_the_end in [false, true] {
            let (copy, mut bytes) = (disk.fork(), disk.get(&name).unwrap());
            let place = if from_the_end { bytes.len() - 500 } else { 500 };
            bytes[place] ^= 4;
            copy.put(&name, bytes);
            let (view, report) = options(&copy).view().unwrap();
            assert_eq!(tiles(&view), whole);
            assert_eq!(
                report.notices.contains(&Notice::SpareIndexUsed(name.clone())),
                from_the_end
            );
            assert_eq!(view.verify().into_iter().map(|it| it.key).collect::<Vec<_>>(), [None]);
        }
    }
}

#[test]
fn a_file_that_has_lost_an_index_is_replaced_before_it_loses_the_other() {
    let disk = SimDisk::new();
    let file = commit(&mut open(&disk), &[("a", "1")]);
    strip_parity(&disk, &file);
    let mut bytes = disk.get(&file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    disk.put(&file, bytes);
    commit(&mut open(&disk), &[("b", "1")]);
    let (view, report) = options(&disk).view().unwrap();
    assert!(report.notices.is_empty() && view.verify().is_empty());
}

#[test]
fn a_dictionary_that_has_lost_a_copy_is_mended_by_the_next_writer() {
    let disk = SimDisk::new();
    fill_with_prose(&mut open(&disk));
    let name = packs(&disk).into_iter().find(|name| name.ends_with(".part")).unwrap();
    let intact = disk.get(&name).unwrap();
    strip_parity(&disk, &name);
    let pack = disk.get(&name).unwrap();
    disk.put(&name, [&pack[..pack.len() - 100], &[0; 100]].concat());
    drop(open(&disk));
    assert!(disk.get(&name).unwrap() == intact);
}

#[test]
fn every_flipped_bit_and_every_truncation_gives_a_true_state_or_a_typed_error() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    commit(&mut world, &[("a", "one"), ("b", "two")]);
    let older = tiles(&world.view());
    let newest_file = commit(&mut world, &[("a", "three")]);
    let newest = tiles(&world.view());
    packs(&disk).iter().for_each(|name| strip_parity(&disk, name));

    for (name, bytes) in disk.files() {
        for bit in 0..bytes.len() * 8 {
            let (copy, mut flipped) = (disk.fork(), bytes.clone());
            flipped[bit / 8] ^= 1 << (bit % 8);
            copy.put(&name, flipped);
            let (view, report) = options(&copy).view().unwrap();
            assert_eq!(report.generation, world.view().generation(), "{name}, bit {bit}");
            for (key, text) in &newest {
                match view.read::<Tile>(key) {
                    Ok(read) => assert_eq!(&read.unwrap().0, text),
                    Err(error) => assert!(is_damage(&error), "{error}"),
                }
            }
            assert!(!report.notices.is_empty() || !view.verify().is_empty(), "{name}, bit {bit}");
        }
        for len in 0..bytes.len() {
            let copy = disk.fork();
            copy.put(&name, &bytes[..len]);
            match options(&copy).view() {
                Ok((view, _)) if name == "CURRENT" => assert_eq!(tiles(&view), newest),
                Ok((view, report)) => {
                    assert_eq!((tiles(&view), &name), (older.clone(), &newest_file));
                    assert!(matches!(report.notices[..], [Notice::Damaged { .. }]), "{report:?}");
                }
                Err(error) => assert!(matches!(error, Error::Incomplete(_)) && name != newest_file),
            }
        }
    }
}

#[test]
fn a_damaged_generation_is_kept_and_does_not_stop_pruning() {
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("a", "1")]);
    let file = commit(&mut open(&disk), &[("a", "2")]);
    disk.put(&file, [0; 300]);
    let mut world = open(&disk);
    (3..100).for_each(|round| _ = commit(&mut world, &[("a", &round.to_string())]));
    assert_eq!((disk.get(&file), packs(&disk).len()), (Some(vec![0; 300]), 4));
    assert_eq!(options(&disk).view().unwrap().1.notices, []);
}

#[test]
fn a_world_that_has_lost_a_file_is_never_empty_and_can_be_salvaged() {
    let disk = SimDisk::new();
    let first = commit(&mut open(&disk), &[("a", "1")]);
    let second = commit(&mut open(&disk), &[("b", "2")]);
    disk.remove(&first).unwrap();
    let error = options(&disk).open().unwrap_err();
    assert!(
        error.to_string().ends_with(&format!("generation 2 lacks the file {first}")),
        "{error}"
    );
    assert_eq!(tiles(&options(&disk).salvage().unwrap()), [(at("b"), "2".to_owned())].into());
    disk.remove(&second).unwrap();
    assert!(matches!(options(&disk).open(), Err(Error::Incomplete(_))));
}

#[test]
fn an_unreadable_file_is_not_damage_and_leads_to_no_fallback_or_pruning() {
    let disk = SimDisk::new();
    let files: Vec<_> =
        (0..3).map(|round| commit(&mut open(&disk), &[("a", &round.to_string())])).collect();
    disk.inject(Trouble::Unreadable { name: files[2].clone() });
    assert!(matches!(options(&disk).open(), Err(Error::Store(StoreError::Unreadable(_)))));

    disk.heal();
    disk.inject(Trouble::Unreadable { name: files[1].clone() });
    let mut world = open(&disk);
    world.put(at("a"), Tile("new".into())).unwrap();
    assert!(world.commit().unwrap().is_pruning_paused);
    assert!(files.iter().all(|file| disk.get(file).is_some()));
}
