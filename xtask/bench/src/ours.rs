//! Savestone in each of its spellings.

use std::path::Path;

use anyhow::Result;
use savestone_region::{Options, World};
use savestone_slots::Slots;
pub use savestone_slots::Spelling;

pub const SPELLINGS: [(Spelling, &str); 2] =
    [(Spelling::Binary, "binary"), (Spelling::Json, "JSON")];

pub fn slots(folder: &Path, spelling: Spelling) -> Result<Slots> {
    Ok(Slots::open(folder)?.with_spelling(spelling))
}

pub fn json_world(folder: &Path) -> Options {
    World::at(folder).with_spelling(Spelling::Json)
}
