//! Timing several contenders so that whatever else the machine does falls on all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;

/// How long a race goes on, once it has had its fewest rounds.
const RACE: Duration = Duration::from_millis(1500);
const FEWEST_ROUNDS: usize = 5;

/// One go of a contender. It gives the time that counts.
pub type Lap<'a> = &'a mut dyn FnMut() -> Result<Duration>;

/// The time that `work` takes, without dropping its result.
pub fn time<T, E: Into<anyhow::Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<Duration> {
    let start = Instant::now();
    let result = black_box(work());
    let elapsed = start.elapsed();
    result.map(|_| elapsed).map_err(Into::into)
}

/// Each contender's median, over rounds in which they take turns.
pub fn race<const N: usize>(mut contenders: [Lap<'_>; N]) -> Result<[Duration; N]> {
    let mut laps: [Vec<Duration>; N] = std::array::from_fn(|_| Vec::new());
    let start = Instant::now();
    while laps[0].len() < FEWEST_ROUNDS || start.elapsed() < RACE {
        for (contender, laps) in contenders.iter_mut().zip(&mut laps) {
            laps.push(contender()?);
        }
    }
    Ok(laps.map(median))
}

pub fn median(mut laps: Vec<Duration>) -> Duration {
    laps.sort_unstable();
    laps[laps.len() / 2]
}
