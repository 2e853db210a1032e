//! One world on two machines, and what comes back from a sync service or a backup.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use savestone_disk::SimDisk;
use savestone_region::{Error, ForkCause, Key, StoreError, Writer};

use crate::game::{Tile, at, commit, noise, open, options, packs, tiles};

type Tiles = BTreeMap<Key, String>;

/// Makes commits of five of the 200 chunks, and gives the world as they leave it.
fn play(disk: &SimDisk, seed: u64, commits: usize) -> Tiles {
    let (mut world, mut random) = (open(disk), fastrand::Rng::with_seed(seed));
    for _ in 0..commits {
        for _ in 0..5 {
            world.put(at(random.u32(..200)), Tile(noise(random.u64(..), 600))).unwrap();
        }
        assert!(!world.commit().unwrap().is_pruning_paused);
    }
    tiles(&world.view())
}

/// A world of 200 chunks and 31 commits.
fn grown() -> SimDisk {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    (0..200).for_each(|name| world.put(at(name), Tile(noise(name, 600))).unwrap());
    world.commit().unwrap();
    drop(world);
    play(&disk, 0, 30);
    disk
}

fn machine(disk: &SimDisk, name: Option<&str>, hour: u64) -> SimDisk {
    let disk = disk.fork();
    name.into_iter().for_each(|name| disk.set_identity(name));
    disk.set_time(UNIX_EPOCH + Duration::from_secs(hour * 3600));
    disk
}

/// `here`, with what `there` has added, changed and removed since `base`.
fn synced(here: &SimDisk, there: &SimDisk, base: &SimDisk) -> SimDisk {
    let (disk, theirs) = (here.fork(), there.files());
    for name in base.files().keys().filter(|name| !theirs.contains_key(*name)) {
        savestone_disk::remove(&disk, name).ok();
    }
    let changed = theirs.into_iter().filter(|(name, bytes)| base.get(name).as_ref() != Some(bytes));
    changed.for_each(|(name, bytes)| disk.put(&name, bytes));
    disk
}

#[track_caller]
fn assert_opens_quietly(disk: &SimDisk, expected: &Tiles) {
    let (view, report) = options(disk).view().unwrap();
    assert_eq!((report.recovered, report.forks), (None, vec![]));
    assert!(tiles(&view) == *expected);
}

/// Plays offline on a desktop and later on a laptop, syncs, and takes each side on each machine.
fn both_sides_survive(desktop_commits: usize, laptop_commits: usize) {
    let base = grown();
    let (desktop, laptop) = (machine(&base, None, 1), machine(&base, Some("laptop"), 2));
    let (earlier, later) = (play(&desktop, 1, desktop_commits), play(&laptop, 2, laptop_commits));
    for (here, there) in [(&desktop, &laptop), (&laptop, &desktop)] {
        for takes_the_other in [false, true] {
            let disk = synced(here, there, &base);
            let (mut world, report) = options(&disk).open().unwrap();
            let [fork] = &report.forks[..] else { panic!("{report:?}") };
            assert_eq!((report.recovered, fork.cause), (None, ForkCause::PlayedApart));
            assert!(tiles(&world.view()) == later);
            assert!(tiles(&options(&disk).view_at(fork.place).unwrap()) == earlier);

            if takes_the_other { world.roll_back(fork.place) } else { world.settle() }.unwrap();
            drop(world);
            let (picked, left, left_at) = match takes_the_other {
                true => (&earlier, &later, report.generation.unwrap()),
                false => (&later, &earlier, fork.place),
            };
            assert_opens_quietly(&disk, picked);
            assert_opens_quietly(&disk, &play(&disk, 3, 8));
            assert!(tiles(&options(&disk).view_at(left_at).unwrap()) == *left);
        }
    }
}

#[test]
fn both_sides_of_an_even_fork_open_whole() {
    both_sides_survive(40, 40);
}

#[test]
fn both_sides_of_an_uneven_fork_open_whole() {
    for (desktop, laptop) in [(150, 3), (3, 150), (80, 10)] {
        both_sides_survive(desktop, laptop);
    }
}

#[test]
fn machines_that_take_turns_see_no_fork_and_remove_only_their_own_files() {
    let (mut disk, mut own) = (SimDisk::new(), [Vec::new(), Vec::new()]);
    for (turn, (name, hour)) in [("a", 900), ("b", 1)].into_iter().cycle().take(8).enumerate() {
        disk = machine(&disk, Some(name), hour);
        assert_opens_quietly(&disk, &play(&disk, turn as u64, 10));
        let theirs = own[1 - turn % 2].clone();
        assert!(theirs.iter().all(|name: &String| disk.get(name).is_some()));
        own[turn % 2] = packs(&disk).into_iter().filter(|it| !theirs.contains(it)).collect();
    }
}

