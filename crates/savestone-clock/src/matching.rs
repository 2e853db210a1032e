//! Which saved entry belongs to which clock.

use std::collections::{BTreeMap, BTreeSet};

use crate::id::group;
use crate::{Clock, ClockId, MatchedBy, SavedClock, SkipReason};

/// For each entry, its clock or why it has none. No clock appears twice.
///
/// Every entry is tried by one rule before any is tried by the next, so a weaker claim never
/// takes a clock from a stronger one, whatever their order.
pub(crate) fn match_entries(
    clocks: &BTreeMap<ClockId, Clock>,
    entries: &[SavedClock],
) -> Vec<Result<(ClockId, MatchedBy), SkipReason>> {
    let by_uuid = group(clocks.iter().filter_map(|(id, clock)| Some((clock.persistent_id()?, id))));
    let by_path = group(clocks.iter().filter_map(|(id, clock)| Some((clock.path_id()?, id))));
    let saved_uuids = group(entries.iter().filter_map(|entry| Some((entry.persistent_id?, ()))));

    let claim = |entry: &SavedClock, by| match by {
        MatchedBy::Id => clocks.get_key_value(&entry.id).map(|(id, _)| Ok(id)),
        MatchedBy::PersistentId => {
            let uuid = entry.persistent_id?;
            let clock = only(by_uuid.get(&uuid)?);
            Some(only(saved_uuids.get(&uuid)?).and(clock))
        }
        MatchedBy::PathAlias => by_path.get(&entry.id).map(|ids| only(ids)),
    };

    let mut matches = vec![Err(SkipReason::Unknown); entries.len()];
    let mut taken = BTreeSet::new();
    for by in [MatchedBy::Id, MatchedBy::PersistentId, MatchedBy::PathAlias] {
        for (entry, found) in entries.iter().zip(&mut matches) {
            if *found == Err(SkipReason::Unknown)
                && let Some(claimed) = claim(entry, by)
            {
                *found = claimed.and_then(|id| {
                    taken.insert(id).then(|| (id.clone(), by)).ok_or(SkipReason::Superseded)
                });
            }
        }
    }
    matches
}

fn only<T: Copy>(candidates: &[T]) -> Result<T, SkipReason> {
    match candidates {
        [one] => Ok(*one),
        _ => Err(SkipReason::Ambiguous),
    }
}
