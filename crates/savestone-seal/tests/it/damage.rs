//! Damage and forgery: a slot falls back, a world heals, and no changed byte is ever handed on.

use savestone_disk::{Disk, SimDisk};
use savestone_region::{Notice, World};
use savestone_slots::{Damage, Error, Slots, Standing};
use savestone_store::__private::parity;

use crate::game::{
    HEADER_BYTES, Hero, STORED_SEGMENT_BYTES, Town, edited, found_world, key, largest_file, place,
    play, read, sealed, town, towns_read, world_on,
};

type Edit = fn(&mut Vec<u8>, usize);
type Forgery<'a> = &'a dyn Fn(&mut Vec<u8>);

const BYTE_EDITS: [(&str, Edit); 3] = [
    ("flipped", |bytes, at| bytes[at] ^= 0x10),
    ("cut", |bytes, at| _ = bytes.remove(at)),
    ("added", |bytes, at| bytes.insert(at, 0x55)),
];

fn zero_sector(bytes: &mut [u8], sector: usize) {
    bytes.chunks_mut(4096).nth(sector).unwrap().fill(0);
}

#[test]
fn a_slot_falls_back_from_damage_to_any_byte_the_keys_id_included() {
    let disk = SimDisk::new();
    (1..=2).for_each(|gold| drop(Slots::on(sealed(&disk, 1)).save("quick", &Hero { gold })));
    let truncated: (_, Edit) = ("truncated", |bytes, at| bytes.truncate(at));
    for (how, edit) in BYTE_EDITS.into_iter().chain([truncated]) {
        for at in 0..disk.get("quick.sav").unwrap().len() {
            let slots = Slots::on(sealed(&edited(&disk, "quick.sav", |it| edit(it, at)), 1));
            let (hero, report) = slots.load_latest::<Hero>().expect(how);
            assert_eq!((hero.gold, report.recovered.is_some()), (1, true), "{how} at {at}");
            if at % 50 == 0 {
                slots.save("quick", &Hero { gold: 3 }).unwrap();
                let history = slots.history("quick").unwrap();
                assert!(history.iter().any(|it| matches!(it.standing, Standing::SetAside(_))));
            }
        }
    }
}

/// Every town reads, the damage is found, and the next commit mends it.
#[track_caller]
fn assert_heals(disk: &SimDisk, towns: u64, case: &str) {
    let (mut world, report) = world_on(sealed(disk, 1)).open().expect(case);
    assert!(report.recovered.is_none(), "{case}");
    assert_eq!(towns_read(&world.view(), towns.min(3)), towns.min(3), "{case}");
    let problems = world.view().verify();
    assert!(
        matches!(&problems[..], [it] if matches!(it.cause, Error::Damaged(Damage::Healed))),
        "{case}: {problems:?}"
    );
    assert_eq!(world.commit().unwrap().mended.len(), 1, "{case}");
    let problems = world_on(sealed(&disk.fork(), 1)).view().unwrap().0.verify();
    assert!(problems.is_empty(), "{case}: {problems:?}");
}

#[test]
fn a_world_heals_from_any_flipped_cut_or_added_byte() {
    for (towns, step) in [(1, 29), (70, 19_997)] {
        let disk = SimDisk::new();
        found_world(sealed(&disk, 1), towns);
        let (name, bytes) = largest_file(&disk);
        let ends = [0, 21, 45, 61, 62, bytes.len() - 17, bytes.len() - 9, bytes.len() - 1];
        for at in (1..bytes.len()).step_by(step).chain(ends) {
            for (how, edit) in BYTE_EDITS {
                let case = format!("{towns} towns, {how} at {at}");
                assert_heals(&edited(&disk, &name, |it| edit(it, at)), towns, &case);
            }
        }
    }
}

#[test]
fn a_large_world_heals_from_a_zeroed_sector() {
    let disk = SimDisk::new();
    found_world(sealed(&disk, 1), 260);
    let (name, bytes) = largest_file(&disk);
    assert!(bytes.len() > 256_000);
    let last = (bytes.len() - 1) / 4096;
    for sector in [0, 1, 30, last - 5, last - 4, last - 3, last - 2, last - 1, last] {
        assert_heals(&edited(&disk, &name, |it| zero_sector(it, sector)), 260, &sector.to_string());
    }
}

