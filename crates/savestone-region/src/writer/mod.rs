//! The disk's side of a world: turning changes into generations, on whichever thread is asked to.
//!
//! ```text
//! encode and prove -> compress -> check across chunks -> add what compaction moves
//!                  -> write, sync, publish, sync -> point -> prune
//! ```

mod compaction;
mod dictionary;
mod encode;
mod generation;
mod layout;
mod lineage;
mod rescue;
mod trial;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Mutex, MutexGuard, RwLock};
use savestone_disk::Lock;

use self::encode::Encoded;
use self::lineage::Lineage;
use self::rescue::Rescues;
pub(crate) use self::rescue::rescue_base;
use crate::graph::Graph;
use crate::kinds::{Kind, Value};
use crate::scan::Scan;
use crate::state::State;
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
    writer: Mutex<Writer>,
}

/// What only the thread that is committing needs.
struct Writer {
    graph: Graph,
    lineage: Lineage,
    rescues: Rescues,
    _lock: Lock,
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
    writer: MutexGuard<'s, Writer>,
    encoded: Encoded,
    work: Work,
}

impl Shared {
    pub(crate) fn new(options: Arc<Options>, lock: Lock, scan: Scan, graph: Graph) -> Self {
        for temporary in &scan.listing.temporaries {
            // Left by a crash. One that cannot be removed is in nobody's way.
            options.disk.remove(temporary).ok();
        }
        let files = scan.state.files.values().map(|it| &it.file);
        for worn in files.filter(|file| file.used_spare && file.dictionary.is_some()) {
            // If this fails, the spare goes on serving.
            worn.mend_dictionary(&*options.disk).ok();
        }
        let rescues = Rescues::new(scan.listing.rescues.clone());
        let writer = Writer { graph, lineage: Lineage::new(&scan), rescues, _lock: lock };
        Self {
            options,
            state: RwLock::new(Arc::new(scan.state)),
            waiting: Mutex::default(),
            durable: AtomicU64::new(Ticket::DURABLE.0),
            writer: Mutex::new(writer),
        }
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
        self.writer.lock().rescues.leave();
    }

    pub(crate) fn commit(&self, work: Work) -> Result<Committed, Error> {
        self.prepare(work)?.store()
    }

    pub(crate) fn prepare(&self, work: Work) -> Result<Prepared<'_>, Error> {
        let mut writer = self.writer.lock();
        let taken = Taken { shared: self, batch: std::mem::take(&mut self.waiting.lock()) };
        if let Some(details) = &taken.batch.details {
            self.options.limits.admit_details(details)?;
        }
        let view = self.view();
        let encoded = match work {
            Work::Changes => encode::changes(&view, taken.batch.changes.iter().collect()),
            Work::Migration => encode::migration(&view, &taken.batch.changes),
            Work::Compaction => compaction::everything(&view),
        };
        match encoded {
            Ok(encoded) => Ok(Prepared { taken, writer, encoded, work }),
            Err(error) => Err(writer.rescues.keep(&view, &taken.batch.changes, error)),
        }
    }
}

impl Prepared<'_> {
    /// The second half of a commit.
    ///
    /// # Errors
    /// As [`World::commit`](crate::World::commit).
    pub fn store(self) -> Result<Committed, Error> {
        let Self { mut taken, mut writer, encoded, work } = self;
        let shared = taken.shared;
        let result = writer.store(shared, encoded, taken.batch.details.as_ref(), work);
        if let Ok(_) | Err(Error::Store(StoreError::NotDurable(_))) = result {
            shared.durable.fetch_max(taken.batch.ticket.0, Ordering::Release);
            taken.batch = Batch::default();
        }
        match result {
            Ok(committed) => {
                writer.rescues.resolve(&*shared.options.disk);
                Ok(committed)
            }
            Err(error) => Err(writer.rescues.keep(&shared.view(), &taken.batch.changes, error)),
        }
    }
}

impl std::fmt::Debug for Prepared<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prepared").finish_non_exhaustive()
    }
}
