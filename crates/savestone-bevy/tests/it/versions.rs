//! Saves that meet other builds: older, newer, and with other mods.

use bevy_app::App;
use bevy_ecs::prelude::*;
use savestone_bevy::Standing;
use savestone_bevy::{Details, Error, Kept, SaveApp};
use savestone_disk::SimDisk;
use savestone_migrate::{Fault, FaultKind, Fields, Rules, StepResult, record};
use serde::{Deserialize, Serialize};

use crate::game::*;

#[record(kind = "health")]
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct OldHealth {
    hearts: u32,
}

#[record(kind = "health", version = 2, steps = [hearts_to_points])]
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health {
    points: u32,
}

fn hearts_to_points(health: &mut Fields) -> StepResult {
    let hearts: u32 = health.take("hearts")?;
    health.insert("points", hearts * 10)
}

#[record(kind = "weather")]
#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Weather(u32);

fn old(disk: &SimDisk) -> App {
    let mut app = game(disk);
    app.save_component::<OldHealth>().spawn((Tag(0), OldHealth { hearts: 3 }));
    app
}

fn new(disk: &SimDisk) -> App {
    let mut app = game(disk);
    app.save_component::<Health>().spawn((Tag(0), Health { points: 7 }));
    app
}

fn standings(app: &mut App) -> Vec<Standing> {
    app.saves().slots().history("slot").unwrap().into_iter().map(|it| it.standing).collect()
}

#[test]
fn a_component_steps_up_and_the_save_from_before_is_kept() {
    let disk = SimDisk::new();
    let (mut app, loaded) = restarted(&mut old(&disk), new(&disk));
    assert_eq!(app.all::<Health>(), [Health { points: 30 }]);
    assert_eq!(loaded.world.migrated, ["health"]);

    (0..3).for_each(|_| drop(app.save().unwrap()));
    // After another load, only its version is a reason to keep the old save.
    app.load().unwrap();
    app.save().unwrap();
    let [Standing::Current, Standing::Backup, kept @ Standing::Earlier(_)] =
        standings(&mut app)[..]
    else {
        panic!("{:?}", standings(&mut app))
    };
    let mut old = old(&disk);
    let (record, _) = old.saves().slots().load_from("slot", kept).unwrap();
    savestone_bevy::WorldRecord::restore(record, old.world_mut()).unwrap();
    assert_eq!(old.all::<OldHealth>(), [OldHealth { hearts: 3 }]);
}

#[test]
fn an_older_build_neither_loads_nor_replaces_a_newer_save_unless_asked() {
    let disk = SimDisk::new();
    new(&disk).save().unwrap();
    let (mut old, newer) = (old(&disk), disk.get("slot.sav"));
    let header = old.saves().slots().file("slot").unwrap().into_header();
    for error in [old.load().err(), old.save().err(), old.saves().check(&header).err()] {
        let message = "the save is too new: `health` is at version 2, and this build reads up to 1";
        assert!(
            matches!(&error, Some(it @ Error::TooNew(_)) if it.to_string().starts_with(message))
        );
    }
    assert_eq!(disk.get("slot.sav"), newer);

    old.saves().overwrite("slot", Details::default());
    old.saved().unwrap();
    (0..2).for_each(|_| drop(old.save().unwrap()));
    assert!(disk.files().into_values().any(|bytes| Some(bytes) == newer));
}

#[test]
fn rotation_spares_newer_autosaves_and_the_last_from_before_a_migration() {
    let disk = SimDisk::new();
    let autosave = |mut app: App, tags: std::ops::RangeInclusive<u32>| {
        for tag in tags {
            app.spawn(Tag(tag));
            app.saves().autosave("auto", Details::titled(tag.to_string()));
            app.saved().unwrap();
        }
        let listed = app.saves().slots().list().unwrap().into_iter();
        listed.map(|it| it.header.unwrap().title).collect::<Vec<_>>()
    };
    autosave(old(&disk), 1..=2);
    assert_eq!(autosave(new(&disk), 3..=6), ["6", "5", "4", "2"]);
    assert_eq!(autosave(old(&disk), 7..=10), ["10", "9", "8", "6", "5", "4"]);
}

