//! Asking for saves and loads, and seeing them through in order.

use std::collections::VecDeque;

use bevy_app::AppExit;
use bevy_ecs::prelude::*;
use savestone_clock::SaveWarning;
use savestone_slots::{Details, Error, Header, LoadReport, Pending, Place, Saved, Slots, Standing};
use savestone_store::versions::check_not_ahead;

use crate::capture::Capture;
use crate::stage::Staged;
use crate::{Autosave, LoadOutcome, Loaded, SaveOutcome, SavedTypes, WorldRecord, restore};

/// The resource through which a game saves and loads. Each request is answered by one
/// [`SaveOutcome`] or [`LoadOutcome`].
///
/// Requests take effect in order. A save holds the world as it is at the end of the frame, or, if a
/// load was asked for before it, at the end of the first frame after that load. On `AppExit` the
/// last frame waits for all of them, and a failed save makes the exit an error. When saves come faster
/// than the disk writes, one that is still waiting gives way to the next of its kind and name, and is
/// answered with that one's result.
#[derive(Resource, Debug)]
pub struct Saves {
    slots: Slots<SavedTypes>,
    types: SavedTypes,
    asked: VecDeque<Request>,
    running: VecDeque<Job>,
}

/// Which call of [`Slots`] a save is made by.
#[derive(Clone, Copy, Debug)]
enum SaveCall {
    Save,
    Overwrite,
    Autosave,
}

#[derive(Debug)]
enum Request {
    Save { name: String, details: Details, call: SaveCall },
    Load { slot: Option<String>, standing: Option<Standing> },
    NewGame,
}

#[derive(Debug)]
enum Job {
    Save { name: String, clock_warnings: Vec<SaveWarning>, pending: Pending<Saved> },
    Load { slot: Option<String>, pending: Pending<(Staged, LoadReport)> },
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

    /// Adds an autosave to `series`, as at a checkpoint. [`Autosave`] does so on a timer.
    pub fn autosave(&mut self, series: &str, details: Details) {
        self.ask_to_save(series, details, SaveCall::Autosave);
    }

    /// Loads `slot`. The game runs on until it has been read and checked. Then the saved resources
    /// and persistent entities are replaced, between two frames.
    pub fn load(&mut self, slot: &str) {
        self.asked.push_back(Request::Load { slot: Some(slot.to_owned()), standing: None });
    }

    /// Loads the newest intact save of any slot: a "Continue" button.
    pub fn load_latest(&mut self) {
        self.asked.push_back(Request::Load { slot: None, standing: None });
    }

    /// Loads one file of a slot's history, such as the other side of a fork that a load reported.
    pub fn load_from(&mut self, place: Place) {
        self.asked
            .push_back(Request::Load { slot: Some(place.slot), standing: Some(place.standing) });
    }

    /// Starts another playthrough, as [`Slots::new_game`] does. It changes nothing in the world, and
    /// is not answered by a message.
    pub fn new_game(&mut self) {
        self.asked.push_back(Request::NewGame);
    }

    /// Whether any request has yet to be answered.
    pub fn is_busy(&self) -> bool {
        !self.asked.is_empty() || !self.running.is_empty()
    }

    /// The slots, for a menu to list, delete or restore. It first waits for the background work.
    pub fn slots(&self) -> &Slots<SavedTypes> {
        self.slots.wait();
        &self.slots
    }

    /// Checks from a listed header alone that no component or resource is ahead of this build.
    ///
    /// # Errors
    /// [`Error::TooNew`], as a load or a save in that slot would give.
    pub fn check(&self, header: &Header) -> Result<(), Error> {
        Ok(check_not_ahead(&header.versions, &self.types.now().versions())?)
    }

    pub(crate) fn new(slots: Slots, types: SavedTypes) -> Self {
        let (asked, running) = Default::default();
        Self { slots: slots.with_rules(types.clone()), types, asked, running }
    }

    fn ask_to_save(&mut self, name: &str, details: Details, call: SaveCall) {
        self.asked.push_back(Request::Save { name: name.to_owned(), details, call });
    }

    /// Nothing starts behind a load, or a save would hold the world that the player has left.
    fn next_request(&mut self) -> Option<Request> {
        let is_loading = matches!(self.running.back(), Some(Job::Load { .. }));
        self.asked.pop_front_if(|_| !is_loading)
    }
}

pub(crate) fn end_frame(world: &mut World) {
    start_requests(world);
    if world.get_resource::<Messages<AppExit>>().is_some_and(|exits| !exits.is_empty()) {
        let mut outcomes = world.resource::<Messages<SaveOutcome>>().get_cursor_current();
        while world.resource::<Saves>().is_busy() {
            world.resource::<Saves>().slots.wait();
            settle_finished(world);
            start_requests(world);
        }
        if outcomes.read(world.resource()).any(|outcome| outcome.result.is_err()) {
            world.write_message(AppExit::error());
        }
    }
}

fn start_requests(world: &mut World) {
    while let Some(request) = saves(world).next_request() {
        let job = match request {
            Request::Save { name, details, call } => {
                let ((capture, clock_warnings), slot) = (Capture::of(world), name.clone());
                let target = format!("{call:?} {name}");
                let pending = saves(world).slots.save_in_background_by(&target, move |slots| {
                    let record =
                        capture.encode().map_err(|fault| Error::Refused { fault, rescue: None })?;
                    match call {
                        SaveCall::Save => slots.save_with(&slot, &record, &details),
                        SaveCall::Overwrite => slots.overwrite(&slot, &record, &details),
                        SaveCall::Autosave => slots.autosave(&slot, &record, &details),
                    }
                });
                Job::Save { name, clock_warnings, pending }
            }
            Request::NewGame => {
                drop(saves(world).slots.in_background(|slots| {
                    slots.new_game::<WorldRecord>();
                    Ok(())
                }));
                continue;
            }
            Request::Load { slot, standing } => {
                let (asked, types) = (slot.clone(), saves(world).types.clone());
                let pending = saves(world).slots.in_background(move |slots| {
                    let (record, report): (WorldRecord, _) = match (asked, standing) {
                        (Some(slot), Some(standing)) => slots.load_from(&slot, standing),
                        (Some(slot), None) => slots.load(&slot),
                        (None, _) => slots.load_latest(),
                    }?;
                    Ok((record.into_staged(&types)?, report))
                });
                Job::Load { slot, pending }
            }
        };
        saves(world).running.push_back(job);
    }
}

/// Answers the finished jobs, in order, and applies a load.
pub(crate) fn settle_finished(world: &mut World) {
    loop {
        match saves(world).running.front_mut() {
            None => return,
            Some(Job::Save { name, clock_warnings, pending }) => {
                let Some(result) = pending.poll() else { return };
                let (name, clock_warnings) = (std::mem::take(name), std::mem::take(clock_warnings));
                let result = result.inspect_err(|error| log::error!("saving failed: {error}"));
                world.write_message(SaveOutcome { name, result, clock_warnings });
            }
            Some(Job::Load { slot, pending }) => {
                let Some(result) = pending.poll() else { return };
                let slot = slot.take();
                let result = result.inspect_err(|error| log::error!("loading failed: {error}"));
                let result = result.map(|(staged, file)| {
                    if let Some(mut autosave) = world.get_resource_mut::<Autosave>() {
                        autosave.since = None;
                    }
                    Loaded { file, world: restore::apply(staged, world) }
                });
                world.write_message(LoadOutcome { slot, result });
            }
        }
        saves(world).running.pop_front();
    }
}

fn saves(world: &mut World) -> &mut Saves {
    world.resource_mut::<Saves>().into_inner()
}
