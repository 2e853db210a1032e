//! What a clock counts: integer time at an exact rate.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// A clock's time, rate and pause.
///
/// The part of a unit that has not yet passed is an integer too, and is saved. So any number of
/// ticks give the same time however they are split, with or without a save in between.
///
/// ```
/// # use savestone_clock::{ClockState, Rate};
/// let mut state = ClockState::new(Rate::new(2, 3).unwrap());
/// assert_eq!([state.advance(1), state.advance(1), state.advance(1)], [0, 1, 1]);
/// assert_eq!(state.time(), 2);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct ClockState {
    time: u64,
    rate: Rate,
    remainder: u32,
    paused: bool,
}

impl ClockState {
    /// Running, at time 0.
    pub fn new(rate: Rate) -> Self {
        Self { time: 0, rate, remainder: 0, paused: false }
    }

    /// Lets `ticks` pass, unless paused, and returns how many whole units that added to the time.
    /// Time stops at `u64::MAX`.
    pub fn advance(&mut self, ticks: u64) -> u64 {
        if self.paused {
            return 0;
        }
        let parts = u128::from(ticks) * u128::from(self.rate.units) + u128::from(self.remainder);
        let per_unit = u128::from(self.rate.ticks.get());
        let before = self.time;
        self.time = before.saturating_add(u64::try_from(parts / per_unit).unwrap_or(u64::MAX));
        self.remainder = u32::try_from(parts % per_unit).unwrap_or_default();
        self.time - before
    }

    /// The whole units that have passed. What a unit means is up to the game.
    pub fn time(&self) -> u64 {
        self.time
    }

    /// Jumps to the very start of the unit `time`.
    pub fn set_time(&mut self, time: u64) {
        (self.time, self.remainder) = (time, 0);
    }

    /// How fast the time passes.
    pub fn rate(&self) -> Rate {
        self.rate
    }

    /// Changes the rate. Progress towards the next unit is kept, but is rounded down to a multiple
    /// of `1 / rate.ticks` of a unit. Nothing is lost if both rates have the same `ticks`.
    pub fn set_rate(&mut self, rate: Rate) {
        let scaled = u64::from(self.remainder) * u64::from(rate.ticks.get())
            / u64::from(self.rate.ticks.get());
        (self.rate, self.remainder) = (rate, u32::try_from(scaled).unwrap_or_default());
    }

    /// Whether ticks are being ignored.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Ignores ticks until [`resume`](Self::resume).
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Counts ticks again.
    pub fn resume(&mut self) {
        self.paused = false;
    }
}

/// An exact speed: so many `units` of time in so many `ticks`. The default is one a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rate {
    /// The time that passes.
    pub units: u32,
    /// The ticks in which it passes.
    pub ticks: NonZeroU32,
}

impl Rate {
    /// `units` in every `ticks` ticks, or `None` if `ticks` is 0.
    pub fn new(units: u32, ticks: u32) -> Option<Self> {
        Some(Self { units, ticks: NonZeroU32::new(ticks)? })
    }

    /// `units` in every tick.
    pub const fn per_tick(units: u32) -> Self {
        Self { units, ticks: NonZeroU32::MIN }
    }
}

impl Default for Rate {
    fn default() -> Self {
        Self::per_tick(1)
    }
}

#[derive(Deserialize)]
#[serde(rename = "ClockState", deny_unknown_fields)]
struct Unchecked {
    time: u64,
    rate: Rate,
    remainder: u32,
    paused: bool,
}

impl TryFrom<Unchecked> for ClockState {
    type Error = &'static str;

    fn try_from(state: Unchecked) -> Result<Self, Self::Error> {
        let Unchecked { time, rate, remainder, paused } = state;
        if remainder >= rate.ticks.get() {
            return Err("a clock's remainder must be less than its rate's ticks");
        }
        Ok(Self { time, rate, remainder, paused })
    }
}
