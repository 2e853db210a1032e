//! Opening a world that has its folder to itself, to write it or to read it.

use std::sync::Arc;

use savestone_disk::Lock;
use savestone_record::{Fault, FaultKind};
use savestone_store::__private::Queue;
use savestone_store::Worker;
use savestone_store::versions::check_not_ahead;

use crate::graph::Graph;
use crate::scan::{self, Generations, Listing, Scan};
use crate::state::State;
use crate::stored::{Manifest, Opened, Pointer};
use crate::writer::{self, Home, Shared};
use crate::{
    Error, Generation, GenerationInfo, Notice, OpenReport, Options, StoreError, View, World,
};

impl Options {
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
        // A tool such as the command line declares no kinds, and is not told that each is unknown.
        let stored = state.manifest.versions.keys().filter(|_| !self.kinds.is_empty());
        let known = self.kinds.versions();
        stored.filter(move |name| !known.contains_key(*name)).cloned().map(Notice::UnknownKind)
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