#[test]
fn an_absent_mods_data_is_kept_reported_and_found_again() {
    let disk = SimDisk::new();
    let mut modded = game(&disk);
    let [prey, doomed] = [0, 1].map(|tag| modded.spawn(Tag(tag)));
    modded.world_mut().entity_mut(doomed).insert(Target(prey));
    modded.spawn((Tag(2), Target(prey)));
    modded.spawn((Tag(3), Target(doomed)));
    modded.insert_resource(Party { gold: u64::MAX, members: vec![prey] });

    let mut plain = bare(&disk);
    plain.save_component::<Tag>();
    let (mut plain, loaded) = restarted(&mut modded, plain);
    assert_eq!(loaded.world.kept, ["party", "target"]);
    let doomed = plain.tagged(1);
    plain.world_mut().despawn(doomed);
    plain.spawn(Tag(4));

    let (mut modded, loaded) = restarted(&mut plain, game(&disk));
    let prey = modded.tagged(0);
    assert_eq!(modded.get(2), Some(&Target(prey)));
    assert_eq!(modded.all::<Target>().len(), 2);
    assert_eq!(*modded.world().resource::<Party>(), Party { gold: u64::MAX, members: vec![prey] });
    assert_eq!((loaded.world.kept, loaded.world.dangling), (vec![], vec!["target"]));

    plain.world_mut().resource_mut::<Kept>().forget("target");
    assert_eq!(restarted(&mut plain, game(&disk)).0.all::<Target>(), []);
}

#[test]
fn a_kept_component_keeps_its_version() {
    let disk = SimDisk::new();
    let (mut plain, _) = restarted(&mut new(&disk), game(&disk));
    plain.save().unwrap();
    assert!(matches!(old(&disk).save(), Err(Error::TooNew(_))));
    assert_eq!(restarted(&mut plain, new(&disk)).0.all::<Health>(), [Health { points: 7 }]);
}

#[test]
fn no_resource_carries_over_from_the_running_game() {
    let disk = SimDisk::new();
    let mut later = game(&disk);
    later.save_resource::<Weather>().insert_resource(Weather(9)).init_resource::<Party>();
    let (later, _) = restarted(&mut game(&disk), later);
    assert_eq!(later.world().get_resource(), Some(&Weather(0)), "unknown to the save: the default");
    assert_eq!(later.world().get_resource::<Party>(), None, "known and absent: removed");
}

/// Caps old saves at 20 points, and allows nothing above 25.
struct Balance;

impl Rules<Health> for Balance {
    fn normalise(&self, health: &mut Health, loaded_version: u32) -> Result<(), Fault> {
        health.points = health.points.min(if loaded_version == 1 { 20 } else { 25 });
        Ok(())
    }

    fn validate(&self, health: &Health) -> Result<(), Fault> {
        if health.points <= 25 { Ok(()) } else { Err(Fault::new(FaultKind::Invariant, "too high")) }
    }
}

#[test]
fn rules_normalise_a_load_and_refuse_a_save_into_a_rescue_file() {
    let disk = SimDisk::new();
    let (mut app, _) = restarted(&mut old(&disk), {
        let mut app = new(&disk);
        app.with_save_rules(Balance);
        app
    });
    assert_eq!(app.all::<Health>(), [Health { points: 20 }]);

    app.spawn((Tag(1), Health { points: 99 }));
    let Err(Error::Refused { fault, rescue: Some(_) }) = app.save() else { panic!("not refused") };
    assert_eq!(fault.to_string(), "components.health[id=3].value: too high (in record `health`)");
    let (record, _) = app.saves().slots().load_rescue("slot", |_| Ok(())).unwrap();
    savestone_bevy::WorldRecord::restore(record, app.world_mut()).unwrap();
    assert_eq!(app.all::<Health>(), [Health { points: 20 }, Health { points: 25 }]);
}

#[record(kind = "weather", version = 2, steps = [savestone_migrate::unchanged])]
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct NewWeather(u32);

#[test]
fn saves_whose_versions_have_the_same_sum_are_both_kept() {
    let disk = SimDisk::new();
    let save = |app: &mut App, title: &str| {
        app.saves().overwrite("slot", Details::titled(title));
        app.saved().unwrap();
    };
    save(new(&disk).save_resource::<Weather>(), "new health");
    save(old(&disk).save_resource::<NewWeather>(), "new weather");
    let mut both = new(&disk);
    both.save_resource::<NewWeather>();
    for _ in 0..4 {
        both.load().unwrap();
        save(&mut both, "both");
    }
    let history = both.saves().slots().history("slot").unwrap();
    let titles = Vec::from_iter(history.into_iter().map(|it| it.header.unwrap().title));
    assert!(["new health", "new weather"].iter().all(|it| titles.contains(&it.to_string())));
}

#[test]
fn a_newer_save_is_protected_whatever_its_summary_holds() {
    let disk = SimDisk::new();
    let summary = serde_json::json!({"game": null, "versions": {}, "unknown": 1});
    let mut new = new(&disk);
    new.saves().save_with("slot", Details::default().with_summary(&summary).unwrap());
    new.saved().unwrap();
    assert!(matches!(old(&disk).save(), Err(Error::TooNew(_))));
}
