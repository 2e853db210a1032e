//! Regenerating, checking and reporting on a fixtures folder.

use std::fs;
use std::path::Path;
use std::process::Command;

use insta::assert_snapshot;
use savestone_migrate::ledger::{Catalog, Ledger};
use savestone_migrate::{Fields, StepResult, record};
use savestone_testkit::{Change, Fixtures, Game, Subject};
use serde::{Deserialize, Serialize};

use crate::farm::{Farm, LOADING_DRAWS, RAINS_HARDER, SOUND};
use crate::releases::Still;

#[record(kind = "hero")]
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct HeroV1 {
    hp: u8,
    luck: u8,
}

#[record(kind = "hero", version = 2, steps = [trade_luck_for_gold])]
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct HeroV2 {
    hp: u32,
    gold: u64,
}

fn trade_luck_for_gold(hero: &mut Fields) -> StepResult {
    hero.rename("luck", "gold")
}

pub(crate) fn regenerate<G: Subject>(fixtures: &Fixtures<G>) -> String {
    Vec::from_iter(fixtures.regenerate().unwrap().iter().map(Change::to_string)).join("\n")
}

/// Makes `folder` a git repository with one commit.
pub(crate) fn commit_all(folder: &Path) {
    for arguments in ["init", "add .", "commit -m first"] {
        let mut git = Command::new("git");
        // Under a git hook these would point at the developer's own repository.
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.args(["-c", "commit.gpgsign=false"]).args(arguments.split(' '));
        assert!(git.current_dir(folder).output().unwrap().status.success());
    }
}

fn with_items<G: Game>(folder: &Path, ledger: &str, items: &[&str]) -> Fixtures<G> {
    let mut today = Catalog::default();
    today.extend(items.iter().map(|&item| ("item", item)));
    Fixtures::new(folder).ledger(Ledger::from_json(ledger).unwrap(), today)
}

const AXE_RENAMED: &str = r#"{"item": {"axe": {"rename": "hatchet"}}}"#;

