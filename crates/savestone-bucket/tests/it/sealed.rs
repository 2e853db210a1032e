//! A sealed disk over a bucket is as safe and as quick.

use savestone_bucket::Bucket;
use savestone_disk::check_contract;
use savestone_region::{StoreError, World};
use savestone_seal::{SealKey, Sealed};
use savestone_slots::Slots;

use crate::game::{Field, fill, key, play, store_error, turn_of};
use crate::mock::Mock;

fn sealed(bucket: Bucket) -> Sealed {
    Sealed::new(bucket, SealKey::new(&[7; 32]))
}

fn open(bucket: Bucket) -> World {
    World::on(sealed(bucket)).kind::<Field>().open().unwrap().0
}

#[test]
fn the_contract_holds() {
    check_contract(&sealed(Mock::default().bucket())).unwrap();
}

#[test]
fn a_world_takes_the_same_round_trips_and_is_fenced() {
    const FILES: usize = 3;
    let mock = Mock::default();
    let mut world = open(mock.bucket());
    for file in 0..FILES as u64 {
        fill(&mut world, 0, file * 5000..(file + 1) * 5000, 30);
        world.commit().unwrap();
    }
    drop(world);

    let (link, dictionaries) = (mock.link(), mock.blobs().len() - FILES);
    let rounds = [3, 1, 2 * FILES + dictionaries, FILES];
    let mut world = link.in_rounds(&rounds, || open(link.bucket()));
    link.in_rounds(&[1], || world.view().read::<Field>(&key(7000)).unwrap().unwrap());
    link.in_rounds(&[1, 1], || play(&mut world, 1).unwrap());

    mock.let_leases_lapse();
    let _successor = open(mock.bucket());
    assert!(matches!(store_error(play(&mut world, 2)), StoreError::LockLost));
}

#[test]
fn a_slot_refuses_a_save_that_has_been_overtaken() {
    let mock = Mock::default();
    let [first, second] = [mock.bucket(), mock.bucket()].map(sealed).map(Slots::on);
    first.save("hero", &Field::small(1)).unwrap();
    second.load::<Field>("hero").unwrap();
    first.save("hero", &Field::small(2)).unwrap();
    assert!(matches!(second.save("hero", &Field::small(3)), Err(StoreError::LockLost)));
}

/// Runs `save`, and then loses the objects that it has made.
fn losing_what_is_saved(mock: &Mock, save: impl FnOnce()) {
    let before = mock.blobs();
    save();
    mock.blobs().iter().filter(|it| !before.contains(it)).for_each(|it| mock.delete(it));
}

#[test]
fn a_world_that_has_lost_an_object_opens_the_generation_before() {
    let mock = Mock::default();
    let mut world = open(mock.bucket());
    play(&mut world, 1).unwrap();
    losing_what_is_saved(&mock, || play(&mut world, 2).unwrap());
    drop(world);
    assert_eq!(turn_of(&open(mock.bucket()).view()), 1);
}

#[test]
fn a_slot_that_has_lost_its_object_loads_its_backup() {
    let mock = Mock::default();
    let slots = Slots::on(sealed(mock.bucket()));
    slots.save("hero", &Field::small(1)).unwrap();
    losing_what_is_saved(&mock, || drop(slots.save("hero", &Field::small(2)).unwrap()));

    assert_eq!(sealed(mock.bucket()).reseal().unwrap().unrecognised, ["hero.sav"]);
    let slots = Slots::on(sealed(mock.bucket()));
    let (field, report) = slots.load_latest::<Field>().unwrap();
    assert!(field.turn == 1 && report.recovered.is_some());
    slots.save("hero", &Field::small(3)).unwrap();
    slots.delete("hero").unwrap();
}
