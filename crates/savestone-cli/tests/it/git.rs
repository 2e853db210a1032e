//! `savestone textconv`, under real git.

use std::process::Command;

use savestone_disk::{Disk, SimDisk};
use savestone_seal::{SealKey, Sealed};

use crate::desk::Desk;

fn git(desk: &Desk, converter: &str, arguments: &str) -> String {
    let converter =
        format!("diff.savestone.textconv='{}' {converter}", env!("CARGO_BIN_EXE_savestone"));
    let settings = [&converter, "user.name=test", "user.email=test@example.com"];
    let output = Command::new("git")
        .args(settings.iter().flat_map(|setting| ["-c", setting]))
        .args(arguments.split(' '))
        // Neither the user's settings nor a hook that runs these tests may reach this repository.
        .env("GIT_CONFIG_GLOBAL", desk.path("no-config"))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_DIR", desk.path(".git"))
        .env("GIT_WORK_TREE", desk.path(""))
        .env_remove("GIT_INDEX_FILE")
        .current_dir(desk.path(""))
        .output()
        .expect("this test needs git");
    assert!(
        output.status.success(),
        "git {arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn git_log_gets_past_any_file_in_the_history() {
    let desk = Desk::with_saves();
    desk.write(".gitattributes", "*.sav binary diff=savestone\n");
    desk.write("key", "11".repeat(32));
    desk.write("maps/riverside", "{}");
    desk.run("world import maps world", 0);
    desk.run("import world game.sav", 0);
    let (older, latest) = (desk.files()["a.sav.bak"].clone(), desk.files()["a.sav"].clone());
    desk.make_newer("a.sav");
    let disk = SimDisk::new();
    Sealed::new(disk.clone(), SealKey::new(&[0x11; 32])).create("a", &[&older]).unwrap();
    let sealed = disk.get("a").unwrap();
    let history = [
        b"another game's save".to_vec(),
        b"another game's SAVE".to_vec(),
        Vec::new(),
        latest[..latest.len() - 1].to_vec(),
        desk.files()["a.sav"].clone(),
        sealed,
        desk.files()["game.sav"].clone(),
        latest,
    ];
    git(&desk, "textconv", "init --quiet");
    for bytes in history {
        desk.write("x.sav", bytes);
        git(&desk, "textconv", "add x.sav");
        git(&desk, "textconv", "commit --quiet --message save");
    }

    let log = git(&desk, "textconv", "log --patch");
    assert_eq!(log.matches("+not shown: ").count(), 6, "{log}");
    for expected in ["newer than this build", "the key is missing", "cut short", ".chunks", "Tim"] {
        assert!(log.contains(expected), "{expected}: {log}");
    }
    let with_key = git(&desk, "--key-file key textconv", "log --patch");
    assert!(!log.contains("Rex") && with_key.contains("Rex") && with_key.contains("Tim"));
}
