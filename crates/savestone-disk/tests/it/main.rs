//! The tests of `savestone-disk`.
#![cfg(test)]

mod contract;
mod folder;
mod publish;
mod sim;
