//! The game: a keeper walks a dark field, and gathers oil for the lantern.

use savestone_migrate::record;
use serde::{Deserialize, Serialize};

const SIDE: u64 = 9;
const FLASKS: usize = 5;

/// All of the game's state. The random numbers are part of it, so that a load plays on exactly.
#[record(kind = "lantern")]
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Game {
    steps: u32,
    oil: u32,
    keeper: (u64, u64),
    flasks: Vec<(u64, u64)>,
    random: u64,
}

impl Game {
    pub(crate) fn new() -> Self {
        let middle = (SIDE / 2, SIDE / 2);
        let mut game = Self { steps: 0, oil: 0, keeper: middle, flasks: Vec::new(), random: 1 };
        game.scatter_flasks();
        game
    }

    /// Takes a step for each `n`, `e`, `s` or `w` in `moves`. The field wraps around.
    pub(crate) fn play(&mut self, moves: &str) {
        for direction in moves.chars() {
            let (east, south) = match direction {
                'n' => (0, SIDE - 1),
                'e' => (1, 0),
                's' => (0, 1),
                'w' => (SIDE - 1, 0),
                _ => continue,
            };
            self.keeper =
                ((self.keeper.0 % SIDE + east) % SIDE, (self.keeper.1 % SIDE + south) % SIDE);
            self.steps = self.steps.saturating_add(1);
            if let Some(found) = self.flasks.iter().position(|flask| *flask == self.keeper) {
                self.flasks.remove(found);
                self.oil = self.oil.saturating_add(1);
                self.scatter_flasks();
            }
        }
    }

    pub(crate) fn title(&self) -> String {
        format!("{} oil in {} steps", self.oil, self.steps)
    }

    /// The field, as lines of `@` for the keeper, `o` for a flask and `.` for grass.
    pub(crate) fn field(&self) -> String {
        let cell = |place| match place {
            _ if place == self.keeper => '@',
            _ if self.flasks.contains(&place) => 'o',
            _ => '.',
        };
        (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| cell((x, y))).chain(['\n'])).collect()
    }

    fn scatter_flasks(&mut self) {
        while self.flasks.len() < FLASKS {
            self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let place = ((self.random >> 33) % SIDE, (self.random >> 48) % SIDE);
            if place != self.keeper && !self.flasks.contains(&place) {
                self.flasks.push(place);
            }
        }
    }
}
