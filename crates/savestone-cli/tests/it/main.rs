//! The tests of the `savestone` command, which run the real binary in a folder of their own.
#![cfg(test)]

mod clock;
mod desk;
mod git;
mod import;
mod lineage;
mod reading;
mod recover;
mod saved_games;
mod sealed;
#[cfg(feature = "bucket")]
mod server;
mod shell;
mod world;
mod world_files;
