//! The sealed files that are frozen in `fixtures/sealed` open for ever.

use std::path::Path;

use savestone_disk::SimDisk;
use savestone_region::World;
use savestone_seal::{Folder, SealKey, Sealed};
use savestone_slots::{Error, Slots, Standing};

use crate::game::{Hero, TITLE, Town, edited, play, sealed, towns_read, world_on};

fn fixture(name: &str) -> Sealed {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/sealed");
    let key = SealKey::from_hex(std::fs::read(root.join("key.txt")).unwrap()).unwrap();
    Sealed::new(Folder::new(root.join(name)), key)
}

#[test]
fn the_frozen_files_open_whole() {
    let slots = Slots::on(fixture("slots"));
    let (hero, report) = slots.load::<Hero>("quick").unwrap();
    assert_eq!((hero.gold, report.header.title.as_str(), report.recovered), (2, TITLE, None));
    assert_eq!(slots.load_from::<Hero>("quick", Standing::Backup).unwrap().0.gold, 1);
    let (sandbox, _) = World::in_slots(&slots).kind::<Town>().view("sandbox").unwrap();
    assert_eq!(towns_read(&sandbox, 1), 1);

    let (world, report) = world_on(fixture("world")).view().unwrap();
    assert_eq!((towns_read(&world, 9), report.notices, world.verify().len()), (9, vec![], 0));
}

#[test]
fn a_later_kind_of_seal_is_newer_and_is_never_sealed_over() {
    let disk = SimDisk::new();
    play(sealed(&disk, 1));
    let disk = edited(&disk, "quick.sav", |file| {
        file[19] += 1;
        let crc = crc32fast::hash(&file[..58]);
        file[58..62].copy_from_slice(&crc.to_le_bytes());
    });
    let (before, sealed) = (disk.files(), sealed(&disk, 1).accepting_plain());
    assert!(matches!(sealed.reseal(), Err(Error::NewerFormat { format: 2, codec: 17 })));
    assert!(matches!(Slots::on(sealed).load::<Hero>("quick"), Err(Error::NewerFormat { .. })));
    assert_eq!(disk.files(), before);
}
