//! One background thread that does a store's work in the order in which it was asked for. In a
//! browser there is no thread, and each job runs when it is handed in.

mod late_failure;
mod pending;

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::{fmt, io};

use savestone_disk::{Disk, Memory};

pub use self::late_failure::LateFailure;
pub use self::pending::Pending;
use self::pending::{Reply, Unclaimed, Watched};
use crate::Error;

/// Each waiting save holds a copy of the game's state. With this many, the next call waits for the
/// disk.
const MAX_WAITING_SAVES: usize = 4;
/// Ample for the default depth limit in a build without optimisation.
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// A queue of jobs and the thread that runs them, which starts with the first job. Dropping the
/// worker finishes every job that it has accepted.
pub struct Worker<E: fmt::Display = Error> {
    queue: Queue,
    unclaimed: Arc<Unclaimed<E>>,
}

/// The jobs and the thread of a [`Worker`]. Clones share them, and the thread ends with the last.
#[derive(Clone, Default)]
pub struct Queue(Arc<Thread>);

#[derive(Default)]
struct Thread {
    handle: OnceLock<Option<JoinHandle<()>>>,
    jobs: Arc<Watched<Jobs>>,
    durability: Durability,
}

/// Where to learn whether what a job wrote is durable.
#[derive(Clone, Default)]
struct Durability {
    disk: Option<Arc<dyn Disk>>,
    late_failure: Arc<LateFailure>,
}

#[derive(Default)]
struct Jobs {
    waiting: VecDeque<Job>,
    is_running: bool,
    is_closed: bool,
}

struct Job {
    /// Where the state goes, if the job is a save.
    target: Option<String>,
    /// The `Vec<Reply<T, E>>` of the saves that this one has replaced, and last its own.
    replies: Box<dyn Any + Send>,
    run: Box<Run>,
}

/// Does a job's work, sends its replies, and gives what confirms them.
type Run = dyn FnOnce(Box<dyn Any + Send>) -> Box<Confirm> + Send;
/// [`Reply::confirm`], for all the replies of a job.
type Confirm = dyn FnOnce(Option<&io::Error>) -> bool + Send;

impl<E: fmt::Display> Default for Worker<E> {
    fn default() -> Self {
        Self::on(Queue::default())
    }
}

impl<E: fmt::Display + From<Error> + Send + 'static> Worker<E> {
    /// Queues `job` behind those already accepted. A panic in it becomes [`Error::Panicked`].
    pub fn submit<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Pending<T, E> {
        let (pending, reply) = Pending::new(&self.unclaimed);
        self.queue.push(Job::new(None, vec![reply], job, |_| None));
        pending
    }

    /// [`submit`](Self::submit), for a job that holds a state to save in `target`.
    ///
    /// It replaces a save to the same target that is still waiting, unless a job that is no such
    /// save stands between them. The handle of the replaced save gets what `for_replaced` makes of
    /// this one's result. So memory stays bounded when a game saves faster than the disk writes.
    pub fn submit_save<T: Send + 'static>(
        &self,
        target: String,
        job: impl FnOnce() -> Result<T, E> + Send + 'static,
        for_replaced: fn(&Result<T, E>) -> Result<T, E>,
    ) -> Pending<T, E> {
        let (pending, reply) = Pending::new(&self.unclaimed);
        let mut replies = Vec::new();
        if let Some(replaced) = self.queue.0.jobs.change(|queue| queue.take_replaceable(&target)) {
            replies = replaced.replies.downcast().map_or(replies, |earlier| *earlier);
            replies.retain(Reply::is_awaited);
        }
        replies.push(reply);
        drop(self.queue.0.jobs.wait_while(|queue| queue.waiting_saves() >= MAX_WAITING_SAVES));
        self.queue.push(Job::new(Some(target), replies, job, move |it| Some(for_replaced(it))));
        pending
    }

    /// The oldest failure whose [`Pending`] was dropped without being looked at, or else the
    /// failure of a blocking call that had already returned `Ok`, as can happen in a browser.
    pub fn take_failure(&self) -> Option<E> {
        let durability = &self.queue.0.durability;
        durability.watch();
        first_failure(&self.unclaimed, &durability.late_failure)
    }

    /// [`wait`](Self::wait), and then [`take_failure`](Self::take_failure).
    ///
    /// # Errors
    /// That failure.
    pub fn flush(&self) -> Result<(), E> {
        self.wait();
        self.take_failure().map_or(Ok(()), Err)
    }

    /// [`flush`](Self::flush) without blocking, which ends once all earlier work is durable.
    ///
    /// # Errors
    /// As `flush`.
    pub fn flush_async(&self) -> impl Future<Output = Result<(), E>> + Send + use<E> {
        let (turn, unclaimed) = (self.submit(|| Ok(())), self.unclaimed.clone());
        let late_failure = self.queue.0.durability.late_failure.clone();
        async move {
            turn.await?;
            first_failure(&unclaimed, &late_failure).map_or(Ok(()), Err)
        }
    }
}

fn first_failure<E: From<Error>>(unclaimed: &Unclaimed<E>, late: &LateFailure) -> Option<E> {
    unclaimed.take().or_else(|| late.take().map(E::from))
}

impl<E: fmt::Display> Worker<E> {
    /// A worker that takes turns with the others on `queue`, and whose failures are its own.
    #[doc(hidden)]
    pub fn on(queue: Queue) -> Self {
        Self { queue, unclaimed: Arc::default() }
    }

    /// Its queue.
    #[doc(hidden)]
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Waits until every accepted job has finished. Called from inside a job, it returns at once.
    pub fn wait(&self) {
        self.queue.wait();
    }
}

impl<E: fmt::Display> Drop for Worker<E> {
    fn drop(&mut self) {
        self.wait();
    }
}

