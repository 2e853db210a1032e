//! What a run needs of a game, whether it saves to slots or to a world.

use std::path::Path;

use savestone_record::Rules;

use crate::fixtures::Freeze;
use crate::frame::Frame;
use crate::store::{self, Saved};
use crate::{Failure, Game};

/// What [`Run`](crate::Run) and [`Fixtures`](crate::Fixtures) can test: any [`Game`], and any
/// [`WorldGame`](crate::WorldGame) inside [`InWorld`](crate::InWorld).
#[expect(private_bounds, reason = "only the kit implements it")]
pub trait Subject: Freeze {}

impl<G: Freeze> Subject for G {}

/// A game that a run can play. The methods take a `tick` only so that a failure can name it.
pub(crate) trait Playable: Sized + crate::retired_ids::Records {
    fn from_seed(seed: u64) -> Result<Self, Failure>;
    fn from_save(path: &Path) -> Result<Self, Failure>;
    fn play(&mut self, tick: u64) -> Result<(), Failure>;
    /// Does to the live game everything that saving would, to see whether that changes it.
    fn disturb(&mut self, tick: u64) -> Result<(), Failure>;
    fn validate(&mut self, tick: u64) -> Result<(), Failure>;
    fn frame(&mut self, tick: u64) -> Result<Frame, Failure>;
    /// Saves the game, of which `frame` was just taken, and restores another from the save.
    fn reload(&mut self, frame: &Frame) -> Result<Self, Failure>;
}

impl<G: Game> Playable for G {
    fn from_seed(seed: u64) -> Result<Self, Failure> {
        Ok(G::start(seed))
    }

    fn from_save(path: &Path) -> Result<Self, Failure> {
        G::restore(store::load_file::<G>(path)?).map_err(Failure::refused_at(0))
    }

    fn play(&mut self, _: u64) -> Result<(), Failure> {
        self.step();
        Ok(())
    }

    fn disturb(&mut self, _: u64) -> Result<(), Failure> {
        self.capture();
        Ok(())
    }

    fn validate(&mut self, tick: u64) -> Result<(), Failure> {
        G::rules().validate(&self.capture()).map_err(Failure::refused_at(tick))
    }

    fn frame(&mut self, tick: u64) -> Result<Frame, Failure> {
        Frame::of_state(&self.capture(), tick)?.observing(&self.observe())
    }

    fn reload(&mut self, frame: &Frame) -> Result<Self, Failure> {
        let loaded = Saved::new(self, frame.tick)?.load::<G>()?;
        frame.expect_state(&Frame::of_state(&loaded, frame.tick)?, crate::Cause::RoundTrip)?;
        G::restore(loaded).map_err(Failure::refused_at(frame.tick))
    }
}
