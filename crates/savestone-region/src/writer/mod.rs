//! The disk's side of a world: turning changes into generations, on whichever thread is asked to.
//!
//! ```text
//! encode and prove -> compress -> check across chunks -> add what compaction moves
//!                  -> own every file -> write, sync, publish, sync -> point -> prune
//! ```

mod collector;
mod compaction;
mod dictionary;
mod draft;
mod encode;
mod history;
mod layout;
mod ownership;
mod publish;
mod rescue;
mod trial;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Mutex, MutexGuard, RwLock};
use savestone_disk::Lock;
use savestone_store::Writer;

use self::collector::Collector;
use self::encode::Encoded;
use self::history::History;
use self::rescue::Rescues;
use crate::graph::Graph;
use crate::kinds::{Kind, Value};
use crate::scan::{Generations, Scan};
use crate::state::State;
use crate::stored::{Name, Pointer};
use crate::{Committed, Details, Error, Key, Options, StoreError, View};

/// What is to become of one chunk.
#[derive(Clone)]
pub(crate) enum Change {
    Put(Value, Arc<dyn Kind>),
    Json(Arc<str>),
    /// The stored chunk is read, stepped up and written again.
    Upgrade(Arc<dyn Kind>),
    Remove,
}

/// Counts the commits that the game has asked for.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u64);

impl Ticket {
    /// Of whatever was read from disk.
    pub(crate) const DURABLE: Self = Self(0);

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// What a commit does besides storing the changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    Changes,
    Migration,
    Compaction,
}

/// The changes of every commit that has been asked for and has not succeeded.
#[derive(Default)]
struct Batch {
    changes: BTreeMap<Key, Change>,
    details: Option<Details>,
    ticket: Ticket,
}

/// What the game's thread and the background thread share.
pub(crate) struct Shared {
    pub(crate) options: Arc<Options>,
    state: RwLock<Arc<State>>,
    waiting: Mutex<Batch>,
    durable: AtomicU64,
    committer: Mutex<Committer>,
}

/// What only the thread that is committing needs.
struct Committer {
    writer: Writer,
    graph: Graph,
    history: History,
    generations: Generations,
    collector: Collector,
    rescues: Rescues,
    last_sequence: u64,
    /// Whether the latest generation is known to outlast a power cut.
    is_head_durable: bool,
    lock: Lock,
    /// Whether this disk lists its locks as files.
    has_lock_file: bool,
}

/// A batch that is being committed. Unless that succeeds, it goes back to waiting, under whatever
/// has come since: also when the game's own code panics.
struct Taken<'s> {
    shared: &'s Shared,
    batch: Batch,
}

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        let mut waiting = self.shared.waiting.lock();
        let newer =
            std::mem::replace(&mut waiting.changes, std::mem::take(&mut self.batch.changes));
        waiting.changes.extend(newer);
        waiting.ticket = waiting.ticket.max(self.batch.ticket);
        waiting.details = waiting.details.take().or(self.batch.details.take());
    }
}

/// A commit whose chunks are encoded, proved and compressed.
pub struct Prepared<'s> {
    taken: Taken<'s>,
    committer: MutexGuard<'s, Committer>,
    encoded: Encoded,
    work: Work,
}

impl Shared {
    pub(crate) fn new(
        options: Arc<Options>,
        lock: Lock,
        scan: Scan,
        graph: Graph,
    ) -> Result<Self, StoreError> {
        let writer = options.writer_id()?;
        tidy(&options, &scan, writer);
        let (head, mut collector) = (scan.state.generation, Collector::default());
        head.into_iter().for_each(|head| collector.remember(head, &scan.state.manifest));
        let committer = Committer {
            writer,
            graph,
            history: History::new(&scan),
            generations: scan.generations,
            collector,
            rescues: Rescues::default(),
            last_sequence: scan.pointer.generation().map_or(0, |it| it.sequence()),
            // The pointer is written only once its generation is durable.
            is_head_durable: head.is_none_or(|head| scan.pointer == Pointer::At(head)),
            lock,
            has_lock_file: scan.listing.has_lock_file,
        };
        Ok(Self {
            options,
            state: RwLock::new(Arc::new(scan.state)),
            waiting: Mutex::default(),
            durable: AtomicU64::new(Ticket::DURABLE.0),
            committer: Mutex::new(committer),
        })
    }

