//! The game as `savestone-testkit` plays it.

use savestone_record::{Fault, Rules};
use savestone_schema::SimulationStateRecord;
use savestone_testkit::Game;

use crate::{Build, HOME, Simulation};

/// Two villages, and small enough to save at every tick.
const VILLAGERS: u32 = 16;

impl Game for Simulation {
    type State = SimulationStateRecord;

    fn start(seed: u64) -> Self {
        Self::new(&Build::default(), HOME, seed, VILLAGERS)
    }

    fn step(&mut self) {
        self.play(1);
    }

    fn capture(&mut self) -> Self::State {
        self.state().clone()
    }

    fn restore(state: Self::State) -> Result<Self, Fault> {
        Self::from_state(&Build::default(), HOME, state).map(|(simulation, _)| simulation)
    }

    fn rules() -> impl Rules<Self::State> + Send + Sync + 'static {
        Build::default().rules(HOME)
    }
}
