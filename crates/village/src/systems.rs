//! The rules of the game, in the order in which a tick runs them.

mod animals;
mod nature;
pub(crate) mod player;
mod raids;
mod shortages;
mod social;
mod villagers;

use crate::turn::{Elapsed, Turn};

pub(crate) fn run(turn: &mut Turn<'_>, elapsed: Elapsed) {
    nature::run(turn, elapsed);
    let short_of_grain = shortages::run(turn);
    villagers::finish_activities(turn, &short_of_grain);
    animals::run(turn);
    villagers::start_activities(turn, elapsed);
    social::run(turn);
    raids::run(turn, elapsed);
    player::run(turn);
}
