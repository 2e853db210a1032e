//! Worlds, from the outside.
#![cfg(test)]

mod background;
mod bundles;
mod chunks;
mod cloud;
mod costs;
mod damage;
mod events;
mod format_1;
mod game;
mod healing;
mod links;
mod machines;
mod meddling;
mod model;
mod pruning;
mod rescue;
mod saved_games;
mod spellings;
mod unreadable;
mod versions;
