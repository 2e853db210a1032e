//! Asking for saves, loads and new games.

use bevy_ecs::prelude::*;
use savestone_slots::{Details, Error, Header, Place, Slots};
use savestone_store::versions::check_not_ahead;

use crate::folder::{Queue, SaveFolder};
use crate::registry::SavedTypes;
use crate::request::{Request, SaveCall, SaveRequest, Source};

/// The resource through which a game saves and loads. Each save is answered by one
/// [`SaveOutcome`](crate::SaveOutcome), and each load by one [`LoadOutcome`](crate::LoadOutcome).
///
/// Requests take effect in order. A save holds the world as it is at the end of the frame. If a
/// load or a new game was asked for before it, it holds the end of the first frame in that world.
///
/// On `AppExit` the last frame waits for every request, and a failed save makes the exit an error.
/// When saves come faster than the disk writes, one that is still waiting gives way to the next
/// save of the same name, and is answered with that one's result.
///
/// # After a failed load
///
/// The world is still the one from before the load, which is often the empty world of a menu.
/// Saving it would make it the save that "Continue" loads. So the saves that were waiting behind
/// the load fail, waiting deletions and renamings are dropped, and autosaves stop. A later
/// [`save`](Self::save) fails too, unless the world has a persistent entity.
///
/// Autosaves start again after a successful load, [`new_game`](Self::new_game),
/// [`play_on`](Self::play_on), or a `save` that goes ahead.
///
/// [`Error::NotFound`] is milder, since no progress is at stake. The waiting requests still fail.
/// But later saves go ahead, and autosaves stop only if a named slot was missing, and only until
/// the world has a persistent entity.
#[derive(Resource, Debug)]
pub struct Saves {
    pub(crate) folder: SaveFolder,
    types: SavedTypes,
    /// `None` while the slots are being opened.
    pub(crate) opened: Option<Result<(), Error>>,
    /// Whether a request has started and has not been answered.
    pub(crate) has_running_jobs: bool,
    pub(crate) stop: Option<Stop>,
}

/// Why autosaves have stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The slot that was to be loaded has no save, and the world has no persistent entity yet.
    MissingSlot,
    FailedLoad,
}

impl Saves {
    /// Saves the world in `slot`, as [`Slots::save`] does.
    pub fn save(&mut self, slot: &str) {
        self.save_with(slot, Details::default());
    }

    /// [`save`](Self::save), with a title, summary or thumbnail for the load menu.
    pub fn save_with(&mut self, slot: &str, details: Details) {
        self.ask_to_save(slot, details, SaveCall::Save);
    }

    /// Saves even over a save from a later build, which stays in the slot's history. Ask the
    /// player first.
    pub fn overwrite(&mut self, slot: &str, details: Details) {
        self.ask_to_save(slot, details, SaveCall::Overwrite);
    }

    /// Adds an autosave to `series`, as at a checkpoint. [`Autosave`](crate::Autosave) does so on a
    /// timer.
    pub fn autosave(&mut self, series: &str, details: Details) {
        self.ask_to_save(series, details, SaveCall::Autosave);
    }

    /// Loads `slot`. The game runs on until it has been read and checked. Then the saved resources
    /// and persistent entities are replaced, between two frames.
    pub fn load(&mut self, slot: &str) {
        self.ask(Request::Load(Source::Slot(slot.to_owned())));
    }

    /// Loads the newest intact save of any slot: a "Continue" button.
    pub fn load_latest(&mut self) {
        self.ask(Request::Load(Source::Latest));
    }

    /// Loads one file of a slot's history, such as the other side of a fork that a load reported.
    pub fn load_from(&mut self, place: Place) {
        self.ask(Request::Load(Source::File(place)));
    }

    /// Starts a new game, between this frame and the next, with nothing left of the last one.
    ///
    /// Persistent and derived entities are despawned, even those that were spawned after this call.
    /// Each saved resource gets its default, the clocks start again, and kept data is dropped. Then
    /// the [`NewGame`](crate::NewGame) schedule runs, where the game spawns its first entities.
    ///
    /// The saves that follow belong to another playthrough, and push out none of the last one's.
    pub fn new_game(&mut self) {
        self.ask(Request::NewGame);
    }

    /// Goes on with the running game [after a failed load](Self#after-a-failed-load), so that it is
    /// autosaved again.
    pub fn play_on(&mut self) {
        self.stop = None;
    }

    /// Whether a [failed load](Self#after-a-failed-load) has stopped the autosaves.
    pub fn are_autosaves_stopped(&self) -> bool {
        self.stop.is_some()
    }

    /// Whether any request has yet to finish.
    pub fn is_busy(&self) -> bool {
        let queue = self.folder.queue.lock();
        self.has_running_jobs || queue.is_blocked || !queue.waiting.is_empty()
    }

    /// How [`SavestonePlugin::opening`](crate::SavestonePlugin::opening) has gone, or `None` while
    /// it is still under way. For slots that were open from the start it is `Some(Ok(()))`.
    pub fn opened(&self) -> Option<Result<(), &Error>> {
        self.opened.as_ref().map(|result| result.as_ref().copied())
    }

    /// The slots, for a menu to list, rename or delete. This waits for the saves that are being
    /// written. One that was asked for in this frame has not started yet, so it is not listed.
    pub fn slots(&self) -> &SaveFolder {
        self.folder.wait();
        &self.folder
    }

    /// Checks from a listed header alone that no component or resource is ahead of this build.
    ///
    /// # Errors
    /// [`Error::TooNew`], as a load or a save in that slot would give.
    pub fn check(&self, header: &Header) -> Result<(), Error> {
        Ok(check_not_ahead(&header.versions, &self.types.now().versions())?)
    }

    /// Starts no request until `opened` is set.
    pub(crate) fn new(slots: Slots, types: SavedTypes) -> Self {
        let folder = SaveFolder {
            slots: slots.with_rules(types.clone()),
            queue: <_>::default(),
            bundles: None,
        };
        Self { folder, types, opened: None, has_running_jobs: false, stop: None }
    }

    pub(crate) fn set_slots(&mut self, slots: Slots) {
        self.folder.slots = slots.with_rules(self.types.clone());
    }

    pub(crate) fn queue(&mut self) -> &mut Queue {
        self.folder.queue.get_mut()
    }

    fn ask_to_save(&mut self, name: &str, details: Details, call: SaveCall) {
        self.ask(Request::Save(SaveRequest { name: name.to_owned(), details, call }));
    }

    fn ask(&mut self, request: Request) {
        self.queue().waiting.push_back(request);
    }
}
