//! The schema by itself. Tests that need a played state are in the `village` crate.
#![cfg(test)]

mod steps;
mod values;
