//! The example server, handing its world on when it ends, is killed or stalls.

use std::io::{self, BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;
use std::{env, thread};

/// More than any test waits for, and few enough that a stray server soon ends.
const MANY_TICKS: u64 = 5000;

struct Server {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Server {
    fn start(prefix: &str, ticks: u64) -> Self {
        let name = format!("examples/world_server{}", env::consts::EXE_SUFFIX);
        let mut command =
            Command::new(env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name));
        for (name, _) in env::vars_os().filter(|it| it.0.as_encoded_bytes().starts_with(b"AWS_")) {
            command.env_remove(name);
        }
        command.envs(super::settings()).arg(format!("s3://saves/{prefix}")).arg(ticks.to_string());
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    fn line(&mut self) -> String {
        self.lines.next().unwrap_or_else(|| panic!("{}", self.complaint())).unwrap()
    }

    /// The tick at which it takes over a world that has all of its gold.
    fn takes_over(&mut self) -> u64 {
        let line = Some(self.line()).filter(|it| it != "waiting for the world");
        let line = line.unwrap_or_else(|| self.line());
        let tick = line
            .strip_prefix("took over at tick ")
            .and_then(|it| it.strip_suffix(" with 16000 gold"));
        tick.expect(&line).parse().unwrap()
    }

    fn commits(&mut self) -> u64 {
        tick_in(&self.line())
    }

    /// The last tick that it reports from now until it ends.
    fn last_commit(&mut self) -> Option<u64> {
        self.lines.by_ref().last().map(|line| tick_in(&line.unwrap()))
    }

    fn complaint(&mut self) -> String {
        io::read_to_string(self.process.stderr.take().unwrap()).unwrap()
    }

    #[cfg(unix)]
    fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn tick_in(line: &str) -> u64 {
    line.strip_prefix("committed tick ").expect(line).parse().unwrap()
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn a_server_hands_its_world_to_the_next() {
    let mut first = Server::start("hand-over", 40);
    assert_eq!(first.takes_over(), 0);
    let mut second = Server::start("hand-over", 5);
    assert_eq!(first.last_commit(), Some(40));
    assert_eq!((second.takes_over(), second.last_commit()), (40, Some(45)));
}

#[test]
#[ignore = "needs `cargo xtask bucket`"]
fn a_server_that_is_killed_in_mid_commit_loses_no_finished_one_and_frees_its_world() {
    let kill_thrice = |seed| {
        let (prefix, mut random) = (format!("killed/{seed}"), fastrand::Rng::with_seed(seed));
        let mut finished = 0;
        for _ in 0..3 {
            let mut server = Server::start(&prefix, MANY_TICKS);
            assert!([finished, finished + 1].contains(&server.takes_over()));
            server.commits();
            let start = Instant::now();
            finished = server.commits();
            thread::sleep(start.elapsed().mul_f64(random.f64()));
            server.process.kill().unwrap();
            finished = server.last_commit().unwrap_or(finished);
        }
        assert!([finished, finished + 1].contains(&Server::start(&prefix, 0).takes_over()));
    };
    thread::scope(|scope| (0..8).for_each(|seed| drop(scope.spawn(move || kill_thrice(seed)))));
}

#[test]
#[cfg(unix)]
#[ignore = "needs `cargo xtask bucket`"]
fn a_server_that_stalls_and_wakes_is_told_and_overwrites_nothing() {
    let mut stalled = Server::start("stalled", MANY_TICKS);
    stalled.takes_over();
    let first = stalled.commits();
    stalled.signal("STOP");
    let mut successor = Server::start("stalled", 10);
    let taken_at = successor.takes_over();
    assert_eq!(successor.last_commit(), Some(taken_at + 10));

    stalled.signal("CONT");
    assert_eq!(stalled.last_commit().unwrap_or(first), taken_at);
    assert_eq!(stalled.complaint(), "error: another writer has taken over these saves\n");
    assert_eq!(Server::start("stalled", 0).takes_over(), taken_at + 10);
}
