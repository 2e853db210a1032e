//! Commits and readers on other threads.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use rayon::prelude::*;
use savestone_disk::{SimDisk, Trouble};
use savestone_migrate::record;
use savestone_region::{ChunkRules, Error, Fault, Rules, StoreError, World};
use serde::{Deserialize, Serialize};

use crate::game::{Tile, at, commit, noise, open, options, tile, tiles};

/// Holds the background thread at the tile "gate", and panics at the tile "bomb".
struct Hooks(Arc<Barrier>, AtomicBool);

impl Rules<Tile> for Hooks {
    fn validate(&self, tile: &Tile) -> Result<(), Fault> {
        assert_ne!(tile.0, "bomb", "boom");
        if tile.0 == "gate" && !self.1.swap(true, Ordering::Relaxed) {
            self.0.wait();
            self.0.wait();
        }
        Ok(())
    }
}

impl ChunkRules<Tile> for Hooks {}

fn hooked(disk: &SimDisk) -> (World, Arc<Barrier>) {
    let gate = Arc::new(Barrier::new(2));
    let hooks = Hooks(gate.clone(), AtomicBool::new(false));
    (World::on(disk.clone()).kind_with::<Tile>(hooks).open().unwrap().0, gate)
}

#[test]
fn waiting_commits_are_merged_with_one_that_failed_before_them() {
    let disk = SimDisk::new();
    let (mut world, gate) = hooked(&disk);
    world.put(at("a"), Tile("gate".into())).unwrap();
    world.put(at("b"), Tile("first".into())).unwrap();
    let first = world.commit_in_background();
    gate.wait();
    world.get_mut::<Tile>(&at("b")).unwrap().unwrap().0 = "second".into();
    let second = world.commit_in_background();
    world.put(at("c"), Tile("third".into())).unwrap();
    let third = world.commit_in_background();
    world.put(at("c"), Tile("never committed".into())).unwrap();
    // A commit lists the folder, and then writes.
    disk.inject(Trouble::FailOnce { operation: 1 });
    gate.wait();

    assert!(matches!(first.wait(), Err(Error::Store(StoreError::Unwritable(_)))));
    let (second, third) = (second.wait().unwrap(), third.wait().unwrap());
    assert_eq!((second.written, third.written, third.generation), (3, 0, second.generation));
    let stored = tiles(&open(&disk.crash(0)).view());
    assert_eq!(stored.into_values().collect::<Vec<_>>(), ["gate", "second", "third"]);
}

#[test]
fn a_commit_under_way_keeps_the_values_that_it_was_given() {
    let (mut world, gate) = hooked(&SimDisk::new());
    world.put(at("a"), Tile("gate".into())).unwrap();
    world.put(at("b"), Tile("given".into())).unwrap();
    let pending = world.commit_in_background();
    gate.wait();
    world.get_mut::<Tile>(&at("b")).unwrap().unwrap().0 = "later".into();
    gate.wait();
    pending.wait().unwrap();
    assert_eq!(tile(&world.view(), "b"), "given");
    world.commit().unwrap();
    assert_eq!(tile(&world.view(), "b"), "later");
}

#[test]
fn a_panic_reaches_the_game_and_loses_no_change() {
    let (mut world, _) = hooked(&SimDisk::new());
    world.put(at("a"), Tile("bomb".into())).unwrap();
    world.put(at("b"), Tile("kept".into())).unwrap();
    drop(world.commit_in_background());
    assert!(
        matches!(world.flush(), Err(Error::Store(StoreError::Panicked(it))) if it.contains("boom"))
    );
    commit(&mut world, &[("a", "defused")]);
    assert_eq!(tile(&world.view(), "b"), "kept");
}

#[test]
fn dropping_the_world_finishes_what_was_accepted() {
    let disk = SimDisk::new();
    let mut world = open(&disk);
    for round in 0..20 {
        world.put(at(round), Tile("x".into())).unwrap();
        drop(world.commit_in_background());
    }
    drop(world);
    assert_eq!(options(&disk.crash(0)).view().unwrap().0.stubs().len(), 20);
}

#[test]
fn a_reader_sees_one_generation_through_commits_and_compactions() {
    let folder = tempfile::tempdir().unwrap();
    let options = World::at(&folder).kind::<Tile>();
    let mut world = options.open().unwrap().0;
    commit(&mut world, &[("a", "0"), ("b", "0")]);
    let (first, is_done) = (world.view(), AtomicBool::new(false));
    std::thread::scope(|threads| {
        threads.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                assert_eq!([tile(&first, "a"), tile(&first, "b")], ["0", "0"]);
                let fresh = options.view().unwrap().0;
                assert_eq!(tile(&fresh, "a"), tile(&fresh, "b"));
            }
        });
        for round in 1..60 {
            commit(&mut world, &[("a", &round.to_string()), ("b", &round.to_string())]);
            if round % 10 == 0 {
                world.compact().unwrap();
            }
        }
        is_done.store(true, Ordering::Relaxed);
    });
}

#[test]
fn commits_faster_than_the_disk_hold_few_values_and_the_last_is_stored() {
    static LIVE: AtomicUsize = AtomicUsize::new(0);
    /// A chunk that counts those of its values which the game has made and are still in memory.
    #[record(kind = "counted")]
    #[derive(Serialize, Deserialize, Clone)]
    struct Counted(u32, #[serde(skip)] Option<Arc<Token>>);
    struct Token;
    impl Drop for Token {
        fn drop(&mut self) {
            LIVE.fetch_sub(1, Ordering::Relaxed);
        }
    }

    let (disk, gate) = (SimDisk::new(), Arc::new(Barrier::new(2)));
    let hooks = Hooks(gate.clone(), AtomicBool::new(false));
    let options = World::on(disk).kind_with::<Tile>(hooks).kind::<Counted>();
    let mut world = options.open().unwrap().0;
    world.put(at("a"), Tile("gate".into())).unwrap();
    drop(world.commit_in_background());
    gate.wait();
    for round in 1..=200 {
        LIVE.fetch_add(1, Ordering::Relaxed);
        world.put(at("b"), Counted(round, Some(Arc::new(Token)))).unwrap();
        drop(world.commit_in_background());
    }
    let live_while_busy = LIVE.load(Ordering::Relaxed);
    gate.wait();
    world.flush().unwrap();
    assert_eq!(live_while_busy, 1);
    let stored = options.view().unwrap().0.read::<Counted>(&at("b")).unwrap().unwrap().into_inner();
    assert!(stored.0 == 200 && stored.1.is_none());
}

#[test]
fn worlds_commit_and_load_from_the_games_own_thread_pool() {
    let (done, watchdog) = mpsc::channel();
    std::thread::spawn(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let shared = Mutex::new(open(&SimDisk::new()));
        let job = |seed: u64| {
            let (disk, text, name) = (SimDisk::new(), noise(seed, 150_000), seed.to_string());
            commit(&mut open(&disk), &[("a", &text), ("b", &text)]);
            let mut world = shared.lock().unwrap();
            commit(&mut world, &[(&name, &text), ("last", &text)]);
            let view = world.view();
            drop(world);
            tile(&open(&disk).view(), "b") == text
                && tile(&view, &name) == text
                && view.verify().is_empty()
        };
        done.send(pool.install(|| (0..16).into_par_iter().all(job)))
    });
    assert_eq!(watchdog.recv_timeout(Duration::from_secs(60)), Ok(true));
}
