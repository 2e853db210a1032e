//! How many files and bytes a world takes as it is played.

use savestone_disk::{Operation, SimDisk, Trouble};

use crate::game::{Tile, at, commit, fill_with_prose, noise, open, options, packs, tile, tiles};

fn bytes_on(disk: &SimDisk) -> u64 {
    disk.files().values().map(|file| file.len() as u64).sum()
}

#[test]
fn the_last_three_generations_are_kept() {
    let disk = SimDisk::new();
    for round in 0..10 {
        commit(&mut open(&disk), &[("a", &round.to_string())]);
    }
    let kept = options(&disk).generations().unwrap();
    let values = kept.iter().map(|it| tile(&options(&disk).view_at(it.generation).unwrap(), "a"));
    assert_eq!(values.collect::<Vec<_>>(), ["9", "8", "7"]);
    assert_eq!((kept[0].parent, packs(&disk).len()), (Some(kept[1].generation), 3));
}

#[test]
fn a_world_that_only_grows_stays_under_128_files() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    for name in 0..260 {
        commit(&mut world, &[(&name.to_string(), &noise(name, 12_000))]);
        assert!(savestone_disk::Disk::list(&disk).unwrap().len() <= 128);
    }
    assert!(disk.counters().bytes_written < 3 * 260 * 12_000);
    assert_eq!(tile(&options(&disk).view().unwrap().0, "0"), noise(0, 12_000));
}

#[test]
fn small_commits_do_not_rewrite_the_large_files_before_them() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    for name in 0..100 {
        commit(&mut world, &[(&name.to_string(), &noise(name, 100_000))]);
    }
    let large = packs(&disk);
    (100..130).for_each(|name| _ = commit(&mut world, &[(&name.to_string(), "small")]));
    assert!(large.iter().all(|name| disk.get(name).is_some()));
}

#[test]
fn a_world_that_keeps_changing_stays_near_twice_its_live_size() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    let mut random = fastrand::Rng::with_seed(1);
    (0..400).for_each(|name| world.put(at(name), Tile(noise(name, 8000))).unwrap());
    for _ in 0..150 {
        (0..8).for_each(|_| {
            world.put(at(random.u64(..400)), Tile(noise(random.u64(..), 8000))).unwrap()
        });
        world.commit().unwrap();
    }
    let live: u64 = world.view().stubs().iter().map(|stub| u64::from(stub.stored_bytes)).sum();
    assert!(bytes_on(&disk) < live * 21 / 10, "{} of {live}", bytes_on(&disk));
}

#[test]
fn a_dictionary_shrinks_chunks_and_lives_as_long_as_they_do() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    fill_with_prose(&mut world);
    let whole = tiles(&world.view());
    let alone = SimDisk::new();
    commit(&mut open(&alone), &[("0", &whole[&at(0)])]);
    let size = |disk| options(disk).view().unwrap().0.stub(&at(0)).unwrap().stored_bytes;
    assert!(size(&disk) * 2 < size(&alone));

    world.compact().unwrap();
    assert_eq!(packs(&disk).len(), 2);
    assert_eq!(tiles(&options(&disk).view().unwrap().0), whole);
}

#[test]
fn a_power_cut_after_a_killed_commit_does_not_pause_pruning() {
    // Commits, with the disk failing from the sync that follows the publishing.
    let break_off = |disk: &SimDisk, name: &str| {
        let (calm, broken) = (disk.fork(), disk.fork());
        commit(&mut open(&calm), &[(name, "new")]);
        let operation = calm.log().iter().rposition(|it| *it == Operation::SyncFolder).unwrap();
        broken.inject(Trouble::FailFrom { operation });
        let mut world = open(&broken);
        world.put(at(name), Tile("new".into())).unwrap();
        world.commit().unwrap_err();
        broken
    };
    let disk = SimDisk::new();
    commit(&mut open(&disk), &[("a", "old")]);
    let disk = break_off(&break_off(&disk, "b"), "c");
    for seed in 0..32 {
        assert!(!open(&disk.crash(seed)).commit().unwrap().is_pruning_paused, "seed {seed}");
    }
}
