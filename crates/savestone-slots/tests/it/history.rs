//! The everyday calls: listing, history, restoring, importing, deleting and reading any file.

use std::fs;

use savestone_disk::Operation;
use savestone_slots::{Details, Error, SaveFile, Slots, Standing};

use crate::game::{BetaHero, EMPTY, Hero, assert_fails, day, name_starting, names, played, spoil};

fn details() -> Details {
    let details = Details::titled("The old mill: 世界/1").with_summary(&("day", 12)).unwrap();
    details.with_thumbnail(vec![7; 100_000])
}

#[test]
fn a_menu_is_listed_newest_first_without_reading_bodies_or_thumbnails() {
    let (disk, slots) = played([1]);
    let slots = slots.with_build("1.2");
    slots.save_with("titled", &Hero { day: 2 }, &details()).unwrap();
    let read_before = disk.counters().bytes_read;
    let newest = slots.list().unwrap().remove(0).header.unwrap();
    assert!(disk.counters().bytes_read - read_before < 2048);
    assert_eq!((newest.title, newest.summary), (details().title, details().summary));
    assert_eq!(
        (newest.kind.as_deref(), newest.version, &*newest.build),
        (Some("hero"), Some(1), "1.2")
    );
    assert_eq!(slots.file("titled").unwrap().details().unwrap(), details());
}

#[test]
fn each_file_of_the_history_is_listed_newest_first_and_loads() {
    let (disk, slots) = played(1..=2);
    (3..=5).for_each(|day| drop(slots.save("slot", &BetaHero { day, gold: 0 }).unwrap()));
    let history = slots.history("slot").unwrap().into_iter().map(|stored| {
        (slots.load_from::<BetaHero>("slot", stored.standing).unwrap().0.day, stored.file_name)
    });
    let expected =
        [(5, "slot.sav"), (4, "slot.sav.bak"), (2, &name_starting(&disk, "slot.sav.v1-"))];
    assert_eq!(Vec::from_iter(history), expected.map(|(day, name)| (day, name.to_owned())));
    assert_fails!(slots.load_from::<BetaHero>("slot", Standing::Rescue(1)), Error::NotFound);
}

#[test]
fn restoring_the_backup_keeps_the_save_that_it_follows() {
    let (disk, slots) = played(1..=2);
    slots.restore("slot", Standing::Backup).unwrap();
    assert_eq!(day(&slots, "slot"), 1);
    let followed = slots.history("slot").unwrap().remove(1).standing;
    assert_eq!(slots.load_from::<Hero>("slot", followed).unwrap().0.day, 2);
    spoil(&disk, "slot.sav.bak", EMPTY);
    assert_fails!(slots.restore("slot", Standing::Backup), Error::Damaged(_));
    assert_eq!(day(&slots, "slot"), 1);
}

#[test]
fn an_import_keeps_the_details_and_the_old_save() {
    let (_, slots) = played([]);
    slots.save_with("slot", &Hero { day: 1 }, &details()).unwrap();
    assert_fails!(slots.import("slot", "{"), Error::Invalid(_));
    slots.import("slot", r#"{ "day": 9 }"#).unwrap();
    let file = slots.file("slot").unwrap();
    assert_eq!((file.json().unwrap(), file.details().unwrap()), (r#"{"day":9}"#.into(), details()));
    assert_eq!(file.header().kind.as_deref(), Some("hero"));
    assert_eq!(slots.load_from::<Hero>("slot", Standing::Backup).unwrap().0.day, 1);
}

#[test]
fn deleting_takes_the_whole_history_and_nothing_else() {
    let (disk, slots) = played(1..=2);
    slots.save("slot", &BetaHero { day: 3, gold: 0 }).unwrap();
    slots.save("slot 2", &Hero { day: 4 }).unwrap();
    slots.delete("slot").unwrap();
    assert_eq!(names(&disk), ["slot 2.sav"]);
    assert_fails!(slots.load::<Hero>("slot"), Error::NotFound);
    assert_fails!(slots.delete("slot"), Error::NotFound);
}

#[test]
fn loading_only_reads() {
    let (disk, _) = played(1..=2);
    spoil(&disk, "slot.sav", EMPTY);
    let disk = disk.fork();
    let slots = Slots::on(disk.clone());
    slots.load_latest::<BetaHero>().unwrap();
    slots.history("slot").unwrap();
    let reads =
        |it: &Operation| matches!(it, Operation::List | Operation::Open(_) | Operation::Read(_));
    assert!(disk.log().iter().all(reads));
}

#[test]
fn any_file_opens_by_its_path_and_zstd_prints_its_json() {
    let (disk, slots) = played([]);
    slots.save_with("slot", &Hero { day: 1 }, &details()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("from a bug report.bin");
    let bytes = disk.get("slot.sav").unwrap();
    fs::write(&path, &bytes).unwrap();
    assert_eq!(SaveFile::open(&path).unwrap().load::<BetaHero>().unwrap().gold, 7);
    assert_eq!(zstd::decode_all(&*bytes).unwrap(), br#"{"day":1}"#);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_fails!(SaveFile::open(folder.path().join("missing")), Error::NotFound);
    assert_fails!(SaveFile::open(&folder), Error::Unreadable(_));
}

#[test]
fn files_marked_read_only_load_and_rotate() {
    let folder = tempfile::tempdir().unwrap();
    let slots = Slots::open(&folder).unwrap();
    for saved in 1..=4 {
        slots.save("slot", &Hero { day: saved }).unwrap();
        let path = folder.path().join("slot.sav");
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert_eq!(day(&slots, "slot"), saved);
    }
}
