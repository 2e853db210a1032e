//! The reference game's state: many small records, with names, enums and ids.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::Result;
use savestone_schema::{SimulationStateRecord as State, StateRules};
use village::{Build, HOME, Simulation};

use super::{Chunked, Workload, count, mirror};

const TICKS: u64 = 255;
const JSON_BYTES_PER_VILLAGER: f64 = 14_925.0;
/// A chunk is a small village of its own, as in the game's regions.
const CHUNK_VILLAGERS: u32 = 12;
const CHUNK_TICKS: u64 = 140;
const JSON_BYTES_PER_CHUNK: f64 = 97_000.0;

thread_local! {
    /// Playing takes longer than most races, so each size is played once.
    static PLAYED: RefCell<BTreeMap<u64, State>> = RefCell::default();
}

pub struct Village;

impl Village {
    pub fn rules() -> StateRules {
        Build::default().rules(HOME)
    }

    /// As [`Workload::state`], with no copy kept.
    pub fn played(megabytes: f64) -> State {
        play(&Build::default(), 7, count(megabytes, JSON_BYTES_PER_VILLAGER), TICKS)
    }
}

fn play(build: &Build, seed: u64, villagers: u32, ticks: u64) -> State {
    let mut game = Simulation::new(build, HOME, seed, villagers);
    game.play(ticks);
    game.capture()
}

impl Workload for Village {
    const NAME: &str = "village";

    type State = State;
    type Older = mirror::Older;
    type Newer = mirror::Newer;

    fn state(megabytes: f64) -> State {
        PLAYED.with_borrow_mut(|played| {
            played.entry(megabytes.to_bits()).or_insert_with(|| Self::played(megabytes)).clone()
        })
    }

    fn older(state: &State) -> Result<mirror::Older> {
        mirror::Older::of(state)
    }

    fn later(state: State) -> Result<State> {
        let mut game = Simulation::from_state(&Build::default(), HOME, state)?.0;
        game.play(1);
        Ok(game.capture())
    }
}

impl Chunked for Village {
    type Chunk = State;
    type OlderChunk = mirror::Older;

    fn chunks(megabytes: f64) -> Vec<State> {
        let (build, seeds) = (Build::default(), 0..count(megabytes, JSON_BYTES_PER_CHUNK));
        seeds.map(|seed| play(&build, seed.into(), CHUNK_VILLAGERS, CHUNK_TICKS)).collect()
    }

    fn older_chunk(chunk: &State) -> Result<mirror::Older> {
        Self::older(chunk)
    }

    fn change(chunk: &mut State) {
        chunk.random_position += 1;
    }
}