#[test]
fn reading_a_healed_chunk_is_noticed() {
    let disk = SimDisk::new();
    found_world(sealed(&disk, 1), 80);
    let disk = edited(&disk, &largest_file(&disk).0, |it| it[40_000] ^= 1);
    let (view, _) = world_on(sealed(&disk, 1)).view().unwrap();
    assert_eq!((view.notices().len(), towns_read(&view, 80)), (0, 80));
    assert!(matches!(view.notices()[..], [Notice::Healed(_)]));
}

#[test]
fn a_saved_game_heals_in_its_slot_and_in_its_chunks() {
    let disk = SimDisk::new();
    play(sealed(&disk, 1));
    for name in ["sandbox.sav", &largest_file(&disk).0] {
        let slots = Slots::on(sealed(&edited(&disk, name, |it| it[100] ^= 1), 1));
        let (mut world, report) = World::in_slots(&slots).kind::<Town>().load("sandbox").unwrap();
        assert_eq!(*world.require::<Town>(&place(0)).unwrap(), town(0));
        assert!(report.header.damage == Some(Damage::Healed) || !world.view().notices().is_empty());
    }
}

#[test]
fn damage_beyond_healing_costs_only_the_chunks_beside_it() {
    for towns in [40, 120] {
        let disk = SimDisk::new();
        found_world(sealed(&disk, 1), towns);
        let (name, bytes) = largest_file(&disk);
        for sector in [0, 4] {
            let disk = edited(&disk, &name, |it| zero_sector(it, sector));
            let (mut world, _) = world_on(sealed(&disk, 1)).open().unwrap();
            let read = towns_read(&world.view(), towns);
            assert!((towns - 10..=towns).contains(&read), "{read} of {} bytes", bytes.len());
            assert!(!world.view().verify().is_empty());
            world.put(place(999), town(999)).unwrap();
            world.commit().unwrap();
        }
    }
}

#[test]
fn a_forger_who_mends_every_checksum_gets_nothing_through() {
    let disk = SimDisk::new();
    let content = Vec::from_iter((0..=250).cycle().take(3 * 2048));
    disk.put("a", key(1).seal(&content).unwrap());
    disk.put("b", key(1).seal(&content).unwrap());
    assert_eq!(read(&sealed(&disk, 1), "a").unwrap(), content);
    let segment = |number: usize| HEADER_BYTES + number * STORED_SEGMENT_BYTES;
    let other = disk.get("b").unwrap();
    let with_length = |file: &mut Vec<u8>, length: u64| {
        file[45..53].copy_from_slice(&length.to_le_bytes());
        let crc = crc32fast::hash(&file[..58]);
        file[58..62].copy_from_slice(&crc.to_le_bytes());
    };
    let forgeries: [Forgery<'_>; 7] = [
        &|file| file[segment(1) + 5] ^= 1,
        &|file| file[segment(1)..segment(2)].fill(0),
        &|file| file[segment(0)..segment(2)].rotate_left(STORED_SEGMENT_BYTES),
        &|file| file[segment(1)..segment(2)].copy_from_slice(&other[segment(1)..segment(2)]),
        &|file| {
            file.drain(segment(2)..segment(3));
            with_length(file, 2 * 2048);
        },
        &|file| with_length(file, 1 << 50),
        &|file| with_length(file, u64::MAX),
    ];
    for (number, forge) in forgeries.into_iter().enumerate() {
        let forged = edited(&disk, "a", |file| {
            file.truncate(segment(3) + HEADER_BYTES);
            forge(file);
            file.extend(parity::of(file));
        });
        let error = Error::unreadable(read(&sealed(&forged, 1), "a").unwrap_err());
        assert!(matches!(error, Error::Damaged(_)), "forgery {number}: {error}");
    }
}

#[test]
fn torn_hints_stop_nothing() {
    let (slots, world) = (SimDisk::new(), SimDisk::new());
    play(sealed(&slots, 1));
    found_world(sealed(&world, 1), 1);
    let world = edited(&world, "CURRENT", |it| it[70] ^= 1);
    assert_eq!(world_on(sealed(&world, 1)).open().unwrap().1.notices, [Notice::PointerDamaged]);

    let inventory = slots.files().into_keys().find(|it| it.contains("inventory")).unwrap();
    let slots = sealed(&edited(&slots, &inventory, |it| it[70] ^= 1), 1);
    Slots::on(slots.clone()).delete("sandbox").unwrap();
    assert!(!slots.list().unwrap().iter().any(|it| it.name.to_string_lossy().ends_with(".chunks")));
}
