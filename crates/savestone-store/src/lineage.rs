//! Which save follows from which. Slots, worlds and the Bevy plugin all go by this.

mod ancestry;
pub(crate) mod ids;
mod pauses;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

pub use self::ancestry::Ancestry;
pub use self::ids::{Playthrough, SaveId, Writer};

/// Where a save comes from. Every save and every generation has this in its header.
// The order of the fields is the stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    /// The game that it belongs to. Format 1 does not say, so each such save has one of its own.
    pub playthrough: Playthrough,
    /// Its stamp and its writer.
    pub id: SaveId,
    /// How many saves lie between it and the new game.
    pub depth: u64,
    /// The save from which the game had last been loaded when this one was made.
    pub loaded_from: Option<SaveId>,
    /// Microseconds since 1970, or 0.
    saved_at: u64,
    /// Each writer's last save among this one's ancestors.
    follows: Vec<SaveId>,
    /// The other sides of forks that have been reported.
    acknowledged: Vec<Span>,
    /// Stretches of time in which its writers are not known to have saved. Only slots record them.
    pauses: Vec<Span>,
}

/// One writer's saves with stamps above `after`, up to and including `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Span {
    writer: Writer,
    after: u64,
    last: u64,
}

impl Span {
    fn contains(&self, id: SaveId) -> bool {
        self.writer == id.writer && self.after < id.stamp && id.stamp <= self.last
    }
}

impl Lineage {
    /// When it was saved, by the system clock, which may have been wrong. This is for a load menu,
    /// and nothing else depends on it. Saves in format 1 have no time.
    pub fn saved_at(&self) -> Option<SystemTime> {
        let since_1970 = Some(Duration::from_micros(self.saved_at)).filter(|it| !it.is_zero());
        UNIX_EPOCH.checked_add(since_1970?)
    }

    /// For each writer, the last of its saves that this one descends from.
    pub fn ancestors(&self) -> &[SaveId] {
        &self.follows
    }

    /// Whether this save takes the place of `other`.
    ///
    /// A save follows its ancestors. It also follows every earlier save of the playthrough by its
    /// own writer, and by each ancestor's writer up to that ancestor. That is how the saves that a
    /// player leaves behind by reloading get cleared away. The other side of a fork is never
    /// followed.
    pub fn follows(&self, other: &Self) -> bool {
        self.id != other.id
            && self.shares_a_game_with(other)
            && other.id.stamp <= self.reach(other.id.writer)
            && !self.acknowledges(other)
    }

    /// Whether the two are of one playthrough and different writers, and neither follows the other.
    pub fn is_fork_of(&self, other: &Self) -> bool {
        self.id.writer != other.id.writer
            && (self.shares_a_game_with(other) || other.shares_a_game_with(self))
            && !self.follows(other)
            && !other.follows(self)
    }

    /// Whether the player had been told of `other` as the other side of a fork, and played on.
    pub fn acknowledges(&self, other: &Self) -> bool {
        self.shares_a_game_with(other) && self.acknowledged.iter().any(|it| it.contains(other.id))
    }

    /// Whether this is a fork of `other`, and none of the saves that are `present` shows that the
    /// player has been told.
    pub fn is_unreported_fork_of(&self, other: &Self, present: &[&Self]) -> bool {
        let shows_it_was_told = |later: &&Self| {
            later.acknowledges(self)
                || (later.acknowledges(other) && (later.id == self.id || later.follows(self)))
        };
        self.is_fork_of(other) && !present.iter().any(shows_it_was_told)
    }

    /// Whether the save was written in format 1.
    pub fn is_format_1(&self) -> bool {
        self.id.writer == Writer::FORMAT_1
    }

    /// What can be told of a save in format 1 from its sequence number.
    pub(crate) fn of_format_1_save(sequence: u64) -> Self {
        let lineage = Self::of_sequence(sequence);
        // Two machines that continue from the same save must arrive at the same playthrough.
        Self { playthrough: Playthrough::begun_by(lineage.id), ..lineage }
    }

    /// The lineage of a world's file that has only a sequence number: a generation in format 1, or
    /// a part, whose bytes must not depend on who wrote it.
    #[doc(hidden)]
    pub fn of_sequence(sequence: u64) -> Self {
        Self {
            playthrough: Playthrough::IN_PLACE,
            id: SaveId { stamp: sequence, writer: Writer::FORMAT_1 },
            depth: sequence,
            loaded_from: None,
            saved_at: 0,
            follows: Vec::new(),
            acknowledged: Vec::new(),
            pauses: Vec::new(),
        }
    }

    /// A save in format 1 may belong to any playthrough that began in that format.
    fn shares_a_game_with(&self, other: &Self) -> bool {
        self.playthrough == other.playthrough
            || (other.is_format_1() && self.reach(Writer::FORMAT_1) > 0)
    }

    /// The stamp of the last save by `writer` among this one and its ancestors, or 0.
    #[doc(hidden)]
    pub fn reach(&self, writer: Writer) -> u64 {
        let all = [&self.id].into_iter().chain(&self.follows);
        all.into_iter().find(|id| id.writer == writer).map_or(0, |id| id.stamp)
    }
}

/// The last save of each line among `saves`: those that no other follows, newest first. A line is a
/// run of saves that follow one another. Of several copies of one save, the first is taken.
pub fn tips<T>(mut saves: Vec<T>, lineage: impl Fn(&T) -> &Lineage) -> Vec<T> {
    saves.sort_by_key(|save| std::cmp::Reverse(lineage(save).id));
    saves.dedup_by_key(|save| lineage(save).id);
    let is_tip = |save: &T| !saves.iter().any(|later| lineage(later).follows(lineage(save)));
    let are_tips: Vec<_> = saves.iter().map(is_tip).collect();
    saves.into_iter().zip(are_tips).filter_map(|(save, is_tip)| is_tip.then_some(save)).collect()
}
