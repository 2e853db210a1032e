//! A folder with its settings, and what the process remembers about it.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;
use std::sync::Arc;

use parking_lot::Mutex;
use savestone_disk::{Disk, Memory};
use savestone_store::lineage::Ancestry;
use savestone_store::world_file::SharedFile;

use crate::{Limits, SaveId, Spelling, Writer};

const DEFAULT_AUTOSAVES_KEPT: NonZeroUsize = NonZeroUsize::new(3).unwrap();

/// All of a `Slots` but its rules and its worker, in a form that background work can take along.
#[derive(Clone)]
pub(crate) struct Store {
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) limits: Limits,
    pub(crate) spelling: Spelling,
    pub(crate) build: Arc<str>,
    pub(crate) autosaves_kept: NonZeroUsize,
    /// The writer, if the game has named one with `with_writer`.
    pub(crate) writer: Option<Writer>,
    pub(crate) memory: Memory,
    /// Held through each use of the folder, so that the threads of one process take turns.
    pub(crate) session: Arc<Mutex<Session>>,
    /// The running game of each root kind, so that saving the settings does not disturb the game.
    /// Every `Slots` on the folder shares these, but each running world has its own.
    pub(crate) games: Arc<Mutex<HashMap<&'static str, RunningGame>>>,
}

/// What the process remembers about the folder. Every `Slots` on that folder shares it.
#[derive(Default)]
pub(crate) struct Session {
    /// The last stamp that was given. It keeps stamps rising even if the save with that stamp
    /// cannot be read and the clock goes back.
    pub(crate) last_stamp: u64,
    /// On a shared disk, the saves that this process has made or imported, and that are still there.
    pub(crate) own_saves: BTreeSet<SaveId>,
    /// World files that this process has left unreferenced, and has not removed yet.
    pub(crate) released: BTreeSet<SharedFile>,
    /// The files of slots that were healed as they were loaded, and have not been mended yet.
    pub(crate) healed: BTreeSet<String>,
    /// Counts the commits that are under way: each commit of a world holds a clone while it writes
    /// its files.
    pub(crate) commits: Arc<()>,
}

/// What is remembered of a game since it was started or loaded.
#[derive(Default)]
pub(crate) struct RunningGame {
    pub(crate) ancestry: Ancestry,
    /// The name of each slot's rescue file. A later refusal in the same game holds more progress,
    /// and replaces that file. After a load or a restart it might hold less, so it gets a file of
    /// its own.
    pub(crate) rescues: HashMap<String, String>,
}

impl Store {
    pub(crate) fn on(disk: impl Disk) -> Self {
        let memory = disk.memory();
        Self {
            disk: Arc::new(disk),
            limits: Limits::default(),
            spelling: Spelling::Json,
            build: "".into(),
            autosaves_kept: DEFAULT_AUTOSAVES_KEPT,
            writer: None,
            session: memory.get(),
            games: memory.get(),
            memory,
        }
    }
}
