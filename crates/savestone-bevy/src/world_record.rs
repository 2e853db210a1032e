//! A world as one record, and the checks that it passes at each save and load.

use std::fmt;

use bevy_ecs::prelude::*;
use savestone_record::{Fault, Rules};
use serde::{Deserialize, Serialize};

use crate::capture::Capture;
use crate::contents::Contents;
use crate::registry::SavedTypes;
use crate::restore::{Restoration, WorldReport};
use crate::stage::Staged;

/// Everything that is saved of a `World`: the root record of each save.
///
/// [`Saves`](crate::Saves) does all this in the background. Use it yourself to compare two worlds
/// with `savestone_record::diff`, or as the state of a `savestone-testkit` game.
///
/// ```
/// # use bevy_app::App;
/// # use savestone_bevy::{Persistent, SavestonePlugin, Slots, WorldRecord};
/// # let mut app = App::new();
/// # app.add_plugins(SavestonePlugin::new(Slots::on(savestone_disk::SimDisk::new())));
/// let checkpoint = WorldRecord::capture(app.world_mut())?;
/// let late = app.world_mut().spawn(Persistent).id();
/// checkpoint.restore(app.world_mut())?;
/// assert!(app.world().get_entity(late).is_err());
/// # Ok::<(), savestone_record::Fault>(())
/// ```
#[savestone_migrate::record(kind = "bevy-world")]
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct WorldRecord {
    contents: Contents,
    /// Why this must not replace a good save. It is still encoded, so that it reaches a rescue
    /// file.
    #[serde(skip)]
    refusal: Option<Fault>,
    /// What normalising has decoded, which leaves the main thread only the inserting.
    #[serde(skip)]
    staged: Option<Staged>,
}

impl WorldRecord {
    /// Captures and encodes `world`, which is not changed.
    ///
    /// # Errors
    /// When a value cannot be encoded, breaks its rules, or holds an `Entity` that is not remapped.
    ///
    /// # Panics
    /// If the world's app has no [`SavestonePlugin`](crate::SavestonePlugin).
    pub fn capture(world: &mut World) -> Result<Self, Fault> {
        let mut record = Self::encode(Capture::of(world).0)?;
        record.refusal.take().map_or(Ok(record), Err)
    }

    /// Replaces what is saved of `world` with this, as a load does.
    ///
    /// # Errors
    /// The first fault in the record. The world is then untouched.
    ///
    /// # Panics
    /// If the world's app has no [`SavestonePlugin`](crate::SavestonePlugin).
    pub fn restore(self, world: &mut World) -> Result<WorldReport, Fault> {
        let mut restoration = Restoration::new(self.into_staged(world.resource::<SavedTypes>())?);
        restoration.advance(world, || false);
        Ok(restoration.into_report())
    }

    pub(crate) fn into_staged(mut self, types: &SavedTypes) -> Result<Staged, Fault> {
        self.staged.take().map_or_else(|| Staged::of(&self.contents, types.now()), Ok)
    }

    pub(crate) fn encode(capture: Capture) -> Result<Self, Fault> {
        capture.encode().map(|(contents, refusal)| Self { contents, refusal, staged: None })
    }
}

impl Rules<WorldRecord> for SavedTypes {
    fn normalise(&self, record: &mut WorldRecord, _: u32) -> Result<(), Fault> {
        record.staged = Some(Staged::of(&record.contents, self.now())?);
        Ok(())
    }

    fn validate(&self, record: &WorldRecord) -> Result<(), Fault> {
        record.refusal.clone().map_or(Ok(()), Err)
    }

    fn part_versions(&self, record: &WorldRecord) -> Vec<(String, u32)> {
        record.contents.versions.clone().into_iter().collect()
    }
}

impl fmt::Debug for WorldRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldRecord")
            .field("versions", &self.contents.versions)
            .finish_non_exhaustive()
    }
}
