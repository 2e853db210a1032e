//! What one handle knows of its prefix: the index as it last saw it, and its own changes on top.
//!
//! Changes are made in memory, and only under the lease. Storing them takes two round trips: the
//! new blobs side by side, and then the index, on the condition that nobody else has written it.

mod lease;
mod sweep;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, ErrorKind};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use object_store::UpdateVersion;
use parking_lot::Mutex;
use savestone_disk::Refusal;
use uuid::Uuid;

use self::lease::Tenure;
use crate::cache::Cache;
use crate::error::{failed, is_conflict};
use crate::file::{File, OpenBlob};
use crate::index::{Blob, Content, Index, WriteId};
use crate::objects::Objects;
use crate::runtime;

/// How often the index is written again after a conflict or a failure. `object_store` has already
/// repeated whatever it could.
const MAX_TRIES: usize = 4;
/// Without the lease, a file is looked up in the index of the last listing for this long.
const FRESH_FOR: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) objects: Objects,
    pub(crate) cache: Arc<Cache>,
    pub(crate) lease: Duration,
    pub(crate) is_read_only: bool,
}

/// The mutexes are taken in the order of their fields.
pub(crate) struct Session {
    pub(crate) settings: Settings,
    id: Uuid,
    /// Held by the thread that takes or frees the lease, or makes or stores a change.
    turn: Mutex<()>,
    sweeping: tokio::sync::Mutex<()>,
    /// Held through each request for the index, so that answers are taken in in order. It counts
    /// the writes.
    index_requests: tokio::sync::Mutex<u64>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    index: Arc<Index>,
    /// `None` until an index has been seen.
    version: Option<UpdateVersion>,
    seen_at: Option<Instant>,
    /// When this session sent its last write of the index that succeeded.
    written_at: Option<Instant>,
    /// A time on the store's clock, and a moment here at which it had passed.
    store_time: Option<(u64, Instant)>,
    /// What is not stored yet. `None` is a removal.
    changes: BTreeMap<String, Option<Content>>,
    /// The blobs that were made for those changes.
    new_blobs: Vec<Arc<OpenBlob>>,
    open_blobs: HashMap<Uuid, Weak<OpenBlob>>,
    locks: BTreeSet<String>,
    tenure: Tenure,
    has_checked_the_store: bool,
}

impl Session {
    pub(crate) fn new(settings: Settings) -> Arc<Self> {
        let (turn, sweeping, index_requests, state) = Default::default();
        Arc::new(Self { settings, id: Uuid::new_v4(), turn, sweeping, index_requests, state })
    }

    /// The files' names in order, as they are now.
    pub(crate) fn names(self: &Arc<Self>) -> io::Result<Vec<String>> {
        self.catch_up()?;
        let state = self.state.lock();
        let all: BTreeSet<_> = state.index.files.keys().chain(state.changes.keys()).collect();
        Ok(all.into_iter().filter(|name| state.content(name).is_ok()).cloned().collect())
    }

    pub(crate) fn open(self: &Arc<Self>, name: &str) -> io::Result<File> {
        let is_fresh = self.state.lock().seen_at.is_some_and(|it| it.elapsed() < FRESH_FOR);
        if is_fresh && let Ok(file) = self.open_as_last_seen(name) {
            return Ok(file);
        }
        self.catch_up()?;
        self.open_as_last_seen(name)
    }

    pub(crate) fn open_as_last_seen(&self, name: &str) -> io::Result<File> {
        let mut state = self.state.lock();
        Ok(match state.content(name)? {
            Content::Hint(bytes) => File::Hint(bytes),
            Content::Blob(blob) => File::Blob(self.open_blob(&mut state, blob)),
        })
    }

    pub(crate) fn create(self: &Arc<Self>, name: &str, bytes: Vec<u8>) -> io::Result<()> {
        self.leasing(|| {
            let mut state = self.state.lock();
            state.check_free(name)?;
            let blob = Blob::new(name, bytes.len() as u64);
            let open = self.open_blob(&mut state, blob.clone());
            drop(state);
            open.fill(bytes.into());
            self.edit(|state| {
                state.new_blobs.push(open);
                state.set(name, Some(Content::Blob(blob)));
                Ok(())
            })
        })
    }

    /// Makes a change that needs no new blob.
    pub(crate) fn change(
        self: &Arc<Self>,
        change: impl FnOnce(&mut State) -> io::Result<()>,
    ) -> io::Result<()> {
        self.leasing(|| self.edit(change))
    }

    pub(crate) fn sync(self: &Arc<Self>) -> io::Result<()> {
        let _turn = self.turn.lock();
        if self.edit(|state| Ok(state.changes.is_empty()))? {
            return Ok(());
        }
        let this = self.clone();
        runtime::wait(async move { this.store_changes(|_| {}).await })
    }

    pub(crate) fn identity(self: &Arc<Self>) -> io::Result<Uuid> {
        if self.state.lock().version.is_none() {
            self.catch_up()?;
        }
        Ok(self.state.lock().index.identity)
    }

    /// Runs `edit`, unless the lease has been lost.
    fn edit<T>(&self, edit: impl FnOnce(&mut State) -> io::Result<T>) -> io::Result<T> {
        let mut state = self.state.lock();
        if state.tenure == Tenure::Lost { Err(Refusal::LockLost.into()) } else { edit(&mut state) }
    }

