//! The disk's side of a world: turning changes into generations, on whichever thread is asked to.
//!
//! ```text
//! encode and prove -> compress -> check across chunks -> add what compaction moves
//!                  -> own every file -> write, sync, publish
//! in place:        -> sync -> point -> prune
//! in slots:        -> let go of what is no longer needed; for a save, sync and publish the slot
//! ```

mod bundle;
mod collector;
mod compaction;
mod dictionary;
mod draft;
mod encode;
mod history;
mod in_place;
mod in_slots;
mod layout;
mod ownership;
mod publish;
mod rescue;
mod trial;
mod waiting;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard, RwLock};
use savestone_slots::__private::Survey;

use self::encode::Encoded;
pub(crate) use self::in_place::InPlace;
pub(crate) use self::in_slots::InSlots;
pub(crate) use self::rescue::parse as parse_rescue;
pub(crate) use self::waiting::{Request, Ticket};
use self::waiting::{Taken, Waiting};
use crate::graph::Graph;
use crate::kinds::{Kind, Value};
use crate::scan::Listing;
use crate::state::State;
use crate::stored::Owner;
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

/// What a commit does besides storing the changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    Changes,
    Migration,
    Compaction,
}

/// Where a world is kept.
pub(crate) enum Home {
    InPlace(Box<InPlace>),
    InSlots(InSlots),
}

/// What the game's thread and the background thread share.
pub(crate) struct Shared {
    pub(crate) options: Arc<Options>,
    state: RwLock<Arc<State>>,
    waiting: Waiting,
    durable: Mutex<Ticket>,
    committer: Mutex<Committer>,
}

/// What only the thread that is committing needs.
struct Committer {
    graph: Graph,
    home: Home,
}

/// The folder as a commit finds it. A player or a sync service may have changed it since the last.
struct Surroundings {
    /// The files of a world that is saved in place. For a saved game it is empty, and `survey` has
    /// them.
    listing: Listing,
    owner: Owner,
    /// What is in the folder of slots, if the world is a saved game.
    survey: Option<Survey>,
}

/// A commit whose chunks are encoded, proved and compressed.
pub struct Prepared<'s> {
    shared: &'s Shared,
    taken: Taken<'s>,
    committer: MutexGuard<'s, Committer>,
    encoded: Encoded,
    work: Work,
}

impl Shared {
    pub(crate) fn new(options: Arc<Options>, state: State, graph: Graph, home: Home) -> Self {
        Self {
            options,
            state: RwLock::new(Arc::new(state)),
            waiting: Waiting::default(),
            durable: Mutex::new(Ticket::DURABLE),
            committer: Mutex::new(Committer { graph, home }),
        }
    }

    pub(crate) fn view(&self) -> View {
        View { options: self.options.clone(), state: self.state.read().clone() }
    }

    /// The latest commit that is in the view.
    pub(crate) fn durable(&self) -> Ticket {
        *self.durable.lock()
    }

    pub(crate) fn hand_over(
        &self,
        changes: BTreeMap<Key, Change>,
        details: Option<Details>,
        ticket: Ticket,
    ) -> Request {
        self.waiting.add(changes, details, ticket)
    }

    pub(crate) fn discard_waiting(&self) {
        self.waiting.clear();
        match &mut self.committer.lock().home {
            Home::InPlace(home) => home.rescues.leave(),
            Home::InSlots(home) => home.leave_rescue(),
        }
    }

    pub(crate) fn commit(&self, work: Work, ticket: Ticket) -> Result<Committed, Error> {
        let committed = self.prepare(work, ticket)?.store();
        if let Home::InSlots(home) = &self.committer.lock().home {
            home.collect();
        }
        committed
    }

    pub(crate) fn prepare(&self, work: Work, ticket: Ticket) -> Result<Prepared<'_>, Error> {
        let (mut committer, taken) = (self.committer.lock(), self.waiting.take(ticket));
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
            Ok(encoded) => Ok(Prepared { shared: self, taken, committer, encoded, work }),
            Err(error) => Err(committer.keep_refused(self, &taken.batch.changes, error)),
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if let Home::InSlots(home) = &self.committer.get_mut().home {
            home.leave(std::mem::replace(self.state.get_mut(), Arc::new(State::empty())));
        }
    }
}

impl Committer {
    fn look_around(&mut self, shared: &Shared) -> Result<Surroundings, StoreError> {
        match &mut self.home {
            Home::InPlace(home) => home.look_around(&shared.options),
            Home::InSlots(home) => home.look_around(),
        }
    }

    /// If `error` is a refusal, writes `changes` to a rescue file and names that in the error.
    fn keep_refused(
        &mut self,
        shared: &Shared,
        changes: &BTreeMap<Key, Change>,
        error: Error,
    ) -> Error {
        let Error::Refused { key, fault, .. } = error else { return error };
        let rescue = match &mut self.home {
            Home::InPlace(home) => home.rescue(&shared.view(), changes),
            Home::InSlots(_) => self.rescue_in_slots(shared, changes, &fault),
        };
        Error::Refused { key, fault, rescue }
    }
}

impl Prepared<'_> {
    /// The second half of a commit.
    ///
    /// # Errors
    /// As [`World::commit`](crate::World::commit).
    pub fn store(self) -> Result<Committed, Error> {
        let Self { shared, mut taken, mut committer, encoded, work } = self;
        let result = committer.store(shared, encoded, taken.batch.details.as_ref(), work);
        if let Ok(_) | Err(Error::Store(StoreError::NotDurable(_))) = result {
            let mut durable = shared.durable.lock();
            *durable = taken.batch.last.max(*durable);
            drop(durable);
            taken.done();
        }
        let committed =
            result.map_err(|error| committer.keep_refused(shared, &taken.batch.changes, error))?;
        match &mut committer.home {
            Home::InPlace(home) => home.rescues.resolve(&*shared.options.disk),
            Home::InSlots(home) => home.end_repair(),
        }
        Ok(committed)
    }
}

impl std::fmt::Debug for Prepared<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prepared").finish_non_exhaustive()
    }
}
