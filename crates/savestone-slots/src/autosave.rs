//! Autosaves: each is a new slot, and the oldest go once the new one is durable.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::num::NonZeroUsize;

use savestone_record::{Fault, Record, Rules};

use crate::change::Change;
use crate::files::Files;
use crate::save::Target;
use crate::{Details, Error, Header, Role, Saved, Slots, Standing, name};

impl<R> Slots<R> {
    /// Saves `state` in a new slot named `<series>-<number>`, and then removes that series' older
    /// autosaves, down to the newest three intact ones.
    ///
    /// Rotation leaves alone an autosave that is damaged, unreadable or from a later build, the
    /// last one of each earlier version, and one that the player has saved over or renamed.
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

/// The number in an autosave's name, which is at least its sequence number.
pub(crate) fn number(slot: &str) -> Option<u64> {
    slot.rsplit_once('-')?.1.parse().ok()
}

impl Change<'_> {
    pub(crate) fn autosave_slot(&self, series: &str, sequence: u64) -> Result<String, Error> {
        let is_free = |slot: &String| {
            self.files.of(slot).is_empty() && self.files.check_spelling(slot).is_ok()
        };
        let slot = (sequence..=u64::MAX).map(|number| format!("{series}-{number}")).find(is_free);
        let slot = slot.ok_or_else(|| Error::NameTaken { existing: series.to_owned() })?;
        name::check(&slot).map(|()| slot)
    }
}

impl Files<'_> {
    /// The files that a new autosave, which is not among these, pushes out of the series.
    pub(crate) fn pushed_out(
        &self,
        series: &str,
        judge: impl Fn(&Header) -> Result<Option<u32>, Fault>,
        kept: NonZeroUsize,
    ) -> Vec<String> {
        let in_series = |slot: &&str| {
            number(slot).is_some_and(|number| *slot == format!("{series}-{number}"))
                && self.of(slot) == [Standing::Current]
        };
        let mut older: Vec<_> = (self.slots().filter(in_series))
            .filter_map(|slot| Some((slot, self.intact_head(slot).ok()?.read)))
            .filter(|(_, header)| header.role == Role::Autosave)
            .filter_map(|(slot, header)| Some((slot, header.sequence, judge(&header).ok()?)))
            .collect();
        older.sort_by_key(|&(_, sequence, _)| Reverse(sequence));
        let mut versions_kept = HashSet::from([None]);
        let mut pushed_out = Vec::new();
        for (position, (slot, _, other_version)) in older.into_iter().enumerate() {
            let is_last_of_its_version = versions_kept.insert(other_version);
            if position + 1 >= kept.get() && !is_last_of_its_version {
                pushed_out.push(Standing::Current.file_name(slot));
            }
        }
        pushed_out
    }
}
