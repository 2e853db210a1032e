//! The changes of every commit that has been asked for and has not succeeded.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::Change;
use crate::{Details, Key};

/// Counts the commits that the game has asked for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

impl Ticket {
    /// The ticket of a chunk that was read from disk, which is before every commit.
    pub(crate) const DURABLE: Self = Self(0);

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// A request for a commit. While a save holds it, no later change is merged into that commit.
pub(crate) type Request = Arc<Ticket>;

/// The changes of one commit, or of several in a row.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) changes: BTreeMap<Key, Change>,
    pub(super) details: Option<Details>,
    first: Ticket,
    pub(super) last: Ticket,
    last_request: Weak<Ticket>,
}

impl Batch {
    fn followed_by(mut self, later: Self) -> Self {
        let changes = if self.changes.is_empty() {
            later.changes
        } else {
            self.changes.extend(later.changes);
            self.changes
        };
        Self { changes, details: later.details.or(self.details), first: self.first, ..later }
    }
}

/// The batches that wait to be committed, oldest first.
#[derive(Default)]
pub(super) struct Waiting(Mutex<VecDeque<Batch>>);

/// A batch that is being committed. Unless it is [done](Self::done), it goes back to waiting: also
/// when the game's own code panics.
pub(super) struct Taken<'w> {
    waiting: &'w Waiting,
    pub(super) batch: Batch,
}

impl Waiting {
    pub(super) fn add(
        &self,
        changes: BTreeMap<Key, Change>,
        details: Option<Details>,
        ticket: Ticket,
    ) -> Request {
        let request = Arc::new(ticket);
        let last_request = Arc::downgrade(&request);
        let new = Batch { changes, details, first: ticket, last: ticket, last_request };
        let mut batches = self.0.lock();
        for batch in std::mem::take(&mut *batches).into_iter().chain([new]) {
            match batches.pop_back_if(|earlier| earlier.last_request.strong_count() == 0) {
                Some(earlier) => batches.push_back(earlier.followed_by(batch)),
                None => batches.push_back(batch),
            }
        }
        request
    }

    /// The changes up to `ticket`, and any later ones that have been merged with those.
    pub(super) fn take(&self, ticket: Ticket) -> Taken<'_> {
        let mut batches = self.0.lock();
        let due = std::iter::from_fn(|| batches.pop_front_if(|batch| batch.first <= ticket));
        Taken { waiting: self, batch: due.reduce(Batch::followed_by).unwrap_or_default() }
    }

    pub(super) fn clear(&self) {
        self.0.lock().clear();
    }
}

impl Taken<'_> {
    pub(super) fn done(&mut self) {
        self.batch = Batch::default();
    }
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        if self.batch.last != Ticket::DURABLE {
            self.waiting.0.lock().push_front(std::mem::take(&mut self.batch));
        }
    }
}