impl Queue {
    /// A queue for work on `disk`, whose results are given once that disk has made them durable.
    pub fn on(disk: Arc<dyn Disk>, memory: &Memory) -> Self {
        let durability = Durability { disk: Some(disk), late_failure: memory.get() };
        Self(Arc::new(Thread { handle: OnceLock::new(), jobs: Arc::default(), durability }))
    }

    /// The late failure of the queue's disk.
    pub fn late_failure(&self) -> &Arc<LateFailure> {
        &self.0.durability.late_failure
    }

    /// [`Worker::submit`], for a job whose failure matters only to whoever holds its handle.
    pub fn submit<T: Send + 'static, E: fmt::Display + From<Error> + Send + 'static>(
        &self,
        job: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Pending<T, E> {
        let (pending, reply) = Pending::new(&Arc::default());
        self.push(Job::new(None, vec![reply], job, |_| None));
        pending
    }

    fn push(&self, job: Job) {
        let Thread { handle, jobs, durability } = &*self.0;
        match handle.get_or_init(|| start_thread(jobs.clone(), durability.clone())) {
            Some(_) => jobs.change(|queue| queue.waiting.push_back(job)),
            // On a system without threads the game waits, and still saves.
            None => durability.run(job),
        }
    }

    /// Waits until every accepted job has finished. A job that calls this has its turn already.
    ///
    /// Each blocking call starts with this, so it is also where the [`LateFailure`] of the blocking
    /// calls before it is looked for.
    pub fn wait(&self) {
        if !self.0.is_current() {
            drop(self.0.jobs.wait_while(|jobs| jobs.is_running || !jobs.waiting.is_empty()));
            self.0.durability.watch();
        }
    }
}

impl Durability {
    fn watch(&self) {
        self.disk.iter().for_each(|disk| self.late_failure.watch(&**disk));
    }

    fn run(&self, job: Job) {
        // Earlier changes are watched separately, so that a load does not fail because the save
        // before it did.
        self.watch();
        let confirm = (job.run)(job.replies);
        let Some(disk) = &self.disk else {
            confirm(None);
            return;
        };
        let late_failure = self.late_failure.clone();
        disk.when_durable(Box::new(move |stored| {
            let is_told = confirm(stored.as_ref().err());
            stored.err().filter(|_| !is_told).into_iter().for_each(|it| late_failure.note(it));
        }));
    }
}

impl Thread {
    fn is_current(&self) -> bool {
        self.handle
            .get()
            .and_then(Option::as_ref)
            .is_some_and(|it| it.thread().id() == thread::current().id())
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.jobs.change(|jobs| jobs.is_closed = true);
        if !self.is_current()
            && let Some(thread) = self.handle.take().flatten()
        {
            thread.join().ok();
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").finish_non_exhaustive()
    }
}

impl<E: fmt::Display> fmt::Debug for Worker<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worker").finish_non_exhaustive()
    }
}

impl Jobs {
    fn waiting_saves(&self) -> usize {
        self.waiting.iter().filter(|job| job.target.is_some()).count()
    }

    fn take_replaceable(&mut self, target: &str) -> Option<Job> {
        let mut last_saves = self.waiting.iter().rev().map_while(|job| job.target.as_deref());
        let from_the_end = last_saves.position(|other| other == target)?;
        self.waiting.remove(self.waiting.len() - 1 - from_the_end)
    }
}

impl Job {
    fn new<T: Send + 'static, E: From<Error> + Send + 'static>(
        target: Option<String>,
        replies: Vec<Reply<T, E>>,
        work: impl FnOnce() -> Result<T, E> + Send + 'static,
        for_replaced: impl Fn(&Result<T, E>) -> Option<Result<T, E>> + Send + 'static,
    ) -> Self {
        let run = move |replies: Box<dyn Any + Send>| -> Box<Confirm> {
            let result = catch_unwind(AssertUnwindSafe(work))
                .unwrap_or_else(|panic| Err(panicked(&*panic).into()));
            let replies: Vec<Reply<T, E>> = replies.downcast().map_or(Vec::new(), |it| *it);
            if let Some((own, replaced)) = replies.split_last() {
                let results = std::iter::from_fn(|| for_replaced(&result));
                replaced.iter().zip(results).for_each(|(reply, result)| reply.send(result));
                own.send(result);
            }
            Box::new(|lost| replies.into_iter().fold(false, |told, it| it.confirm(lost) | told))
        };
        Self { target, replies: Box::new(replies), run: Box::new(run) }
    }
}

fn panicked(payload: &(dyn Any + Send)) -> Error {
    let message = payload.downcast_ref::<String>().map(String::as_str);
    let message = message.or(payload.downcast_ref::<&str>().copied());
    Error::Panicked(message.unwrap_or("no message").to_owned())
}

fn start_thread(queue: Arc<Watched<Jobs>>, durability: Durability) -> Option<JoinHandle<()>> {
    // Spawning would fail in a browser anyway, but returning here leaves the thread's code out of
    // the build.
    if cfg!(target_family = "wasm") {
        return None;
    }
    let next = move || {
        queue.change(|queue| queue.is_running = false);
        drop(queue.wait_while(|queue| queue.waiting.is_empty() && !queue.is_closed));
        // The job that woke this thread may have been taken out again, to be replaced.
        queue.change(|queue| {
            let job = queue.waiting.pop_front();
            queue.is_running = job.is_some();
            (job.is_some() || !queue.is_closed).then_some(job)
        })
    };
    let builder = thread::Builder::new().name("savestone".into()).stack_size(STACK_BYTES);
    builder
        .spawn(move || std::iter::from_fn(next).flatten().for_each(|job| durability.run(job)))
        .ok()
}