#[test]
fn checking_writes_nothing_and_regenerating_twice_changes_nothing() {
    let home = tempfile::tempdir().unwrap();
    let fixtures = Fixtures::<Farm<SOUND>>::new(home.path().join("farm"));
    assert_snapshot!(fixtures.check().unwrap_err(), @"
    snapshots/new-game.txt is missing.
    snapshots/v01.txt is missing.
    v01.layout.json is missing.
    v01.sav is missing.
    If this is intended, call `regenerate()` on these fixtures, and commit the folder.
    ");
    assert!(!home.path().join("farm").exists());

    assert_snapshot!(regenerate(&fixtures), @"
    added snapshots/new-game.txt
    added snapshots/v01.txt
    added v01.layout.json
    added v01.sav
    ");
    assert_eq!(regenerate(&fixtures), "");
    fixtures.check().unwrap();
    assert_snapshot!(fs::read_to_string(home.path().join("farm/snapshots/v01.txt")).unwrap(), @r#"
    as loaded: 3983ce85cf9bf0929d7c3bd7a82ff19f
    after 50 ticks: 5314401e909eb88965d18372b7a5e970

    {
      "day": 250
      "dry_days": 10
      "plots": [
        {"growth":1817,"id":11,"water":0}
        … 6 more #44faf4c0
        {"growth":0,"id":18,"water":0}
      ]
      "random": 4715468026437431391
    }
    "#);
}

#[test]
fn a_change_of_behaviour_shows_as_a_diff_and_leaves_the_frozen_save() {
    let home = tempfile::tempdir().unwrap();
    regenerate(&Fixtures::<Farm<SOUND>>::new(home.path()).ticks(10));
    let changed = Fixtures::<Farm<RAINS_HARDER>>::new(home.path()).ticks(10);
    assert_snapshot!(changed.check().unwrap_err(), @r#"
    snapshots/v01.txt is out of date:
      @@ -1,4 +1,4 @@
       as loaded: dc243931ced20f0fd41c4485f6deb50c
      -after 50 ticks: 1e1cf1eb948bd9c218c74ab4ba24135e
      +after 50 ticks: 3d4ba37842e3438aa50f07c9c383f7f5
       
       {
      @@ -7,5 +7,5 @@
         "plots": [
           {"growth":472,"id":11,"water":0}
      -    … 6 more #3bef82e1
      +    … 6 more #15601a10
           {"growth":0,"id":18,"water":0}
         ]
    If this is intended, call `regenerate()` on these fixtures, and commit the folder.
    "#);
    assert_eq!(
        regenerate(&changed.ticks(50)),
        "updated snapshots/new-game.txt\nupdated snapshots/v01.txt"
    );
}

#[test]
fn orphans_go_and_other_files_stay() {
    let home = tempfile::tempdir().unwrap();
    let fixtures = Fixtures::<Still<HeroV1>>::new(home.path());
    regenerate(&fixtures);
    for name in ["snapshots/v07.txt", "snapshots/.gitattributes", "README.md", "bug-report.sav"] {
        fs::write(home.path().join(name), "x").unwrap();
    }
    fixtures.check().unwrap_err();
    assert_eq!(regenerate(&fixtures), "removed snapshots/v07.txt");
    assert!(!home.path().join("snapshots/v07.txt").exists());
}

#[test]
fn windows_line_ends_are_not_drift() {
    let home = tempfile::tempdir().unwrap();
    let fixtures = Fixtures::<Still<HeroV1>>::new(home.path());
    regenerate(&fixtures);
    let path = home.path().join("snapshots/v01.txt");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace('\n', "\r\n")).unwrap();
    fixtures.check().unwrap();
}

#[test]
fn every_version_needs_a_frozen_save_of_that_version() {
    let home = tempfile::tempdir().unwrap();
    let [v1, v2] = ["v01.sav", "v02.sav"].map(|name| home.path().join(name));
    let new = Fixtures::<Still<HeroV2>>::new(home.path());
    assert_snapshot!(new.regenerate().unwrap_err(), @"Version 1 has no frozen save. Put one that a build of that version wrote at v01.sav, or raise `oldest`.");

    let old = Fixtures::<Still<HeroV1>>::new(home.path());
    regenerate(&old);
    assert_snapshot!(regenerate(&new), @"
    updated snapshots/new-game.txt
    updated snapshots/v01.txt
    added snapshots/v02.txt
    added v02.layout.json
    added v02.sav
    ");
    assert_eq!(new.frozen_saves().unwrap(), [v1.as_path(), &v2]);
    assert_snapshot!(old.check().unwrap_err(), @"
    v02.sav is frozen, but this build writes version 1.
    The version of `hero` fell from 2 to 1.
    ");

    fs::copy(&v2, &v1).unwrap();
    assert_snapshot!(new.check().unwrap_err(), @"v01.sav: it holds version 2, not 1.");
    fs::write(&v1, "").unwrap();
    assert_snapshot!(new.regenerate().unwrap_err(), @"v01.sav: loading it: the save is damaged: the file is empty");
}

#[test]
fn a_frozen_save_must_survive_its_cycles() {
    let home = tempfile::tempdir().unwrap();
    let failure = Fixtures::<Farm<LOADING_DRAWS>>::new(home.path()).regenerate().unwrap_err();
    assert!(
        failure.to_string().starts_with("the new game: at tick 0, `random` differs"),
        "{failure}"
    );
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn a_shipped_id_cannot_vanish_without_a_ledger_entry() {
    let home = tempfile::tempdir().unwrap();
    let fixtures = |ledger, items| with_items::<Still<HeroV1>>(home.path(), ledger, items);
    regenerate(&fixtures("{}", &["axe", "rope"]));
    assert_snapshot!(fixtures("{}", &["hatchet", "rope"]).regenerate().unwrap_err(), @"players' saves may hold item `axe`, now gone: rename, replace or retire each in the ledger");

    regenerate(&fixtures(AXE_RENAMED, &["hatchet", "rope"]));
    // The entry is needed for good, not only in the change that retires the id.
    fixtures("{}", &["hatchet", "rope"]).check().unwrap_err();
}

#[test]
fn the_report_tells_a_reviewer_what_changed_since_a_revision() {
    let home = tempfile::tempdir().unwrap();
    let (heroes, farms) = (home.path().join("hero"), home.path().join("farm"));
    let old = with_items::<Still<HeroV1>>(&heroes, "{}", &["axe"]);
    regenerate(&old);
    regenerate(&Fixtures::<Farm<SOUND>>::new(&farms));
    commit_all(home.path());
    assert_snapshot!(old.report("HEAD").unwrap(), @"
    ## Save compatibility

    Compared with `HEAD`.

    Nothing that saves depend on has changed.
    ");

    let first = Fixtures::<Still<HeroV1>>::new(home.path().join("first"));
    regenerate(&first);
    assert_snapshot!(first.report("HEAD").unwrap(), @"
    ## Save compatibility

    Compared with `HEAD`.

    That revision has no frozen layout, so versions and fields are not compared.
    ");

    let new = with_items::<Still<HeroV2>>(&heroes, AXE_RENAMED, &["hatchet"]);
    regenerate(&new);
    assert_snapshot!(new.report("HEAD").unwrap(), @"
    ## Save compatibility

    Compared with `HEAD`.

    ### Versions

    - `hero`: 1 → 2

    ### Fields

    - `hero`: `gold` added, `u64`
    - `hero`: `hp` retyped from `u8` to `u32`
    - `hero`: `luck` removed

    ### Ids retired

    - `item`: `axe`

    ### Continuations that changed

    - `new-game` plays to another state
    - `v01` loads as another state
    ");

    let rainy = Fixtures::<Farm<RAINS_HARDER>>::new(&farms);
    regenerate(&rainy);
    fs::remove_file(farms.join("v01.sav")).unwrap();
    assert_snapshot!(rainy.report("HEAD").unwrap(), @"
    ## Save compatibility

    Compared with `HEAD`.

    ### Needs attention

    - The fixtures check fails, so this may be incomplete.
    - The frozen file `v01.sav` was removed.

    ### Continuations that changed

    - `new-game` plays to another state
    - `v01` plays to another state
    ");

    for base in ["no-such-branch", "--help"] {
        assert!(new.report(base).unwrap_err().to_string().contains("git says"));
    }
}