    pub(crate) fn view(&self) -> View {
        View { options: self.options.clone(), state: self.state.read().clone() }
    }

    /// The latest commit that is in the view.
    pub(crate) fn durable(&self) -> Ticket {
        Ticket(self.durable.load(Ordering::Acquire))
    }

    pub(crate) fn hand_over(
        &self,
        changes: impl Iterator<Item = (Key, Change)>,
        details: Option<Details>,
        ticket: Ticket,
    ) {
        let mut waiting = self.waiting.lock();
        waiting.changes.extend(changes);
        waiting.details = details.or(waiting.details.take());
        waiting.ticket = ticket;
    }

    pub(crate) fn discard_waiting(&self) {
        *self.waiting.lock() = Batch::default();
        self.committer.lock().rescues.leave();
    }

    pub(crate) fn commit(&self, work: Work) -> Result<Committed, Error> {
        self.prepare(work)?.store()
    }

    pub(crate) fn prepare(&self, work: Work) -> Result<Prepared<'_>, Error> {
        let mut committer = self.committer.lock();
        let taken = Taken { shared: self, batch: std::mem::take(&mut self.waiting.lock()) };
        if let Some(details) = &taken.batch.details {
            self.options.limits.check_details(details)?;
        }
        let view = self.view();
        let encoded = match work {
            Work::Changes => encode::changes(&view, taken.batch.changes.iter().collect()),
            Work::Migration => encode::migration(&view, &taken.batch.changes),
            Work::Compaction => compaction::everything(&view),
        };
        match encoded {
            Ok(encoded) => Ok(Prepared { taken, committer, encoded, work }),
            Err(error) => Err(committer.keep_refused(&view, &taken.batch.changes, error)),
        }
    }
}

/// Clears up after a crash, and mends what can be mended in place. Nothing depends on success.
fn tidy(options: &Options, scan: &Scan, writer: Writer) {
    let lineages = scan.generations.lineages();
    let others: Vec<_> =
        lineages.iter().map(|it| it.id.writer).filter(|it| *it != writer).collect();
    for temporary in &scan.listing.temporaries {
        // Another machine may be writing that one at this moment.
        let is_anothers = match savestone_disk::staged_name(temporary).and_then(Name::parse) {
            Some(Name::Pack(file)) => others.iter().any(|other| file.stem().is_by(*other)),
            _ => false,
        };
        if !is_anothers {
            options.disk.remove(temporary).ok();
        }
    }
    let own = scan
        .state
        .files
        .values()
        .map(|it| &it.file)
        .filter(|it| it.reference.id.stem().is_by(writer));
    for worn in own.filter(|file| file.used_spare && file.dictionary.is_some()) {
        worn.mend_index(&*options.disk).ok();
    }
}

impl Prepared<'_> {
    /// The second half of a commit.
    ///
    /// # Errors
    /// As [`World::commit`](crate::World::commit).
    pub fn store(self) -> Result<Committed, Error> {
        let Self { mut taken, mut committer, encoded, work } = self;
        let shared = taken.shared;
        let result = committer.store(shared, encoded, taken.batch.details.as_ref(), work);
        if let Ok(_) | Err(Error::Store(StoreError::NotDurable(_))) = result {
            shared.durable.fetch_max(taken.batch.ticket.0, Ordering::Release);
            taken.batch = Batch::default();
        }
        match result {
            Ok(committed) => {
                committer.rescues.resolve(&*shared.options.disk);
                Ok(committed)
            }
            Err(error) => Err(committer.keep_refused(&shared.view(), &taken.batch.changes, error)),
        }
    }
}

impl std::fmt::Debug for Prepared<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prepared").finish_non_exhaustive()
    }
}
