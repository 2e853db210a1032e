//! The one trait that a game implements.

use savestone_record::{Fault, NoRules, Record, Rules, Spelling};
use serde::Serialize;

/// A game as the test kit plays it: no window, no input, and the same ticks from the same seed.
///
/// To test with player input, have [`step`](Self::step) play a script or a bot that is driven by
/// saved state, such as the tick.
pub trait Game: Sized {
    /// What the game saves.
    type State: Record;

    /// The spelling that the game gives its slots.
    const SPELLING: Spelling = Spelling::Json;

    /// Starts a new game.
    fn start(seed: u64) -> Self;

    /// Plays one tick.
    fn step(&mut self);

    /// Takes the state to be saved. The borrow is mutable because an ECS query needs that; playing
    /// on must be the same whether or not this was called.
    fn capture(&mut self) -> Self::State;

    /// Builds a game from a loaded state alone, as a new process would.
    ///
    /// # Errors
    /// When the game refuses the state.
    fn restore(state: Self::State) -> Result<Self, Fault>;

    /// The rules that the game gives its store.
    fn rules() -> impl Rules<Self::State> + Send + Sync + 'static {
        NoRules
    }

    /// Live state, saved or not, that must also be equal after a load.
    ///
    /// Without this, a field that is never saved is noticed only when it first changes a saved one.
    /// With it, the failure names the field itself, even if the run is too short for the field to
    /// affect anything.
    fn observe(&mut self) -> impl Serialize {}
}
