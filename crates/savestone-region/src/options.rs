//! How a world is opened.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;

use savestone_disk::{Disk, Lock, Memory};
use savestone_record::{Fault, FaultKind, NoRules};
use savestone_store::__private::{FilesInUse, Queue};
use savestone_store::versions::check_not_ahead;
use savestone_store::{Limits, Worker, Writer};

use crate::graph::Graph;
use crate::kinds::Kinds;
use crate::scan::{self, Generations, Listing, Scan};
use crate::state::State;
use crate::stored::{Manifest, Opened, Pointer};
use crate::writer::{self, Home, Shared};
use crate::{
    Chunk, ChunkRules, Error, Generation, GenerationInfo, Notice, OpenReport, Spelling, StoreError,
    View, World,
};

const DEFAULT_GENERATIONS_KEPT: NonZeroUsize = NonZeroUsize::new(3).unwrap();
/// The frames of one file, unless a single one is larger. Small files suit cloud saves, and can be
/// emptied by a few commits.
pub(crate) const PART_BYTES: u64 = 32 << 20;

/// A world that has not been opened yet: where it is, and what this build knows about it. It comes
/// from [`World::at`] or [`World::on`], or from [`World::in_slots`] for the player's saved games.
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

/// Marks the [`Options`] of a world that has its folder to itself, and is saved there by each commit.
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

    /// Splits commits into files of this size, so that a sweep reaches that with a few chunks.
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
    /// by a device id from a platform's own API, say. The name must stay the same on this machine and
    /// differ on any other. Files hold only a hash of it.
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

    /// Opens the newest complete generation as the world's one writer, or starts a new world in an
    /// empty folder. No chunk is read.
    ///
    /// # Errors
    /// When the world is locked, unreadable, too new, another one or invalid across its chunks, and
    /// [`Error::Incomplete`] when it has no complete generation: that is never an empty world.
    pub fn open(&self) -> Result<(World, OpenReport), Error> {
        let lock = savestone_store::lock(&*self.disk)?;
        let scan = Scan::of(self)?;
        let graph = self.check(&scan.state)?;
        let report = self.report(&scan);
        Ok((self.world(lock, scan, graph)?, report))
    }

    /// Opens the world and rolls it back to `generation`, even if its newest generation is too new
    /// for this build. That one is kept.
    ///
    /// # Errors
    /// As [`open`](Self::open) and [`World::roll_back`].
    pub fn open_at(&self, generation: Generation) -> Result<World, Error> {
        let lock = savestone_store::lock(&*self.disk)?;
        let scan = Scan::of(self)?;
        let mut world = self.world(lock, scan, Graph::default())?;
        world.roll_back(generation).map(|_| world)
    }

    /// Opens the newest complete generation for reading. This takes no lock and changes nothing.
    ///
    /// # Errors
    /// As [`open`](Self::open), and [`StoreError::NotFound`] if nothing has been committed.
    pub fn view(&self) -> Result<(View, OpenReport), Error> {
        let scan = Scan::of(self)?;
        scan.state.generation.ok_or(StoreError::NotFound)?;
        self.check(&scan.state)?;
        let report = self.report(&scan);
        Ok((self.viewing(scan.state), report))
    }

    /// Opens one of the [`generations`](Self::generations) for reading.
    ///
    /// # Errors
    /// As [`view`](Self::view). There is no fallback to another generation.
    pub fn view_at(&self, generation: Generation) -> Result<View, Error> {
        self.checked(generation).map(|(state, _)| self.viewing(state))
    }

    /// Whatever can still be read of a world with no complete generation: the newest copy of each
    /// chunk in any file. Generations are mixed and nothing is checked across chunks, so things may
    /// be missing or there twice. It changes nothing.
    ///
    /// # Errors
    /// When the folder or a file in it cannot be read, or is in a newer format.
    pub fn salvage(&self) -> Result<View, Error> {
        let mut files: Vec<_> = Listing::of(&*self.disk)?.packs.into_iter().collect();
        files.sort_by_key(|id| std::cmp::Reverse(id.stem()));
        loop {
            let opened =
                files.iter().map(|&id| Opened::new(&*self.disk, id).map_err(|it| (id, it)));
            match State::of_files(opened, 0) {
                Ok(state) => return Ok(self.viewing(state)),
                Err((bad, StoreError::Damaged(_) | StoreError::NotFound)) => {
                    files.retain(|id| *id != bad)
                }
                Err((_, error)) => return Err(error.into()),
            }
        }
    }

    /// Whether the folder holds any file of a world, whole or not.
    ///
    /// # Errors
    /// When the folder cannot be read.
    pub fn exists(&self) -> Result<bool, Error> {
        let has_begun = matches!(Pointer::read(&*self.disk)?, Pointer::New | Pointer::At(_));
        Ok(has_begun || !Listing::of(&*self.disk)?.packs.is_empty())
    }

    /// The complete generations in the folder, newest first, even if the world is too new to open.
    ///
    /// # Errors
    /// When the folder or a file in it cannot be read.
    pub fn generations(&self) -> Result<Vec<GenerationInfo>, Error> {
        let (disk, mut found) = (&*self.disk, Vec::new());
        let all = Generations::of(disk, &Listing::of(disk)?);
        if let Some((_, error)) = all.not_understood().find(|it| it.1.is_out_of_reach()) {
            return Err(error.clone().into());
        }
        for generation in all.newest_first(Pointer::read(disk)?.generation()) {
            match scan::complete(disk, generation) {
                Ok((manifest, header)) if let Some(lineage) = manifest.lineage.clone() => found
                    .push(GenerationInfo {
                        generation,
                        lineage,
                        parent: manifest.parent,
                        restored: manifest.restored,
                        header,
                        is_readable: self.check_versions(&manifest).is_ok(),
                        versions: manifest.versions,
                    }),
                Err((_, error)) if error.is_out_of_reach() => return Err(error.into()),
                _ => {}
            }
        }
        Ok(found)
    }

    pub(crate) fn writer_id(&self) -> Result<Writer, StoreError> {
        self.writer.map_or_else(|| Writer::of(&*self.disk), Ok)
    }

    pub(crate) fn checked(&self, generation: Generation) -> Result<(State, Graph), Error> {
        let state = State::open(self, generation.file()).map_err(|(_, error)| error)?;
        self.check(&state).map(|graph| (state, graph))
    }

    pub(crate) fn check(&self, state: &State) -> Result<Graph, Error> {
        self.check_versions(&state.manifest).map_err(StoreError::from)?;
        let stored = &state.manifest.scope;
        if !self.scope.is_empty() && !stored.is_empty() && *stored != self.scope {
            let fault = Fault::new(FaultKind::WrongScope, "the folder holds another world");
            return Err(StoreError::from(fault).into());
        }
        Graph::of(state).map_err(|(key, fault)| Error::in_chunk(&key, fault))
    }

    fn check_versions(&self, manifest: &Manifest) -> Result<(), Fault> {
        check_not_ahead(&manifest.versions, &self.kinds.versions())
    }

    pub(crate) fn unknown_kinds(&self, state: &State) -> impl Iterator<Item = Notice> {
        // A tool declares no kind, and expects to know none.
        let stored = state.manifest.versions.keys().filter(|_| !self.kinds.is_empty());
        stored.filter(|name| self.kinds.named(name).is_none()).cloned().map(Notice::UnknownKind)
    }

    fn report(&self, scan: &Scan) -> OpenReport {
        let notices = scan.notices.iter().cloned().chain(self.unknown_kinds(&scan.state));
        let (generation, recovered, forks) =
            (scan.state.generation, scan.recovered, scan.forks.clone());
        OpenReport { generation, recovered, forks, notices: notices.collect() }
    }

    fn world(&self, lock: Lock, scan: Scan, graph: Graph) -> Result<World, StoreError> {
        let home = Home::InPlace(Box::new(writer::InPlace::new(self, lock, &scan)?));
        let shared = Shared::new(Arc::new(self.clone()), scan.state, graph, home);
        Ok(World::new(shared, Worker::on(Queue::on(self.disk.clone(), &self.disk.memory()))))
    }

    pub(crate) fn viewing(&self, state: State) -> View {
        View { options: Arc::new(self.clone()), state: Arc::new(state) }
    }
}

impl<Home> fmt::Debug for Options<Home> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").field("disk", &self.disk).finish_non_exhaustive()
    }
}