#[test]
fn files_from_long_ago_that_come_back_are_no_fork_and_go_again() {
    let disk = grown();
    let old = disk.fork();
    let now = play(&disk, 1, 100);
    let calm = disk.fork();
    packs(&old).iter().for_each(|name| disk.put(name, old.get(name).unwrap()));
    assert!(packs(&disk).len() > packs(&calm).len());
    assert_opens_quietly(&disk, &now);
    assert!(play(&disk, 2, 1) == play(&calm, 2, 1));
    assert_eq!(packs(&disk).len(), packs(&calm).len());
}

#[test]
fn another_machines_files_from_long_ago_are_no_fork() {
    let old = grown();
    let desktop = old.fork();
    play(&desktop, 1, 70);
    let laptop = machine(&desktop, Some("laptop"), 1);
    let now = play(&laptop, 2, 70);
    packs(&old).iter().for_each(|name| laptop.put(name, old.get(name).unwrap()));
    assert_opens_quietly(&laptop, &now);
}

#[test]
fn a_pasted_backup_is_reported_until_the_game_picks_either_side() {
    paste_a_backup_on(None);
}

#[test]
fn a_pasted_backup_from_another_machine_is_reported_too() {
    paste_a_backup_on(Some("laptop"));
}

fn paste_a_backup_on(name: Option<&str>) {
    for takes_the_backup in [false, true] {
        let disk = grown();
        let (backup, restored) = (disk.files(), play(&disk, 0, 0));
        let disk = machine(&disk, name, 1);
        let newer = play(&disk, 1, 10);
        backup.into_iter().for_each(|(name, bytes)| disk.put(&name, bytes));

        let (view, report) = options(&disk).view().unwrap();
        let [fork] = &report.forks[..] else { panic!("on {name:?}: {report:?}") };
        assert!(fork.cause == ForkCause::PastedCopy && tiles(&view) == newer);
        let played_on = play(&disk, 2, 10);
        let (mut world, later) = options(&disk).open().unwrap();
        assert_eq!(later.forks, report.forks);
        if takes_the_backup { world.roll_back(fork.place) } else { world.settle() }.unwrap();
        drop(world);
        assert_opens_quietly(&disk, if takes_the_backup { &restored } else { &played_on });
    }
}

#[test]
fn forgetting_a_writer_removes_its_files_and_keeps_the_world() {
    let desktop = grown();
    let (theirs, whole) = (packs(&desktop), play(&desktop, 0, 0));
    let laptop = machine(&desktop, Some("laptop"), 1);
    let mut world = open(&laptop);
    let writer = world.generations().unwrap()[0].lineage.id.writer;
    world.forget_writer(writer).unwrap();
    assert!(theirs.iter().all(|name| laptop.get(name).is_none()));
    (0..4).for_each(|seed| assert_opens_quietly(&laptop.crash(seed), &whole));

    let own = Writer::of(&laptop).unwrap();
    assert!(matches!(world.forget_writer(writer), Err(Error::Store(StoreError::NotFound))));
    assert!(matches!(world.forget_writer(own), Err(Error::Store(StoreError::BadName(_)))));
}

#[test]
fn forgetting_a_writer_ends_its_fork() {
    let base = grown();
    let (desktop, laptop) = (machine(&base, None, 2), machine(&base, Some("laptop"), 1));
    let (later, _) = (play(&desktop, 1, 5), play(&laptop, 2, 5));
    let disk = synced(&desktop, &laptop, &base);
    let (mut world, report) = options(&disk).open().unwrap();
    world.forget_writer(report.forks[0].lineage.id.writer).unwrap();
    assert_opens_quietly(&disk, &later);
    assert_eq!(options(&disk).view().unwrap().1.notices, []);
}

#[test]
fn a_writer_that_the_game_names_counts_instead_of_the_machine() {
    let mut disk = SimDisk::new();
    for round in 0..10 {
        disk = machine(&disk, Some(&round.to_string()), 1);
        commit(
            &mut options(&disk).with_writer("deck").open().unwrap().0,
            &[("a", &round.to_string())],
        );
    }
    let writers = options(&disk).generations().unwrap().into_iter().map(|it| it.lineage.id.writer);
    assert_eq!(Vec::from_iter(writers), [Writer::named("deck"); 3]);
}
