//! Seeing the requests through in order: starting them, polling them and answering them.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use savestone_clock::SaveWarning;
use savestone_slots::{Error, LoadReport, Pending, Saved, Slots};

use crate::autosave::Autosave;
use crate::capture::Capture;
use crate::ids::count_persistent;
use crate::opening;
use crate::outcome::{LoadOutcome, Loaded, SaveOutcome};
use crate::registry::SavedTypes;
use crate::request::{Change, Request, SaveCall, SaveRequest, Source, held_back};
use crate::restore::Restoration;
use crate::saves::{Saves, Stop};
use crate::stage::Staged;
use crate::storage::Storage;
use crate::world_record::WorldRecord;

/// The schedule that runs once for each [`Saves::new_game`], when the last game is gone and before
/// any other system runs. Spawn the new game's entities here.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct NewGame;

/// The work that has started and has not been answered.
#[derive(Resource)]
pub(crate) struct Runner {
    storage: Box<dyn Storage>,
    /// The background work, oldest first.
    jobs: VecDeque<Job>,
    replacement: Option<Replacement>,
    /// The messages that have yet to be written.
    saved: Vec<SaveOutcome>,
    loaded: Vec<LoadOutcome>,
}

enum Job {
    Save { name: String, clock_warnings: Vec<SaveWarning>, pending: Pending<Saved> },
    Load { slot: Option<String>, pending: Pending<(Staged, LoadReport)> },
    Change(Pending<()>),
}

/// A world that is ready to take the running one's place, or is partly in it.
struct Replacement {
    restoration: Restoration,
    /// The slot that was asked for and the file that was read, or `None` for a new game.
    load: Option<(Option<String>, LoadReport)>,
}

impl Runner {
    pub(crate) fn new(storage: Box<dyn Storage>) -> Self {
        let (jobs, replacement, saved, loaded) = Default::default();
        Self { storage, jobs, replacement, saved, loaded }
    }

    /// Lets the requests start. If the slots did not open, each of them fails.
    pub(crate) fn open(&mut self, world: &mut World, result: Result<Slots, Error>) {
        let (slots, opened) = match result {
            Ok(slots) => (slots, Ok(())),
            Err(error) => {
                log::error!("the saves did not open: {error}");
                (opening::unavailable(format!("the saves did not open: {error}")), Err(error))
            }
        };
        world.resource_scope(|world, mut saves: Mut<Saves>| {
            saves.set_slots(slots);
            saves.opened = Some(opened);
            self.storage.open(world, &mut saves.folder);
        });
    }

    /// Starts every waiting request that may start. Gives whether there was one.
    pub(crate) fn start_requests(&mut self, world: &mut World) -> bool {
        end_stop_once_play_has_begun(world);
        let mut has_started = false;
        while let Some(request) = next_request(world) {
            has_started = true;
            match request {
                Request::Save(request) => self.start_save(world, request),
                Request::Load(source) => self.start_load(world, source),
                Request::NewGame => self.start_new_game(world),
                Request::Change(Change(work)) => {
                    self.jobs.push_back(Job::Change(saves(world).folder.in_background(work)));
                }
            }
            saves(world).has_running_jobs = true;
        }
        has_started
    }

    /// Takes the results of the finished jobs, in order. It never waits for one.
    pub(crate) fn poll_jobs(&mut self, world: &mut World) {
        while let Some(job) = self.jobs.front_mut() {
            match job {
                Job::Save { name, clock_warnings, pending } => {
                    let Some(result) = pending.poll() else { return };
                    let (name, warnings) = (std::mem::take(name), std::mem::take(clock_warnings));
                    self.answer_save(name, result, warnings);
                }
                Job::Load { slot, pending } => {
                    let Some(result) = pending.poll() else { return };
                    let slot = slot.take();
                    match result {
                        Ok((staged, file)) => self.replace_with(staged, Some((slot, file))),
                        Err(error) => self.fail_load(world, slot, error),
                    }
                }
                Job::Change(pending) => match pending.poll() {
                    None => return,
                    Some(Ok(())) => {}
                    Some(Err(error)) => log::error!("deleting or renaming a save failed: {error}"),
                },
            }
            self.jobs.pop_front();
        }
    }

    /// Whether a load or a new game is ready for [`replace_world`](Self::replace_world).
    pub(crate) fn has_replacement(&self) -> bool {
        self.replacement.is_some()
    }

    /// Goes on replacing the world, until that is done or `should_pause` says so.
    pub(crate) fn replace_world(&mut self, world: &mut World, should_pause: impl Fn() -> bool) {
        let done = self.replacement.take_if(|it| it.restoration.advance(world, should_pause));
        let Some(Replacement { restoration, load }) = done else { return };
        if let Some(mut autosave) = world.get_resource_mut::<Autosave>() {
            autosave.since = None;
        }
        saves(world).stop = None;
        saves(world).queue().is_blocked = false;
        match load {
            Some((slot, file)) => {
                let result = Ok(Loaded { file, world: restoration.into_report() });
                self.loaded.push(LoadOutcome { slot, result });
            }
            // A game that has added no system to the schedule does not have it.
            None => drop(world.try_run_schedule(NewGame)),
        }
    }

