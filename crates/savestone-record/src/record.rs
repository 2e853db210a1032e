//! The two contracts between a game and a store: [`Record`] and [`Rules`].

use std::sync::Arc;

use crate::Fault;
use crate::hook::Plain;

/// A saved type with a stable name and a version. `#[record]` from `savestone-migrate`
/// implements it, together with the version tag and the steps that it promises. Every record is
/// `Serialize + DeserializeOwned`.
#[diagnostic::on_unimplemented(note = "put `#[record(kind = \"…\")]` above the type's `#[derive]`")]
pub trait Record: Plain {
    /// The name under which the type is stored. It outlives any renaming of the type.
    const KIND: &'static str = Self::DESCRIPTOR.kind;
    /// The version that this build writes.
    const VERSION: u32 = Self::DESCRIPTOR.version;
    /// The oldest version that this build reads.
    const OLDEST: u32 = Self::DESCRIPTOR.oldest;
}

/// A record that can be handed to another thread to be saved: the record itself, or an [`Arc`] of
/// it that the game goes on sharing.
pub trait Snapshot: Send + 'static {
    /// The record's type.
    type Record: Record;

    /// The record.
    fn record(&self) -> &Self::Record;
}

impl<T: Record + Send + 'static> Snapshot for T {
    type Record = T;

    fn record(&self) -> &T {
        self
    }
}

impl<T: Record + Send + Sync + 'static> Snapshot for Arc<T> {
    type Record = T;

    fn record(&self) -> &T {
        self
    }
}

/// What the running build knows about a valid state: its content, such as item definitions, and its
/// invariants. None of this is saved. A game gives its rules to its slots or its world.
///
/// A load decodes, normalises and validates. A save validates, and then proves that it loads.
pub trait Rules<T> {
    /// Adjusts a freshly loaded state to this build's content, after the migration steps have run.
    /// It may rename ids, repair references between records, or clamp values. `loaded_version` is
    /// the version that the root had in the save.
    ///
    /// # Errors
    /// When the state cannot be adjusted. The load then changes nothing.
    fn normalise(&self, state: &mut T, loaded_version: u32) -> Result<(), Fault> {
        let _ = (state, loaded_version);
        Ok(())
    }

    /// Checks the state's invariants. By default there are none.
    ///
    /// # Errors
    /// The first invariant found broken.
    fn validate(&self, state: &T) -> Result<(), Fault> {
        let _ = state;
        Ok(())
    }

    /// The kind and version of each part of `state`, which a save lists in its header. This is for
    /// an engine plugin, such as `savestone-bevy`, whose parts are registered as the game starts,
    /// so that the root's version cannot cover them. A game raises its root's version instead.
    fn part_versions(&self, state: &T) -> Vec<(String, u32)> {
        let _ = state;
        Vec::new()
    }
}

/// The rules of a game that gives none: every state that decodes is valid.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoRules;

impl<T> Rules<T> for NoRules {}

impl<T, R: Rules<T> + ?Sized> Rules<T> for Arc<R> {
    fn normalise(&self, state: &mut T, loaded_version: u32) -> Result<(), Fault> {
        (**self).normalise(state, loaded_version)
    }

    fn validate(&self, state: &T) -> Result<(), Fault> {
        (**self).validate(state)
    }

    fn part_versions(&self, state: &T) -> Vec<(String, u32)> {
        (**self).part_versions(state)
    }
}
