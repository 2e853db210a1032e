//! The tests of `savestone-testkit`: each check is shown a game with the fault that it looks for.
#![cfg(test)]

mod crash;
mod farm;
mod fixtures;
mod layout;
mod lives;
mod real_disk;
mod retired_ids;
mod run;
mod worlds;
