//! Slots and worlds on a mirror whose store ends each transaction when the test says so.

mod browser;
mod slots;
mod worlds;
