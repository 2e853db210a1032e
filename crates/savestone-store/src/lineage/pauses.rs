//! Telling a twin's saves from a writer's own. A twin is another copy of the folder that passes for
//! the same writer, as on a cloned disk.
//!
//! By stamps alone, an evening on the twin looks like a life that ended in a reload. The difference
//! is that a reload had seen the saves that it left. So each save records the pauses between the
//! saves that its game has seen, and whatever turns up inside one was made elsewhere.

use super::{Lineage, SaveId, Span};

/// A shorter pause leaves no time to play elsewhere, so it is recorded only if a save lies in it.
const MIN_PAUSE_MICROS: u64 = 60_000_000;
const MAX_PAUSES: usize = 16;

impl Lineage {
    /// Whether `other` was made during a pause of this save's game, which had not seen it. It is a
    /// twin's, or was away when the game was loaded. The two cannot be told apart, so such a save is
    /// kept but is no fork.
    pub fn has_missed(&self, other: &Self) -> bool {
        self.playthrough == other.playthrough && self.pauses.iter().any(|it| it.contains(other.id))
    }

    /// Records the pause between its writer's stamp `last_seen` and this save.
    ///
    /// Past the limit, the pauses that are shortest for their age are forgotten, so last night
    /// outlasts an hour of autosaves. Those in which one of the saves `present` was made go last.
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
