//! The tests of `savestone-testkit`: each check is shown a game with the fault that it looks for.
#![cfg(test)]

mod also;
mod crash;
mod farm;
mod first_release;
mod fixtures;
mod hidden;
mod layout;
mod lives;
mod real_disk;
mod releases;
mod retired_ids;
mod run;
mod spellings;
mod step_proof;
mod worlds;
mod written_steps;
