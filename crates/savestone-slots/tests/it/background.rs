//! Work on the other thread: its order, its failures and its end.

use std::sync::{Arc, Barrier};

use savestone_disk::{SimDisk, Trouble};
use savestone_slots::{Details, Error, Fault, Rules, Slots, Standing};

use crate::game::{Hero, assert_fails, day, files, listed, played};

const PAUSING_DAY: u32 = 1000;
const PANICKING_DAY: u32 = 1001;

/// Rules that hold the background thread on one day, and panic on another.
struct Gate(Arc<Barrier>);

impl Rules<Hero> for Gate {
    fn normalise(&self, hero: &mut Hero, _: u32) -> Result<(), Fault> {
        assert!(hero.day != PANICKING_DAY, "a bug in the game");
        if hero.day == PAUSING_DAY {
            self.0.wait();
        }
        Ok(())
    }

    fn validate(&self, _: &Hero) -> Result<(), Fault> {
        Ok(())
    }
}

/// Slots whose background thread is busy until the barrier is met.
fn busy() -> (SimDisk, Slots<Gate>, Arc<Barrier>) {
    let (disk, slots) = played([]);
    let barrier = Arc::new(Barrier::new(2));
    let slots = slots.with_rules(Gate(barrier.clone()));
    drop(slots.save_in_background("busy", Hero { day: PAUSING_DAY }, Details::default()));
    (disk, slots, barrier)
}

#[test]
fn saves_and_loads_keep_their_order() {
    let (_, slots, barrier) = busy();
    let save = |day| slots.save_in_background("slot", Arc::new(Hero { day }), Details::default());
    let (mut first, loading, second) = (save(1), slots.load_in_background::<Hero>("slot"), save(2));
    assert!(first.poll().is_none());
    barrier.wait();
    slots.save("slot", &Hero { day: 3 }).unwrap();
    assert_eq!([first.poll().unwrap(), second.wait()].map(|it| it.unwrap().sequence), [2, 3]);
    assert_eq!(loading.wait().unwrap().0.day, 1);
    assert_eq!(slots.load_from::<Hero>("slot", Standing::Backup).unwrap().0.day, 2);
}

#[test]
fn a_newer_waiting_autosave_replaces_an_older_one_of_its_series() {
    let (_, slots, barrier) = busy();
    let pending = [("a", 1), ("b", 2), ("a", 3), ("a", 4)].map(|(series, day)| {
        slots.autosave_in_background(series, Hero { day }, Details::default())
    });
    barrier.wait();
    let days = pending.map(|it| it.wait().unwrap().map(|saved| day(&slots, &saved.slot)));
    assert_eq!(days, [None, Some(2), None, Some(4)]);
}

#[test]
fn an_autosave_that_a_load_waits_for_is_not_replaced() {
    let (_, slots, barrier) = busy();
    drop(slots.autosave_in_background("auto", Hero { day: 1 }, Details::default()));
    let loading = slots.load_latest_in_background::<Hero>();
    drop(slots.autosave_in_background("auto", Hero { day: 2 }, Details::default()));
    barrier.wait();
    assert_eq!(loading.wait().unwrap().0.day, 1);
    assert_eq!(slots.load_latest_in_background::<Hero>().wait().unwrap().0.day, 2);
}

#[test]
fn a_panic_reaches_the_game_and_leaves_the_slots_usable() {
    let (disk, slots, barrier) = busy();
    barrier.wait();
    slots.save("slot", &Hero { day: 1 }).unwrap();
    let before = files(&disk);
    let save = |day| slots.save_in_background("slot", Hero { day }, Details::default()).wait();
    assert_fails!(save(PANICKING_DAY), Error::Panicked(it) if it == "a bug in the game");
    assert_eq!(files(&disk), before);
    save(2).unwrap();
    assert_eq!(day(&slots, "slot"), 2);
}

#[test]
fn a_failure_whose_handle_was_dropped_is_reported_once() {
    let (disk, slots) = played([]);
    disk.inject(Trouble::Full { capacity_bytes: 0 });
    let save = || slots.save_in_background("slot", Hero { day: 1 }, Details::default());
    drop(save());
    assert_fails!(slots.flush(), Error::Unwritable(_));
    let unseen = save();
    slots.flush().unwrap();
    drop(unseen);
    assert!(matches!(slots.take_failure(), Some(Error::Unwritable(_))));
    assert!(slots.take_failure().is_none());
}

#[test]
fn dropping_the_slots_finishes_what_they_accepted() {
    let (disk, slots, barrier) = busy();
    for slot in ["a", "b", "c"] {
        drop(slots.save_in_background(slot, Hero { day: 1 }, Details::default()));
    }
    barrier.wait();
    drop(slots);
    assert_eq!(listed(&Slots::on(disk.crash(0))), ["c", "b", "a", "busy"]);
}

#[test]
fn saves_faster_than_the_disk_hold_one_waiting_state_each_and_the_last_is_stored() {
    let (_, slots, barrier) = busy();
    let (mut snapshots, mut handles) = (Vec::new(), Vec::new());
    for day in 1..=200 {
        let [named, auto] = [(); 2].map(|()| Arc::new(Hero { day }));
        snapshots.extend([&named, &auto].map(Arc::downgrade));
        handles.push(slots.save_in_background("slot", named, Details::default()));
        drop(slots.autosave_in_background("auto", auto, Details::default()));
    }
    let live = || snapshots.iter().filter(|it| it.strong_count() > 0).count();
    let live_while_busy = live();
    barrier.wait();
    slots.flush().unwrap();
    assert_eq!((live_while_busy, live()), (2, 0));
    let (hero, report) = slots.load::<Hero>("slot").unwrap();
    assert_eq!((hero.day, slots.load_latest::<Hero>().unwrap().0.day), (200, 200));
    assert!(handles.into_iter().all(|it| it.wait().unwrap().sequence == report.header.sequence));
}

#[test]
fn saves_to_ever_new_slots_hold_few_states_and_are_all_stored() {
    let (_, slots) = played([]);
    let mut snapshots = Vec::new();
    for day in 0..60 {
        let hero = Arc::new(Hero { day });
        snapshots.push(Arc::downgrade(&hero));
        drop(slots.save_in_background(&format!("slot {day}"), hero, Details::default()));
        let live = snapshots.iter().filter(|it| it.strong_count() > 0).count();
        assert!(live <= 5, "{live} states, where four may wait and one be written");
    }
    slots.flush().unwrap();
    assert_eq!(listed(&slots).len(), 60);
}

#[test]
fn a_replaced_save_gets_the_failure_of_the_one_that_replaced_it() {
    let (_, slots, barrier) = busy();
    let save = |day| slots.save_in_background("slot", Hero { day }, Details::default());
    let handles = [1, PANICKING_DAY].map(save);
    barrier.wait();
    for handle in handles {
        assert_fails!(handle.wait(), Error::Panicked(_));
    }
}

#[test]
fn any_call_takes_its_turn_in_the_background() {
    let (_, slots, barrier) = busy();
    let save = |day| drop(slots.save_in_background("slot", Hero { day }, Details::default()));
    save(1);
    let renaming = slots.in_background(|slots| slots.rename("slot", "first"));
    save(2);
    let deleting = slots.in_background(|slots| slots.delete("missing"));
    barrier.wait();
    renaming.wait().unwrap();
    assert_fails!(deleting.wait(), Error::NotFound);
    assert_eq!(["first", "slot"].map(|slot| day(&slots, slot)), [1, 2]);
}
