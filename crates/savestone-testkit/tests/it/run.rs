//! Continuation, "saving changes nothing", and replays.

use std::collections::HashSet;
use std::fs;

use insta::assert_snapshot;
use savestone_slots::Slots;
use savestone_testkit::{Cause, Failure, Fault, Game, Run};

use crate::farm::*;

fn run<const FAULT: u8>() -> Run<Farm<FAULT>> {
    Run::from_seed(7).ticks(60)
}

#[track_caller]
fn assert_diverges<T>(result: Result<T, Failure>, cause: Cause, tick: u64, path: &str) {
    let Some(Failure::Diverged(found)) = result.err() else { panic!("it did not diverge") };
    assert_eq!((found.cause, found.tick, found.path.as_str()), (cause, tick, path));
}

#[test]
fn a_sound_game_passes_and_gives_its_last_digest() {
    run::<SOUND>().check_saving_changes_nothing().unwrap();
    let last = run::<SOUND>().replay().unwrap().capture();
    assert_eq!(last.day, 60);
    assert_eq!(
        run::<SOUND>().check_continuation().unwrap(),
        savestone_record::digest(&last).unwrap()
    );
}

#[test]
fn state_that_is_never_saved_is_caught_where_it_is_first_felt() {
    assert_snapshot!(run::<RAIN_NOT_SAVED>().check_continuation().unwrap_err(), @"
    at tick 40, `plots[id=13].water` differs after loading the save of tick 39
      expected: 1
      found:    0
    Something that it depends on is not saved, or `restore` changes it.
    ");
}

#[test]
fn rare_saves_leave_no_tick_uncompared() {
    let result = run::<RAIN_NOT_SAVED>().save_every(25).play_on(1).check_continuation();
    assert_diverges(result, Cause::Restored { saved_at: 25 }, 40, "plots[id=13].water");
}

#[test]
fn observed_state_that_is_never_saved_is_named_itself() {
    let result = run::<RAIN_NOT_SAVED_BUT_OBSERVED>().ticks(3).check_continuation();
    assert_diverges(result, Cause::Restored { saved_at: 1 }, 1, "days_since_rain");
}

#[test]
fn a_load_that_draws_a_random_number_is_caught() {
    let result = run::<LOADING_DRAWS>().check_continuation();
    assert_diverges(result, Cause::Restored { saved_at: 0 }, 0, "random");
}

#[test]
fn a_save_that_draws_a_random_number_is_caught_at_its_first_tick() {
    let result = run::<SAVING_DRAWS_FROM_DAY_13>().check_saving_changes_nothing();
    assert_diverges(result, Cause::Captured, 13, "random");
}

#[test]
fn a_game_that_is_not_deterministic_is_not_blamed_on_its_saves() {
    let (run, path) = (run::<READS_A_GLOBAL>(), "plots[id=12].growth");
    assert_diverges(run.check_continuation(), Cause::Nothing, 3, path);
    assert_diverges(run.check_saving_changes_nothing(), Cause::Nothing, 60, path);
}

/// A fully saved game, which on the day `DAY` takes the first of a hash set of two.
#[savestone_migrate::record(kind = "fork")]
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Fork<const DAY: u8> {
    day: u8,
    road: u8,
}

impl<const DAY: u8> Fork<DAY> {
    fn choose(&mut self) {
        if self.day == DAY {
            self.road = HashSet::from([1, 2]).into_iter().next().unwrap();
        }
    }
}

impl<const DAY: u8> Game for Fork<DAY> {
    type State = Self;

    fn start(_: u64) -> Self {
        let mut game = Self::default();
        game.choose();
        game
    }

    fn step(&mut self) {
        self.day += 1;
        self.choose();
    }

    fn capture(&mut self) -> Self {
        self.clone()
    }

    fn restore(state: Self) -> Result<Self, Fault> {
        Ok(state)
    }
}

/// How many of `runs` checks pass by luck. All the others must name hash order as the cause.
fn lucky_passes<T>(runs: usize, check: impl Fn() -> Result<T, Failure>) -> usize {
    let failures = Vec::from_iter((0..runs).filter_map(|_| check().err()));
    for text in failures.iter().map(Failure::to_string) {
        assert!(text.contains("not deterministic. The usual cause is hash order"), "{text}");
    }
    runs - failures.len()
}

fn lucky_passes_of_each_check(runs: usize) -> [usize; 5] {
    fn run<const DAY: u8>() -> Run<Fork<DAY>> {
        Run::from_seed(0).ticks(DAY.into())
    }
    [
        lucky_passes(runs, || run::<0>().check_continuation()),
        lucky_passes(runs, || run::<1>().check_continuation()),
        lucky_passes(runs, || run::<12>().check_continuation()),
        lucky_passes(runs, || run::<12>().save_every(25).check_continuation()),
        lucky_passes(runs, || run::<12>().check_saving_changes_nothing()),
    ]
}

/// Hash order cannot be seeded. Sound code fails this test less than once in a million runs.
#[test]
fn a_game_that_follows_hash_order_is_told_so() {
    let passes = lucky_passes_of_each_check(20);
    assert!(passes.iter().all(|&count| count <= 3), "{passes:?}");
}

#[test]
#[ignore = "counts over 1,000 runs of each check"]
fn a_game_that_follows_hash_order_is_told_so_in_99_runs_of_100() {
    let passes = lucky_passes_of_each_check(1000);
    println!("passes in 1,000 runs: {passes:?}");
    assert!(passes.iter().all(|&count| count <= 10));
}

#[test]
fn a_load_that_changes_a_current_state_is_caught() {
    let run = run::<NORMALISE_CLAMPS>();
    assert_diverges(run.check_continuation(), Cause::RoundTrip, 6, "dry_days");
    assert_diverges(run.check_saving_changes_nothing(), Cause::RoundTrip, 60, "dry_days");
}

#[test]
fn a_replay_of_a_players_save_names_the_tick_that_goes_wrong() {
    let home = tempfile::tempdir().unwrap();
    let state = run::<SOUND>().ticks(20).replay().unwrap().capture();
    Slots::open(home.path()).unwrap().save("bug", &state).unwrap();
    let path = home.path().join("bug.sav");
    let bytes = fs::read(&path).unwrap();

    assert_eq!(Run::<Farm<SOUND>>::from_save(&path).ticks(10).replay().unwrap().state.day, 30);
    assert_snapshot!(Run::<Farm<LOSES_A_PLOT_ON_DAY_25>>::from_save(&path).replay().unwrap_err(), @"at tick 5 the state is refused: plots: a plot is missing");
    assert_snapshot!(Run::<Farm<PANICS_ON_DAY_25>>::from_save(&path).replay().unwrap_err(), @"the game panicked while playing tick 5");
    assert_eq!(fs::read(&path).unwrap(), bytes);
}
