//! Loading the saved games that are worlds.

use std::sync::Arc;

use savestone_slots::__private::{Replacing, Source, Target, WorldSlots};
use savestone_slots::{LoadReport, Role, SaveFile, Saved, Slots, Standing};
use savestone_store::Worker;
use savestone_store::versions::check_not_ahead;

use crate::graph::Graph;
use crate::state::State;
use crate::stored::FileId;
use crate::writer::{self, Home, parse_rescue};
use crate::{Damage, Details, Error, Header, Options, Pending, StoreError, View, World};

/// Marks the [`Options`] of [`World::in_slots`].
#[derive(Clone, Debug)]
pub struct InSlots(pub(crate) WorldSlots);

impl World {
    /// The worlds that are saved games in `slots`. They share the folder, the limits, the build
    /// label and the background thread with its other saves. To list, rename or delete them, use
    /// `slots` itself.
    pub fn in_slots<R>(slots: &Slots<R>) -> Options<InSlots> {
        let slots = WorldSlots::of(slots);
        let (disk, memory, limits, build) = slots.settings();
        Options::new(disk, &memory).with_limits(limits).with_build(build).kept(InSlots(slots))
    }
}

impl Options<InSlots> {
    /// An empty world, in a playthrough of its own. No saved game changes until it is saved.
    pub fn new_game(&self) -> World {
        let home = writer::InSlots::new(self.home.0.new_game(), None);
        self.world(State::empty(), Graph::default(), home)
    }

    /// Loads the saved game in `slot`, as [`Slots::load`] does a document. No chunk is read. To
    /// load in mid-play, put the new world in the old one's place: nothing of that one stays
    /// behind.
    ///
    /// # Errors
    /// As `Slots::load`, and [`StoreError::Missing`] if one of the world's files has not arrived.
    pub fn load(&self, slot: &str) -> Result<(World, LoadReport), Error> {
        self.load_source(Source::Slot(slot))
    }

    /// Continue: loads the world that was saved last, in any slot.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn load_latest(&self) -> Result<(World, LoadReport), Error> {
        self.load_source(Source::Latest)
    }

    /// Loads one file of a slot's [`history`](Slots::history), or the other side of a fork.
    ///
    /// # Errors
    /// As [`load`](Self::load). There is no fallback to another file.
    pub fn load_from(&self, slot: &str, standing: Standing) -> Result<(World, LoadReport), Error> {
        self.load_source(Source::File(slot, standing))
    }

    /// Loads the state that was last refused in `slot`. `repair` gets the world with the refused
    /// changes pending and unchecked, and they are then committed. The rescue file goes once the
    /// world has been saved.
    ///
    /// # Errors
    /// [`StoreError::NotFound`] if there is no rescue file, and those of `repair` and of the
    /// commit.
    pub fn load_rescue(
        &self,
        slot: &str,
        repair: impl FnOnce(&mut World) -> Result<(), Error>,
    ) -> Result<(World, LoadReport), Error> {
        let (mut world, report) = self.load_source(Source::LastRescue(slot))?;
        repair(&mut world)?;
        world.commit().map(|_| (world, report))
    }

    /// [`load`](Self::load) on another thread, after the saves that were handed in before it.
    pub fn load_in_background(&self, slot: &str) -> Pending<(World, LoadReport), Error> {
        let (options, slot) = (self.clone(), slot.to_owned());
        self.home.0.queue().submit(move || options.load(&slot))
    }

    /// [`load_latest`](Self::load_latest) on another thread.
    pub fn load_latest_in_background(&self) -> Pending<(World, LoadReport), Error> {
        let options = self.clone();
        self.home.0.queue().submit(move || options.load_latest())
    }

    /// Whether a listed save is a world at versions that this build understands.
    pub fn can_load(&self, header: &Header) -> bool {
        WorldSlots::reference(header).is_ok()
            && check_not_ahead(&header.versions, &self.kinds.versions()).is_ok()
    }

    /// Opens the saved game in `slot` for reading, as for a preview or a [`bundle`](View::bundle).
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn view(&self, slot: &str) -> Result<(View, LoadReport), Error> {
        let options = self.plain();
        let (_, state, report) = self.home.0.load(Source::Slot(slot), |it| open(&options, it))?;
        options.check(&state)?;
        Ok((options.viewing(state), report))
    }

    /// [`view`](Self::view) of exactly this file of the folder.
    ///
    /// # Errors
    /// As [`load_from`](Self::load_from).
    pub fn view_file(&self, file: &SaveFile) -> Result<View, Error> {
        let options = self.plain();
        let state = open(&options, file)?;
        options.check(&state).map(|_| options.viewing(state))
    }

    /// Makes a saved game in the new slot `slot` from any other world: a [`World::at`] folder, a
    /// bundle or another saved game. It starts a playthrough, and the other world stays as it is.
    ///
    /// # Errors
    /// [`StoreError::NameTaken`] if the slot has a save, and the errors of both disks.
    pub fn import(&self, slot: &str, world: &View) -> Result<Saved, Error> {
        self.home.0.queue().wait();
        world.copy_into(&self.home.0.new_game(), Target::Slot(slot, Replacing::Nothing))
    }

    /// Applies declarations that were written for [`World::at`], as the test kit's are.
    #[doc(hidden)]
    pub fn declared_by(self, declare: impl FnOnce(Options) -> Options) -> Self {
        declare(self.plain()).kept(self.home)
    }

    fn load_source(&self, source: Source<'_>) -> Result<(World, LoadReport), Error> {
        let options = self.plain();
        let (slots, (state, rescued), report) = self.home.0.load(source, |file| {
            let rescued = (file.header().role == Role::Rescue).then(|| file.json()).transpose()?;
            Ok((open(&options, file)?, rescued))
        })?;
        let graph = options.check(&state)?;
        let home = writer::InSlots::new(slots, Some(&report.slot));
        let Some(rescued) = rescued else { return Ok((self.world(state, graph, home), report)) };
        let mut world = self.world(state, graph, home.repairing());
        world.take_up(parse_rescue(&options, &rescued)?);
        Ok((world, report))
    }

    fn world(&self, state: State, graph: Graph, home: writer::InSlots) -> World {
        let shared = writer::Shared::new(Arc::new(self.plain()), state, graph, Home::InSlots(home));
        World::new(shared, Worker::on(self.home.0.queue().clone()))
    }
}

/// The world that a slot's `file` refers to.
fn open(options: &Options, file: &SaveFile) -> Result<State, StoreError> {
    let world = WorldSlots::reference(file.header())?;
    check_not_ahead(&file.header().versions, &options.kinds.versions())?;
    let last = world.files.last().ok_or(Damage::Malformed(savestone_store::Part::Header))?;
    let state = State::open(options, FileId::of_shared(*last, world.owner));
    let mut state = state.map_err(|(file, error)| match error {
        StoreError::NotFound => StoreError::Missing { file: file.name() },
        error => error,
    })?;
    let details = match file.details() {
        Err(StoreError::Damaged(_)) => Details::titled(&file.header().title),
        details => details?,
    };
    state.details = Some(Arc::new(details));
    state.slot_versions = Arc::new(file.header().versions.clone());
    Ok(state)
}
