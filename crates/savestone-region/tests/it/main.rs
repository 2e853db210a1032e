//! Worlds, from the outside.
#![cfg(test)]

mod background;
mod chunks;
mod cloud;
mod damage;
mod events;
mod game;
mod links;
mod model;
mod pruning;
mod rescue;
mod unreadable;
mod versions;
