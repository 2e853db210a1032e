//! The `village` command, a new process each time.

use std::fs;
use std::path::Path;
use std::process::Command;

use savestone_disk::Folder;
use savestone_schema::NextIds;
use savestone_slots::{SaveFile, Spelling};
use tempfile::tempdir;

use crate::{frozen_path, played, slots};

/// Standard output if the command succeeds, and standard error if it fails.
pub(crate) fn village(dir: &Path, args: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_village"));
    let output = command.arg("--dir").arg(dir).args(args.split_whitespace()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

pub(crate) fn last_line(dir: &Path, args: &str) -> String {
    village(dir, args).unwrap().lines().last().unwrap().to_owned()
}

#[test]
fn two_runs_end_as_one_does() {
    let (once, twice) = (tempdir().unwrap(), tempdir().unwrap());
    last_line(twice.path(), "--ticks 100");
    let line = last_line(twice.path(), "--ticks 200");
    assert!(line.starts_with("tick 300 digest "), "{line}");
    assert_eq!(last_line(once.path(), "--ticks 300"), line);
    assert_ne!(last_line(once.path(), "--ticks 300 --slot other --seed 2"), line);
}

#[test]
fn the_spelling_of_a_save_makes_no_difference() {
    let dir = tempdir().unwrap();
    let is_binary = || {
        let save = SaveFile::open(dir.path().join("quicksave.sav")).unwrap();
        save.header().spelling == Spelling::Binary
    };
    last_line(dir.path(), "--ticks 40 --binary");
    assert!(is_binary());
    let line = last_line(dir.path(), "--ticks 40");
    assert!(!is_binary());
    assert_eq!(last_line(dir.path(), "--ticks 80 --slot other"), line);
}

/// The saves in `fixtures/format-2`, with the last lines of the runs that wrote them.
#[test]
fn the_frozen_binary_saves_load() {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-2");
    for (folder, args) in [("binary-slot", "--ticks 0"), ("binary-world", "--ticks 0 --regional")] {
        let dir = tempdir().unwrap();
        for file in fs::read_dir(frozen.join(folder)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), dir.path().join(file.file_name())).unwrap();
        }
        let told = village(dir.path(), args).unwrap();
        let expected = fs::read_to_string(frozen.join(format!("{folder}.txt"))).unwrap();
        // A later version of the village has other fields, and so another digest.
        let words = if told.contains("migrated") { 2 } else { 4 };
        let start = |line: &str| Vec::from_iter(line.split_whitespace().take(words)).join(" ");
        assert_eq!(start(told.lines().last().unwrap()), start(&expected), "{told}");
    }
}

#[test]
fn a_save_cut_in_half_is_recovered_from_its_backup() {
    let dir = tempdir().unwrap();
    last_line(dir.path(), "--ticks 20");
    let lost = last_line(dir.path(), "--ticks 30");
    let path = dir.path().join("quicksave.sav");
    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() / 2]).unwrap();

    let told = village(dir.path(), "--ticks 30").unwrap();
    assert!(told.contains("recovered the backup") && told.trim_end().ends_with(&lost), "{told}");
}

#[test]
fn a_damaged_save_with_no_backup_is_never_taken_for_a_new_game() {
    let dir = tempdir().unwrap();
    let path = dir.path().join("quicksave.sav");
    fs::write(&path, "").unwrap();
    insta::assert_snapshot!(village(dir.path(), "").unwrap_err(), @"error: cannot load `quicksave`: the save is damaged: the file is empty");
    assert_eq!(fs::read(&path).unwrap(), b"");
}

#[test]
fn an_old_save_is_migrated_and_says_so() {
    let dir = tempdir().unwrap();
    fs::copy(frozen_path(1), dir.path().join("quicksave.sav")).unwrap();
    insta::assert_snapshot!(village(dir.path(), "--ticks 50 --villagers 3").unwrap());
}

#[test]
fn a_refused_state_is_continued_on_request() {
    let dir = tempdir().unwrap();
    insta::assert_snapshot!(village(dir.path(), "--rescue").unwrap_err(), @"error: `quicksave` has no rescue file");
    let mut state = played().capture();
    state.next_ids = NextIds::default();
    slots(Folder::new(dir.path())).save("quicksave", &state).unwrap_err();
    assert!(last_line(dir.path(), "--rescue --ticks 0").starts_with(&state.tick.to_string()));
}

#[test]
fn a_game_too_large_to_save_is_refused_before_it_is_played() {
    let dir = tempdir().unwrap();
    for args in ["--ticks 18446744073709551615", "--villagers 4294967295 --ticks 0"] {
        assert!(village(dir.path(), args).unwrap_err().contains("too large to save"));
    }
}
