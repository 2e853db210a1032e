//! Applying a ledger to the ids of one loaded state.

use savestone_record::{Fault, FaultKind};

use super::{Catalog, Fate, Ledger};

/// Tells a loaded state what to do with each id, and remembers the ids that nothing accounts for,
/// so that a player with a missing mod learns of all of them at once.
#[derive(Debug)]
#[must_use = "unknown ids are only refused by `finish`"]
pub struct Resolver<'a> {
    ledger: &'a Ledger,
    today: &'a Catalog,
    unknown: Catalog,
}

/// The ids in a state that are not defined and have no ledger entry. `?` turns it into a
/// [`Fault`] of kind [`FaultKind::UnknownId`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this build does not define {0}")]
pub struct UnknownIds(pub Catalog);

impl<'a> Resolver<'a> {
    pub(super) fn new(ledger: &'a Ledger, today: &'a Catalog) -> Self {
        Self { ledger, today, unknown: Catalog::default() }
    }

    /// What to do with an id. An id that is defined today is kept. An unknown id is also kept, and
    /// is noted for [`finish`](Self::finish) to report.
    pub fn resolve(&mut self, kind: &str, id: &str) -> Fate<'a> {
        let fate = self.follow_entry(kind, id);
        let (Fate::Renamed(target) | Fate::Replaced(target)) = fate else { return fate };
        // The new id may belong to a mod that is absent.
        match self.follow_entry(kind, target) {
            Fate::Kept => fate,
            further => further,
        }
    }

    fn follow_entry(&mut self, kind: &str, id: &str) -> Fate<'a> {
        if self.today.contains(kind, id) {
            return Fate::Kept;
        }
        self.ledger.fate(kind, id).unwrap_or_else(|| {
            self.unknown.insert(kind, id);
            Fate::Kept
        })
    }

    /// Refuses the state if it had an unknown id.
    ///
    /// # Errors
    /// Every unknown id.
    pub fn finish(self) -> Result<(), UnknownIds> {
        if self.unknown.is_empty() { Ok(()) } else { Err(UnknownIds(self.unknown)) }
    }

    /// Accepts the state with its unknown ids untouched, and returns them. This is for a game
    /// that can carry content it does not know, such as an absent mod's, into the next save.
    pub fn keep_unknown(self) -> Catalog {
        self.unknown
    }
}

impl From<UnknownIds> for Fault {
    fn from(unknown: UnknownIds) -> Self {
        Self::new(FaultKind::UnknownId, unknown.to_string())
    }
}
