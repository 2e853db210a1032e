//! Telling a twin's saves from a writer's own. A twin is another copy of the folder that passes for
//! the same writer, as on a cloned disk.
//!
//! By stamps alone, the saves of an evening on the twin look like saves that the player left behind
//! by reloading. The difference is that a reload had seen the saves that it left. So each save
//! records the pauses between the saves that its game has seen, and any save that turns up inside a
//! pause was made elsewhere.

use super::{Lineage, SaveId, Span};

/// A shorter pause leaves no time to play elsewhere, so it is recorded only if a save lies in it.
const MIN_PAUSE_MICROS: u64 = 60_000_000;
const MAX_PAUSES: usize = 16;

impl Lineage {
    /// Whether `other` was made during a pause of this save's game, which had not seen it. Either
    /// it comes from another copy of the folder with the same writer, or it was missing from the
    /// folder when the game was loaded. The two cases cannot be told apart, so such a save is kept
    /// but is not reported as a fork.
    pub fn has_missed(&self, other: &Self) -> bool {
        self.playthrough == other.playthrough && self.pauses.iter().any(|it| it.contains(other.id))
    }

    /// Records the pause between its writer's stamp `last_seen` and this save.
    ///
    /// Past [`MAX_PAUSES`], the pauses that are shortest for their age are forgotten, so last
    /// night's pause outlasts those between an hour of autosaves. A pause that holds one of the
    /// saves `present` is forgotten last.
    pub(super) fn add_pause(&mut self, last_seen: u64, present: &[&Self]) {
        let SaveId { stamp, writer } = self.id;
        let playthrough = self.playthrough;
        let holds_a_save = |pause: &Span| {
            present.iter().any(|it| it.playthrough == playthrough && pause.contains(it.id))
        };
        let pause = Span { writer, after: last_seen, last: stamp.saturating_sub(1) };
        // A save that is already there comes from a second instance of the game.
        if stamp.saturating_sub(last_seen) >= MIN_PAUSE_MICROS || holds_a_save(&pause) {
            self.pauses.push(pause);
        }
        self.pauses.sort_by_cached_key(|pause| {
            let length = pause.last.saturating_sub(pause.after);
            let age = stamp.saturating_sub(pause.last);
            (!holds_a_save(pause), age / length.max(1), age)
        });
        self.pauses.truncate(MAX_PAUSES);
        self.pauses.sort_unstable();
    }
}
