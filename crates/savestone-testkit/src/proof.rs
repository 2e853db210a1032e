//! Samples that are made from a layout, and what they have to stand.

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
