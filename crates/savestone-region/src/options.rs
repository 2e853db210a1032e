//! The settings with which a world is opened.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use savestone_disk::{Disk, Memory};
use savestone_record::NoRules;
use savestone_store::__private::FilesInUse;
use savestone_store::{Limits, Writer};

use crate::kinds::Kinds;
use crate::{Chunk, ChunkRules, Spelling, StoreError};

const DEFAULT_GENERATIONS_KEPT: NonZeroUsize = NonZeroUsize::new(3).unwrap();
/// The most bytes of frames in one file, unless a single frame is larger. Small files suit cloud
/// saves, and a few commits can empty one.
pub(crate) const PART_BYTES: u64 = 32 << 20;

/// A world that has not been opened yet: where it is, and what this build knows about it. It comes
/// from [`World::at`](crate::World::at) or [`World::on`](crate::World::on), or from
/// [`World::in_slots`](crate::World::in_slots) for the player's saved games.
#[derive(Clone)]
#[must_use = "end with `open`, `load` or `view`"]
pub struct Options<Home = InPlace> {
    pub(crate) home: Home,
    pub(crate) disk: Arc<dyn Disk>,
    pub(crate) files_in_use: Arc<FilesInUse>,
    pub(crate) kinds: Kinds,
    pub(crate) scope: String,
    pub(crate) build: String,
    writer: Option<Writer>,
    pub(crate) limits: Limits,
    pub(crate) spelling: Spelling,
    pub(crate) generations_kept: NonZeroUsize,
    pub(crate) event_segments_kept: Option<NonZeroUsize>,
    pub(crate) part_bytes: u64,
    pub(crate) on_progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

/// Marks the [`Options`] of a world that has its folder to itself, and is saved there by each
/// commit.
#[derive(Clone, Copy, Debug)]
pub struct InPlace;

/// How far a commit, a migration, a compaction or a verification has come, in chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The chunks that are done.
    pub done: usize,
    /// The chunks in all.
    pub total: usize,
}

impl<Home> Options<Home> {
    /// Declares a type of chunk. A world in which it has a later version is too new to open.
    pub fn kind<T: Chunk>(self) -> Self {
        self.kind_with::<T>(NoRules)
    }

    /// [`kind`](Self::kind), with the rules that normalise, validate and link it.
    pub fn kind_with<T: Chunk>(mut self, rules: impl ChunkRules<T>) -> Self {
        self.kinds.declare(rules);
        self
    }

    /// The world's id. A new world takes it, and one that has another does not open.
    pub fn scope(self, world: impl Into<String>) -> Self {
        Self { scope: world.into(), ..self }
    }

    /// Writes chunks in another spelling than the binary one. Reading needs no setting, and a world
    /// may hold both.
    pub fn with_spelling(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }

    /// Drops the oldest event segments beyond this many, as part of each commit. One that a chunk
    /// refers to stays, with all after it. Without this, every segment is kept.
    pub fn event_segments_kept(self, count: NonZeroUsize) -> Self {
        Self { event_segments_kept: Some(count), ..self }
    }

    /// Calls `report` now and then during long work, on the thread that does the work.
    pub fn on_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Arc::new(report), ..self }
    }

    /// Splits commits into files of this size, so that a crash test gets several files from a few
    /// chunks.
    #[doc(hidden)]
    pub fn part_bytes(self, part_bytes: u64) -> Self {
        Self { part_bytes, ..self }
    }

    /// The same settings, for a world that is kept at `home`.
    pub(crate) fn kept<Other>(&self, home: Other) -> Options<Other> {
        Options {
            home,
            disk: self.disk.clone(),
            files_in_use: self.files_in_use.clone(),
            kinds: self.kinds.clone(),
            scope: self.scope.clone(),
            build: self.build.clone(),
            writer: self.writer,
            limits: self.limits,
            spelling: self.spelling,
            generations_kept: self.generations_kept,
            event_segments_kept: self.event_segments_kept,
            part_bytes: self.part_bytes,
            on_progress: self.on_progress.clone(),
        }
    }

    /// The same settings, for the world on another disk.
    pub(crate) fn moved_to(&self, disk: impl Disk) -> Options {
        Options { files_in_use: disk.memory().get(), disk: Arc::new(disk), ..self.plain() }
    }

    /// The settings alone, as an open world or a view has them.
    pub(crate) fn plain(&self) -> Options {
        self.kept(InPlace)
    }
}

impl Options {
    pub(crate) fn new(disk: Arc<dyn Disk>, memory: &Memory) -> Self {
        Self {
            home: InPlace,
            disk,
            files_in_use: memory.get(),
            kinds: Kinds::default(),
            scope: String::new(),
            build: String::new(),
            writer: None,
            limits: Limits::default(),
            spelling: Spelling::Binary,
            generations_kept: DEFAULT_GENERATIONS_KEPT,
            event_segments_kept: None,
            part_bytes: PART_BYTES,
            on_progress: Arc::new(|_| {}),
        }
    }

    /// Marks each generation with the build that wrote it.
    pub fn with_build(self, label: impl Into<String>) -> Self {
        Self { build: label.into(), ..self }
    }

    /// Names this copy of the folder, where the game knows better than the system which copy it is:
    /// by a device id from a platform's own API, say. The name must stay the same on this machine
    /// and differ on any other. Files hold only a hash of it.
    pub fn with_writer(self, name: &str) -> Self {
        Self { writer: Some(Writer::named(name)), ..self }
    }

    /// Uses other limits than the default ones.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Keeps this many generations in rotation, instead of three.
    pub fn generations_kept(self, count: NonZeroUsize) -> Self {
        Self { generations_kept: count, ..self }
    }

    pub(crate) fn writer_id(&self) -> Result<Writer, StoreError> {
        self.writer.map_or_else(|| Writer::of(&*self.disk), Ok)
    }
}

impl<Home> fmt::Debug for Options<Home> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").field("disk", &self.disk).finish_non_exhaustive()
    }
}
