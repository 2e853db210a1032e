//! The versions of a save's parts, kept in its header to tell whether it is ahead of this build.

use savestone_record::{Fault, Opaque};
use savestone_slots::{Details, Header};
use serde::{Deserialize, Serialize};

use crate::part::Versions;

/// What the plugin puts in the summary of each save's header, for a load menu.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The summary that the game gave in its [`Details`].
    pub game: Option<Opaque>,
    pub(crate) versions: Versions,
}

impl Summary {
    /// Reads a header's summary. It is empty if the plugin did not write the save.
    pub fn of(header: &Header) -> Self {
        Self::read(header.summary.as_ref())
    }

    fn read(summary: Option<&Opaque>) -> Self {
        summary.and_then(|summary| summary.decode().ok()).unwrap_or_default()
    }

    pub(crate) fn added_to(mut details: Details, versions: &Versions) -> Result<Details, Fault> {
        let summary = Self { game: details.summary.take(), versions: versions.clone() };
        details.with_summary(&summary)
    }
}

/// Checks that no part that both have is at a higher version in `stored`.
pub(crate) fn check_not_ahead(stored: &Versions, own: &Versions) -> Result<(), Fault> {
    own.iter().try_for_each(|(kind, &newest)| {
        savestone_store::pipeline::admit((None, stored.get(kind).copied()), kind, newest)
    })
}

/// The plugin's [`PartCheck`](savestone_slots::PartCheck). A save is kept if the new one has
/// migrated or lacks any of its parts, under the sum of its versions, which tells most builds apart.
pub(crate) fn check_parts(stored: &Header, new: &Details) -> Result<Option<u32>, Fault> {
    let (stored, new) =
        (Summary::of(stored).versions, Summary::read(new.summary.as_ref()).versions);
    check_not_ahead(&stored, &new)?;
    let has_changed = stored.iter().any(|(kind, version)| new.get(kind) != Some(version));
    Ok(has_changed.then(|| stored.values().fold(0, |sum: u32, &it| sum.saturating_add(it))))
}
