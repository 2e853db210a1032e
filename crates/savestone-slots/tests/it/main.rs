//! The tests of `savestone-slots`, under default settings unless a test says otherwise.
#![cfg(test)]

mod adoption;
mod autosaves;
mod background;
mod damage;
mod disk_trouble;
mod exported;
mod format_1;
mod game;
mod history;
mod idle;
mod life;
mod machines;
mod meddling;
mod menus;
mod names;
mod neighbours;
mod playthroughs;
mod refusals;
mod renaming;
mod spellings;
mod thread_pools;
mod twins;
mod values;
mod versions;
mod wording;
