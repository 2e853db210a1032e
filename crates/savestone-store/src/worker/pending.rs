//! The handle of a background job, and where its result goes.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::{fmt, io};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::Error;

/// Work that is going on in the background. [`poll`](Self::poll) it each frame, or `.await` it with
/// any executor. Either gives the result once what the work wrote is durable.
///
/// Dropping the handle does not stop the work. A failure then waits in the store that gave out the
/// handle, for its `take_failure` or `flush`.
#[must_use = "poll this to learn whether the work succeeded"]
pub struct Pending<T, E = Error> {
    outcome: Arc<Watched<Outcome<T, E>>>,
    unclaimed: Arc<Unclaimed<E>>,
}

enum Outcome<T, E> {
    /// The work has not been done.
    Waiting(Option<Waker>),
    /// The work has been done, and the disk has yet to say that it is durable.
    Unconfirmed(Result<T, E>, Option<Waker>),
    Ready(Result<T, E>),
    /// The result has been given out.
    Given,
    /// The handle has been dropped without a look at the result.
    Abandoned,
}

impl<T, E> Outcome<T, E> {
    fn close(&mut self, end: Self) -> Option<Result<T, E>> {
        match std::mem::replace(self, end) {
            Self::Unconfirmed(result, _) | Self::Ready(result) => Some(result),
            Self::Waiting(_) | Self::Given | Self::Abandoned => None,
        }
    }

    #[expect(clippy::expect_used, reason = "a mistake in the calling code, not in any input")]
    fn give(&mut self) -> Result<T, E> {
        self.close(Self::Given).expect("`poll` has already given this result")
    }
}

impl<T, E> Pending<T, E> {
    pub(super) fn new(unclaimed: &Arc<Unclaimed<E>>) -> (Self, Reply<T, E>) {
        let outcome = Arc::new(Watched::new(Outcome::Waiting(None)));
        let reply = Reply { outcome: outcome.clone(), unclaimed: unclaimed.clone() };
        (Self { outcome, unclaimed: unclaimed.clone() }, reply)
    }

    /// The result, once, when the work has finished and is durable. Never blocks.
    pub fn poll(&mut self) -> Option<Result<T, E>> {
        let mut outcome = self.outcome.value.lock();
        matches!(*outcome, Outcome::Ready(_)).then(|| outcome.give())
    }

    /// Blocks until the work has finished, and gives what the blocking call would have. So in a
    /// browser, where nothing can block, this returns before the work is durable.
    ///
    /// # Errors
    /// The work's own.
    ///
    /// # Panics
    /// If [`poll`](Self::poll) has already given the result.
    pub fn wait(self) -> Result<T, E> {
        self.outcome.wait_while(|it| matches!(it, Outcome::Waiting(_))).give()
    }
}

impl<T, E> Future for Pending<T, E> {
    type Output = Result<T, E>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T, E>> {
        match &mut *self.outcome.value.lock() {
            Outcome::Waiting(waker) | Outcome::Unconfirmed(_, waker) => {
                *waker = Some(context.waker().clone());
                Poll::Pending
            }
            outcome => Poll::Ready(outcome.give()),
        }
    }
}

impl<T, E> Drop for Pending<T, E> {
    fn drop(&mut self) {
        let mut outcome = self.outcome.value.lock();
        if !matches!(*outcome, Outcome::Given) {
            let unseen = outcome.close(Outcome::Abandoned);
            drop(outcome);
            unseen.and_then(Result::err).into_iter().for_each(|it| self.unclaimed.add(it));
        }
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

impl<T, E: From<Error>> Reply<T, E> {
    pub(super) fn is_awaited(&self) -> bool {
        matches!(*self.outcome.value.lock(), Outcome::Waiting(_))
    }

    /// Hands over the result of the work. [`confirm`](Self::confirm) has to follow.
    pub(super) fn send(&self, result: Result<T, E>) {
        let unseen = self.outcome.change(|outcome| {
            let Outcome::Waiting(waker) = outcome else { return Some(result) };
            *outcome = Outcome::Unconfirmed(result, waker.take());
            None
        });
        unseen.and_then(Result::err).into_iter().for_each(|it| self.unclaimed.add(it));
    }

    /// Lets the handle give out the result, or the error `lost` if the disk has undone the work.
    /// Returns whether the handle will tell the game of that. It will not if it has been dropped,
    /// or has given its result already.
    pub(super) fn confirm(self, lost: Option<&io::Error>) -> bool {
        let failure =
            lost.map(|it| E::from(Error::unwritable(io::Error::new(it.kind(), it.to_string()))));
        let mut outcome = self.outcome.value.lock();
        match std::mem::replace(&mut *outcome, Outcome::Given) {
            Outcome::Unconfirmed(result, waker) => {
                let (result, replaced) = match failure {
                    Some(failure) => (Err(failure), Some(result)),
                    None => (result, None),
                };
                *outcome = Outcome::Ready(result);
                // The lock is freed first, since dropping a result and waking a task both run the
                // game's code.
                drop((outcome, replaced));
                waker.into_iter().for_each(Waker::wake);
                true
            }
            _ => false,
        }
    }
}

/// Failures whose handle was dropped before anyone looked.
pub(super) struct Unclaimed<E> {
    failures: Mutex<VecDeque<E>>,
    print: fn(E),
}

impl<E> Unclaimed<E> {
    fn add(&self, failure: E) {
        self.failures.lock().push_back(failure);
    }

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

/// Prints the failures that are left. The worker and every handle are gone, so nobody can take
/// them, and a failed save must not pass in silence.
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
