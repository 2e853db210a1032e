//! Timing several contenders so that whatever else the machine does falls on all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// A contender goes again while it has had fewer laps, and taken less time, than any of these.
const BUDGETS: [(usize, Duration); 3] = [
    (3, Duration::from_millis(2500)),
    (11, Duration::from_millis(800)),
    (usize::MAX, Duration::from_millis(150)),
];

/// One go of a contender. It gives the time that counts.
pub type Lap<'a> = &'a mut dyn FnMut() -> Result<Duration>;

/// The time that `work` takes, without dropping its result.
pub fn time<T, E: Into<anyhow::Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<Duration> {
    timed(work).map(|(elapsed, _)| elapsed)
}

/// The time that `load` takes to give a state, which must equal `saved`.
pub fn time_load<T: PartialEq>(saved: &T, load: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let (elapsed, loaded) = timed(load)?;
    ensure!(loaded == *saved, "the state did not come back");
    Ok(elapsed)
}

fn timed<T, E: Into<anyhow::Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<(Duration, T)> {
    let start = Instant::now();
    let result = black_box(work());
    Ok((start.elapsed(), result.map_err(Into::into)?))
}

/// Each contender's median, over rounds in which they take turns.
pub fn race<const N: usize>(mut contenders: [Lap<'_>; N]) -> Result<[Duration; N]> {
    let medians = race_each(&mut contenders, |lap| lap())?;
    Ok(std::array::from_fn(|index| medians[index]))
}

/// As [`race`], for contenders that all run the same `lap`.
pub fn race_each<C>(
    contenders: &mut [C],
    mut lap: impl FnMut(&mut C) -> Result<Duration>,
) -> Result<Vec<Duration>> {
    let mut runs = vec![Run::default(); contenders.len()];
    while runs.iter().any(Run::goes_again) {
        for (contender, run) in contenders.iter_mut().zip(&mut runs) {
            if run.goes_again() {
                let start = Instant::now();
                run.laps.push(lap(contender)?);
                run.spent += start.elapsed();
            }
        }
    }
    Ok(runs.into_iter().map(|run| median(run.laps)).collect())
}

/// One contender's laps so far.
#[derive(Clone, Default)]
struct Run {
    laps: Vec<Duration>,
    /// With whatever the laps did outside their times.
    spent: Duration,
}

impl Run {
    fn goes_again(&self) -> bool {
        BUDGETS.iter().any(|&(laps, time)| self.laps.len() < laps && self.spent < time)
    }
}

pub fn median(mut laps: Vec<Duration>) -> Duration {
    laps.sort_unstable();
    (laps[(laps.len() - 1) / 2] + laps[laps.len() / 2]) / 2
}
