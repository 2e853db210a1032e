//! Rotating a key and taking over plain saves.

use std::path::Path;

use savestone_disk::{Disk, SimDisk, Trouble};
use savestone_seal::Sealed;
use savestone_slots::{Error, Slots};

use crate::game::{
    Hero, contents, edited, found_world, key, largest_file, play, read, sealed, towns_read,
    world_on,
};

fn rotating(disk: &SimDisk) -> Sealed {
    sealed(disk, 2).with_old_key(key(1))
}

fn taking_over(disk: &SimDisk) -> Sealed {
    sealed(disk, 2).accepting_plain()
}

/// Cuts the power at each step. Every file must read as before, and the next call must finish.
fn sweep(start: &SimDisk, upgrading: fn(&SimDisk) -> Sealed) {
    // A power cut may tear a hint at any time, which is not what this looks for.
    start.files().into_iter().for_each(|(name, bytes)| start.put(&name, bytes));
    start.sync().unwrap();
    let expected = contents(&upgrading(start));
    for operation in 0.. {
        let disk = start.fork();
        disk.inject(Trouble::FailFrom { operation });
        let is_done = upgrading(&disk).reseal().is_ok();
        for after in (0..3).map(|seed| disk.crash(seed)).chain([disk.fork()]) {
            assert!(contents(&upgrading(&after)) == expected, "at step {operation}");
            let again = upgrading(&after).reseal().unwrap();
            assert!(!is_done || again.files == 0);
            let after = after.crash(operation as u64);
            assert!(contents(&sealed(&after, 2)) == expected, "at step {operation}");
            assert!(after.files().keys().eq(expected.keys()), "at step {operation}");
        }
        if is_done {
            return assert!(operation > expected.len());
        }
    }
}

#[test]
fn a_rotation_survives_a_power_cut_at_every_step() {
    let (slots, world) = (SimDisk::new(), SimDisk::new());
    play(sealed(&slots, 1));
    found_world(sealed(&world, 1), 2);
    [slots, world].iter().for_each(|disk| sweep(disk, rotating));
}

#[test]
fn a_take_over_survives_a_power_cut_at_every_step() {
    let (slots, world) = (SimDisk::new(), SimDisk::new());
    play(slots.clone());
    slots.put("quick.sav.savestone-tmp", slots.get("quick.sav").unwrap());
    found_world(world.clone(), 2);
    [slots, world].iter().for_each(|disk| sweep(disk, taking_over));
}

#[test]
fn all_that_the_first_release_wrote_is_taken_over() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-1");
    for folder in ["autosaves", "forked-world", "rescued-world", "slots", "world"] {
        let disk = SimDisk::new();
        drop(savestone_store::lock(&disk));
        for file in fixtures.join(folder).read_dir().unwrap().map(Result::unwrap) {
            disk.put(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        let before = disk.files();
        assert_eq!(taking_over(&disk).reseal().unwrap().files, before.len() - 1, "{folder}");
        assert!(contents(&sealed(&disk, 2)) == before, "{folder}");
    }
}

#[test]
fn other_programs_files_are_left_alone_and_damaged_saves_are_not() {
    let disk = SimDisk::new();
    play(disk.clone());
    let disk = edited(&disk, "quick.sav", |it| it[..20].fill(7));
    let foreign =
        [("options.json", &b"{}"[..]), ("other.sav", b"not ours"), ("cache.bin", &[0; 600])];
    foreign.iter().for_each(|(name, bytes)| disk.put(name, *bytes));
    taking_over(&disk).reseal().unwrap();
    foreign.iter().for_each(|(name, bytes)| assert_eq!(disk.get(name).unwrap(), *bytes));
    assert_eq!(Slots::on(sealed(&disk, 2)).load::<Hero>("quick").unwrap().0.gold, 2);
}

#[test]
fn a_rotation_keeps_what_is_left_of_a_damaged_file_and_vouches_for_no_more() {
    let disk = SimDisk::new();
    found_world(sealed(&disk, 1), 40);
    let disk = edited(&disk, &largest_file(&disk).0, |it| it[20_000..24_000].fill(0));
    let towns = |key| towns_read(&world_on(sealed(&disk, key)).view().unwrap().0, 40);
    let before = towns(1);
    rotating(&disk).reseal().unwrap();
    assert!(before < 40 && towns(2) == before);

    sealed(&disk, 1).create("a.sav", &[&[1; 20_000]]).unwrap();
    for len in [62, 100, 62 + 2064, 20_000] {
        let cut = edited(&disk, "a.sav", |it| it.truncate(len));
        assert_eq!(rotating(&cut).reseal().unwrap().files, 1);
        let error = Error::unreadable(read(&sealed(&cut, 2), "a.sav").unwrap_err());
        assert!(matches!(error, Error::Damaged(_)), "{error}");
    }
}

#[test]
fn an_unknown_key_or_a_running_world_is_an_error() {
    let disk = SimDisk::new();
    play(sealed(&disk, 1));
    sealed(&disk, 9).create("a.sav", &[b"kept"]).unwrap();
    assert!(matches!(rotating(&disk).reseal(), Err(Error::WrongKey)));
    assert_eq!(read(&sealed(&disk, 9), "a.sav").unwrap(), b"kept");
    assert_eq!(Slots::on(sealed(&disk, 2)).load::<Hero>("quick").unwrap().0.gold, 2);

    let disk = SimDisk::new();
    let _world = world_on(sealed(&disk, 1)).open().unwrap();
    assert!(matches!(rotating(&disk).reseal(), Err(Error::Locked)));
}
