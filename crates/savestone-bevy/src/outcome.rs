//! The messages that say how a save or a load went.

use bevy_ecs::prelude::*;
use savestone_clock::SaveWarning;
use savestone_slots::{Error, LoadReport, Saved};

use crate::restore::WorldReport;

/// Written once for each save, when it is durable or has failed. A failure is also logged.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct SaveOutcome {
    /// The slot that was asked for, or the series of an autosave.
    pub name: String,
    /// As [`Slots::save`](crate::Slots::save) gives it.
    pub result: Result<Saved, Error>,
    /// Clocks that a later load may not find again.
    pub clock_warnings: Vec<SaveWarning>,
}

/// Written once for each load, at the start of the first frame in the loaded world. After a
/// failure, which is also logged, the world is untouched and
/// [autosaves have stopped](crate::Saves#after-a-failed-load).
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct LoadOutcome {
    /// The slot that was asked for, or `None` for the latest.
    pub slot: Option<String>,
    /// The errors are those of [`Slots::load`](crate::Slots::load).
    pub result: Result<Loaded, Error>,
}

/// A load that has replaced the world.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The file that was loaded. Tell the player when `recovered` is set, or there are `forks`.
    pub file: LoadReport,
    /// What was in it.
    pub world: WorldReport,
}
