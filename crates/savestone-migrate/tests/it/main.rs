//! Versions and steps, from the outside.
#![cfg(test)]

mod a_real_year;
mod beside_serde_json;
mod content_ids;
mod differential;
mod elsewhere;
mod generics;
mod refusals;
mod shapes;
