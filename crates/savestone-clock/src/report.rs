//! What a restore did, and what a save warns of.

use std::fmt::{self, Display};

use uuid::Uuid;

use crate::ClockId;

/// What became of each clock and each entry. It displays as one line for each that was not
/// simply restored by its id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RestoreReport {
    /// The clocks that took an entry.
    pub restored: Vec<Restored>,
    /// The clocks that had no entry, and keep their values.
    pub new: Vec<ClockId>,
    /// The entries that no clock took.
    pub skipped: Vec<Skipped>,
}

/// A clock that took an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restored {
    /// The clock's id today.
    pub clock: ClockId,
    /// Its id in the save.
    pub entry: ClockId,
    /// How the two were matched.
    pub by: MatchedBy,
}

/// How an entry was matched to a clock, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchedBy {
    /// They have the same id.
    Id,
    /// They have the same UUID, and no other clock or entry has it.
    PersistentId,
    /// The entry was saved under the clock's path, before the clock had a name or a UUID.
    PathAlias,
}

/// An entry that no clock took.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Its id in the save.
    pub entry: ClockId,
    /// Why it was skipped.
    pub reason: SkipReason,
    /// Whether later saves write it again, as they do unless it has a runtime id.
    pub kept: bool,
}

/// Why no clock took an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    /// No bound clock has its id, UUID or path.
    Unknown,
    /// Its UUID or path is shared, so any choice would be a guess.
    Ambiguous,
    /// Its clock took another entry by a stronger match.
    Superseded,
}

/// A clock that was saved, but that a later restore may not find.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveWarning {
    /// The clock has only a runtime id.
    Anonymous(ClockId),
    /// Several clocks have one UUID, so none can be found by it once its id changes.
    SharedPersistentId {
        /// The UUID.
        persistent_id: Uuid,
        /// The clocks that have it.
        clocks: Vec<ClockId>,
    },
}

impl Display for RestoreReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Restored { clock, entry, by } in &self.restored {
            let by = match by {
                MatchedBy::Id => continue,
                MatchedBy::PersistentId => "its persistent id",
                MatchedBy::PathAlias => "its path",
            };
            writeln!(f, "clock `{clock}` was saved as `{entry}`, and found by {by}")?;
        }
        for clock in &self.new {
            writeln!(f, "clock `{clock}` is not in the save, and keeps its values")?;
        }
        self.skipped.iter().try_for_each(|Skipped { entry, reason, kept }| {
            let reason = match reason {
                SkipReason::Unknown => "matches no clock",
                SkipReason::Ambiguous => "shares its persistent id or path with another",
                SkipReason::Superseded => "lost its clock to a closer match",
            };
            let fate = if *kept { "kept for later saves" } else { "dropped" };
            writeln!(f, "saved clock `{entry}` {reason}, and is {fate}")
        })
    }
}

impl Display for SaveWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Anonymous(id) => {
                write!(f, "clock `{id}` will not be found after a restart: give it a persistent id")
            }
            Self::SharedPersistentId { persistent_id, clocks } => {
                let clocks: Vec<_> = clocks.iter().map(|id| format!("`{id}`")).collect();
                let clocks = clocks.join(", ");
                write!(f, "clocks {clocks} share the persistent id {persistent_id}: ")?;
                f.write_str("regenerate it in each copy")
            }
        }
    }
}
