//! A small game, with a choice of faults.

use std::sync::atomic::{AtomicU64, Ordering};

use savestone_migrate::record;
use savestone_record::{Fault, FaultKind, Rules};
use savestone_testkit::Game;
use serde::{Deserialize, Serialize};

pub(crate) const SOUND: u8 = 0;
pub(crate) const RAIN_NOT_SAVED: u8 = 1;
pub(crate) const RAIN_NOT_SAVED_BUT_OBSERVED: u8 = 2;
pub(crate) const LOADING_DRAWS: u8 = 3;
pub(crate) const SAVING_DRAWS_FROM_DAY_13: u8 = 4;
pub(crate) const READS_A_GLOBAL: u8 = 5;
pub(crate) const NORMALISE_CLAMPS: u8 = 6;
pub(crate) const LOSES_A_PLOT_ON_DAY_25: u8 = 7;
pub(crate) const PANICS_ON_DAY_25: u8 = 8;
pub(crate) const RAINS_HARDER: u8 = 9;

#[record(kind = "farm")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) day: u64,
    random: u64,
    dry_days: u32,
    plots: Vec<Plot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Plot {
    id: u32,
    growth: u64,
    water: u32,
}

#[derive(Debug)]
pub(crate) struct Farm<const FAULT: u8> {
    pub(crate) state: State,
    dry_days: u32,
}

impl<const FAULT: u8> Farm<FAULT> {
    fn draw(&mut self) -> u64 {
        self.state.random =
            self.state.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        self.state.random >> 60
    }
}

impl<const FAULT: u8> Game for Farm<FAULT> {
    type State = State;

    fn start(seed: u64) -> Self {
        let plots = (11..19).map(|id| Plot { id, growth: 0, water: 0 }).collect();
        Self { state: State { day: 0, random: seed, dry_days: 0, plots }, dry_days: 0 }
    }

    fn step(&mut self) {
        static GLOBAL: AtomicU64 = AtomicU64::new(0);
        self.state.day += 1;
        self.state.plots[0].growth += self.draw();
        self.dry_days = (self.dry_days + 1) % 40;
        if self.dry_days == 0 {
            self.state.plots[2].water += if FAULT == RAINS_HARDER { 2 } else { 1 };
        }
        match (FAULT, self.state.day) {
            (READS_A_GLOBAL, 3) => {
                self.state.plots[1].growth = GLOBAL.fetch_add(1, Ordering::SeqCst)
            }
            (LOSES_A_PLOT_ON_DAY_25, 25) => drop(self.state.plots.pop()),
            (PANICS_ON_DAY_25, 25) => panic!("locusts"),
            _ => {}
        }
    }

    fn capture(&mut self) -> State {
        let is_saved = !matches!(FAULT, RAIN_NOT_SAVED | RAIN_NOT_SAVED_BUT_OBSERVED);
        let state =
            State { dry_days: if is_saved { self.dry_days } else { 0 }, ..self.state.clone() };
        if FAULT == SAVING_DRAWS_FROM_DAY_13 && state.day >= 13 {
            self.draw();
        }
        state
    }

    fn restore(state: State) -> Result<Self, Fault> {
        let mut farm = Self { dry_days: state.dry_days, state };
        if FAULT == LOADING_DRAWS {
            farm.draw();
        }
        Ok(farm)
    }

    fn rules() -> impl Rules<State> + Send + Sync + 'static {
        FarmRules::<FAULT>
    }

    fn observe(&mut self) -> impl Serialize {
        #[derive(Serialize)]
        struct Live {
            days_since_rain: u32,
        }
        (FAULT == RAIN_NOT_SAVED_BUT_OBSERVED).then_some(Live { days_since_rain: self.dry_days })
    }
}

struct FarmRules<const FAULT: u8>;

impl<const FAULT: u8> Rules<State> for FarmRules<FAULT> {
    fn normalise(&self, state: &mut State, _: u32) -> Result<(), Fault> {
        if FAULT == NORMALISE_CLAMPS {
            state.dry_days = state.dry_days.min(5);
        }
        Ok(())
    }

    fn validate(&self, state: &State) -> Result<(), Fault> {
        match state.plots.len() {
            8 => Ok(()),
            _ => Err(Fault::new(FaultKind::Invariant, "a plot is missing").in_field("plots")),
        }
    }
}
