//! A wrong key, a missing key and a key for plain saves each give one error, and cost nothing.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use savestone_disk::SimDisk;
use savestone_region::{Options, World};
use savestone_slots::{Details, Error, Slots, Standing};

use crate::game::{
    Hero, Town, edited, found_world, key, place, play, sealed, town, towns_read, world_on,
};

/// The key that wrote the saves, and the key that opens them.
const MISMATCHES: [(Option<u8>, Option<u8>); 3] =
    [(Some(1), Some(2)), (Some(1), None), (None, Some(1))];

fn slots(disk: &SimDisk, key: Option<u8>) -> Slots {
    key.map_or_else(|| Slots::on(disk.clone()), |key| Slots::on(sealed(disk, key)))
}

fn world(disk: &SimDisk, key: Option<u8>) -> Options {
    key.map_or_else(|| world_on(disk.clone()), |key| world_on(sealed(disk, key)))
}

fn played(key: Option<u8>) -> SimDisk {
    let disk = SimDisk::new();
    key.map_or_else(|| play(disk.clone()), |key| play(sealed(&disk, key)));
    disk.fork()
}

#[track_caller]
fn refused<T>(result: Result<T, impl Into<Error>>) {
    let error = result.err().map(Into::into);
    assert!(matches!(error, Some(Error::WrongKey)), "{error:?}");
}

#[track_caller]
fn assert_kept(before: &BTreeMap<String, Vec<u8>>, disk: &SimDisk) {
    for (name, bytes) in before.iter().filter(|(name, _)| !name.starts_with(".savestone-")) {
        assert!(disk.get(name).as_ref() == Some(bytes), "{name} has changed");
    }
}

#[test]
fn every_call_on_slots_is_refused_and_changes_nothing() {
    for (written, opened) in MISMATCHES {
        let disk = played(written);
        let playthrough =
            slots(&disk, written).peek::<Hero>("quick").unwrap().1.header.lineage.playthrough;
        let (before, slots) = (disk.files(), slots(&disk, opened));
        let (hero, details) = (Hero { gold: 9 }, Details::default());
        refused(slots.load::<Hero>("quick"));
        refused(slots.load_latest::<Hero>());
        refused(slots.load_from::<Hero>("quick", Standing::Backup));
        refused(slots.latest());
        refused(slots.file("quick"));
        refused(slots.save("quick", &hero));
        refused(slots.create("quick", &hero, &details));
        refused(slots.overwrite("quick", &hero, &details));
        refused(slots.import("quick", "{}"));
        refused(slots.restore("quick", Standing::Backup));
        refused(slots.rename("quick", "other"));
        refused(slots.discard("quick", Standing::Backup));
        refused(slots.delete_series("auto"));
        refused(slots.delete_playthrough(playthrough));
        let worlds = World::in_slots(&slots).kind::<Town>();
        refused(worlds.load("sandbox"));
        refused(worlds.load_latest());
        let listed = slots.list().unwrap();
        assert_eq!(listed.len(), 3);
        for it in listed {
            refused(it.header);
            refused(slots.delete(&it.slot));
        }
        assert_eq!(disk.files(), before);
        refused(worlds.new_game().save_as("sandbox", &details));
        assert_kept(&before, &disk);
    }
}

#[test]
fn playing_on_under_another_key_pushes_nothing_out() {
    for (written, opened) in MISMATCHES {
        let disk = played(written);
        let (before, slots) = (disk.files(), slots(&disk, opened));
        let mut world = World::in_slots(&slots).kind::<Town>().new_game();
        for gold in 0..15 {
            disk.set_time(UNIX_EPOCH + Duration::from_secs(u64::from(gold) * 900_000));
            slots.new_game::<Hero>();
            slots.autosave("auto", &Hero { gold }, &Details::default()).unwrap();
            world.put(place(7), town(gold.into())).unwrap();
            world.save_as("new", &Details::default()).unwrap();
        }
        assert_kept(&before, &disk);
    }
}

