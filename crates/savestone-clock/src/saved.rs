//! A group of clocks as plain data, for any serde format.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use uuid::Uuid;

use crate::{ClockId, ClockState};

/// What [`ClockHost::save`](crate::ClockHost::save) returns: put it in your game's state.
///
/// It is written as a list in order of id, so the order of binding never shows in a save.
/// Reading takes any order, and refuses a repeated id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct SavedClocks(Vec<SavedClock>);

/// One clock in a save.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SavedClock {
    /// The clock's id when it was saved.
    pub id: ClockId,
    /// Its UUID, by which it is found if its id has changed since.
    pub persistent_id: Option<Uuid>,
    /// Its time, rate and pause.
    pub state: ClockState,
}

impl SavedClocks {
    /// The entries, in order of id.
    pub fn entries(&self) -> &[SavedClock] {
        &self.0
    }

    pub(crate) fn sorted(mut entries: Vec<SavedClock>) -> Self {
        entries.sort_by(|a, b| a.id.cmp(&b.id));
        Self(entries)
    }
}

impl<'de> Deserialize<'de> for SavedClocks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Self::sorted(Vec::deserialize(deserializer)?);
        match saved.0.array_windows().find(|[a, b]| a.id == b.id) {
            Some([a, _]) => Err(D::Error::custom(format_args!("clock `{}` is saved twice", a.id))),
            None => Ok(saved),
        }
    }
}
