//! What a game can ask for.

use std::fmt;

use savestone_slots::{Details, Error, Place, Slots};

use crate::registry::SavedTypes;

#[derive(Debug)]
pub(crate) enum Request {
    Save(SaveRequest),
    Load(Source),
    NewGame,
    /// A deletion or a renaming that has to wait for the requests before it.
    Change(Change),
}

#[derive(Debug)]
pub(crate) struct SaveRequest {
    /// The slot, or the series of an autosave.
    pub(crate) name: String,
    pub(crate) details: Details,
    pub(crate) call: SaveCall,
}

/// Which call of [`Slots`] a save is made by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SaveCall {
    Save,
    Overwrite,
    Autosave,
}

/// Which save to load.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Latest,
    Slot(String),
    File(Place),
}

impl Source {
    pub(crate) fn slot(&self) -> Option<&str> {
        match self {
            Self::Latest => None,
            Self::Slot(slot) | Self::File(Place { slot, .. }) => Some(slot),
        }
    }
}

/// Work on the slots, for the background thread.
pub(crate) type Work<T> = Box<dyn FnOnce(&Slots<SavedTypes>) -> Result<T, Error> + Send>;

pub(crate) struct Change(pub(crate) Work<()>);

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Change").finish_non_exhaustive()
    }
}

/// The error for a write that the plugin holds back.
pub(crate) fn held_back(reason: &'static str) -> Error {
    Error::Unwritable(std::io::Error::other(reason))
}