#[test]
fn a_backup_does_not_stand_in_for_a_save_with_another_key() {
    let disk = played(Some(1));
    Slots::on(sealed(&disk, 2).with_old_key(key(1))).save("quick", &Hero { gold: 3 }).unwrap();
    refused(slots(&disk, Some(1)).load::<Hero>("quick"));
}

#[test]
fn every_call_on_a_world_is_refused_and_changes_nothing() {
    for ((written, opened), towns) in MISMATCHES.into_iter().flat_map(|it| [(it, 2), (it, 80)]) {
        let disk = SimDisk::new();
        written.map_or_else(
            || found_world(disk.clone(), towns),
            |it| found_world(sealed(&disk, it), towns),
        );
        let generation = world(&disk, written).view().unwrap().1.generation.unwrap();
        for disk in [edited(&disk, "CURRENT", Vec::clear), disk] {
            let (before, world) = (disk.files(), world(&disk, opened));
            refused(world.open());
            refused(world.open_at(generation));
            refused(world.view());
            refused(world.view_at(generation));
            refused(world.generations());
            refused(world.salvage());
            assert!(!matches!(world.exists(), Ok(false)));
            assert_eq!(disk.files(), before);
        }
    }
}

#[test]
fn pruning_leaves_the_files_of_a_key_that_was_dropped_too_soon() {
    let disk = SimDisk::new();
    found_world(sealed(&disk, 1), 5);
    let (mut world, _) = world_on(sealed(&disk, 2).with_old_key(key(1))).open().unwrap();
    world.put(place(9), town(9)).unwrap();
    world.commit().unwrap();
    drop(world);
    let before = disk.files();
    refused(world_on(sealed(&disk, 1)).open());
    assert_eq!(disk.files(), before);

    // A generation with an unknown key arrives while the game runs.
    let (other, disk) = (disk, SimDisk::new());
    let (mut world, _) = world_on(sealed(&disk, 3)).open().unwrap();
    let mut arrived = other.files();
    arrived.retain(|name, _| name != "CURRENT");
    for number in 0..8 {
        world.put(place(number), town(number)).unwrap();
        world.commit().unwrap();
        if number == 0 {
            arrived.iter().for_each(|(name, bytes)| disk.put(name, bytes.clone()));
        }
    }
    assert_eq!(towns_read(&world.view(), 8), 8);
    assert_kept(&arrived, &disk);
}

#[test]
fn a_sealed_bundle_opens_only_with_its_key() {
    let (disk, mut archive) = (SimDisk::new(), Vec::new());
    found_world(sealed(&disk, 1), 3);
    world_on(sealed(&disk, 1)).view().unwrap().0.bundle(&mut archive).unwrap();
    disk.put("report", key(1).seal(&archive).unwrap());
    refused(World::in_bundle_on(&disk, "report"));
    refused(World::in_bundle_on(&sealed(&disk, 2), "report"));
    let bundle = World::in_bundle_on(&sealed(&disk, 1), "report").unwrap().kind::<Town>();
    assert_eq!(towns_read(&bundle.view().unwrap().0, 3), 3);
}

#[test]
fn an_exported_save_is_sealed_and_a_plain_one_is_not_imported() {
    let [plain, ours, theirs] = [None, Some(1), Some(2)].map(|key| slots(&played(key), key));
    let file = ours.export_file("quick").unwrap();
    refused(plain.import_file::<Hero>(&file));
    refused(theirs.import_file::<Hero>(&file));
    refused(ours.import_file::<Hero>(&plain.export_file("quick").unwrap()));
    let slot = ours.import_file::<Hero>(&file).unwrap().slot;
    assert_eq!(ours.load::<Hero>(&slot).unwrap().0.gold, 2);

    let [plain, ours] = [plain, ours].map(|slots| World::in_slots(&slots).kind::<Town>());
    let file = ours.export_file("sandbox").unwrap();
    refused(plain.import_file(&file));
    assert!(ours.import_file(&plain.export_file("sandbox").unwrap()).is_err());
    let slot = ours.import_file(&file).unwrap().slot;
    assert_eq!(towns_read(&ours.view(&slot).unwrap().0, 1), 1);
}
