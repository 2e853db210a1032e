//! A folder of slots, and how it is set up.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use savestone_disk::{Disk, Folder};
use savestone_store::__private::Queue;
use savestone_store::Worker;

use crate::store::Store;
use crate::{Error, Limits, NoRules, Spelling, Writer};

/// A folder of named saves. See the [crate's page](crate) for a tour.
///
/// Every method takes `&self`, and threads may share one `Slots`. Calls take effect in the order in
/// which they are made: one that blocks waits for the background work before it. Dropping a `Slots`
/// finishes that work too.
pub struct Slots<R = NoRules> {
    pub(crate) store: Store,
    pub(crate) rules: Arc<R>,
    pub(crate) worker: Worker,
}

impl Slots {
    /// The slots in `folder`, which the first save creates.
    ///
    /// # Errors
    /// [`Error::Unreadable`] if something is there that cannot be listed as a folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let disk = Folder::new(folder.as_ref());
        disk.list().map_err(Error::unreadable)?;
        Ok(Self::on(disk))
    }

    /// The slots on any [`Disk`], such as a console's save storage or a simulated one.
    pub fn on(disk: impl Disk) -> Self {
        let store = Store::on(disk);
        let worker = Worker::on(Queue::on(store.disk.clone(), &store.memory));
        Self { store, rules: Arc::new(NoRules), worker }
    }
}

impl<R> Slots<R> {
    /// Normalises each loaded state, and validates each saved and loaded one, by `rules`.
    pub fn with_rules<NewRules>(self, rules: NewRules) -> Slots<NewRules> {
        Slots { store: self.store, rules: Arc::new(rules), worker: self.worker }
    }

    /// Uses other limits than the default ones.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.store.limits = limits;
        self
    }

    /// Saves in another spelling than JSON. [`Spelling::Binary`] is several times as quick, and has
    /// every guarantee; it takes `savestone export` in place of `zstd -dc` to read one. Loading
    /// needs no setting, and a folder may hold both.
    #[must_use]
    pub fn with_spelling(mut self, spelling: Spelling) -> Self {
        self.store.spelling = spelling;
        self
    }

    /// Marks each save with the build that wrote it, such as `env!("CARGO_PKG_VERSION")`.
    #[must_use]
    pub fn with_build(mut self, label: &str) -> Self {
        self.store.build = label.into();
        self
    }

    /// Keeps this many autosaves of each series, instead of three.
    #[must_use]
    pub fn with_autosaves_kept(mut self, count: NonZeroUsize) -> Self {
        self.store.autosaves_kept = count;
        self
    }

    /// Names this copy of the folder, where the game knows better than the system which copy it is:
    /// by a device id from a platform's own API, say. The name must stay the same on this machine
    /// and differ on any other. Saves hold only a hash of it.
    #[must_use]
    pub fn with_writer(mut self, name: &str) -> Self {
        self.store.writer = Some(Writer::named(name));
        self
    }

    /// The store, once all earlier background work is done.
    pub(crate) fn in_order(&self) -> &Store {
        self.worker.wait();
        &self.store
    }
}

impl<R> fmt::Debug for Slots<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slots").field("disk", &self.store.disk).finish_non_exhaustive()
    }
}
