//! The game's side of a world: the chunks that it has loaded, and which of them have changed.

mod commit;
mod history;
mod save;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use savestone_disk::{Disk, Folder};
use savestone_store::Payload;
use savestone_store::Worker;

use crate::kinds::{downcast, not_a};
use crate::writer::{Change, Shared, Ticket};
use crate::{Chunk, Details, Error, Key, Loaded, Options, View};

/// A world that is open for writing. See the [crate's page](crate) for a tour.
///
/// The game borrows chunks from it to read or to change, and a commit writes those that were
/// changed, all or none. Dropping it finishes the commits that are under way, and forgets changes
/// that no commit was asked for.
pub struct World {
    /// This field comes first so that it is dropped first: its work must end before the lock in
    /// `shared` is freed.
    worker: Worker<Error>,
    shared: Arc<Shared>,
    held: HashMap<Key, Held>,
    /// The keys that have changed since the last commit was asked for.
    dirty: Vec<Key>,
    /// Keys that may be held only because their commit is not durable yet.
    leaving: Vec<Key>,
    /// The commit that changes made now will be part of.
    ticket: Ticket,
    details: Option<Details>,
    /// Keys that have not been read since a rollback. A value for one is from before it.
    stale: HashSet<Key>,
}

/// A chunk in memory.
struct Held {
    content: Change,
    /// The commit that makes `content` durable.
    ticket: Ticket,
    /// Whether the game has loaded it, and not unloaded it since.
    is_active: bool,
}

impl World {
    /// The world in `folder`, which it should have to itself.
    pub fn at(folder: impl AsRef<Path>) -> Options {
        Self::on(Folder::new(folder))
    }

    /// The world on any [`Disk`], such as a console's save storage or a simulated one.
    pub fn on(disk: impl Disk) -> Options {
        let memory = disk.memory();
        Options::new(Arc::new(disk), &memory)
    }

    pub(crate) fn new(shared: Shared, worker: Worker<Error>) -> Self {
        Self {
            worker,
            shared: Arc::new(shared),
            held: HashMap::default(),
            dirty: Vec::new(),
            leaving: Vec::new(),
            ticket: Ticket::DURABLE.next(),
            details: None,
            stale: HashSet::default(),
        }
    }

    /// The generation that was last committed, for its stubs or for other threads to read.
    pub fn view(&self) -> View {
        self.shared.view()
    }

    /// Borrows a chunk to read, and loads it first if need be. It stays loaded until
    /// [`unload`](Self::unload). `None` if there is no such chunk, or it has been removed.
    ///
    /// # Errors
    /// As [`View::read`].
    pub fn get<T: Chunk>(&mut self, key: &Key) -> Result<Option<&T>, Error> {
        self.activate::<T>(key)?;
        Ok(self.loaded(key))
    }

    /// Borrows a chunk to change. The next commit encodes it, and writes it if it differs.
    ///
    /// # Errors
    /// As [`get`](Self::get), and [`Error::Sealed`].
    pub fn get_mut<T: Chunk>(&mut self, key: &Key) -> Result<Option<&mut T>, Error> {
        if self.get::<T>(key)?.is_none() {
            return Ok(None);
        }
        if key.first_event().is_some_and(|first| first < self.view().state.manifest.sealed_below) {
            return Err(Error::Sealed(key.clone()));
        }
        let Some(Held { content: Change::Put(value, _), ticket, .. }) = self.held.get_mut(key)
        else {
            return Ok(None);
        };
        if std::mem::replace(ticket, self.ticket) != self.ticket {
            self.dirty.push(key.clone());
        }
        // A commit that is under way keeps the value that it was given.
        if Arc::get_mut(value).is_none() {
            *value = Arc::new(downcast::<T>(value).map_err(|it| Error::in_chunk(key, it))?.clone());
        }
        Ok(Arc::get_mut(value).and_then(|value| value.downcast_mut()))
    }

