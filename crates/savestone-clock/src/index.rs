//! Finding clocks and entries by something other than their id.

use std::collections::BTreeSet;

use crate::ClockId;

/// The ids that have each key, such as a UUID. An id may have no key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Index<K>(BTreeSet<(K, ClockId)>);

impl<K> Default for Index<K> {
    fn default() -> Self {
        Self(BTreeSet::new())
    }
}

impl<K: Clone + Ord> Index<K> {
    pub(crate) fn insert(&mut self, key: Option<&K>, id: &ClockId) {
        self.0.extend(key.map(|key| (key.clone(), id.clone())));
    }

    pub(crate) fn remove(&mut self, key: Option<&K>, id: &ClockId) {
        if let Some(key) = key {
            self.0.remove(&(key.clone(), id.clone()));
        }
    }

    /// At most two of the ids that have `key`. Two are enough to show that a match is ambiguous.
    pub(crate) fn sharing(&self, key: Option<&K>) -> impl Iterator<Item = &ClockId> {
        key.into_iter().flat_map(|key| {
            let onwards = self.0.range((key.clone(), ClockId(String::new()))..);
            onwards.take_while(move |(other, _)| other == key).take(2).map(|(_, id)| id)
        })
    }
}
