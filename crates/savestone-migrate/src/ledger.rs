//! What became of each content id that a shipped game has stopped defining.
//!
//! Saves name items, enemies and other content by id. When an id leaves the game, give it an entry
//! here, under its kind, and never remove the entry:
//!
//! | entry | an old save's id |
//! | --- | --- |
//! | `{"rename": "new"}` | becomes `new`, the same thing under another name |
//! | `{"replace": "other"}` | becomes `other`, a different thing that stands in for it |
//! | `{"retire": "drop"}` | is removed, with what it names |
//! | `{"retire": "keep"}` | stays as it is, though nothing defines it |
//!
//! ```
//! use savestone_migrate::ledger::{Catalog, Fate, Ledger};
//!
//! let ledger = Ledger::from_json(r#"{"item": {
//!     "corn": {"rename": "wheat"}, "wheat": {"rename": "grain"}, "charm": {"retire": "drop"}
//! }}"#)?;
//! let today = Catalog::from_iter([("item", "grain")]);
//! ledger.check(&today)?;
//!
//! // In `Rules::normalise`, for each id in the state:
//! let mut ids = ledger.resolver(&today);
//! assert_eq!(ids.resolve("item", "corn"), Fate::Renamed("grain"));
//! assert_eq!(ids.resolve("item", "charm"), Fate::Dropped);
//! ids.resolve("item", "laser");
//! assert_eq!(ids.finish().unwrap_err().to_string(), "this build does not define item `laser`");
//! # Ok::<(), savestone_migrate::ledger::LedgerError>(())
//! ```

mod catalog;
mod resolver;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use savestone_record::Fault;
use serde::Deserialize;

pub use catalog::Catalog;
pub use resolver::{Resolver, UnknownIds};

/// The entries of every kind of id, with their chains followed to the end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    kinds: BTreeMap<String, BTreeMap<String, Entry>>,
}

