//! A process that saves without a pause, and is killed at random moments.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use super::{WAYS, Way};

/// Tells this test's own binary to be the game, and where. The folder is named after the way.
const SAVE_IN: &str = "SAVESTONE_TEST_SAVE_IN";
/// How often each way is killed, for a longer run than the default one.
const KILLS: &str = "SAVESTONE_KILLS";

#[test]
fn a_killed_game_keeps_every_finished_save_and_frees_its_lock() {
    if let Some(folder) = env::var_os(SAVE_IN) {
        return save_until_killed(folder.as_ref());
    }
    let kills = env::var(KILLS).map_or(10, |kills| kills.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let home = tempfile::tempdir().unwrap();
    for way in WAYS {
        let folder = home.path().join(format!("{way:?}"));
        way.save(&folder, 0).unwrap();
        let mut torn = 0;
        for _ in 0..kills {
            let finished = play_and_kill(&folder, random.f64());
            torn += u32::from(has_temporary(&folder));
            let stored = way.load(&folder);
            assert!(
                stored == finished || stored == finished + 1,
                "{way:?}: {stored} of {finished}"
            );
            way.save(&folder, stored + 1).unwrap();
            assert!(!has_temporary(&folder), "{way:?}");
        }
        println!("{way:?}: {kills} kills, {torn} of them while a file was being written");
    }
}

fn save_until_killed(folder: &Path) {
    let way: Way = WAYS.into_iter().find(|way| folder.ends_with(format!("{way:?}"))).unwrap();
    for number in way.load(folder) + 1.. {
        way.save(folder, number).unwrap();
        // One write, so that the kill cannot cut the line.
        let line = format!("saved {number}\n");
        eprint!("{line}");
    }
}

/// Kills the game about `share` of the way through a save, and gives the last turn that it finished.
fn play_and_kill(folder: &Path, share: f64) -> u64 {
    let mut game = Command::new(env::current_exe().unwrap())
        .args(["a_killed_game_keeps", "--nocapture"])
        .env(SAVE_IN, folder)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut finished = BufReader::new(game.stderr.take().unwrap()).lines().map(|line| {
        let line = line.unwrap();
        line.strip_prefix("saved ").expect("the game failed").parse::<u64>().unwrap()
    });
    finished.next().unwrap();
    let start = Instant::now();
    let second = finished.next().unwrap();
    thread::sleep(start.elapsed().mul_f64(share));
    game.kill().unwrap();
    game.wait().unwrap();
    finished.last().unwrap_or(second)
}

fn has_temporary(folder: &Path) -> bool {
    let mut names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    names.any(|name| savestone_disk::is_temporary(name.to_str().unwrap()))
}
