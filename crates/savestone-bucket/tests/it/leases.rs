//! One writer at a time.

use std::io::ErrorKind;
use std::thread;
use std::time::Duration;

use savestone_disk::Disk;
use savestone_region::StoreError;
use savestone_slots::{Details, Saved, Slots, Standing};

use crate::game::{Field, key, open, options, play, saved_turn, store_error, stored_turn, turn_of};
use crate::mock::{Fault, LEASE, Mock, Request};

#[test]
fn a_world_is_locked_until_it_is_closed() {
    let mock = Mock::default();
    let (first, second) = (open(&mock.bucket()), mock.bucket());
    assert!(matches!(store_error(options(&second).open()), StoreError::Locked));
    drop(first);
    open(&second);
}

#[test]
fn a_dead_servers_world_is_freed_by_the_stores_clock_alone() {
    let mock = Mock::default();
    let (link, next) = (mock.link(), mock.bucket());
    // The next server has seen the world free, and must not be misled by that.
    drop(open(&next));
    let mut world = open(&link.bucket());
    play(&mut world, 1).unwrap();
    link.cut();
    drop(world);

    mock.pass(LEASE);
    assert!(matches!(store_error(options(&mock.bucket()).open()), StoreError::Locked));
    mock.pass(Duration::from_secs(1));
    assert_eq!(turn_of(&open(&next).view()), 1);
}

#[test]
fn an_idle_server_renews_its_lease() {
    let (mock, lease) = (Mock::default(), Duration::from_millis(30));
    let _world = open(&mock.bucket().with_lease(lease));
    for _ in 0..3 {
        mock.pass(2 * lease);
        let mut polls = (0..10_000).inspect(|_| thread::sleep(lease / 6));
        assert!(polls.any(|_| mock.index_age().is_zero()));
        assert!(matches!(store_error(options(&mock.bucket()).open()), StoreError::Locked));
    }
}

#[test]
fn a_stalled_server_is_told_and_keeps_its_changes() {
    for successor_stays in [true, false] {
        let mock = Mock::default();
        let mut stalled = open(&mock.bucket());
        play(&mut stalled, 1).unwrap();
        mock.let_leases_lapse();
        let mut successor = open(&mock.bucket());
        play(&mut successor, 2).unwrap();
        let _successor = successor_stays.then_some(successor);

        assert!(matches!(store_error(play(&mut stalled, 100)), StoreError::LockLost));
        assert!(matches!(store_error(stalled.commit()), StoreError::LockLost));
        stalled.unload(&key(0));
        assert_eq!(stalled.require::<Field>(&key(0)).unwrap().turn, 100);
        assert_eq!(turn_of(&stalled.view()), 1);
        drop(stalled);
        assert_eq!(stored_turn(&mock.bucket()), 2);
    }
}

#[test]
fn a_stalled_server_goes_on_if_nobody_took_over() {
    let mock = Mock::default();
    let mut world = open(&mock.bucket());
    mock.let_leases_lapse();
    play(&mut world, 1).unwrap();
    assert_eq!(stored_turn(&mock.bucket()), 1);
}

#[test]
fn a_server_that_lost_its_world_can_open_it_again() {
    let mock = Mock::default();
    let bucket = mock.bucket();
    let mut stalled = open(&bucket);
    mock.let_leases_lapse();
    play(&mut open(&mock.bucket()), 1).unwrap();
    play(&mut stalled, 100).unwrap_err();
    drop(stalled);

    let mut world = open(&bucket);
    assert_eq!(turn_of(&world.view()), 1);
    play(&mut world, 2).unwrap();
}

#[test]
fn a_save_that_stalls_halfway_is_refused() {
    let mock = Mock::default();
    let link = mock.link();
    let slots = Slots::on(link.bucket());
    slots.save("hero", &Field::small(1)).unwrap();
    let (mut other, store) = (Some(mock.bucket()), mock.clone());
    link.follow(move |request| {
        if let Some(other) = other.take_if(|_| request == Request::WriteBlob) {
            store.let_leases_lapse();
            // This runs on the bucket's runtime, which has to go on serving the other writer.
            tokio::task::block_in_place(|| Slots::on(other).save("hero", &Field::small(2)))
                .unwrap();
        }
        None
    });
    assert!(matches!(slots.save("hero", &Field::small(100)), Err(StoreError::LockLost)));
    assert_eq!(saved_turn(&mock.bucket()), 2);
}

#[test]
fn a_commit_that_landed_is_ok_even_if_another_server_took_over_before_that_was_known() {
    let mock = Mock::default();
    let link = mock.link();
    let mut world = open(&link.bucket());
    let (mut fault, mut other) = (Some(Fault::AnswerLost), Some(mock.bucket()));
    let store = mock.clone();
    link.follow(move |request| {
        if let Some(other) = other.take_if(|_| request == Request::ReadIndex) {
            store.let_leases_lapse();
            tokio::task::block_in_place(|| assert_eq!(turn_of(&open(&other).view()), 1));
        }
        fault.take_if(|_| request == Request::WriteIndex)
    });
    play(&mut world, 1).unwrap();
    assert!(matches!(store_error(play(&mut world, 2)), StoreError::LockLost));
}