    /// [`get`](Self::get), for a chunk that has to be there, such as one that another links to.
    ///
    /// # Errors
    /// As `get`, and [`Error::Absent`].
    pub fn require<T: Chunk>(&mut self, key: &Key) -> Result<&T, Error> {
        self.get(key)?.ok_or_else(|| Error::Absent(key.clone()))
    }

    /// [`get_mut`](Self::get_mut), for a chunk that has to be there.
    ///
    /// # Errors
    /// As `get_mut`, and [`Error::Absent`].
    pub fn require_mut<T: Chunk>(&mut self, key: &Key) -> Result<&mut T, Error> {
        self.get_mut(key)?.ok_or_else(|| Error::Absent(key.clone()))
    }

    /// Borrows a chunk that is already loaded, which allows borrowing several at once.
    pub fn loaded<T: Chunk>(&self, key: &Key) -> Option<&T> {
        match self.held.get(key)? {
            Held { content: Change::Put(value, _), is_active: true, .. } => value.downcast_ref(),
            _ => None,
        }
    }

    /// Takes in a chunk that was read from a [`View`], as on a streaming thread.
    ///
    /// # Errors
    /// [`Error::Removed`] or [`Error::Stale`] if the chunk has been removed or changed, or the
    /// world rolled back, since it was read.
    pub fn admit<T: Chunk>(&mut self, loaded: Loaded<T>) -> Result<(), Error> {
        let Loaded { key, chunk, sequence, digest } = loaded;
        let kind = self.shared.options.kinds.of::<T>()?.0.clone();
        if self.is_removed(&key) {
            return Err(Error::Removed(key));
        }
        let is_pending = self.held.get(&key).is_some_and(|it| it.ticket > self.shared.durable());
        let state = self.view().state;
        let is_stored = state.chunk(&key).is_some_and(|stored| stored.digest == digest);
        if is_pending || !is_stored || sequence < state.manifest.rolled_back_at {
            return Err(Error::Stale(key));
        }
        self.hold_unchanged(key, Change::Put(Arc::new(chunk), kind));
        Ok(())
    }

    /// Frees a chunk's memory, as soon as any change to it is durable.
    pub fn unload(&mut self, key: &Key) {
        let Some(held) = self.held.get_mut(key) else { return };
        if held.ticket <= self.shared.durable() {
            self.held.remove(key);
        } else if std::mem::take(&mut held.is_active) {
            self.leaving.push(key.clone());
        }
    }

    /// Adds a chunk or replaces it. If it turns out to be as it is stored, it is not written.
    ///
    /// # Errors
    /// [`Error::Removed`] if the chunk has been removed, and [`Error::Stale`] if it has not been
    /// read since a rollback, so that the value can only date from before that.
    pub fn put<T: Chunk>(&mut self, key: Key, chunk: T) -> Result<(), Error> {
        if self.is_removed(&key) { Err(Error::Removed(key)) } else { self.revive(key, chunk) }
    }

    /// [`put`](Self::put), even if the chunk has been removed.
    ///
    /// # Errors
    /// [`Error::Stale`], as for `put`.
    pub fn revive<T: Chunk>(&mut self, key: Key, chunk: T) -> Result<(), Error> {
        key.check()?;
        if self.stale.contains(&key) {
            return Err(Error::Stale(key));
        }
        let kind = self.shared.options.kinds.of::<T>()?.0.clone();
        self.change(key, Change::Put(Arc::new(chunk), kind));
        Ok(())
    }

    /// Sets a chunk to any JSON, removed or not, for tools that have no Rust type at hand. It keeps
    /// the kind and the links of the stored chunk, and is checked at the commit.
    ///
    /// # Errors
    /// When the key is not allowed.
    pub fn import(&mut self, key: Key, json: String) -> Result<(), Error> {
        key.check()?;
        self.change(key, Change::Json(json.into()));
        Ok(())
    }

