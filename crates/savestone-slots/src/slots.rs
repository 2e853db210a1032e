//! A folder of slots, and how it is set up.

use std::collections::HashMap;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use savestone_disk::{Disk, Folder};
use savestone_store::Worker;

use crate::{Details, Error, Fault, Header, Limits, NoRules, Standing};

const DEFAULT_AUTOSAVES_KEPT: NonZeroUsize = NonZeroUsize::new(3).unwrap();

/// A folder of named saves. See the [crate's page](crate) for a tour.
///
/// Every method takes `&self`, and threads may share one `Slots`. Calls take effect in the order in
/// which they are made: one that blocks waits for the background work before it. Dropping a `Slots`
/// finishes that work too.
pub struct Slots<R = NoRules> {
    pub(crate) shelf: Shelf,
    pub(crate) rules: Arc<R>,
    pub(crate) worker: Worker,
    /// For each series, what tells its last background autosave that a newer one has come.
    pub(crate) replaceable: Mutex<HashMap<String, Arc<AtomicBool>>>,
}

/// Compares a stored save with the one that would take its place, for a root whose parts are
/// registered as the game starts, so that no one version can speak for them.
///
/// It returns `None` if their parts are at the same versions, `Some(n)` if the stored save is to be
/// kept as the last of version `n`, and a [`TooNew`](crate::FaultKind::TooNew) fault if the stored
/// save is ahead.
pub type PartCheck = fn(stored: &Header, new: &Details) -> Result<Option<u32>, Fault>;

/// Everything but the rules, in a form that background work can take along.
#[derive(Clone)]
pub(crate) struct Shelf {
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) limits: Limits,
    pub(crate) build: Arc<str>,
    pub(crate) autosaves_kept: NonZeroUsize,
    pub(crate) check_parts: PartCheck,
    /// Held through each use of the folder, so that threads of one game take turns.
    pub(crate) turn: Arc<Mutex<Play>>,
}

/// What is remembered of the game since it last loaded.
#[derive(Default)]
pub(crate) struct Play {
    /// The rescue file of each slot. A later refusal in the same play is further on, and replaces
    /// it. After a load or a restart it might be behind, so it gets a file of its own.
    pub(crate) rescues: HashMap<String, Standing>,
}

impl Slots {
    /// The slots in `folder`, which the first save creates.
    ///
    /// # Errors
    /// [`Error::Unreadable`] if something is there that cannot be listed as a folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let disk = Folder::new(folder.as_ref());
        disk.list().map_err(Error::Unreadable)?;
        Ok(Self::on(disk))
    }

    /// The slots on any [`Disk`], such as a console's save storage or a simulated one.
    pub fn on(disk: impl Disk) -> Self {
        let shelf = Shelf {
            disk: Arc::new(disk),
            limits: Limits::default(),
            build: "".into(),
            autosaves_kept: DEFAULT_AUTOSAVES_KEPT,
            check_parts: |_, _| Ok(None),
            turn: Arc::default(),
        };
        Self {
            shelf,
            rules: Arc::new(NoRules),
            worker: Worker::default(),
            replaceable: Mutex::default(),
        }
    }
}

impl<R> Slots<R> {
    /// Normalises each loaded state, and validates each saved and loaded one, by `rules`.
    pub fn with_rules<NewRules>(self, rules: NewRules) -> Slots<NewRules> {
        let Self { shelf, worker, replaceable, .. } = self;
        Slots { shelf, rules: Arc::new(rules), worker, replaceable }
    }

    /// Uses other limits than the default ones.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.shelf.limits = limits;
        self
    }

    /// Marks each save with the build that wrote it, such as `env!("CARGO_PKG_VERSION")`.
    #[must_use]
    pub fn with_build(mut self, label: &str) -> Self {
        self.shelf.build = label.into();
        self
    }

    /// Keeps this many autosaves of each series, instead of three.
    #[must_use]
    pub fn with_autosaves_kept(mut self, count: NonZeroUsize) -> Self {
        self.shelf.autosaves_kept = count;
        self
    }

    /// Asks `check`, as well as the root's version, before a save is replaced or rotated out. This
    /// is for engine plugins, such as `savestone-bevy`: a game raises its root's version instead.
    #[must_use]
    pub fn with_part_check(mut self, check: PartCheck) -> Self {
        self.shelf.check_parts = check;
        self
    }

    /// The shelf, once all earlier background work is done.
    pub(crate) fn in_order(&self) -> &Shelf {
        self.worker.wait();
        &self.shelf
    }
}

impl<R> fmt::Debug for Slots<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slots").field("disk", &self.shelf.disk).finish_non_exhaustive()
    }
}