    fn open_blob(&self, state: &mut State, blob: Blob) -> Arc<OpenBlob> {
        let known = state.open_blobs.entry(blob.id).or_default();
        known.upgrade().unwrap_or_else(|| {
            let Settings { objects, cache, .. } = &self.settings;
            let open = Arc::new(OpenBlob::new(blob, objects.clone(), cache.clone()));
            *known = Arc::downgrade(&open);
            open
        })
    }

    /// Fetches the index, unless this session holds the lease and so is the only one to change it.
    fn catch_up(self: &Arc<Self>) -> io::Result<()> {
        if matches!(self.state.lock().tenure, Tenure::Held(_)) {
            return Ok(());
        }
        let this = self.clone();
        runtime::wait(async move {
            let _in_order = this.index_requests.lock().await;
            this.fetch_index().await.map(drop)
        })
    }

    /// Takes in the stored index, and gives the time at which it was written. The caller holds
    /// `index_requests`.
    async fn fetch_index(&self) -> io::Result<u64> {
        let Some(fetched) = self.settings.objects.index().await? else {
            self.take_in(Index::default(), None);
            self.state.lock().set_store_time(0);
            return Ok(0);
        };
        self.take_in(fetched.index, Some(fetched.version));
        let mut state = self.state.lock();
        let passed_ms = state.store_time_at_least_ms().max(fetched.written_at_ms);
        state.set_store_time(passed_ms);
        Ok(fetched.written_at_ms)
    }

    fn take_in(&self, index: Index, version: Option<UpdateVersion>) {
        let mut state = self.state.lock();
        if matches!(state.tenure, Tenure::Held(_)) && !index.is_leased_to(self.id) {
            state.end_tenure(Tenure::Lost);
        }
        (state.index, state.version, state.seen_at) = (index.into(), version, Some(Instant::now()));
        state.open_blobs.retain(|_, open| open.strong_count() > 0);
    }

    /// Stores the changes, and `also` in the same write. The caller holds `turn`.
    async fn store_changes(&self, also: impl Fn(&mut Index)) -> io::Result<()> {
        let (changes, mut blobs) =
            self.edit(|it| Ok((it.changes.clone(), it.new_blobs.clone())))?;
        let named: BTreeSet<_> = changes.values().flatten().filter_map(Content::blob_id).collect();
        blobs.retain(|open| named.contains(&open.blob.id));
        try_join_all(blobs.iter().map(|open| open.upload())).await?;
        let apply = |index: &mut Index, _: &State| {
            self.check_lease(index)?;
            for (name, content) in &changes {
                match content {
                    Some(content) => index.files.insert(name.clone(), content.clone()),
                    None => index.files.remove(name),
                };
            }
            also(index);
            Ok(())
        };
        self.write_index(&mut *self.index_requests.lock().await, apply).await?;
        self.state.lock().forget_changes();
        Ok(())
    }

    /// Replaces the index with what `edit` makes of it. If the store has another by now, `edit` is
    /// given that one, and may refuse it.
    async fn write_index(
        &self,
        writes: &mut u64,
        edit: impl Fn(&mut Index, &State) -> io::Result<()>,
    ) -> io::Result<()> {
        let first = WriteId { session: self.id, number: *writes + 1 };
        let mut tries = 1..MAX_TRIES;
        loop {
            let (mut index, replacing) = {
                let state = self.state.lock();
                let mut index = Index::clone(&state.index);
                edit(&mut index, &state)?;
                (index, state.version.clone())
            };
            let sent_at = Instant::now();
            *writes += 1;
            index.note(WriteId { session: self.id, number: *writes });
            let error = match self.settings.objects.write_index(index.to_bytes()?, replacing).await
            {
                Ok(version) => {
                    self.take_in(index, Some(version));
                    self.state.lock().written_at = Some(sent_at);
                    return Ok(());
                }
                Err(error) => error,
            };
            // Only the stored index can tell whether the write has landed.
            self.fetch_index().await?;
            if self.state.lock().index.includes(first) {
                return Ok(());
            }
            if tries.next().is_none() {
                // If the lease was lost, that is the error to give, however many tries it took to
                // learn it.
                let state = self.state.lock();
                edit(&mut Index::clone(&state.index), &state)?;
                return Err(if is_conflict(&error) { lease::locked() } else { failed(error) });
            }
        }
    }
}

impl State {
    pub(crate) fn content(&self, name: &str) -> io::Result<Content> {
        let content = self.changes.get(name).map_or(self.index.files.get(name), Option::as_ref);
        content.cloned().ok_or_else(|| ErrorKind::NotFound.into())
    }

    pub(crate) fn check_free(&self, name: &str) -> io::Result<()> {
        self.content(name).map_or(Ok(()), |_| Err(ErrorKind::AlreadyExists.into()))
    }

    /// Gives `name` this content, or removes it.
    pub(crate) fn set(&mut self, name: &str, content: Option<Content>) {
        // A write that failed may still land, so a name that has been changed stays among the
        // changes.
        if self.changes.contains_key(name) || self.index.files.get(name) != content.as_ref() {
            self.changes.insert(name.to_owned(), content);
        }
    }

    fn forget_changes(&mut self) {
        self.changes.clear();
        self.new_blobs.clear();
    }

    fn set_store_time(&mut self, passed_ms: u64) {
        self.store_time = Some((passed_ms, Instant::now()));
    }

    fn store_time_at_least_ms(&self) -> u64 {
        self.store_time.map_or(0, |(then, at)| then.saturating_add(milliseconds(at.elapsed())))
    }
}

fn milliseconds(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