    /// Removes a chunk, and returns whether there was one. The world remembers the removal.
    pub fn remove(&mut self, key: &Key) -> bool {
        let exists = self.contains(key);
        if exists {
            self.change(key.clone(), Change::Remove);
        }
        exists
    }

    /// Whether there is such a chunk, loaded or not, committed or not.
    pub fn contains(&self, key: &Key) -> bool {
        match self.pending(key) {
            Some(change) => !matches!(change, Change::Remove),
            None => self.view().state.chunk(key).is_some(),
        }
    }

    /// Sets the title, summary and thumbnail, from the next commit on. A saved game is given its
    /// own with each save.
    pub fn set_details(&mut self, details: Details) {
        self.details = Some(details);
    }

    fn is_removed(&self, key: &Key) -> bool {
        match self.pending(key) {
            Some(change) => matches!(change, Change::Remove),
            None => self.view().is_removed(key),
        }
    }

    /// The change to `key` that is not durable yet.
    fn pending(&self, key: &Key) -> Option<&Change> {
        self.held
            .get(key)
            .filter(|held| held.ticket > self.shared.durable())
            .map(|held| &held.content)
    }

    fn change(&mut self, key: Key, content: Change) {
        let before = self.held.get(&key).map(|held| (held.ticket, held.is_active));
        let is_active = before.is_some_and(|(_, it)| it) && !matches!(content, Change::Remove);
        if before.is_none_or(|(ticket, _)| ticket != self.ticket) {
            self.dirty.push(key.clone());
        }
        if !is_active && before.is_none_or(|(_, was_active)| was_active) {
            self.leaving.push(key.clone());
        }
        self.held.insert(key, Held { content, ticket: self.ticket, is_active });
    }

    fn hold_unchanged(&mut self, key: Key, content: Change) {
        self.stale.remove(&key);
        self.held.insert(key, Held { content, ticket: Ticket::DURABLE, is_active: true });
    }

    /// Makes the chunk a loaded `T`, if there is such a chunk.
    fn activate<T: Chunk>(&mut self, key: &Key) -> Result<(), Error> {
        self.stale.remove(key);
        // A commit may have dropped this event segment as too old while the game still had it
        // loaded.
        if key.first_event().is_some() && self.is_removed(key) && self.pending(key).is_none() {
            self.held.remove(key);
        }
        let options = &self.shared.options;
        match self.held.get_mut(key) {
            Some(Held { content: Change::Put(value, _), .. }) if !value.is::<T>() => {
                return Err(Error::in_chunk(key, not_a::<T>()));
            }
            Some(Held { content: Change::Put(..), is_active, .. }) => *is_active = true,
            Some(Held { content: Change::Remove | Change::Upgrade(_), .. }) => {}
            Some(Held { content: Change::Json(json), .. }) => {
                let kind = options.kinds.of::<T>()?.0.clone();
                let json = Payload::Json(json.to_string());
                let value = kind.load(options.limits.chunk_codec(), key, &json);
                let content = Change::Put(value.map_err(|it| Error::in_chunk(key, it))?, kind);
                self.held
                    .entry(key.clone())
                    .and_modify(|it| (it.content, it.is_active) = (content, true));
            }
            None => {
                let kind = options.kinds.of::<T>()?.0.clone();
                if let Some(loaded) = self.view().read::<T>(key)? {
                    self.hold_unchanged(key.clone(), Change::Put(Arc::new(loaded.chunk), kind));
                }
            }
        }
        Ok(())
    }

    /// Frees the chunks that were held only until they were durable.
    fn release(&mut self) {
        let durable = self.shared.durable();
        self.leaving.retain(|key| match self.held.get(key) {
            Some(held) if !held.is_active && held.ticket <= durable => {
                self.held.remove(key).is_none()
            }
            Some(held) => !held.is_active,
            None => false,
        });
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("generation", &self.view().generation())
            .finish_non_exhaustive()
    }
}
