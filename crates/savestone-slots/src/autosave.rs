//! Autosaves: each is a new slot, and those that it pushes out go once it is durable.

use savestone_record::{Record, Rules};
use savestone_store::Payload;
use savestone_store::lineage::Ancestry;
use savestone_store::pack::FullLabel;
use savestone_store::retention::Policy;

use crate::listing::Listing;
use crate::replace::{is_at_the_same_versions, retain};
use crate::save::Target;
use crate::slot::{Slot, StoredFile, is_sound};
use crate::standing::Suffix;
use crate::store::Store;
use crate::{Details, Error, Header, Lineage, Role, Saved, Slots, name};

impl<R> Slots<R> {
    /// Saves `state` in a new slot named `<series>-<id>`, and then removes this playthrough's older
    /// autosaves in that series, down to the newest three intact ones.
    ///
    /// If the state is that of the last autosave, nothing is written and that one is returned. With
    /// a new title or summary, or a thumbnail where it had none, the new autosave takes that one's
    /// place and pushes out no other. So an idle game keeps its earlier states.
    ///
    /// Rotation also keeps the autosave that this play was loaded from, the playthrough's deepest,
    /// and the last of each earlier version. It leaves alone those of other playthroughs and of the
    /// other side of a fork, up to ten such lines; any that is damaged, unreadable or from a later
    /// build; and one that the player has saved over or renamed.
    ///
    /// # Errors
    /// As [`save`](Self::save). After any error nothing is removed. A refused state is rescued
    /// under the name `series`.
    pub fn autosave<T: Record>(
        &self,
        series: &str,
        state: &T,
        details: &Details,
    ) -> Result<Saved, Error>
    where
        R: Rules<T>,
    {
        self.in_order().save(Target::Series(series), state, details, &*self.rules)
    }
}

impl<'s> Listing<'s> {
    /// The slots that are named like autosaves of `series` and have not been saved over.
    pub(crate) fn series(
        &self,
        series: &str,
    ) -> impl Iterator<Item = (&Slot<'s>, &StoredFile<'s>)> {
        let series = name::composed(series).into_owned();
        self.slots.values().filter_map(move |slot| {
            let [file] = &slot.files[..] else { return None };
            let (named, is_format_1) = match name::of_autosave(&slot.name) {
                Some((named, _)) => (named, false),
                None => (name::of_format_1_autosave(&slot.name)?.0, true),
            };
            let is_as_named = |header: &Header| {
                header.role == Role::Autosave && header.lineage.is_format_1() == is_format_1
            };
            let is_member = file.suffix == Suffix::Current
                && name::composed(named) == series
                // An autosave in format 1 is named `<series>-<number>`. Any slot's name may look
                // like that, so such a file counts only if its header confirms it.
                && file.header().map_or(!is_format_1, is_as_named);
            is_member.then_some((slot, file))
        })
    }

    /// The files that the autosave which `new` describes pushes out of `series`.
    pub(crate) fn pushed_out(&self, store: &Store, series: &str, new: &FullLabel) -> Vec<String> {
        let understood = self.series(series).filter_map(|(_, file)| {
            let header = file.save_of_kind(new.kind.as_deref())?;
            // A damaged autosave must not count among those that are kept, so its body is checked.
            // Autosaves that the new one does not follow are not counted, and need no check.
            let counts =
                !new.lineage.follows(&header.lineage) || file.intact_header().is_ok_and(is_sound);
            counts.then_some((file, header))
        });
        let (files, headers): (Vec<_>, Vec<_>) = understood.unzip();
        let policy = Policy::new(store.autosaves_kept.get() - 1, &store.memory);
        let verdicts = files.into_iter().zip(retain(self, new, headers.into_iter(), policy));
        verdicts.filter(|(_, rule)| rule.is_none()).map(|(file, _)| file.name.clone()).collect()
    }

    /// The autosave that already holds `payload`, if it is both this game's last save and the one
    /// that "Continue" loads.
    pub(crate) fn unchanged_autosave(
        &self,
        series: &str,
        ancestry: &Ancestry,
        new: &FullLabel,
        payload: &Payload,
    ) -> Option<UnchangedAutosave> {
        let latest = self.lineages(new.kind.as_deref()).into_iter().max_by_key(|it| it.id)?;
        let is_latest = |file: &StoredFile<'_>| {
            file.header().is_ok_and(|it| {
                it.lineage == *latest && it.world == new.world && is_at_the_same_versions(it, new)
            })
        };
        let (slot, file) = self.series(series).find(|(_, file)| is_latest(file))?;
        let opened = ancestry.is_just_after(latest).then(|| file.open().ok())??;
        opened.holds(payload).then(|| UnchangedAutosave {
            slot: self.name_of(slot),
            file_name: file.name.clone(),
            lineage: latest.clone(),
            details: opened.details().ok(),
        })
    }
}

/// The last autosave, which holds the very state that is being saved.
pub(crate) struct UnchangedAutosave {
    slot: String,
    pub(crate) file_name: String,
    pub(crate) lineage: Lineage,
    /// Its title, summary and thumbnail, or `None` if those are damaged.
    details: Option<Details>,
}

impl UnchangedAutosave {
    /// Whether a menu shows it as it would show a save with `details`. Two screenshots of an idle
    /// game are rarely the same, so any thumbnail will do.
    pub(crate) fn shows(&self, details: &Details) -> bool {
        self.details.as_ref().is_some_and(|stored| {
            (&stored.title, &stored.summary) == (&details.title, &details.summary)
                && (!stored.thumbnail.is_empty() || details.thumbnail.is_empty())
        })
    }

    pub(crate) fn saved(&self) -> Saved {
        let Lineage { id, playthrough, .. } = self.lineage;
        Saved { slot: self.slot.clone(), sequence: id.stamp, playthrough }
    }
}
