//! Worlds, from the outside.
#![cfg(test)]

mod background;
mod chunks;
mod cloud;
mod damage;
mod events;
mod format_1;
mod game;
mod links;
mod machines;
mod meddling;
mod model;
mod pruning;
mod rescue;
mod unreadable;
mod versions;
