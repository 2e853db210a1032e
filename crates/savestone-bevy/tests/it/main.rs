//! The plugin in a real headless `App`.
#![cfg(test)]

mod continuation;
mod entities;
mod failed_loads;
mod format_1;
mod format_2;
mod frames;
mod game;
mod menus;
mod new_games;
mod opening;
mod playthroughs;
mod random_worlds;
mod refusals;
mod requirements;
mod spellings;
mod spreading;
#[cfg(feature = "worlds")]
mod terrain;
mod unsaved;
mod versions;
