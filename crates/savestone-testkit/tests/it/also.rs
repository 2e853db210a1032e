//! Records that are stored outside the state's own types, such as a load menu's summary.

use std::fs;

use insta::assert_snapshot;
use savestone_migrate::{Fields, StepResult, record, unchanged};
use savestone_testkit::WorldFixtures;
use serde::{Deserialize, Serialize};

use crate::fixtures::{HeroV1, commit_all, regenerate};
use crate::releases::{Home, game};
use crate::worlds;

#[record(kind = "summary")]
#[derive(Serialize, Deserialize)]
struct Summary {
    day: u32,
}

macro_rules! with_depth {
    ($name:ident $(, $($arguments:tt)*)?) => {
        #[record(kind = "summary" $(, $($arguments)*)?)]
        #[derive(Serialize, Deserialize)]
        struct $name {
            day: u32,
            depth: u32,
        }
    };
}

with_depth!(Unraised);
with_depth!(WithoutStep, version = 2, steps = [unchanged]);
with_depth!(Raised, version = 2, steps = [add_depth]);
with_depth!(WithoutPast, version = 2, oldest = 2);

fn add_depth(summary: &mut Fields) -> StepResult {
    summary.insert("depth", 0)
}

fn with_summary() -> Home {
    let home = Home::with::<HeroV1>();
    let fixtures = home.of::<HeroV1>().also::<Summary>();
    assert_eq!(regenerate(&fixtures), "added also.summary.v01.layout.json");
    fixtures.check().unwrap();
    home
}

#[test]
fn a_changed_layout_with_no_new_version_fails_and_prints_the_step() {
    let failure = with_summary().of::<HeroV1>().also::<Unraised>().regenerate().unwrap_err();
    let failure = failure.to_string();
    assert!(failure.starts_with("The layout of `summary` changed"), "{failure}");
    assert!(failure.contains(r#"fields.insert("depth", 0)?;"#), "{failure}");
}

#[test]
fn its_steps_are_proved_on_samples_of_each_version_that_it_accepts() {
    let home = with_summary();
    let failure = home.of::<HeroV1>().also::<WithoutStep>().regenerate().unwrap_err().to_string();
    assert!(failure.contains("`summary` version 1 would not load: depth"), "{failure}");
    regenerate(&home.of::<HeroV1>().also::<WithoutPast>());
}

#[test]
fn its_version_rises_without_the_roots_and_may_not_fall() {
    let home = with_summary();
    let raised = home.of::<HeroV1>().also::<Raised>();
    assert_eq!(regenerate(&raised), "added also.summary.v02.layout.json");
    raised.check().unwrap();
    let failure = home.of::<HeroV1>().also::<Summary>().check().unwrap_err();
    assert_snapshot!(failure, @"The version of `summary` fell from 2 to 1.");
}

#[test]
fn a_world_protects_it_too_and_freezes_no_new_world_for_it() {
    let home = Home::new();
    let fixtures = || WorldFixtures::<worlds::Still<HeroV1>>::new(home.0.path()).ticks(1);
    regenerate(&fixtures());
    assert_eq!(regenerate(&fixtures().also::<Summary>()), "added also.summary.v01.layout.json");
    fixtures().also::<Unraised>().regenerate().unwrap_err();
    fixtures().also::<WithoutStep>().regenerate().unwrap_err();
    assert_eq!(regenerate(&fixtures().also::<Raised>()), "added also.summary.v02.layout.json");
}

#[test]
fn its_protection_is_never_lost_in_silence() {
    let home = with_summary();
    assert_snapshot!(home.of::<HeroV1>().regenerate().unwrap_err(), @"also.summary.v01.layout.json belongs to no record that is given to `also`. Restore that call or the record's kind. If the game no longer reads the record, delete the file.");
    let twice = home.of::<HeroV1>().also::<Summary>().also::<Summary>();
    assert_snapshot!(twice.check().unwrap_err(), @"`also` is given the kind `summary` twice. Each record needs a kind of its own.");
}

#[test]
fn a_damaged_layout_is_named_as_it_is_on_disk() {
    let home = with_summary();
    fs::write(home.0.path().join("also.summary.v01.layout.json"), "{").unwrap();
    let failure = home.of::<HeroV1>().also::<Summary>().regenerate().unwrap_err().to_string();
    assert!(failure.starts_with("also.summary.v01.layout.json cannot be read"), "{failure}");
}

#[test]
fn sample_values_and_hidden_types_apply_to_it() {
    game!(Old of u16);
    game!(Narrowed of u8, version = 2, steps = [unchanged]);
    let home = Home::new();
    regenerate(&home.of::<HeroV1>().also::<Old>());
    let narrowed = || home.of::<HeroV1>().also::<Narrowed>();
    narrowed().regenerate().unwrap_err();
    regenerate(&narrowed().sample_values("game.all[]", ..=1, [7]));

    #[derive(Clone, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Hidden {
        Number(u8),
    }
    game!(Hiding of Hidden);
    let failure = Home::new().of::<HeroV1>().also::<Hiding>().regenerate().unwrap_err();
    assert!(failure.to_string().contains("cannot see inside `Hidden`"), "{failure}");
}

#[test]
fn a_kind_that_starts_with_another_has_files_of_its_own() {
    #[record(kind = "summary.v01")]
    #[derive(Serialize, Deserialize)]
    struct Other {
        honey: u8,
    }
    let home = with_summary();
    let fixtures = home.of::<HeroV1>().also::<Summary>().also::<Other>();
    assert_eq!(regenerate(&fixtures), "added also.summary.v01.v01.layout.json");
    fixtures.check().unwrap();
}

#[test]
fn the_report_of_what_changed_since_a_revision_covers_it() {
    let home = with_summary();
    commit_all(home.0.path());
    let raised = home.of::<HeroV1>().also::<Raised>();
    regenerate(&raised);
    fs::remove_file(home.0.path().join("also.summary.v01.layout.json")).unwrap();
    let report = raised.report("HEAD").unwrap();
    for line in [
        "- The frozen file `also.summary.v01.layout.json` was removed.",
        "- `summary`: 1 → 2",
        "- `summary`: `depth` added, `u32`",
    ] {
        assert!(report.contains(line), "{report}");
    }
}
