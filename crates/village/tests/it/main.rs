//! The reference game and its schema, on played states.
#![cfg(test)]

mod loading;
mod play;
mod tamper;

use std::sync::LazyLock;

use savestone_record::{Fault, Rules, decode, encode};
use savestone_schema::SimulationStateRecord as State;
use village::{Build, HOME, Simulation};

/// A game of two villages, stopped at a moment when it has some of everything.
fn played() -> Simulation {
    static PLAYED: LazyLock<Simulation> = LazyLock::new(|| {
        let mut game = Simulation::new(&Build::default(), HOME, 32, 24);
        game.play(120);
        while !has_everything(game.state()) {
            assert!(game.state().tick.0 < 1000, "the game no longer produces everything");
            game.play(1);
        }
        game
    });
    PLAYED.clone()
}

fn has_everything(state: &State) -> bool {
    let fleeting = [state.combatants.len(), state.ground_items.len(), state.finite_liquids.len()];
    let fed_again = state.animals.iter().find(|animal| animal.reservation.is_some());
    !fleeting.contains(&0) && fed_again.is_some_and(|animal| animal.last_fed.is_some())
}

fn resume(state: State) -> Simulation {
    Simulation::from_state(&Build::default(), HOME, state).unwrap().0
}

fn refusal_at_save(state: &State) -> Fault {
    Build::default().rules(HOME).validate(state).unwrap_err()
}

fn load_unchecked(state: &State) -> Result<State, Fault> {
    let rules = Build::default().rules(HOME);
    let mut state = decode(&encode(state)?)?;
    rules.normalise(&mut state, 16)?;
    rules.validate(&state).map(|()| state)
}
