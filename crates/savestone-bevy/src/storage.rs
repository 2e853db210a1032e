//! How a world becomes a saved game in the slots, and comes back.

use bevy_ecs::prelude::*;
use savestone_slots::{Error, LoadReport, Saved};

use crate::capture::Capture;
use crate::folder::SaveFolder;
use crate::registry::SavedTypes;
use crate::request::{SaveCall, SaveRequest, Source, Work};
use crate::stage::Staged;
use crate::world_record::WorldRecord;

/// The form that a game's saves take. Each method runs on the main thread, and leaves what is slow
/// to the [`Work`] that it returns.
pub(crate) trait Storage: Send + Sync {
    /// Called once, when the slots are open.
    fn open(&self, _world: &mut World, _folder: &mut SaveFolder) {}

    fn save(&self, world: &mut World, capture: Capture, request: SaveRequest) -> Work<Saved>;

    fn load(&self, world: &World, source: Source) -> Work<(Staged, LoadReport)>;

    /// Adds to an empty world whatever else a new game starts with.
    fn new_game(&self, _world: &World, _staged: &mut Staged) {}
}

/// Each saved game is one [`WorldRecord`] in one file.
pub(crate) struct Documents;

impl Storage for Documents {
    fn save(&self, _: &mut World, capture: Capture, request: SaveRequest) -> Work<Saved> {
        let SaveRequest { name, details, call } = request;
        Box::new(move |slots| {
            let record = WorldRecord::encode(capture);
            let record = record.map_err(|fault| Error::Refused { fault, rescue: None })?;
            match call {
                SaveCall::Save => slots.save_with(&name, &record, &details),
                SaveCall::Overwrite => slots.overwrite(&name, &record, &details),
                SaveCall::Autosave => slots.autosave(&name, &record, &details),
            }
        })
    }

    fn load(&self, world: &World, source: Source) -> Work<(Staged, LoadReport)> {
        let types = world.resource::<SavedTypes>().clone();
        Box::new(move |slots| {
            let (record, report): (WorldRecord, _) = match source {
                Source::Latest => slots.load_latest(),
                Source::Slot(slot) => slots.load(&slot),
                Source::File(place) => slots.load_from(&place.slot, place.standing),
            }?;
            Ok((record.into_staged(&types)?, report))
        })
    }
}
