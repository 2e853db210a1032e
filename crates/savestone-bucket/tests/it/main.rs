//! Buckets, from the outside. Only the tests in `server` need one, and `cargo xtask bucket` runs those.
#![cfg(test)]

mod contract;
mod damage;
mod faults;
mod game;
mod leases;
mod mock;
mod round_trips;
mod sealed;
#[cfg(feature = "s3")]
mod server;
mod settings;
mod sweeps;
