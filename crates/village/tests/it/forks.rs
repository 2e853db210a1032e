//! One game on two machines, with real folders and the real command.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use tempfile::{TempDir, tempdir};

use crate::command::{last_line, village};

const REGION: &str = "--regional --villagers 24";
const SLOT: &str = "--villagers 3";

/// The bytes of every file below a folder, by relative path.
type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(crate) fn files(root: &Path) -> Files {
    let (mut found, mut folders) = (Files::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else {
                found.insert(path.strip_prefix(root).unwrap().into(), fs::read(path).unwrap());
            }
        }
    }
    found
}

fn paste(files: &Files, root: &Path) {
    for (name, bytes) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

/// Makes two folders equal as a cloud drive does. Whichever has changed or deleted a file since
/// `common` has its way, and the first folder wins where both have.
fn sync(common: &Files, folders: [&Path; 2]) {
    let sides = folders.map(files);
    for name in BTreeSet::from_iter(sides.iter().flat_map(Files::keys)) {
        let [first, second] = sides.each_ref().map(|side| side.get(name));
        let merged = if first == common.get(name) { second } else { first };
        for (folder, own) in folders.into_iter().zip([first, second]) {
            match merged {
                _ if merged == own => {}
                Some(bytes) => fs::write(folder.join(name), bytes).unwrap(),
                None => fs::remove_file(folder.join(name)).unwrap(),
            }
        }
    }
    assert_eq!(files(folders[0]), files(folders[1]));
}

/// Plays one tick in each of `runs` runs.
fn play(dir: &Path, game: &str, runs: u32) {
    (0..runs).for_each(|_| _ = village(dir, &format!("{game} --ticks 1")).unwrap());
}

/// The last line of a game that is played in one run.
pub(crate) fn undisturbed(game: &str, ticks: u32) -> String {
    last_line(tempdir().unwrap().path(), &format!("{game} --ticks {ticks}"))
}

/// The lines that offer a side.
fn sides(told: &str) -> String {
    let offers = told.lines().filter_map(|line| line.strip_prefix("  side "));
    Vec::from_iter(offers).join("\n")
}

/// Picks a side that stands at `tick`, and checks that it plays on exactly and ends the fork.
#[track_caller]
fn assert_plays_on(dir: &Path, game: &str, side: u32, tick: u32) {
    let picked = last_line(dir, &format!("{game} --side {side} --ticks 5"));
    assert_eq!(picked, undisturbed(game, tick + 5));
    let told = village(dir, &format!("{game} --ticks 5")).unwrap();
    assert!(!told.contains("fork"), "{told}");
    assert_eq!(told.lines().last().unwrap(), undisturbed(game, tick + 10));
}

/// Two synced copies of a region that was played once, and then `runs` times on each in turn.
fn forked_region(runs: [u32; 2]) -> [TempDir; 2] {
    let machines = [tempdir().unwrap(), tempdir().unwrap()];
    let folders = machines.each_ref().map(TempDir::path);
    play(folders[0], REGION, 1);
    let common = files(folders[0]);
    paste(&common, folders[1]);
    folders.into_iter().zip(runs).for_each(|(folder, runs)| play(folder, REGION, runs));
    sync(&common, folders);
    machines
}

/// A slot at tick 3, beside another machine's conflict copy of it at tick 7.
fn forked_slot() -> TempDir {
    let (home, away) = (tempdir().unwrap(), tempdir().unwrap());
    play(home.path(), SLOT, 1);
    paste(&files(home.path()), away.path());
    play(away.path(), SLOT, 6);
    play(home.path(), SLOT, 2);
    let conflict = home.path().join("quicksave-conflict.sav");
    fs::copy(away.path().join("quicksave.sav"), conflict).unwrap();
    home
}

#[test]
fn both_sides_of_a_region_survive_a_sync_that_carries_deletions() {
    for machine in forked_region([80, 10]) {
        let dir = machine.path();
        let synced = files(dir);
        for (side, tick) in [(1, 81), (2, 11)] {
            let offered = sides(&village(dir, "--regional --ticks 0").unwrap());
            let both = "1: 2 villages, tick 81 (opens by default)\n2: 2 villages, tick 11 (";
            assert!(offered.starts_with(both) && offered.lines().count() == 2, "{offered}");
            assert_plays_on(dir, REGION, side, tick);
            // The folder itself stays, since a new one would be another writer's.
            files(dir).keys().for_each(|name| fs::remove_file(dir.join(name)).unwrap());
            paste(&synced, dir);
        }
    }
}

#[test]
fn the_other_side_of_a_region_can_still_be_played_after_ten_more_runs() {
    for machine in forked_region([6, 2]) {
        let dir = machine.path();
        let told = village(dir, "--regional --ticks 1").unwrap();
        let (_, rest) = told.split_once("to play side 2, use --slot \"").expect(&told);
        play(dir, REGION, 10);
        assert_eq!(last_line(dir, "--regional --ticks 1"), undisturbed(REGION, 19));
        let other = format!("--regional --from {} --slot other", rest.split('"').next().unwrap());
        assert_eq!(last_line(dir, &format!("{other} --ticks 5")), undisturbed(REGION, 8));
    }
}

#[test]
fn the_progress_that_a_backup_pasted_over_a_region_hides_stays_in_an_autosave() {
    let dir = tempdir().unwrap();
    play(dir.path(), REGION, 3);
    let backup = files(dir.path());
    play(dir.path(), REGION, 10);
    paste(&backup, dir.path());
    let hidden = savestone_slots::Slots::open(&dir).unwrap().latest().unwrap().unwrap();
    play(dir.path(), REGION, 8);
    assert_eq!(last_line(dir.path(), "--regional --ticks 1"), undisturbed(REGION, 12));
    let other = format!("--regional --from {hidden} --slot other --ticks 1");
    assert_eq!(last_line(dir.path(), &other), undisturbed(REGION, 14));
}

#[test]
fn a_conflict_copy_of_a_slot_is_a_side_that_can_be_picked() {
    for (side, tick) in [(1, 3), (2, 7)] {
        let dir = forked_slot();
        assert_eq!(
            sides(&village(dir.path(), "--ticks 0").unwrap()),
            "1: 3 villagers, tick 3 (opens by default)\n\
             2: 3 villagers, tick 7 (`quicksave-conflict`; played apart)"
        );
        assert_plays_on(dir.path(), SLOT, side, tick);
    }
}

#[test]
fn playing_on_in_a_forked_slot_says_how_to_reach_the_other_side() {
    let dir = forked_slot();
    let told = village(dir.path(), "--ticks 1").unwrap();
    assert!(told.contains(r#"to play side 2, use --slot "quicksave-conflict""#), "{told}");
    assert_eq!(told.lines().last().unwrap(), undisturbed(SLOT, 4));
    assert_eq!(last_line(dir.path(), "--slot quicksave-conflict --ticks 1"), undisturbed(SLOT, 8));
}

#[test]
fn the_save_that_a_pasted_slot_hides_is_a_side_that_can_be_picked() {
    let dir = tempdir().unwrap();
    play(dir.path(), SLOT, 1);
    let backup = files(dir.path());
    play(dir.path(), SLOT, 4);
    paste(&backup, dir.path());
    assert_plays_on(dir.path(), SLOT, 2, 4);
}

#[test]
fn a_side_that_does_not_exist_is_an_error_that_changes_nothing() {
    let refusal = |dir: &Path, args| {
        let before = files(dir);
        let error = village(dir, args).unwrap_err();
        assert_eq!(files(dir), before);
        error
    };
    let ([region, _], slot, plain) = (forked_region([1, 1]), forked_slot(), tempdir().unwrap());
    play(plain.path(), SLOT, 1);
    let refusals = [
        refusal(region.path(), "--regional --side 3"),
        refusal(slot.path(), "--side 3"),
        refusal(plain.path(), "--side 2"),
        refusal(plain.path(), "--side 1 --slot other"),
        refusal(plain.path(), "--side 1 --regional --slot other"),
    ];
    assert_snapshot!(refusals.concat(), @"
    error: there is no side 3: the sides are 1 to 2
    error: there is no side 3: the sides are 1 to 2
    error: there is no side 2: no fork is open
    error: there is no side 1: no game has been saved here
    error: there is no side 1: no game has been saved here
    ");
    assert!(refusal(slot.path(), "--side 0").contains("sides are numbered from 1"));
}
