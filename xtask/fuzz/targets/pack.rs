//! A folder of slots with forged packs. Reading may fail, and a save that succeeds must load.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use savestone_disk::SimDisk;
use savestone_fuzz::{Edit, forge};
use savestone_migrate::record;
use savestone_slots::{Details, SaveFile, Slots};
use serde::{Deserialize, Serialize};

#[record(kind = "hero")]
#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Hero(Vec<u32>);

static SAVED: LazyLock<SimDisk> = LazyLock::new(|| {
    let disk = SimDisk::new();
    let slots = Slots::on(disk.clone());
    let details = Details::titled("Mill").with_summary(&[1, 2]).unwrap().with_thumbnail(*b"png");
    slots.save("slot", &Hero(vec![1])).unwrap();
    slots.save_with("slot", &Hero((0..200).map(|n| n % 17).collect()), &details).unwrap();
    slots
        .autosave("auto", &Hero(vec![2]), &Details::titled("A title with room for long numbers"))
        .unwrap();
    disk
});

fuzz_target!(|edits: Vec<Edit<'_>>| {
    let disk = forge(&SAVED, &edits);
    for file in disk.files().keys().filter_map(|name| SaveFile::on(&disk, name).ok()) {
        drop((file.check(), file.details(), file.json()));
    }
    let slots = Slots::on(disk);
    drop((slots.list(), slots.load::<Hero>("slot"), slots.load_latest::<Hero>()));
    let hero = Hero(vec![3]);
    let details = Details::default();
    for saved in
        [slots.save("slot", &hero), slots.autosave("auto", &hero, &details)].into_iter().flatten()
    {
        assert_eq!(slots.load::<Hero>(&saved.slot).unwrap().0, hero);
    }
});
