//! A game whose whole state is one slot's document, in two builds.

use std::marker::PhantomData;

use savestone_disk::SimDisk;
use savestone_migrate::{record, unchanged};
use savestone_record::{Digest, Fault, FaultKind, Record, Rules, digest};
use savestone_slots::{Details, Error, LoadReport, Saved, Slots};
use serde::{Deserialize, Serialize};

use super::{Build, SavedGame, Source, Target};
use crate::{Game, Outcome};

pub(in crate::lives) struct Document<G> {
    game: G,
    /// Makes each state differ from the last, even in a game whose ticks change nothing.
    turn: u64,
    build: Build,
}

#[record(kind = "savestone-life")]
#[derive(Serialize, Deserialize)]
struct First<State>(u64, State);

#[record(kind = "savestone-life", version = 2, steps = [unchanged])]
#[derive(Serialize, Deserialize)]
struct Second<State>(u64, State);

/// The root record of one build, around the game's own state.
trait Root<State>: Record {
    fn new(turn: u64, state: State) -> Self;
    fn state(&self) -> &State;
    fn state_mut(&mut self) -> &mut State;
    fn into_parts(self) -> (u64, State);
}

macro_rules! roots {
    ($($root:ident)*) => {$(
        impl<State: Record> Root<State> for $root<State> {
            fn new(turn: u64, state: State) -> Self {
                Self(turn, state)
            }
            fn state(&self) -> &State {
                &self.1
            }
            fn state_mut(&mut self) -> &mut State {
                &mut self.1
            }
            fn into_parts(self) -> (u64, State) {
                (self.0, self.1)
            }
        }
    )*};
}

roots!(First Second);

/// The game's own rules, except that they refuse every state if the flag is set. That plays an
/// update after which saves fail to load.
struct Patched<G>(bool, PhantomData<G>);

impl<G: Game, R: Root<G::State>> Rules<R> for Patched<G> {
    fn normalise(&self, root: &mut R, _: u32) -> Result<(), Fault> {
        G::rules().normalise(root.state_mut(), G::State::VERSION)
    }

    fn validate(&self, root: &R) -> Result<(), Fault> {
        match self.0 {
            true => Err(Fault::new(FaultKind::Invariant, "a patch has tightened a rule")),
            false => G::rules().validate(root.state()),
        }
    }
}

impl<G: Game> Document<G> {
    fn slots(disk: &SimDisk, build: Build) -> Slots<Patched<G>> {
        Slots::on(disk.clone())
            .with_spelling(G::SPELLING)
            .with_rules(Patched(build.refuses_loads, PhantomData))
    }

    fn load_as<R: Root<G::State>>(
        disk: &SimDisk,
        build: Build,
        source: &Source,
    ) -> Result<(Self, LoadReport), Error> {
        let slots = Self::slots(disk, build);
        let (root, report): (R, _) = match source {
            Source::Latest => slots.load_latest(),
            Source::File(place) => slots.load_from(&place.slot, place.standing),
            Source::Slot(slot) => slots.load(slot),
        }?;
        let (turn, state) = root.into_parts();
        Ok((Self { game: G::restore(state)?, turn, build }, report))
    }

    fn save_as<R: Root<G::State>>(
        &mut self,
        disk: &SimDisk,
        target: Target,
        details: &Details,
    ) -> Result<Saved, Error> {
        let (slots, root) = (Self::slots(disk, self.build), R::new(self.turn, self.game.capture()));
        match target {
            Target::Series(series) => slots.autosave(series, &root, details),
            Target::Slot(slot) => match slots.save_with(slot, &root, details) {
                Err(Error::TooNew(_)) => slots.overwrite(slot, &root, details),
                saved => saved,
            },
        }
    }
}

impl<G: Game> SavedGame for Document<G> {
    const OPERATIONS_PER_SAVE: usize = 40;

    fn start(_: &SimDisk, build: Build, seed: u64) -> Outcome<Self> {
        Ok(Self { game: G::start(seed), turn: 0, build })
    }

    fn announce_new_game(disk: &SimDisk) {
        Slots::on(disk.clone()).new_game::<First<G::State>>();
    }

    fn load(
        disk: &SimDisk,
        build: Build,
        source: &Source,
    ) -> Outcome<Result<(Self, LoadReport), Error>> {
        Ok(match build.version {
            1 => Self::load_as::<First<G::State>>(disk, build, source),
            _ => Self::load_as::<Second<G::State>>(disk, build, source),
        })
    }

    fn play(&mut self, _: &mut fastrand::Rng) -> Outcome {
        self.turn += 1;
        self.game.step();
        Ok(())
    }

    fn save(&mut self, disk: &SimDisk, target: Target, details: &Details) -> Outcome<Saved> {
        Ok(match self.build.version {
            1 => self.save_as::<First<G::State>>(disk, target, details),
            _ => self.save_as::<Second<G::State>>(disk, target, details),
        }?)
    }

    fn digest(&mut self) -> Outcome<Digest> {
        Ok(digest(&(self.turn, self.game.capture()))?)
    }
}
