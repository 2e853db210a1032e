//! Saving and loading from inside the game's own rayon pool.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rayon::prelude::*;
use savestone_disk::SimDisk;
use savestone_migrate::record;
use savestone_slots::{Details, Fault, Rules, Slots};
use serde::{Deserialize, Serialize};

#[record(kind = "map")]
#[derive(Serialize, Deserialize, PartialEq)]
struct Map(String);

/// Rules that use the game's pool themselves.
struct Parallel;

impl Rules<Map> for Parallel {
    fn validate(&self, map: &Map) -> Result<(), Fault> {
        assert!(map.0.as_bytes().par_chunks(1000).all(<[u8]>::is_ascii));
        Ok(())
    }
}

/// Runs eight jobs in a pool, a few times over, and fails if that hangs.
fn in_a_pool(job: impl Fn(&Slots<Parallel>, &str, Map) -> bool + Send + Sync + 'static) {
    let (done, watchdog) = mpsc::channel();
    thread::spawn(move || {
        let slots = Slots::on(SimDisk::new()).with_rules(Parallel);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let each =
            |n: u32| job(&slots, &format!("map {}", n % 8), Map(format!("{n:03}").repeat(50_000)));
        done.send(
            (0..4)
                .all(|round| pool.install(|| (round * 8..round * 8 + 8).into_par_iter().all(each))),
        )
    });
    assert_eq!(watchdog.recv_timeout(Duration::from_secs(60)), Ok(true));
}

#[test]
fn large_states_save_and_load() {
    in_a_pool(|slots, name, map| {
        slots.save(name, &map).unwrap();
        slots.load::<Map>(name).unwrap().0 == map
    });
}

#[test]
fn large_states_autosave_and_continue() {
    in_a_pool(|slots, name, map| {
        let saved = slots.autosave(name, &map, &Details::default()).unwrap();
        slots.load_latest::<Map>().unwrap();
        slots.peek::<Map>(&saved.slot).unwrap().0 == map
    });
}

#[test]
fn background_saves_are_waited_for() {
    in_a_pool(|slots, name, map| {
        let text = map.0.clone();
        slots.save_in_background(name, map, Details::default()).wait().unwrap();
        slots.load::<Map>(name).unwrap().0.0 == text
    });
}
