//! Makes up sample saves from a layout, and checks that the game's types and steps can handle them.

pub(crate) mod amend;
mod examples;
mod leaves;
mod order;
mod round_trip;
pub(crate) mod samples;
mod search;
pub(crate) mod steps;
pub(crate) mod survey;

pub(crate) use self::order::differ_only_in_order;
