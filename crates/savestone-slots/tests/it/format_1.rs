//! Saves that Savestone 0.1.0 wrote load whole, play on, and leave it a save that it understands.

use std::fs;
use std::path::Path;

use savestone_disk::SimDisk;
use savestone_slots::{Details, Error, Standing};

use crate::game::{BetaHero, Hero, ROT_IN_HEADER, Settings, day, files, listed, sorted, spoil};
use crate::life::{Run, Way};

fn fixture(name: &str) -> SimDisk {
    let disk = SimDisk::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-1").join(name);
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        disk.put(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    disk
}

/// Launches three times. Each continues from `day` or the launch before, and saves five times.
fn play_on(
    disk: &SimDisk,
    mut day: u32,
    save: impl Fn(&Run, &BetaHero) -> Result<(), Error>,
) -> Run {
    let mut run = Run::on(disk.fork(), Way::Named);
    for launch in 0..3 {
        let (hero, report) = run.slots.load_latest::<BetaHero>().unwrap();
        assert_eq!((hero.day, report.forks), (day, vec![]));
        assert!(launch == 0 || (report.recovered.is_none() && hero.gold == 1000));
        for _ in 0..5 {
            day += 1;
            save(&run, &BetaHero { day, gold: 1000 }).unwrap();
        }
        run = run.relaunch();
    }
    run
}

fn quicksave(run: &Run, hero: &BetaHero) -> Result<(), Error> {
    run.slots.save("quick", hero).map(drop)
}

#[test]
fn every_file_of_a_slot_loads_with_its_values() {
    let Run { disk, slots, .. } = Run::on(fixture("slots"), Way::Named);
    assert_eq!(sorted(listed(&slots)), ["imported", "quick", "settings"]);
    let (hero, report) = slots.load::<BetaHero>("quick").unwrap();
    assert_eq!(
        (hero, report.recovered, report.forks),
        (BetaHero { day: 7, gold: 70 }, None, vec![])
    );
    assert!(report.header.lineage.is_format_1() && report.header.lineage.saved_at().is_none());
    let details = Details::titled("The old mill").with_summary(&("day", 7)).unwrap();
    assert_eq!(slots.file("quick").unwrap().details().unwrap(), details.with_thumbnail(*b"png"));
    for (standing, day, gold) in [
        (Standing::Backup, 3, 30),
        (Standing::SetAside(1), 4, 40),
        (Standing::Rescue(1), 6, 60),
        (Standing::LastOfVersion(1), 2, 7),
    ] {
        assert_eq!(
            slots.load_from::<BetaHero>("quick", standing).unwrap().0,
            BetaHero { day, gold }
        );
    }
    assert_eq!(slots.load::<Settings>("settings").unwrap().0.volume, 7);
    assert_eq!(day(&slots, "imported"), 5);
    assert_eq!(files(&disk), files(&fixture("slots")));
}

#[test]
fn a_slot_plays_on_and_keeps_the_last_save_of_each_version() {
    let disk = fixture("slots");
    // The import is the newest save there, and "Continue" is to find the slot.
    savestone_disk::remove(&disk, "imported.sav").unwrap();
    let run = play_on(&disk, 7, quicksave);
    assert_eq!(run.disk.get("quick.sav.v2"), disk.get("quick.sav"));
    for name in ["quick.sav.v1", "quick.sav.aside-1", "quick.sav.rescue-1", "settings.sav"] {
        assert_eq!(run.disk.get(name), disk.get(name), "{name}");
    }
    assert_eq!(run.days(), [2, 4, 6, 7, 17, 21, 22]);
}

#[test]
fn a_series_plays_on_and_keeps_the_last_autosave_of_each_version() {
    let disk = fixture("autosaves");
    assert_eq!(Run::on(disk.fork(), Way::Autosave).days(), [2, 5, 6, 7]);
    let run = play_on(&disk, 7, |run, hero| {
        run.slots.autosave("auto", hero, &Details::default()).map(drop)
    });
    for name in ["auto-2.sav", "auto-7.sav"] {
        assert_eq!(run.disk.get(name), disk.get(name), "{name}");
    }
    assert_eq!(run.days(), [2, 7, 17, 20, 21, 22]);
}

#[test]
fn a_new_game_pushes_out_nothing() {
    let run = Run::on(fixture("autosaves"), Way::Autosave);
    (101..=109).for_each(|day| drop(run.save(&BetaHero { day, gold: 0 })));
    assert_eq!(run.days(), [2, 5, 6, 7, 107, 108, 109]);

    let run = Run::on(fixture("slots"), Way::Named);
    let before = run.days();
    (101..=109).for_each(|day| quicksave(&run, &BetaHero { day, gold: 0 }).unwrap());
    run.assert_keeps(&before);
}

#[test]
fn an_interrupted_save_recovers_and_plays_on() {
    let disk = fixture("interrupted");
    let (day, report) = Run::on(disk.fork(), Way::Named).resume();
    let recovered = report.recovered.unwrap();
    assert_eq!((day, recovered.from, recovered.damage), (2, Standing::Backup, None));
    let run = play_on(&disk, 2, quicksave);
    assert_eq!(run.disk.get("quick.sav.v1"), disk.get("quick.sav.bak"));
}

#[test]
fn a_deleted_slot_is_not_brought_back_by_its_old_backup() {
    let run = Run::on(fixture("interrupted"), Way::Named);
    run.resume();
    run.slots.save("quick", &Hero { day: 3 }).unwrap();
    run.slots.save("quick", &Hero { day: 4 }).unwrap();
    savestone_disk::remove(&run.disk, "quick.sav").unwrap();
    assert!(listed(&run.slots).is_empty());
}

#[test]
fn a_save_with_a_damaged_header_still_loads() {
    let Run { disk, slots, .. } = Run::on(fixture("slots"), Way::Named);
    spoil(&disk, "quick.sav", ROT_IN_HEADER);
    assert_eq!(slots.load::<BetaHero>("quick").unwrap().0, BetaHero { day: 7, gold: 70 });
}
