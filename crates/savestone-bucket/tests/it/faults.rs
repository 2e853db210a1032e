//! Requests that fail, at every step.

use savestone_bucket::Bucket;
use savestone_region::{Details, StoreError, World};
use savestone_slots::Slots;

use crate::game::{
    Field, fill, open, options, play, saved_turn, store_error, stored_turn, turn_of,
};
use crate::mock::{Fault, Mock, Request};

/// One way to store a turn, from a server's start to its end, and to find it again.
struct Way {
    store: fn(&Bucket, u64) -> Result<(), savestone_region::Error>,
    find: fn(&Bucket) -> u64,
}

const WAYS: [Way; 3] = [
    Way {
        store: |bucket, turn| play(&mut options(bucket).part_bytes(1).open()?.0, turn),
        find: stored_turn,
    },
    Way {
        store: |bucket, turn| {
            Ok(Slots::on(bucket.clone()).save("hero", &Field::small(turn)).map(drop)?)
        },
        find: saved_turn,
    },
    Way {
        store: |bucket, turn| {
            let mut world = World::in_slots(&Slots::on(bucket.clone())).kind::<Field>().new_game();
            fill(&mut world, turn, 0..2, 10);
            world.save_as("hero", &Details::default()).map(drop)
        },
        find: |bucket| {
            let games = World::in_slots(&Slots::on(bucket.clone())).kind::<Field>();
            turn_of(&games.view("hero").unwrap().0)
        },
    },
];

/// Stores turn 2 over turn 1 with each request in turn as the first to meet `fault_of`, which is
/// told how many requests have come since.
fn sweep(fault_of: impl Fn(usize) -> Option<Fault> + Copy + Send + 'static) {
    for (number, way) in WAYS.iter().enumerate() {
        for step in 0.. {
            let mock = Mock::default();
            (way.store)(&mock.bucket(), 1).unwrap();
            let (link, mut count) = (mock.link(), 0_usize..);
            link.follow(move |_| fault_of(count.next()?.checked_sub(step)?));
            let result = (way.store)(&link.bucket(), 2);

            let allowed: &[u64] = match &result {
                Ok(()) => &[2],
                Err(savestone_region::Error::Store(StoreError::NotDurable(_))) => &[1, 2],
                Err(_) => &[1],
            };
            let found = (way.find)(&mock.bucket());
            assert!(
                allowed.contains(&found),
                "way {number}, step {step}: {found} after {result:?}"
            );
            assert!(!format!("{result:?}").contains("hunter2"), "{result:?}");
            mock.let_leases_lapse();
            (way.store)(&mock.bucket(), 3).unwrap();
            assert_eq!((way.find)(&mock.bucket()), 3);
            if link.take_log().len() <= step {
                break;
            }
        }
    }
}

#[test]
fn a_server_that_dies_at_any_request_leaves_the_old_state_or_the_new() {
    sweep(|_| Some(Fault::Dropped));
    sweep(|since| Some(if since == 0 { Fault::AnswerLost } else { Fault::Dropped }));
}

#[test]
fn any_one_request_may_fail() {
    for fault in [Fault::Dropped, Fault::AnswerLost, Fault::Repeated] {
        sweep(move |since| (since == 0).then_some(fault));
    }
}

#[test]
fn a_write_whose_answer_is_lost_or_repeated_is_recognised() {
    for fault in [Fault::AnswerLost, Fault::Repeated] {
        let mock = Mock::default();
        let link = mock.link();
        link.fail_once(Request::WriteIndex, fault);
        let mut world = open(&link.bucket());
        link.fail_once(Request::WriteIndex, fault);
        link.take_log();
        play(&mut world, 1).unwrap();
        assert_eq!(link.take_log(), [Request::WriteBlob, Request::WriteIndex, Request::ReadIndex]);
        assert_eq!(stored_turn(&mock.bucket()), 1);
    }
}

#[test]
fn the_commit_after_an_outage_stores_what_the_failed_ones_held() {
    let mock = Mock::default();
    let link = mock.link();
    let mut world = open(&link.bucket());
    play(&mut world, 1).unwrap();
    link.cut();
    for turn in 2..8 {
        fill(&mut world, turn, turn * 100..turn * 100 + 60, 2000);
        assert!(matches!(store_error(play(&mut world, turn)), StoreError::NotDurable(_)));
    }
    assert_eq!(stored_turn(&mock.bucket()), 1);
    link.mend();
    world.commit().unwrap();
    assert_eq!(options(&mock.bucket()).view().unwrap().0.digest(), world.view().digest());
}

#[test]
fn a_server_that_could_not_free_its_lock_is_not_kept_out_by_it() {
    let mock = Mock::default();
    let link = mock.link();
    let bucket = link.bucket();
    let world = open(&bucket);
    link.cut();
    drop(world);
    link.mend();
    play(&mut open(&bucket), 1).unwrap();
}

#[test]
fn a_read_that_failed_is_tried_again() {
    let mock = Mock::default();
    play(&mut open(&mock.bucket()), 1).unwrap();
    let link = mock.link();
    let bucket = link.bucket();
    link.follow(|request| (request == Request::ReadBlob).then_some(Fault::Dropped));
    assert!(matches!(store_error(options(&bucket).view()), StoreError::Unreadable(_)));
    link.mend();
    assert_eq!(stored_turn(&bucket), 1);
}
