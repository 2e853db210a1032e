//! What only a real folder can show.

use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::{env, fs};

use savestone_disk::{Disk, Folder};

#[test]
fn reading_creates_nothing() {
    let home = tempfile::tempdir().unwrap();
    let disk = Folder::new(home.path().join("saves"));
    disk.list().unwrap();
    disk.sync().unwrap();
    disk.open("a").unwrap_err();
    assert!(!disk.path().exists());
}

#[test]
fn a_subfolder_is_listed_but_is_not_a_file() {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("a.sav")).unwrap();
    let disk = Folder::new(home.path());
    assert!(!disk.list().unwrap()[0].is_file);
    assert_eq!(disk.open("a.sav").unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[test]
#[cfg(target_os = "linux")]
fn links_and_names_that_are_not_utf8_are_listed() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let home = tempfile::tempdir().unwrap();
    let odd = home.path().join(std::ffi::OsStr::from_bytes(b"\xff"));
    fs::write(&odd, "x").unwrap();
    symlink(&odd, home.path().join("link")).unwrap();
    symlink("nowhere", home.path().join("dangling")).unwrap();
    let entries = Folder::new(home.path()).list().unwrap();
    assert_eq!(Vec::from_iter(entries.iter().map(|entry| entry.is_file)), [true, true, true]);
}

#[test]
fn a_lock_dies_with_its_process() {
    const HOLD_IN: &str = "SAVESTONE_TEST_HOLD_LOCK_IN";
    if let Some(folder) = env::var_os(HOLD_IN) {
        let _lock = Folder::new(folder).lock("lock").unwrap();
        eprintln!("holding");
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        return;
    }
    let home = tempfile::tempdir().unwrap();
    let mut holder = Command::new(env::current_exe().unwrap())
        .args(["a_lock_dies_with_its_process", "--nocapture"])
        .env(HOLD_IN, home.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(holder.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "holding"));

    let disk = Folder::new(home.path());
    assert_eq!(disk.lock("lock").unwrap_err().kind(), ErrorKind::WouldBlock);
    holder.kill().unwrap();
    holder.wait().unwrap();
    drop(disk.lock("lock").unwrap());
}

#[test]
#[cfg(unix)]
fn what_lies_behind_a_link_to_a_drive_that_is_away_is_not_missing() {
    let home = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("unmounted", home.path().join("link")).unwrap();
    for result in [
        Folder::new(home.path()).open("link").map(drop),
        Folder::new(home.path().join("link")).list().map(drop),
        Folder::new(home.path().join("link/saves")).list().map(drop),
        Folder::new(home.path().join("link/saves")).open("a").map(drop),
    ] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Other);
    }
}

#[test]
fn a_folder_keeps_its_identity_and_its_twin_has_another() {
    let home = tempfile::tempdir().unwrap();
    let identity = |name: &str| {
        let disk = Folder::new(home.path().join(name));
        let _lock = disk.lock("lock").unwrap();
        disk.identity().unwrap()
    };
    let first = identity("a");
    assert_ne!(first, identity("b"));
    fs::write(home.path().join("a/file"), "new").unwrap();
    assert_eq!(first, identity("b/../a"));
}

#[test]
fn every_spelling_of_a_folder_shares_one_memory_even_before_it_is_made() {
    let home = tempfile::tempdir().unwrap();
    let memory = |path: &str| Folder::new(home.path().join(path)).memory().get::<OnceLock<u8>>();
    memory("game/saves").set(7).unwrap();
    fs::create_dir_all(home.path().join("game/saves")).unwrap();
    assert_eq!([memory("game/../game/saves/").get(), memory("game").get()], [Some(&7), None]);
}
