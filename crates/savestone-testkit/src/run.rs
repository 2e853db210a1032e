//! Playing a game with and without saves, and comparing.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use savestone_record::Digest;

use crate::{Cause, Failure, Subject};

/// How many fresh runs must agree before a difference is blamed on saving or loading. They are
/// played only after a failure, so there are enough to expose a choice that seldom goes the other way.
const CONFIRMING_RUNS: usize = 48;

/// A stretch of play, from a new game or from a save. Ticks are counted from its start.
#[derive(Debug)]
#[must_use = "a run does nothing until it is checked or replayed"]
pub struct Run<G> {
    origin: Origin,
    ticks: u64,
    save_every: u64,
    play_on: u64,
    other_games: usize,
    game: PhantomData<fn() -> G>,
}

#[derive(Debug)]
enum Origin {
    Seed(u64),
    Save(PathBuf),
}

impl<G: Subject> Run<G> {
    /// A run from a new game.
    pub fn from_seed(seed: u64) -> Self {
        Self::from(Origin::Seed(seed))
    }

    /// A run from a save file of any version that the game reads. For a world it may be the world's
    /// folder, a bundle, or a saved game's file in its folder of slots. It is never written.
    pub fn from_save(path: impl Into<PathBuf>) -> Self {
        Self::from(Origin::Save(path.into()))
    }

    fn from(origin: Origin) -> Self {
        Self { origin, ticks: 200, save_every: 1, play_on: 10, other_games: 11, game: PhantomData }
    }