/// What a loaded state should do with an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate<'a> {
    /// Leave it as it is.
    Kept,
    /// Write this id instead. It names the same thing.
    Renamed(&'a str),
    /// Write this id instead. It names another thing, so wear or progress may not carry over.
    Replaced(&'a str),
    /// Remove what it names.
    Dropped,
}

/// What is wrong with a ledger. Each variant lists every id that it applies to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LedgerError {
    /// The text is not a ledger.
    #[error("not a ledger: {0}")]
    Unreadable(Fault),
    /// Renames or replacements lead in a circle.
    #[error("the ledger leads in a circle through {0}")]
    Cycle(Catalog),
    /// An id with an entry is defined again, so old saves would take it for something else.
    #[error("the ledger has retired {0}, which this build defines again: choose another id")]
    Reused(Catalog),
    /// An entry leads to an id that is neither defined nor retired.
    #[error("the ledger leads to {0}, which this build does not define")]
    DeadEnd(Catalog),
    /// A shipped id is gone, and has no entry.
    #[error("players' saves may hold {0}, now gone: rename, replace or retire each in the ledger")]
    Vanished(Catalog),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Rename(String),
    Replace(String),
    Retire(Retirement),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Retirement {
    Drop,
    Keep,
}

impl Ledger {
    /// Reads a ledger file: an object of kinds, each an object of ids and their entries.
    ///
    /// # Errors
    /// [`LedgerError::Unreadable`], also for an id with two entries, and [`LedgerError::Cycle`].
    pub fn from_json(text: &str) -> Result<Self, LedgerError> {
        let mut kinds: BTreeMap<String, BTreeMap<String, Entry>> =
            savestone_record::decode(text.trim_start_matches('\u{feff}'))
                .map_err(LedgerError::Unreadable)?;
        for (kind, entries) in &mut kinds {
            for id in Vec::from_iter(entries.keys().cloned()) {
                shorten_chain(kind, entries, id)?;
            }
        }
        Ok(Self { kinds })
    }

    /// The end of the chain that starts at `id`, or `None` if the id has no entry.
    pub fn fate(&self, kind: &str, id: &str) -> Option<Fate<'_>> {
        Some(match self.kinds.get(kind)?.get(id)? {
            Entry::Rename(new) => Fate::Renamed(new),
            Entry::Replace(other) => Fate::Replaced(other),
            Entry::Retire(Retirement::Drop) => Fate::Dropped,
            Entry::Retire(Retirement::Keep) => Fate::Kept,
        })
    }

    /// Starts resolving the ids of one loaded state against the ids that are defined `today`.
    pub fn resolver<'a>(&'a self, today: &'a Catalog) -> Resolver<'a> {
        Resolver::new(self, today)
    }

    /// Checks the ledger against the ids that are defined `today`.
    ///
    /// # Errors
    /// [`LedgerError::Reused`] and [`LedgerError::DeadEnd`].
    pub fn check(&self, today: &Catalog) -> Result<(), LedgerError> {
        let reused = today.iter().filter(|(kind, id)| self.fate(kind, id).is_some());
        refuse(reused, LedgerError::Reused)?;
        let targets = self.kinds.iter().flat_map(|(kind, entries)| {
            entries.values().filter_map(|entry| Some((kind.as_str(), entry.target()?)))
        });
        refuse(self.unaccounted(targets, today), LedgerError::DeadEnd)
    }

    /// Checks, besides, that every id that was ever `shipped` is still defined or has an entry.
    ///
    /// # Errors
    /// As [`check`](Self::check), and [`LedgerError::Vanished`].
    pub fn check_shipped(&self, shipped: &Catalog, today: &Catalog) -> Result<(), LedgerError> {
        self.check(today)?;
        refuse(self.unaccounted(shipped.iter(), today), LedgerError::Vanished)
    }

    fn unaccounted<'a>(
        &self,
        ids: impl Iterator<Item = (&'a str, &'a str)>,
        today: &Catalog,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        ids.filter(|(kind, id)| !today.contains(kind, id) && self.fate(kind, id).is_none())
    }
}

impl Entry {
    fn target(&self) -> Option<&str> {
        match self {
            Self::Rename(id) | Self::Replace(id) => Some(id),
            Self::Retire(_) => None,
        }
    }

    /// This entry and the entry of its target, as one.
    fn then(&self, next: &Self) -> Self {
        match (self, next) {
            (_, Self::Retire(Retirement::Keep)) => self.clone(),
            (Self::Replace(_), Self::Rename(id)) => Self::Replace(id.clone()),
            _ => next.clone(),
        }
    }
}

/// Points every entry on the chain from `id` straight at the chain's end.
fn shorten_chain(
    kind: &str,
    entries: &mut BTreeMap<String, Entry>,
    mut id: String,
) -> Result<(), LedgerError> {
    let (mut chain, mut seen) = (Vec::<(String, Entry)>::new(), BTreeSet::new());
    while let Some(entry) = entries.get(&id) {
        if !seen.insert(id.clone()) {
            let circle = chain.iter().map(|(link, _)| link).skip_while(|link| **link != id);
            return refuse(circle.map(|link| (kind, link.as_str())), LedgerError::Cycle);
        }
        chain.push((id, entry.clone()));
        let Some(target) = entry.target() else { break };
        id = target.to_owned();
    }
    let mut rest = None;
    for (id, entry) in chain.into_iter().rev() {
        let entry = rest.map_or(entry.clone(), |rest| entry.then(&rest));
        entries.insert(id, entry.clone());
        rest = Some(entry);
    }
    Ok(())
}

fn refuse<'a>(
    ids: impl Iterator<Item = (&'a str, &'a str)>,
    error: fn(Catalog) -> LedgerError,
) -> Result<(), LedgerError> {
    let ids = Catalog::from_iter(ids);
    if ids.is_empty() { Ok(()) } else { Err(error(ids)) }
}
