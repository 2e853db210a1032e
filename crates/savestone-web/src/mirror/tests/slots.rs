//! What a game with slots is told, and what it finds after a reload.

use std::io::ErrorKind;

use savestone_disk::{Disk, check_contract};
use savestone_migrate::record;
use savestone_slots::{Details, Error, Pending, Saved, Slots};

use super::browser::{Browser, noise};

const LARGE: usize = 40_000;
const ROOM_FOR_A_SMALL_SAVE: Option<usize> = Some(5_000);

#[record(kind = "hero")]
#[derive(serde::Serialize, serde::Deserialize)]
struct Hero {
    day: u64,
    diary: String,
}

fn hero(day: u64, bytes: usize) -> Hero {
    Hero { day, diary: noise(day, bytes) }
}

/// A browser in which `slot` has been saved on day 1.
fn played(bytes: usize) -> (Browser, Slots) {
    let mut browser = Browser::new();
    let slots = Slots::on(browser.disk.clone());
    slots.save("slot", &hero(1, bytes)).unwrap();
    browser.settle();
    (browser, slots)
}

/// The work has been done when this returns, as in a browser.
fn start_saving(slots: &Slots, slot: &str, hero: Hero) -> Pending<Saved> {
    let saving = slots.save_in_background(slot, hero, Details::default());
    slots.wait();
    saving
}

fn day(browser: &Browser, slot: &str) -> Option<u64> {
    match Slots::on(browser.disk.clone()).peek::<Hero>(slot) {
        Err(Error::NotFound) => None,
        loaded => Some(loaded.unwrap().0.day),
    }
}

fn is_full<T>(result: Result<T, Error>) -> bool {
    matches!(result, Err(Error::Unwritable(error)) if error.kind() == ErrorKind::StorageFull)
}

#[test]
fn the_mirror_keeps_the_contract() {
    let mut browser = Browser::new();
    check_contract(&browser.disk).unwrap();
    browser.settle();
}

#[test]
fn a_handle_gives_its_result_only_once_the_save_is_stored() {
    let (mut browser, slots) = played(0);
    let mut saving = start_saving(&slots, "slot", hero(2, 0));
    assert!(browser.begin() && saving.poll().is_none());
    assert_eq!((day(&browser, "slot"), day(&browser.reloaded(), "slot")), (Some(2), Some(1)));

    browser.end_one();
    assert!(saving.poll().unwrap().is_ok());
    assert_eq!(day(&browser.reloaded(), "slot"), Some(2));
}

#[test]
fn a_failure_undoes_later_saves_too_and_reaches_each_handle_once() {
    let (mut browser, slots) = played(0);
    browser.leave_room(ROOM_FOR_A_SMALL_SAVE);
    let large = start_saving(&slots, "slot", hero(2, LARGE));
    browser.begin();
    let small = start_saving(&slots, "other", hero(3, 0));
    assert!(is_full(browser.run(large)) && is_full(browser.run(small)));
    browser.settle();
    assert_eq!((day(&browser, "slot"), day(&browser, "other")), (Some(1), None));
    slots.flush().unwrap();

    browser.run(start_saving(&slots, "slot", hero(4, 0))).unwrap();
    assert_eq!(day(&browser.reloaded(), "slot"), Some(4));
}

#[test]
fn a_save_that_fits_is_not_lost_with_a_later_one_that_does_not() {
    let (mut browser, slots) = played(0);
    browser.leave_room(ROOM_FOR_A_SMALL_SAVE);
    let small = start_saving(&slots, "slot", hero(2, 0));
    let large = start_saving(&slots, "other", hero(3, LARGE));
    assert!(browser.run(small).is_ok() && is_full(browser.run(large)));
    assert_eq!(day(&browser.reloaded(), "slot"), Some(2));
}