#[test]
fn a_reservation_keeps_other_servers_out_of_slots_between_saves() {
    let mock = Mock::default();
    let (ours, theirs) = (mock.bucket(), Slots::on(mock.bucket()));
    let (reservation, slots) = (ours.reserve().unwrap(), Slots::on(ours.clone()));
    slots.save("hero", &Field::small(1)).unwrap();
    assert!(matches!(theirs.save("hero", &Field::small(2)), Err(StoreError::Locked)));
    assert_eq!(mock.bucket().reserve().unwrap_err().kind(), ErrorKind::WouldBlock);

    mock.let_leases_lapse();
    theirs.save("hero", &Field::small(2)).unwrap();
    for _ in 0..2 {
        assert!(matches!(slots.save("hero", &Field::small(100)), Err(StoreError::LockLost)));
    }
    drop(reservation);
    assert_eq!(saved_turn(&ours), 2);
}

#[test]
fn of_two_servers_that_loaded_one_save_only_the_first_saves_over_it() {
    type Save = fn(&Slots, u64) -> Result<Saved, StoreError>;
    let ways: [Save; 2] = [
        |slots, turn| slots.save("hero", &Field::small(turn)),
        |slots, turn| slots.autosave("auto", &Field::small(turn), &Details::default()),
    ];
    for save in ways {
        let mock = Mock::default();
        let latest = |slots: &Slots| slots.load_latest::<Field>().unwrap().0.turn;
        save(&Slots::on(mock.bucket()), 1).unwrap();
        let [first, second] = [mock.bucket(), mock.bucket()].map(Slots::on);
        assert_eq!((latest(&first), latest(&second)), (1, 1));
        save(&first, 2).unwrap();

        second.list().unwrap();
        assert!(matches!(save(&second, 100), Err(StoreError::LockLost)));
        assert_eq!(latest(&second), 2);
        save(&second, 3).unwrap();
        assert!(matches!(save(&first, 100), Err(StoreError::LockLost)));
        // Under any other name it would become the latest save, and hide the other's progress.
        for other_way in ways {
            assert!(matches!(other_way(&first, 100), Err(StoreError::LockLost)));
        }
        assert!(matches!(first.save("aside", &Field::small(100)), Err(StoreError::LockLost)));
        // Its state is not lost: it can be kept as another playthrough.
        first.new_game::<Field>();
        first.save("aside", &Field::small(100)).unwrap();
        save(&second, 4).unwrap();
    }
}

#[test]
fn another_servers_save_that_cannot_be_read_just_then_is_not_saved_past() {
    let mock = Mock::default();
    Slots::on(mock.bucket()).save("hero", &Field::small(1)).unwrap();
    let link = mock.link();
    let [stale, live] = [link.bucket(), mock.bucket()].map(Slots::on);
    [&stale, &live].iter().for_each(|it| drop(it.load_latest::<Field>().unwrap()));
    live.save("hero", &Field::small(50)).unwrap();

    link.follow(|it| (it == Request::ReadBlob).then_some(Fault::Dropped));
    assert!(matches!(stale.save("aside", &Field::small(2)), Err(StoreError::Unreadable(_))));
    link.mend();
    assert!(matches!(stale.save("hero", &Field::small(3)), Err(StoreError::LockLost)));
    assert_eq!(saved_turn(&mock.bucket()), 50);
}

#[test]
fn a_server_is_not_overtaken_by_its_own_restore_or_import() {
    let (mock, elsewhere) = (Mock::default(), Slots::on(Mock::default().bucket()));
    let slots = Slots::on(mock.bucket());
    (1..=2).for_each(|turn| drop(slots.save("hero", &Field::small(turn)).unwrap()));
    slots.restore("hero", Standing::Backup).unwrap();
    slots.save("hero", &Field::small(3)).unwrap();

    elsewhere.import_file::<Field>(&slots.export_file("hero").unwrap()).unwrap();
    elsewhere.load::<Field>("hero").unwrap();
    elsewhere.save("hero", &Field::small(4)).unwrap();
    slots.import_file::<Field>(&elsewhere.export_file("hero").unwrap()).unwrap();
    slots.save("hero", &Field::small(5)).unwrap();
    assert_eq!(saved_turn(&mock.bucket()), 5);
}

#[test]
fn going_back_to_an_earlier_save_is_not_taken_for_a_second_server() {
    let mock = Mock::default();
    let slots = Slots::on(mock.bucket());
    (1..=2).for_each(|turn| drop(slots.save("hero", &Field::small(turn)).unwrap()));
    let slots = Slots::on(mock.bucket());
    slots.load_from::<Field>("hero", Standing::Backup).unwrap();
    slots.save("hero", &Field::small(3)).unwrap();
}

#[test]
fn a_store_without_conditional_writes_is_refused_even_when_it_has_saves() {
    for fault in [Fault::ConditionIgnored, Fault::ConditionUnsupported] {
        let mock = Mock::default();
        let link = mock.link();
        link.follow(move |_| Some(fault));
        for _ in 0..2 {
            let error = store_error(options(&link.bucket()).open());
            assert!(error.to_string().contains("lacks conditional writes"), "{error}");
            assert!(!link.take_log().contains(&Request::WriteIndex));
            mock.bucket().write_hint("hint", b"").unwrap();
        }
    }
}
