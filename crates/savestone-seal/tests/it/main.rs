//! The tests of sealed saves.
#![cfg(test)]

mod damage;
mod disk;
mod format;
mod game;
mod keys;
mod reseal;
mod wrong_key;
