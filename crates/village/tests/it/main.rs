//! The reference game and its schema, on played states.
#![cfg(test)]

mod command;
mod docs;
mod forks;
mod frozen;
mod loading;
mod play;
mod region;
mod rescue;
mod saved_games;
mod tamper;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use savestone_disk::SimDisk;
use savestone_record::Fault;
use savestone_schema::{SimulationStateRecord as State, StateRules};
use savestone_slots::{Disk, Error, SaveFile, Slots};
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

fn slots(disk: impl Disk) -> Slots<StateRules> {
    Slots::on(disk).with_rules(Build::default().rules(HOME))
}

fn refusal_at_save(state: &State) -> Fault {
    match slots(SimDisk::new()).save("slot", state) {
        Err(Error::Refused { fault, .. }) => fault,
        other => panic!("not refused: {other:?}"),
    }
}

/// Loads a save that was written with no rules, as by an editor or an older build.
fn load_unchecked(state: &State) -> Result<State, Fault> {
    let slots = Slots::on(SimDisk::new());
    slots.save("slot", state).unwrap();
    let loaded = slots.with_rules(Build::default().rules(HOME)).load("slot");
    loaded.map(|(state, _)| state).map_err(|error| error.fault().unwrap().clone())
}

fn frozen_path(version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../fixtures/village/v{version:02}.sav"))
}

fn frozen_json(version: u32) -> String {
    SaveFile::open(frozen_path(version)).unwrap().json().unwrap()
}
