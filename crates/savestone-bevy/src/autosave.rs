//! Saving on a timer.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use savestone_slots::Details;

use crate::saves::Saves;

/// Autosaves at an interval of real time, for as long as this resource exists.
///
/// Insert it when play starts and remove it in the menu, where an autosave of an empty world would
/// become the save that "Continue" loads. The interval starts again after each autosave, load and
/// new game. An autosave that falls due waits until no other save or load is going on, and none is
/// made [after a failed load](Saves#after-a-failed-load).
#[derive(Resource, Clone, Debug)]
pub struct Autosave {
    /// The slots are named `<series>-<number>`.
    pub series: String,
    /// The time between two autosaves.
    pub interval: Duration,
    /// What the load menu shows of the next one.
    pub details: Details,
    pub(crate) since: Option<Instant>,
}

impl Autosave {
    /// Autosaves in the series `autosave`.
    pub fn every(interval: Duration) -> Self {
        Self { series: "autosave".into(), interval, details: Details::default(), since: None }
    }
}

pub(crate) fn ask_when_due(autosave: Option<ResMut<Autosave>>, mut saves: ResMut<Saves>) {
    let Some(mut autosave) = autosave else { return };
    let autosave = autosave.bypass_change_detection();
    if saves.are_autosaves_stopped() {
        autosave.since = None;
        return;
    }
    let waited = autosave.since.get_or_insert_with(Instant::now).elapsed();
    if waited >= autosave.interval && !saves.is_busy() {
        saves.autosave(&autosave.series, autosave.details.clone());
        autosave.since = None;
    }
}