    /// Writes the outcomes that are known.
    pub(crate) fn write_messages(&mut self, world: &mut World) {
        for outcome in self.saved.drain(..) {
            world.write_message(outcome);
        }
        for outcome in self.loaded.drain(..) {
            world.write_message(outcome);
        }
        if self.jobs.is_empty() && world.resource::<Saves>().has_running_jobs {
            saves(world).has_running_jobs = false;
        }
    }

    fn start_save(&mut self, world: &mut World, request: SaveRequest) {
        let name = request.name.clone();
        let is_held_back = match (saves(world).stop, request.call) {
            (Some(_), SaveCall::Autosave) => true,
            (Some(Stop::FailedLoad), _) => count_persistent(world) == 0,
            (Some(Stop::MissingSlot) | None, _) => false,
        };
        if is_held_back {
            let reason = "a load has failed, and no game has been loaded or started since";
            return self.refuse_save(world, name, reason);
        }
        saves(world).stop = None;
        let target = format!("{:?} {name}", request.call);
        let (capture, clock_warnings) = Capture::of(world);
        let work = self.storage.save(world, capture, request);
        let pending = saves(world).folder.save_in_background_by(&target, work);
        self.jobs.push_back(Job::Save { name, clock_warnings, pending });
    }

    fn start_load(&mut self, world: &mut World, source: Source) {
        let slot = source.slot().map(str::to_owned);
        let work = self.storage.load(world, source);
        self.jobs.push_back(Job::Load { slot, pending: saves(world).folder.in_background(work) });
        saves(world).queue().is_blocked = true;
    }

    /// The world is replaced in the next frame, without waiting for the saves before it.
    fn start_new_game(&mut self, world: &mut World) {
        self.jobs.push_back(Job::Change(saves(world).folder.in_background(|slots| {
            slots.new_game::<WorldRecord>();
            Ok(())
        })));
        let mut staged = Staged::new_game(world.resource::<SavedTypes>().now());
        self.storage.new_game(world, &mut staged);
        self.replace_with(staged, None);
        saves(world).queue().is_blocked = true;
    }

    fn replace_with(&mut self, staged: Staged, load: Option<(Option<String>, LoadReport)>) {
        self.replacement = Some(Replacement { restoration: Restoration::new(staged), load });
    }

    /// Stops the autosaves, and gives up the requests that were meant for the loaded game.
    fn fail_load(&mut self, world: &mut World, slot: Option<String>, error: Error) {
        log::error!("loading failed: {error}");
        let state = saves(world);
        state.stop = match (&error, &slot) {
            (Error::NotFound, None) => state.stop,
            (Error::NotFound, Some(_)) => state.stop.or(Some(Stop::MissingSlot)),
            _ => Some(Stop::FailedLoad),
        };
        state.queue().is_blocked = false;
        end_stop_once_play_has_begun(world);
        self.loaded.push(LoadOutcome { slot, result: Err(error) });

        let depends_on_load =
            |request: &mut Request| matches!(request, Request::Save(_) | Request::Change(_));
        while let Some(request) = saves(world).queue().waiting.pop_front_if(depends_on_load) {
            match request {
                Request::Save(save) => {
                    self.refuse_save(world, save.name, "the load that came before it has failed");
                }
                _ => log::error!("a save was not deleted or renamed, since a load has failed"),
            }
        }
    }

    /// The refusal takes its turn among the jobs, so that saves are answered in order.
    fn refuse_save(&mut self, world: &mut World, name: String, reason: &'static str) {
        let pending = saves(world).folder.in_background(move |_| Err(held_back(reason)));
        self.jobs.push_back(Job::Save { name, clock_warnings: Vec::new(), pending });
    }

    fn answer_save(
        &mut self,
        name: String,
        result: Result<Saved, Error>,
        clock_warnings: Vec<SaveWarning>,
    ) {
        let result = result.inspect_err(|error| log::error!("saving failed: {error}"));
        self.saved.push(SaveOutcome { name, result, clock_warnings });
    }
}

/// A game whose slot was missing has started afresh as soon as it has spawned something to save.
fn end_stop_once_play_has_begun(world: &mut World) {
    if world.resource::<Saves>().stop == Some(Stop::MissingSlot) && count_persistent(world) > 0 {
        saves(world).stop = None;
    }
}

fn next_request(world: &World) -> Option<Request> {
    let saves = world.resource::<Saves>();
    let mut queue = saves.folder.queue.lock();
    let may_start = saves.opened.is_some() && !queue.is_blocked;
    queue.waiting.pop_front_if(|_| may_start)
}

fn saves(world: &mut World) -> &mut Saves {
    world.resource_mut::<Saves>().into_inner()
}
