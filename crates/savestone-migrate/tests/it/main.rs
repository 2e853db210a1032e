//! Versions and steps, from the outside.
#![cfg(test)]

mod a_real_year;
mod elsewhere;
mod refusals;
mod shapes;
