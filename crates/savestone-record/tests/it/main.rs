//! Canonical JSON, from the outside.
#![cfg(test)]

mod bytes;
mod faults;
mod properties;
mod views;
