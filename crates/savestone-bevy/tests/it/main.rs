//! The plugin in a real headless `App`.
#![cfg(test)]

mod continuation;
mod entities;
mod format_1;
mod frames;
mod game;
mod playthroughs;
mod refusals;
mod spellings;
mod unsaved;
mod versions;
