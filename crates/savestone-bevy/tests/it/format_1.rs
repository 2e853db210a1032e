//! A save that Savestone 0.1.0 wrote loads whole, plays on, and stays.

use bevy_app::App;
use bevy_ecs::prelude::*;
use savestone_bevy::{Details, Summary};
use savestone_disk::SimDisk;

use crate::game::*;

fn fixture() -> SimDisk {
    let disk = SimDisk::new();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/format-1/bevy/slot.sav");
    disk.put("slot.sav", std::fs::read(path).unwrap());
    disk
}

fn loaded(disk: &SimDisk, gold: u64) -> App {
    let mut app = game(disk);
    let report = app.load().unwrap();
    assert_eq!(
        (report.file.recovered, report.file.forks, report.world.kept),
        (None, vec![], vec![])
    );
    let parent = app.tagged(0);
    assert_eq!((app.all::<Tag>().len(), app.world().resource::<Party>().gold), (2, gold));
    assert_eq!(app.get(1), Some(&Target(parent)));
    assert_eq!(app.get(1), Some(&ChildOf(parent)));
    app
}

#[test]
fn a_world_loads_and_plays_on_and_the_old_save_stays() {
    let mut disk = fixture();
    let header = game(&disk).saves().slots().file("slot").unwrap().into_header();
    for gold in [12, 15, 18] {
        let mut app = loaded(&disk, gold);
        for _ in 0..3 {
            app.world_mut().resource_mut::<Party>().gold += 1;
            app.save().unwrap();
        }
        disk = disk.fork();
    }
    let name = format!("slot.sav.v{}", header.version.unwrap());
    assert!(disk.get(&name) == fixture().get("slot.sav"), "{:?}", disk.files().keys());
}

#[test]
fn the_menu_gets_the_games_own_summary_and_each_kinds_version() {
    let mut app = game(&fixture());
    let header = app.saves().slots().list().unwrap().remove(0).header.unwrap();
    let expected = Details::titled("The gate").with_summary(&("day", 7)).unwrap();
    assert_eq!((&header.title, Summary::of(&header).game), (&expected.title, expected.summary));
    assert_eq!(header.versions.get("party"), Some(&1));
    app.saves().check(&header).unwrap();
}
