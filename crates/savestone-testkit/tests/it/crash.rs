//! The crash sweep passes on slots and worlds, and fails on anything less careful.

use insta::assert_snapshot;
use savestone_disk::{Disk, SimDisk, stage};
use savestone_slots::Slots;
use savestone_testkit::{Outcome, Scenario, Sweep};

use crate::farm::{Farm, SOUND};
use crate::fixtures::{HeroV1, HeroV2};
use crate::releases::Still;

#[test]
fn slots_survive_and_leaving_out_a_sync_is_caught() {
    let home = tempfile::tempdir().unwrap();
    Slots::open(home.path()).unwrap().save("old", &HeroV1::default()).unwrap();
    let mut scenarios = Scenario::slots::<Farm<SOUND>>(7);
    scenarios.push(Scenario::background_save::<Farm<SOUND>>(7));
    scenarios.push(Scenario::upgrade::<Still<HeroV2>>(home.path().join("old.sav")));
    // These guard what another scenario sweeps, or files that no load finds: a killed save's moves,
    // an order of removal that matters only after an interrupted save, and a renamed slot's history.
    let guarding_more = [
        "save after an interrupted save",
        "delete",
        "delete after damage",
        "delete a playthrough",
        "rename",
        "rename",
        "rename",
    ];
    let unnoticed = unnoticed(&scenarios);
    assert_eq!(
        Vec::from_iter(unnoticed.iter().filter_map(|it| it.split(':').next())),
        guarding_more
    );
}

/// Every operation on a world writes as one of these does.
#[test]
fn worlds_survive_and_leaving_out_any_sync_is_caught() {
    let endings = ["first time", "a dictionary", "refused commit", "drop old events"];
    let mut scenarios = Scenario::world(|options| options, Ok);
    scenarios.retain(|scenario| endings.iter().any(|it| scenario.name().ends_with(it)));
    assert_eq!(scenarios.len(), endings.len());
    assert_eq!(unnoticed(&scenarios), [""; 0]);
}

fn unnoticed(scenarios: &[Scenario]) -> Vec<String> {
    let each = scenarios.iter().flat_map(|scenario| {
        let syncs = Sweep::quick(1).unnoticed_syncs(scenario).unwrap();
        syncs.into_iter().map(|sync| format!("{}: {sync}", scenario.name()))
    });
    each.collect()
}

fn write(disk: &SimDisk, name: &str, text: &str) -> Outcome {
    stage(disk, name, &[text.as_bytes()])?.publish()?;
    Ok(disk.sync()?)
}

fn read(disk: &SimDisk, name: &str) -> Outcome<String> {
    let file = disk.open(name)?;
    let mut bytes = vec![0; file.len().try_into()?];
    file.read_at(0, &mut bytes)?;
    Ok(String::from_utf8(bytes)?)
}

fn replacing_old(act: impl Fn(&SimDisk) -> Outcome + 'static) -> Scenario {
    Scenario::new("replace", act, |disk| read(disk, "file"))
        .after(|disk| write(disk, "file", "old"))
}

fn story(scenario: &Scenario) -> String {
    let [first, second] = [(); 2].map(|()| Sweep::quick(1).run(scenario).unwrap_err().to_string());
    assert_eq!(first, second, "a seed replays its failure");
    first
}

#[test]
fn writing_in_place_is_caught() {
    let scenario = replacing_old(|disk| {
        disk.remove("file")?;
        disk.create("file", &[b"new"])?;
        Ok(disk.sync()?)
    });
    assert_snapshot!(story(&scenario), @"
    `replace` fails the sweep with seed 1:
      preparation runs undisturbed
      in the operation the disk fails for good at step 2 of 5 (`create file`), and it returns `simulated I/O error`
      the disk holds []
    The next load fails: entity not found
    ");
}

#[test]
fn returning_ok_after_a_failed_sync_is_caught() {
    let scenario = replacing_old(|disk| {
        stage(disk, "file", &[b"new"])?.publish()?;
        disk.sync().ok();
        Ok(())
    });
    assert_snapshot!(story(&scenario), @"
    `replace` fails the sweep with seed 1:
      preparation runs undisturbed
      in the operation the disk fails for good at step 5 of 5 (`sync the folder`), and it returns Ok
      the power fails
      the disk holds [file (3 bytes), file.savestone-tmp (3 bytes)]
    The next load finds old, not new.
    ");
}

#[test]
fn a_recovery_that_trips_over_a_leftover_is_caught() {
    let replace = |disk: &SimDisk| {
        disk.create("next", &[b"new"])?;
        disk.rename("next", "file")?;
        Ok(disk.sync()?)
    };
    Sweep::quick(1).run(&replacing_old(replace)).unwrap();
    assert!(story(&replacing_old(replace).recovering_by(replace)).contains("already exists"));
}

#[test]
fn a_crash_during_recovery_is_swept_too() {
    let scenario = replacing_old(|disk| write(disk, "file", "new"))
        .recovering_by(|disk| Ok(stage(disk, "file", &[b"newer"])?.publish()?));
    assert!(story(&scenario).contains("in recovery"));
}

#[test]
fn falling_back_when_a_read_fails_is_caught() {
    let observe = |disk: &SimDisk| read(disk, "file").or_else(|_| read(disk, "backup"));
    let scenario = Scenario::new("replace", |disk| write(disk, "file", "new"), observe)
        .after(|disk| write(disk, "backup", "older").and_then(|()| write(disk, "file", "old")));
    assert!(story(&scenario).contains("It finds older"));
}

#[test]
fn a_sync_that_protects_nothing_is_listed() {
    let scenario = replacing_old(|disk| write(disk, "file", "new").and_then(|()| Ok(disk.sync()?)));
    assert_snapshot!(Sweep::quick(1).unnoticed_syncs(&scenario).unwrap().join("\n"), @"
    step 5 of 6 (`sync the folder`)
    step 6 of 6 (`sync the folder`)
    ");
}
