//! Canonical JSON, from the outside.
#![cfg(test)]

mod binary;
mod bytes;
mod faults;
mod properties;
mod views;
