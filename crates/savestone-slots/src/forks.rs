//! Finding the progress that a loaded save does not include.

use std::fmt::{self, Display};

use savestone_store::lineage::{Ancestry, tips};

use crate::latest::lost_header;
use crate::listing::Listing;
use crate::slot::{Slot, StoredFile};
use crate::standing::Suffix;
use crate::{ForkCause, Header, Lineage, Standing};

/// Progress that a loaded game does not include. Load its `place` with
/// [`load_from`](crate::Slots::load_from) to take that side instead.
pub type Fork = savestone_store::Fork<Place>;

/// Where one save is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its slot.
    pub slot: String,
    /// Which of that slot's files it is.
    pub standing: Standing,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slot = self.slot.escape_debug();
        match self.standing {
            Standing::Current => write!(f, "`{slot}`"),
            standing => write!(f, "{standing} in `{slot}`"),
        }
    }
}

impl Listing<'_> {
    /// The forks to report when `loaded` is loaded as a `kind` from `slot`, and the ancestry of the
    /// game that goes on from it, in which they are acknowledged.
    pub(crate) fn continuing(
        &self,
        slot: &Slot<'_>,
        loaded: &Header,
        kind: &str,
    ) -> (Vec<Fork>, Ancestry) {
        let (loaded, present) = (&loaded.lineage, self.lineages(Some(kind)));
        let highest_stamp =
            self.headers().map(|it| it.lineage.id.stamp).fold(loaded.id.stamp, u64::max);
        let mut ancestry = Ancestry::continuing(loaded, &present)
            .loaded_from(loaded.id)
            .having_seen(highest_stamp);
        // An old copy that is pasted over a slot may hide the saves of another playthrough. The
        // newest of those is reported as a fork too.
        let was_current =
            slot.current().and_then(|it| it.header().ok()).is_some_and(|it| it.lineage == *loaded);
        // Copies of the backup are left out, since such a save may never have been the slot's
        // latest.
        let is_a_copy = |file: &StoredFile<'_>| matches!(file.suffix, Suffix::BackupCopy(_));
        let history = slot.fallbacks().filter(|file| !is_a_copy(file));
        let history = history.filter_map(|file| Some(file.save_of_kind(Some(kind))?.lineage.id));
        let hidden_here = history.max().filter(|_| was_current);
        let mut sides = Vec::new();
        for other in self.slots.values() {
            for file in &other.files {
                let Some(header) = file.save_of_kind(Some(kind)) else { continue };
                let side = &header.lineage;
                let is_related =
                    side.playthrough == loaded.playthrough || Some(side.id) == hidden_here;
                let cause = if side.is_unreported_fork_of(loaded, &present) {
                    ForkCause::PlayedApart
                } else if is_related
                    && !is_a_copy(file)
                    && self.is_hidden_by_a_pasted_copy(other, side, loaded, &present)
                {
                    ForkCause::PastedCopy
                } else {
                    continue;
                };
                if side.playthrough == loaded.playthrough || side.is_format_1() {
                    ancestry.acknowledge(side);
                }
                // The history of a slot that the player has deleted is not reported as a fork.
                if other.exists().unwrap_or(true) {
                    sides.push((other, file, header, cause));
                }
            }
        }
        // Of several copies of one save, a slot's own file is the handiest to offer.
        sides.sort_by_key(|(_, file, ..)| file.suffix.is_fallback());
        let report = |(slot, file, header, cause): (&Slot<'_>, &StoredFile<'_>, &Header, _)| {
            let place = Place { slot: self.name_of(slot), standing: slot.standing(file) };
            Fork::new(place, header.title.clone(), header.lineage.clone(), cause)
        };
        (
            tips(sides, |(_, _, header, _)| &header.lineage).into_iter().map(report).collect(),
            ancestry,
        )
    }

    /// Whether `save`, in the history of `slot`, is later than both that slot's own file and
    /// `loaded`, and the player has not been told. Saving never leaves a slot like that, so
    /// somebody has pasted in an older copy.
    fn is_hidden_by_a_pasted_copy(
        &self,
        slot: &Slot<'_>,
        save: &Lineage,
        loaded: &Lineage,
        present: &[&Lineage],
    ) -> bool {
        let current = |slot: &Slot<'_>| {
            let header = slot.current()?.header().ok().filter(|it| lost_header(it).is_none())?;
            Some(header.lineage.clone())
        };
        // In a conflict, a sync service keeps another machine's save under the slot's name, and
        // shows this machine's as a slot with a new name. That is not a pasted copy.
        let is_a_conflict = |kept: &Lineage| {
            kept.id.writer != save.id.writer
                && self.slots.values().filter_map(current).any(|it| it.follows(save))
        };
        loaded.id < save.id
            && current(slot).is_some_and(|kept| kept.id < save.id && !is_a_conflict(&kept))
            && !present.iter().any(|later| later.acknowledges(save))
    }
}
