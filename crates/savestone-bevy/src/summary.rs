//! The game's own summary of a save.

use savestone_record::Opaque;
use savestone_slots::Header;

/// What a load menu can show of a save beyond its title.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The summary that the game gave in its [`Details`](savestone_slots::Details).
    pub game: Option<Opaque>,
}

impl Summary {
    /// Reads a header's summary.
    pub fn of(header: &Header) -> Self {
        Self { game: header.summary.clone() }
    }
}
