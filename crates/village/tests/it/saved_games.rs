//! Regions as saved games: `--from`, `--rescue`, and taking over a world that was saved in place.

use std::fs;

use savestone_region::{Error, Key, World};
use savestone_schema::regional::LocationRecord;
use savestone_schema::{NextIds, Tick};
use savestone_slots::Slots;
use savestone_testkit::WorldRun;
use tempfile::{TempDir, tempdir};
use village::{Build, Region};

use crate::command::{last_line, village};
use crate::forks::{files, undisturbed};

const REGION: &str = "--regional --villagers 24";

/// A folder with `quicksave.world` at tick 7.
fn with_old_world() -> TempDir {
    let (dir, build) = (tempdir().unwrap(), Build::default());
    let old = Region::declare(&build, World::at(dir.path().join("quicksave.world")));
    let mut region = Region::found(&build, old.open().unwrap().0, 1, 24).unwrap();
    region.play(7).unwrap();
    region.save().unwrap();
    dir
}

#[test]
fn an_early_save_plays_on_exactly_after_a_hundred_more() {
    for (game, saves) in [(REGION, 100), ("--villagers 3", 3)] {
        let dir = tempdir().unwrap();
        let run = |args| last_line(dir.path(), &format!("{game} {args}"));
        run("--ticks 5");
        run("--from quicksave --slot early --ticks 0");
        (0..saves).for_each(|_| _ = run("--ticks 1"));
        assert_eq!(run("--from early --slot other --ticks 10"), undisturbed(game, 15));
        assert_eq!(run("--slot early --ticks 0"), undisturbed(game, 5));
        let error = village(dir.path(), &format!("{game} --from nowhere")).unwrap_err();
        assert!(error.contains("no such save"), "{error}");
    }
}

#[test]
fn an_old_world_is_taken_over_once_and_left_as_it_is() {
    let home = with_old_world();
    let (dir, old) = (home.path(), home.path().join("quicksave.world"));
    let before = files(&old);
    assert_eq!(last_line(dir, "--regional --ticks 3"), undisturbed(REGION, 10));
    assert_eq!(last_line(dir, "--regional --ticks 3"), undisturbed(REGION, 13));
    Slots::open(dir).unwrap().delete("quicksave").unwrap();
    assert_eq!(last_line(dir, &format!("{REGION} --ticks 1")), undisturbed(REGION, 1));
    assert_eq!(files(&old), before);
}

#[test]
fn an_old_world_whose_slot_holds_a_single_village_gets_another_name() {
    let dir = with_old_world();
    last_line(dir.path(), "--villagers 3 --ticks 1");
    assert!(village(dir.path(), "--regional").unwrap_err().contains("--slot NAME"));
    let line = last_line(dir.path(), "--regional --from quicksave --slot vale --ticks 1");
    assert_eq!(line, undisturbed(REGION, 8));
    assert!(village(dir.path(), "--slot vale").unwrap_err().contains("belongs elsewhere"));
}

#[test]
fn a_refused_region_is_continued_on_request() {
    let (dir, build) = (tempdir().unwrap(), Build::default());
    last_line(dir.path(), &format!("{REGION} --ticks 1"));
    assert!(village(dir.path(), "--regional --rescue").unwrap_err().contains("no rescue file"));
    {
        let games = Region::declare(&build, World::in_slots(&Slots::open(&dir).unwrap()));
        let mut region = Region::resume(&build, games.load("quicksave").unwrap().0);
        region.play(9).unwrap();
        let vale = region.world().require_mut::<LocationRecord>(&Key::location("vale-1"));
        vale.unwrap().state.next_ids = NextIds::default();
        assert!(matches!(region.save_as("quicksave"), Err(Error::Refused { rescue: Some(_), .. })));
    }
    assert_eq!(last_line(dir.path(), "--regional --rescue --ticks 2"), undisturbed(REGION, 12));
}

#[test]
fn the_test_kit_replays_a_saved_game_and_its_bundle() {
    let dir = tempdir().unwrap();
    last_line(dir.path(), &format!("{REGION} --ticks 5"));
    last_line(dir.path(), "--villagers 3 --ticks 1 --slot document");
    let (view, _) = World::in_slots(&Slots::open(&dir).unwrap()).view("quicksave").unwrap();
    let mut bundle = Vec::new();
    view.bundle(&mut bundle).unwrap();
    fs::write(dir.path().join("whole.tar"), &bundle).unwrap();
    fs::write(dir.path().join("cut.tar"), &bundle[..700]).unwrap();

    let run = |name| WorldRun::<Region>::from_save(dir.path().join(name)).ticks(2);
    for name in ["quicksave.sav", "whole.tar"] {
        assert_eq!(run(name).replay().unwrap().into_inner().record().unwrap().tick, Tick(7));
        run(name).check_continuation().unwrap();
    }
    for (name, why) in [("cut.tar", "cut short"), ("document.sav", "belongs elsewhere")] {
        assert!(run(name).replay().unwrap_err().to_string().contains(why));
    }
}
