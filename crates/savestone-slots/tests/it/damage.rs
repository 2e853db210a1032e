//! Files that are no longer what was written.

use savestone_slots::{Details, Error, SaveFile, Slots, Standing};

use crate::game::{
    BetaHero, Hero, NOT_ZSTD, SPOILS, assert_fails, autosaves, day, file_of, files,
    killed_before_publishing, listed, name_starting, names, played, set_aside, sorted, spoil,
};

#[test]
fn the_backup_loads_in_place_of_a_damaged_save_and_the_report_says_why() {
    for how in SPOILS {
        let (disk, slots) = played(1..=2);
        spoil(&disk, "slot.sav", how);
        let before = files(&disk);
        let (hero, report) = slots.load::<Hero>("slot").unwrap();
        let recovered = report.recovered.unwrap();
        assert_eq!((hero.day, recovered.from), (1, Standing::Backup));
        assert!(recovered.damage.is_some());
        assert_eq!(files(&disk), before);
    }
}

#[test]
fn the_replaced_save_loads_after_an_interrupted_replacement() {
    let save = |slots: &Slots| drop(slots.save("slot", &Hero { day: 9 }));
    let slots = Slots::on(killed_before_publishing(&played(1..=2).0, save));
    let (hero, report) = slots.load::<Hero>("slot").unwrap();
    assert_eq!((hero.day, report.recovered.unwrap().damage), (2, None));
    slots.save("slot", &Hero { day: 3 }).unwrap();
    assert_eq!(slots.load_from::<Hero>("slot", Standing::Backup).unwrap().0.day, 2);
}

#[test]
fn a_damaged_save_is_set_aside_and_never_replaces_the_good_backup() {
    for how in SPOILS {
        let (disk, slots) = played(1..=2);
        let backup = disk.get("slot.sav.bak");
        let mut damaged = Vec::new();
        for _ in 0..2 {
            damaged.push(spoil(&disk, "slot.sav", how));
            slots.save("slot", &Hero { day: 3 }).unwrap();
            assert_eq!(
                (set_aside(&disk), &disk.get("slot.sav.bak")),
                (sorted(damaged.clone()), &backup)
            );
        }
        assert_eq!(day(&slots, "slot"), 3);
    }
}

#[test]
fn with_every_copy_damaged_the_error_says_so_and_nothing_is_overwritten() {
    for how in SPOILS {
        let (disk, slots) = played(1..=2);
        let damaged = ["slot.sav", "slot.sav.bak"].map(|name| spoil(&disk, name, how));
        assert_fails!(slots.load::<Hero>("slot"), Error::Damaged(_));
        assert_fails!(slots.load_latest::<Hero>(), Error::Damaged(_));
        (3..=5).for_each(|day| drop(slots.save("slot", &Hero { day }).unwrap()));
        assert!(set_aside(&disk).contains(&damaged[0]));
        assert!(files(&disk).into_values().any(|bytes| bytes == damaged[1]));
    }
}

#[test]
fn the_newest_intact_copy_stands_in_whatever_its_version() {
    let (disk, slots) = played(1..=2);
    slots.save("slot", &BetaHero { day: 3, gold: 0 }).unwrap();
    let last_of_version = name_starting(&disk, "slot.sav.v1-");
    assert_eq!(names(&disk), ["slot.sav", "slot.sav.bak", &last_of_version]);
    for (name, expected) in [("slot.sav", 2), (&last_of_version, 1)] {
        spoil(&disk, name, SPOILS[1]);
        assert_eq!(slots.load::<BetaHero>("slot").unwrap().0.day, expected);
    }
}

#[test]
fn each_truncation_and_each_flipped_bit_gives_the_right_state() {
    let (disk, slots) = played([1]);
    let details = Details::titled("Mill").with_summary(&12).unwrap().with_thumbnail(*b"png");
    slots.save_with("slot", &Hero { day: 2 }, &details).unwrap();
    let good = disk.get("slot.sav").unwrap();
    let cuts = (0..good.len()).map(|len| good[..len].to_vec());
    let flips = (0..good.len() * 8).map(|bit| {
        let mut bytes = good.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    let header_bytes = 8 + u32::from_le_bytes(good[4..8].try_into().unwrap()) as usize;
    for bytes in cuts.chain(flips) {
        let is_in_the_header =
            bytes.len() == good.len() && bytes[..header_bytes] != good[..header_bytes];
        let disk = disk.fork();
        disk.put("slot.sav", bytes);
        let slots = Slots::on(disk.clone());
        let (hero, report) = slots.load::<Hero>("slot").unwrap();
        if is_in_the_header {
            assert_eq!((hero.day, &*report.header.title, report.recovered), (2, "Mill", None));
        } else if report.recovered.is_some() {
            assert_eq!(hero.day, 1);
            assert_fails!(
                SaveFile::on(&disk, "slot.sav").and_then(|it| it.check()),
                Error::Damaged(_)
            );
        } else {
            // Besides the header, only the thumbnail can be damaged at no cost to the state.
            assert_eq!((hero.day, &*report.header.title), (2, "Mill"));
            assert_fails!(slots.file("slot").unwrap().details(), Error::Damaged(_));
        }
        let damaged = disk.get("slot.sav").unwrap();
        slots.save("slot", &Hero { day: 3 }).unwrap();
        let backup = slots.load_from::<Hero>("slot", Standing::Backup).unwrap().0;
        if is_in_the_header {
            // A file that is down to its spare header is set aside, and the sound backup stays.
            assert_eq!((backup.day, set_aside(&disk)), (1, vec![damaged]));
        } else {
            assert_eq!(backup, hero);
        }
    }
}

#[test]
fn an_autosave_that_does_not_decompress_neither_hides_nor_pushes_out_a_good_one() {
    let (disk, slots) = played([]);
    let mut saved = autosaves(&slots, 1..=3);
    spoil(&disk, &file_of(&saved[2]), NOT_ZSTD);
    SaveFile::on(&disk, &file_of(&saved[2])).unwrap().check().unwrap();
    let (hero, report) = slots.load_latest::<Hero>().unwrap();
    assert_eq!((hero.day, report.recovered.is_some()), (2, true));
    saved.extend(autosaves(&slots, [4]));
    saved.reverse();
    assert_eq!(listed(&slots), saved);
}
