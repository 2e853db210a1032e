//! The handle of a background job, and where its result goes.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::Error;

/// Work that is going on in the background.
///
/// Dropping the handle does not stop the work. A failure then waits in the store that gave out the
/// handle, for its `take_failure` or `flush`.
#[must_use = "poll this to learn whether the work succeeded"]
pub struct Pending<T, E = Error> {
    outcome: Arc<Watched<Outcome<T, E>>>,
    unclaimed: Arc<Unclaimed<E>>,
}

enum Outcome<T, E> {
    Waiting,
    Ready(Result<T, E>),
    /// The result has been given out, or the handle has been dropped.
    Closed,
}

impl<T, E> Outcome<T, E> {
    fn close(&mut self) -> Option<Result<T, E>> {
        match std::mem::replace(self, Self::Closed) {
            Self::Ready(result) => Some(result),
            Self::Waiting | Self::Closed => None,
        }
    }
}

impl<T, E> Pending<T, E> {
    pub(super) fn new(unclaimed: &Arc<Unclaimed<E>>) -> (Self, Reply<T, E>) {
        let outcome = Arc::new(Watched::new(Outcome::Waiting));
        let reply = Reply { outcome: outcome.clone(), unclaimed: unclaimed.clone() };
        (Self { outcome, unclaimed: unclaimed.clone() }, reply)
    }

    /// The result, once, when the work has finished. Never blocks.
    pub fn poll(&mut self) -> Option<Result<T, E>> {
        let mut outcome = self.outcome.value.lock();
        if let Outcome::Ready(_) = *outcome { outcome.close() } else { None }
    }

    /// Blocks until the work has finished.
    ///
    /// # Errors
    /// The work's own.
    ///
    /// # Panics
    /// If [`poll`](Self::poll) has already given the result.
    pub fn wait(self) -> Result<T, E> {
        let result = self.outcome.wait_while(|it| matches!(it, Outcome::Waiting)).close();
        #[expect(clippy::expect_used, reason = "a mistake in the calling code, not in any input")]
        result.expect("`poll` has already given this result")
    }
}

impl<T, E> Drop for Pending<T, E> {
    fn drop(&mut self) {
        let unseen = self.outcome.value.lock().close();
        self.unclaimed.failures.lock().extend(unseen.and_then(Result::err));
    }
}

impl<T, E> fmt::Debug for Pending<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}

/// The job's end of a [`Pending`].
pub(super) struct Reply<T, E> {
    outcome: Arc<Watched<Outcome<T, E>>>,
    unclaimed: Arc<Unclaimed<E>>,
}

impl<T, E> Reply<T, E> {
    pub(super) fn is_awaited(&self) -> bool {
        matches!(*self.outcome.value.lock(), Outcome::Waiting)
    }

    pub(super) fn send(self, result: Result<T, E>) {
        self.outcome.change(|outcome| match outcome {
            Outcome::Waiting => *outcome = Outcome::Ready(result),
            _ => self.unclaimed.failures.lock().extend(result.err()),
        });
    }
}

/// Failures whose handle was dropped before anyone looked.
pub(super) struct Unclaimed<E> {
    failures: Mutex<VecDeque<E>>,
    print: fn(E),
}

impl<E> Unclaimed<E> {
    pub(super) fn take(&self) -> Option<E> {
        self.failures.lock().pop_front()
    }
}

impl<E: fmt::Display> Default for Unclaimed<E> {
    fn default() -> Self {
        let print = |failure: E| eprintln!("savestone: background work failed: {failure}");
        Self { failures: Mutex::default(), print }
    }
}

/// The worker and every handle are gone, and a failed save must not pass in silence.
impl<E> Drop for Unclaimed<E> {
    fn drop(&mut self) {
        self.failures.get_mut().drain(..).for_each(self.print);
    }
}

/// A value that threads can wait on.
#[derive(Default)]
pub(super) struct Watched<T> {
    value: Mutex<T>,
    changed: Condvar,
}

impl<T> Watched<T> {
    fn new(value: T) -> Self {
        Self { value: Mutex::new(value), changed: Condvar::new() }
    }

    pub(super) fn change<U>(&self, change: impl FnOnce(&mut T) -> U) -> U {
        let result = change(&mut self.value.lock());
        self.changed.notify_all();
        result
    }

    pub(super) fn wait_while(&self, condition: impl FnMut(&mut T) -> bool) -> MutexGuard<'_, T> {
        let mut value = self.value.lock();
        self.changed.wait_while(&mut value, condition);
        value
    }
}