    /// The length of the run. The default is 200.
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks, ..self }
    }

    /// The ticks between saves. The default, and the least, is 1.
    pub fn save_every(self, ticks: u64) -> Self {
        Self { save_every: ticks.max(1), ..self }
    }

    /// How long each loaded save is played and compared: 10 ticks by default, and always until
    /// the next save.
    pub fn play_on(self, ticks: u64) -> Self {
        Self { play_on: ticks, ..self }
    }

    /// Sets the least number of other games that play each tick beside the first game, and are
    /// compared with it. Restored games count among them.
    ///
    /// A game that is not deterministic passes only if all of them happen to make the same choices.
    /// With the default of 11, a single choice that depends on hash order goes unnoticed about once
    /// in a thousand runs. A lower number, down to 1, makes a check quicker.
    pub fn other_games(self, count: usize) -> Self {
        Self { other_games: count.max(1), ..self }
    }

    /// Checks that a game restored from a save plays on exactly as one that never stopped, and
    /// returns the digest of the last state.
    ///
    /// Every save goes through real slots or a real world, with the game's rules, on a disk in memory.
    ///
    /// # Errors
    /// [`Failure::Diverged`] names the first tick and path that differ, and tells a game that is not
    /// deterministic from one that is not fully saved. A state that cannot be saved, loaded or
    /// restored fails too.
    pub fn check_continuation(&self) -> Result<Digest, Failure> {
        self.compare_with_restored().map_err(|failure| self.diagnose(failure, Self::play_watched))
    }

    fn compare_with_restored(&self) -> Result<Digest, Failure> {
        let mut game = self.start()?;
        let mut twins =
            (0..self.other_games).map(|_| self.start()).collect::<Result<Vec<_>, _>>()?;
        let mut restored = VecDeque::<(u64, G)>::new();
        let mut tick = 0;
        loop {
            let frame = game.frame(tick)?;
            twins.iter_mut().try_for_each(|twin| frame.expect_game(twin, Cause::Nothing))?;
            if tick % self.save_every == 0 {
                restored.push_front((tick, game.reload(&frame)?));
            }
            // Newest first, because the save nearest to a difference says most about it.
            for (saved_at, other) in &mut restored {
                frame.expect_game(other, Cause::Restored { saved_at: *saved_at })?;
            }
            if tick == self.ticks {
                return Ok(frame.digest());
            }
            restored.retain(|(saved_at, _)| tick - saved_at < self.play_on.max(self.save_every));
            // A restored game can reveal non-determinism just as a twin that was never saved can,
            // so each restored game replaces one twin.
            twins.truncate(self.other_games.saturating_sub(restored.len()).max(1));
            tick += 1;
            restored.iter_mut().try_for_each(|(_, other)| other.play(tick))?;
            game.play(tick)?;
            twins.iter_mut().try_for_each(|twin| twin.play(tick))?;
        }
    }

    /// Checks that a game which is saved as it goes ends as one that never is, and that its last
    /// state encodes to the same bytes after a save and a load.
    ///
    /// # Errors
    /// [`Failure::Diverged`] names the tick and path at which saving began to matter.
    pub fn check_saving_changes_nothing(&self) -> Result<(), Failure> {
        self.compare_with_saved().map_err(|failure| self.diagnose(failure, Self::play))
    }

    fn compare_with_saved(&self) -> Result<(), Failure> {
        let mut game = self.play(self.ticks)?;
        let last = game.frame(self.ticks)?;
        // The captured game is the last of the other games.
        for _ in 1..self.other_games.max(2) {
            last.expect_game(&mut self.play(self.ticks)?, Cause::Nothing)?;
        }

        let Err(mut failure) = self.compare_with_captured(self.ticks) else {
            return game.reload(&last).map(drop);
        };
        // Capturing the undisturbed game would disturb it, so each tick that this search compares
        // needs a fresh run.
        let (mut first_unknown, mut first_failed) = (0, self.ticks);
        while first_unknown < first_failed {
            let tick = first_unknown.midpoint(first_failed);
            match self.compare_with_captured(tick) {
                Ok(()) => first_unknown = tick + 1,
                Err(earlier) => (failure, first_failed) = (earlier, tick),
            }
        }
        Err(failure)
    }

    /// Plays the run, validating the state at every tick, and returns the game for your own
    /// assertions. With [`from_save`](Self::from_save), this turns a bug report into a test.
    ///
    /// # Errors
    /// Names the first tick at which the game panics or breaks its rules.
    pub fn replay(&self) -> Result<G, Failure> {
        let mut game = self.start()?;
        for tick in 1..=self.ticks {
            catch_unwind(AssertUnwindSafe(|| game.play(tick)))
                .map_err(|_| Failure::Panicked { tick })??;
            game.validate(tick)?;
        }
        Ok(game)
    }

    /// Tells non-determinism from a fault in saving. If runs with no save also differ at the same
    /// tick, their difference is the failure to report.
    fn diagnose(&self, failure: Failure, play: fn(&Self, u64) -> Result<G, Failure>) -> Failure {
        let tick = match &failure {
            Failure::Diverged(divergence) if divergence.cause != Cause::Nothing => divergence.tick,
            _ => return failure,
        };
        let repeat = || {
            let first = play(self, tick)?.frame(tick)?;
            (0..CONFIRMING_RUNS)
                .try_for_each(|_| first.expect_game(&mut play(self, tick)?, Cause::Nothing))
        };
        match repeat() {
            Err(by_chance @ Failure::Diverged(_)) => by_chance,
            _ => failure,
        }
    }

    /// Plays a game that is looked at before each tick, as in the continuation check.
    fn play_watched(&self, ticks: u64) -> Result<G, Failure> {
        let mut game = self.start()?;
        for tick in 0..ticks {
            game.disturb(tick)?;
            game.play(tick + 1)?;
        }
        Ok(game)
    }

    fn compare_with_captured(&self, ticks: u64) -> Result<(), Failure> {
        let mut captured = self.start()?;
        for tick in 0..=ticks {
            if tick > 0 {
                captured.play(tick)?;
            }
            if tick % self.save_every == 0 {
                captured.disturb(tick)?;
            }
        }
        self.play(ticks)?.frame(ticks)?.expect_game(&mut captured, Cause::Captured)
    }

    pub(crate) fn play(&self, ticks: u64) -> Result<G, Failure> {
        let mut game = self.start()?;
        (1..=ticks).try_for_each(|tick| game.play(tick))?;
        Ok(game)
    }

    fn start(&self) -> Result<G, Failure> {
        match &self.origin {
            Origin::Seed(seed) => G::from_seed(*seed),
            Origin::Save(path) => G::from_save(path),
        }
    }
}
