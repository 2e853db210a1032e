//! One background thread that does a store's work in the order in which it was asked for.

use std::collections::VecDeque;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Error, parallel};

type Job = Box<dyn FnOnce() + Send>;

/// A queue of jobs and the thread that runs them, which starts with the first job. Dropping the
/// worker finishes every job that it has accepted.
#[derive(Debug)]
pub struct Worker<E: fmt::Display = Error> {
    thread: OnceLock<Option<(mpsc::Sender<Job>, JoinHandle<()>)>>,
    unfinished: Arc<Watched<usize>>,
    unclaimed: Arc<Unclaimed<E>>,
}

impl<E: fmt::Display> Default for Worker<E> {
    fn default() -> Self {
        let print = |failure: E| eprintln!("savestone: background work failed: {failure}");
        let unclaimed = Arc::new(Unclaimed { failures: Mutex::default(), print });
        Self { thread: OnceLock::new(), unfinished: Arc::default(), unclaimed }
    }
}

impl<E: fmt::Display + From<Error> + Send + 'static> Worker<E> {
    /// Queues `job` behind those already accepted. A panic in it becomes [`Error::Panicked`].
    pub fn submit<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Pending<T, E> {
        let outcome = Arc::new(Watched::new(Outcome::Waiting));
        let pending = Pending { outcome: outcome.clone(), unclaimed: self.unclaimed.clone() };
        let (unclaimed, unfinished) = (self.unclaimed.clone(), self.unfinished.clone());
        unfinished.change(|count| *count += 1);
        let job: Job = Box::new(move || {
            let result = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|panic| {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                let message = message.or(panic.downcast_ref::<&str>().copied());
                Err(Error::Panicked(message.unwrap_or("no message").to_owned()).into())
            });
            outcome.change(|outcome| match outcome {
                Outcome::Waiting => *outcome = Outcome::Ready(result),
                _ => unclaimed.failures.lock().extend(result.err()),
            });
            unfinished.change(|count| *count -= 1);
        });
        match self.thread.get_or_init(start_thread) {
            Some((queue, _)) => queue.send(job).unwrap_or_else(|unsent| unsent.0()),
            // On a system without threads the game waits, and still saves.
            None => job(),
        }
        pending
    }
}

impl<E: fmt::Display> Worker<E> {
    /// Waits until every accepted job has finished.
    pub fn wait(&self) {
        drop(self.unfinished.wait_while(|count| *count > 0));
    }

    /// The oldest failure whose [`Pending`] was dropped without being looked at.
    pub fn take_failure(&self) -> Option<E> {
        self.unclaimed.failures.lock().pop_front()
    }
}

impl<E: fmt::Display> Drop for Worker<E> {
    fn drop(&mut self) {
        if let Some((queue, thread)) = self.thread.take().flatten() {
            drop(queue);
            thread.join().ok();
        }
    }
}

/// Failures whose handle was dropped before anyone looked.
#[derive(Debug)]
struct Unclaimed<E> {
    failures: Mutex<VecDeque<E>>,
    print: fn(E),
}

/// The worker and every handle are gone, and a failed save must not pass in silence.
impl<E> Drop for Unclaimed<E> {
    fn drop(&mut self) {
        self.failures.get_mut().drain(..).for_each(self.print);
    }
}

fn start_thread() -> Option<(mpsc::Sender<Job>, JoinHandle<()>)> {
    let (queue, jobs) = mpsc::channel::<Job>();
    let builder = thread::Builder::new().name("savestone".into()).stack_size(parallel::STACK_BYTES);
    let thread = builder.spawn(move || jobs.into_iter().for_each(|job| job()));
    Some((queue, thread.ok()?))
}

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

/// A value that threads can wait on.
#[derive(Debug, Default)]
struct Watched<T> {
    value: Mutex<T>,
    changed: Condvar,
}

impl<T> Watched<T> {
    fn new(value: T) -> Self {
        Self { value: Mutex::new(value), changed: Condvar::new() }
    }

    fn change(&self, change: impl FnOnce(&mut T)) {
        change(&mut self.value.lock());
        self.changed.notify_all();
    }

    fn wait_while(&self, condition: impl FnMut(&mut T) -> bool) -> MutexGuard<'_, T> {
        let mut value = self.value.lock();
        self.changed.wait_while(&mut value, condition);
        value
    }
}
