//! The owner of a group of clocks, which drives, saves and restores them.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use crate::index::Index;
use crate::matching::match_entries;
use crate::{
    Clock, ClockId, ClockState, RestoreReport, Restored, SaveWarning, SavedClock, SavedClocks,
    Skipped, shared_persistent_ids,
};

/// A group of clocks that are advanced, saved and restored together. A host drives only the clocks
/// that are bound to it, and hosts share nothing. An "entry" below is one clock in a save.
///
/// The [crate's page](crate) has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClockHost {
    clocks: BTreeMap<ClockId, Clock>,
    /// The saved entries that matched no clock. None has the id of a bound clock.
    kept: BTreeMap<ClockId, SavedClock>,
    clocks_by_uuid: Index<Uuid>,
    clocks_by_path: Index<ClockId>,
    kept_by_uuid: Index<Uuid>,
}

/// Why a clock was not bound.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BindError {
    /// A bound clock already has this id, so a save could not tell the two apart.
    #[error("two clocks have the id `{0}`: rename one, or regenerate the copy's persistent id")]
    DuplicateId(ClockId),
}

impl ClockHost {
    /// A host with no clocks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes over a clock, and returns the id by which to ask for it.
    ///
    /// If the last restore kept an entry that matches this clock, the clock continues from that
    /// entry. So content that is switched on in the middle of a game gets its saved time back.
    ///
    /// # Errors
    /// When a bound clock has the same id. The host is unchanged.
    pub fn bind(&mut self, mut clock: Clock) -> Result<ClockId, BindError> {
        let id = clock.id();
        if self.clocks.contains_key(&id) {
            return Err(BindError::DuplicateId(id));
        }
        if let Some(entry) = self.kept_entry_of(&clock).and_then(|entry| self.forget(&entry)) {
            clock.state = entry.state;
        }
        self.clocks_by_uuid.insert(clock.persistent_id().as_ref(), &id);
        self.clocks_by_path.insert(clock.path_id(), &id);
        self.clocks.insert(id.clone(), clock);
        Ok(id)
    }

    /// Gives a clock back. Later saves do not hold it.
    pub fn unbind(&mut self, id: &str) -> Option<Clock> {
        let (id, clock) = self.clocks.remove_entry(id)?;
        self.clocks_by_uuid.remove(clock.persistent_id().as_ref(), &id);
        self.clocks_by_path.remove(clock.path_id(), &id);
        Some(clock)
    }

    /// The state of a bound clock.
    pub fn get(&self, id: &str) -> Option<&ClockState> {
        self.clocks.get(id).map(|clock| &clock.state)
    }

    /// The state of a bound clock, to pause it or to set its time or rate.
    pub fn get_mut(&mut self, id: &str) -> Option<&mut ClockState> {
        self.clocks.get_mut(id).map(|clock| &mut clock.state)
    }

    /// The bound clocks, in order of id.
    pub fn clocks(&self) -> impl Iterator<Item = &Clock> {
        self.clocks.values()
    }

    /// Lets `ticks` pass for every bound clock. Kept entries stand still.
    pub fn advance(&mut self, ticks: u64) {
        for clock in self.clocks.values_mut() {
            clock.state.advance(ticks);
        }
    }

    /// Every bound clock and kept entry, with a warning for each that may not be found again.
    pub fn save(&self) -> (SavedClocks, Vec<SaveWarning>) {
        let bound = self.clocks.iter().map(|(id, clock)| SavedClock {
            id: id.clone(),
            persistent_id: clock.persistent_id(),
            state: clock.state,
        });
        let saved = SavedClocks::sorted(bound.chain(self.kept().cloned()).collect());

        let anonymous = self.clocks.keys().filter(|id| !id.is_durable()).cloned();
        let owners = saved
            .entries()
            .iter()
            .filter_map(|entry| Some((entry.persistent_id?, entry.id.clone())));
        let shared = shared_persistent_ids(owners).into_iter().map(|(persistent_id, clocks)| {
            SaveWarning::SharedPersistentId { persistent_id, clocks }
        });
        let warnings = anonymous.map(SaveWarning::Anonymous).chain(shared).collect();
        (saved, warnings)
    }

    /// Gives each bound clock the state of its saved entry. An entry is matched by its id, or else
    /// by a UUID that nothing else shares, or else by the id that the clock's path would give it.
    /// This cannot fail.
    ///
    /// A clock with no entry is left as it is. An entry with no clock is skipped. If its id is
    /// [durable](ClockId::is_durable), the host keeps the entry and writes it into later saves.
    /// Entries that an earlier restore kept are forgotten.
    pub fn restore(&mut self, saved: &SavedClocks) -> RestoreReport {
        let mut report = RestoreReport::default();
        let matches = match_entries(&self.clocks, saved.entries());
        let mut untouched: BTreeMap<_, _> = self.clocks.iter_mut().collect();
        (self.kept, self.kept_by_uuid) = Default::default();
        for (entry, found) in saved.entries().iter().zip(matches) {
            match found {
                Ok((id, by)) => {
                    if let Some(clock) = untouched.remove(&id) {
                        clock.state = entry.state;
                    }
                    report.restored.push(Restored { clock: id, entry: entry.id.clone(), by });
                }
                Err(reason) => {
                    let kept = entry.id.is_durable();
                    if kept {
                        self.kept_by_uuid.insert(entry.persistent_id.as_ref(), &entry.id);
                        self.kept.insert(entry.id.clone(), entry.clone());
                    }
                    report.skipped.push(Skipped { entry: entry.id.clone(), reason, kept });
                }
            }
        }
        report.new = untouched.into_keys().cloned().collect();
        report
    }

    /// The entries that no clock took, and that each save writes again, in order of id.
    pub fn kept(&self) -> impl ExactSizeIterator<Item = &SavedClock> {
        self.kept.values()
    }

    /// Stops saving a kept entry, and returns it.
    pub fn forget(&mut self, id: &str) -> Option<SavedClock> {
        let entry = self.kept.remove(id)?;
        self.kept_by_uuid.remove(entry.persistent_id.as_ref(), &entry.id);
        Some(entry)
    }

    /// Finds the kept entry of a clock that is about to be bound. It looks only at the clocks and
    /// entries that share an id, a UUID or a path with this one. No others could affect the match,
    /// and leaving them out keeps binding many clocks quick.
    fn kept_entry_of(&self, clock: &Clock) -> Option<ClockId> {
        let (id, uuid, path) = (clock.id(), clock.persistent_id(), clock.path_id());
        let related = self.kept_by_uuid.sharing(uuid.as_ref()).chain([&id]).chain(path);
        let related: BTreeSet<_> = related.collect();
        let entries: Vec<_> = related.iter().filter_map(|&id| self.kept.get(id)).cloned().collect();
        entries.first()?;

        let rivals = self.clocks_by_uuid.sharing(uuid.as_ref());
        let rivals = rivals.chain(self.clocks_by_path.sharing(path)).map(|id| &self.clocks[id]);
        let clocks = rivals.chain([clock]).map(|clock| (clock.id(), clock.clone())).collect();
        let matches = match_entries(&clocks, &entries);
        let own = matches.iter().position(|found| found.as_ref().is_ok_and(|(to, _)| *to == id))?;
        entries.into_iter().nth(own).map(|entry| entry.id)
    }
}