#[test]
fn a_failure_that_no_handle_shows_reaches_the_game_once_however_it_asks() {
    type Ask = fn(&mut Browser, &Slots) -> Result<(), Error>;
    let saves: [fn(&Slots); 3] = [
        |slots| _ = slots.save("slot", &hero(2, LARGE)).unwrap(),
        |slots| _ = start_saving(slots, "slot", hero(2, LARGE)).wait().unwrap(),
        |slots| drop(start_saving(slots, "slot", hero(2, LARGE))),
    ];
    let ways_to_ask: [Ask; 2] = [
        |browser, slots| browser.run(slots.flush_async()),
        |browser, slots| {
            browser.settle();
            slots.take_failure().map_or(Ok(()), Err)
        },
    ];
    for (save, ask) in saves.into_iter().flat_map(|save| ways_to_ask.map(|ask| (save, ask))) {
        let (mut browser, slots) = played(0);
        browser.leave_room(ROOM_FOR_A_SMALL_SAVE);
        save(&slots);
        assert!(is_full(ask(&mut browser, &slots)));
        ask(&mut browser, &slots).unwrap();
        assert_eq!(day(&browser, "slot"), Some(1));
    }
}

#[test]
fn a_game_that_never_asks_is_told_by_its_next_save_which_is_still_made() {
    let (mut browser, slots) = played(0);
    browser.leave_room(ROOM_FOR_A_SMALL_SAVE);
    slots.save("slot", &hero(2, LARGE)).unwrap();
    browser.settle();
    drop(slots);

    let slots = Slots::on(browser.disk.clone());
    let told = slots.save("other", &hero(3, 0)).unwrap_err();
    assert!(
        matches!(&told, Error::NotDurable(it) if it.kind() == ErrorKind::StorageFull),
        "{told}"
    );
    assert!(
        told.to_string().ends_with("an earlier change was not stored, since the storage is full")
    );
    browser.run(slots.flush_async()).unwrap();
    assert_eq!(day(&browser.reloaded(), "other"), Some(3));
}

#[test]
fn a_load_does_not_fail_with_the_save_before_it() {
    let (mut browser, slots) = played(0);
    browser.leave_room(ROOM_FOR_A_SMALL_SAVE);
    slots.save("other", &hero(2, LARGE)).unwrap();
    let loading = slots.load_in_background::<Hero>("slot");
    slots.wait();
    assert_eq!(browser.run(loading).unwrap().0.day, 1);
    assert!(is_full(slots.flush()));
}

#[test]
fn an_autosave_that_writes_nothing_fails_with_the_one_that_holds_its_state() {
    let (mut browser, slots) = played(0);
    browser.leave_room(ROOM_FOR_A_SMALL_SAVE);
    let autosaves = [(); 2].map(|()| {
        let saving = slots.autosave_in_background("auto", hero(2, LARGE), Details::default());
        slots.wait();
        saving
    });
    assert!(autosaves.into_iter().all(|saving| is_full(browser.run(saving))));
}

#[test]
fn on_a_full_store_a_delete_makes_room_for_a_save_in_the_same_frame() {
    let (mut browser, slots) = played(LARGE);
    // With its stamp missing, the delete writes a hint, which the store has no room for.
    let names = browser.disk.list().unwrap();
    let stamp = names.iter().filter_map(|it| it.name.to_str()).find(|it| it.contains("stamp"));
    browser.disk.remove(stamp.unwrap()).unwrap();
    browser.settle();
    browser.leave_room(Some(0));

    slots.delete("slot").unwrap();
    slots.save("other", &hero(2, LARGE / 2)).unwrap();
    browser.run(slots.flush_async()).unwrap();
    let reloaded = browser.reloaded();
    assert_eq!((day(&reloaded, "slot"), day(&reloaded, "other")), (None, Some(2)));
}

#[test]
fn a_burst_of_saves_writes_only_those_that_stay_and_each_only_once() {
    let (mut browser, slots) = played(LARGE);
    let one_save = browser.bytes_written();
    let saves: Vec<_> = (2..20).map(|day| start_saving(&slots, "slot", hero(day, LARGE))).collect();
    assert!(saves.into_iter().all(|saving| browser.run(saving).is_ok()));
    assert_eq!(day(&browser.reloaded(), "slot"), Some(19));
    browser.run(start_saving(&slots, "slot", hero(20, LARGE))).unwrap();
    // Days 1, 18, 19 and 20.
    assert_eq!((browser.bytes_written() + one_save / 2) / one_save, 4);
}
