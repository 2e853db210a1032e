//! What a load tells the game, in the same words for slots and worlds. `Place` is how each of those
//! names one stored save.

use std::fmt::{self, Display};

use crate::{Damage, Lineage};

/// Why an older copy was loaded. Tell the player: they have lost some progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recovered<Place> {
    /// What was loaded.
    pub from: Place,
    /// What is wrong with the latest save, which is kept. `None` if it is missing: the game stopped
    /// while replacing it, or a cloud drive has not brought all of it.
    pub damage: Option<Damage>,
}

/// Progress that the loaded game does not include. It stays in the folder. Ask the player which
/// side they want.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fork<Place> {
    /// The last save of the other side.
    pub place: Place,
    /// Its title.
    pub title: String,
    /// Its writer, its depth and its time.
    pub lineage: Lineage,
    /// How the sides came apart.
    pub cause: ForkCause,
}

/// How the two sides of a [`Fork`] came apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ForkCause {
    /// Each was played on from an earlier save, as happens on two machines that are offline.
    PlayedApart,
    /// Somebody has pasted an older copy into the folder. In a slot, that copy was loaded and the
    /// other side is the newer save. In a world, the newer generation was opened and the other side
    /// is the copy.
    PastedCopy,
}

impl<Place> Recovered<Place> {
    #[doc(hidden)]
    pub fn new(from: Place, damage: Option<Damage>) -> Self {
        Self { from, damage }
    }
}

impl<Place> Fork<Place> {
    #[doc(hidden)]
    pub fn new(place: Place, title: String, lineage: Lineage, cause: ForkCause) -> Self {
        Self { place, title, lineage, cause }
    }
}

impl<Place: Display> Display for Recovered<Place> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "recovered {}, since the latest save ", self.from)?;
        match self.damage {
            Some(damage) => write!(f, "is damaged: {damage}"),
            None => f.write_str("was interrupted or has not arrived"),
        }
    }
}

impl<Place: Display> Display for Fork<Place> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.cause {
            ForkCause::PlayedApart => "the game has forked",
            ForkCause::PastedCopy => "an older copy has been pasted in",
        };
        write!(f, "{what}: the other side is {}", self.place)
    }
}
