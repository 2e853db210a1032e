#![doc = include_str!("../LEDGER.md")]

mod catalog;
mod content_ids;
pub(crate) mod declare;
mod error;
mod holders;
mod id;
mod lookup;
mod pattern;
pub(crate) mod plant;
mod resolver;
mod scan;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use savestone_record::{Fault, FaultKind};
use serde::{Deserialize, Deserializer, de};

pub use self::catalog::Catalog;
pub use self::content_ids::ContentIds;
pub use self::declare::ContentId;
use self::pattern::Pattern;
pub use self::resolver::{Resolver, UnknownIds};

/// Says which content ids have been renamed, replaced or dropped. If an id has changed several
/// times, the ledger leads straight to the last result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    kinds: BTreeMap<String, Entries>,
}

/// The entries of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Entries {
    by_id: BTreeMap<String, Entry>,
    /// In order of precedence.
    by_pattern: Vec<(Pattern, Entry)>,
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
    Rename(#[serde(deserialize_with = "text_or_number")] String),
    Replace(#[serde(deserialize_with = "text_or_number")] String),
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
        let file: BTreeMap<String, BTreeMap<String, Entry>> =
            savestone_record::decode(text.trim_start_matches('\u{feff}'))
                .map_err(LedgerError::Unreadable)?;
        let mut kinds = BTreeMap::new();
        for (kind, entries) in file {
            let entries = Entries::new(&kind, entries)?;
            kinds.insert(kind, entries);
        }
        Ok(Self { kinds })
    }

    /// What finally becomes of `id`, after any series of renames, or `None` if no entry covers it.
    /// Ask only about an id that is not defined today, because an entry for a prefix or a range
    /// also covers ids that are still defined.
    pub fn fate(&self, kind: &str, id: &str) -> Option<Fate<'_>> {
        let entries = self.kinds.get(kind)?;
        let by_pattern = || entries.pattern_for(id).map(|(_, entry)| entry);
        Some(match entries.by_id.get(id).or_else(by_pattern)? {
            Entry::Rename(new) => Fate::Renamed(new),
            Entry::Replace(other) => Fate::Replaced(other),
            Entry::Retire(Retirement::Drop) => Fate::Dropped,
            Entry::Retire(Retirement::Keep) => Fate::Kept,
        })
    }

    /// Starts resolving ids one by one against those that are defined `today`. This is for ids that
    /// [`ContentIds`] cannot see, such as those packed into bytes.
    pub fn resolver<'a>(&'a self, today: &'a Catalog) -> Resolver<'a> {
        Resolver::new(self, today)
    }

    /// Checks the ledger against the ids that are defined `today`.
    ///
    /// # Errors
    /// [`LedgerError::Reused`] and [`LedgerError::DeadEnd`].
    pub fn check(&self, today: &Catalog) -> Result<(), LedgerError> {
        let reused = today.iter().filter(|(kind, id)| self.has_own_entry(kind, id));
        refuse(reused, LedgerError::Reused)?;
        let dead_ends = self.kinds.iter().flat_map(|(kind, entries)| {
            // One id may be renamed to an id that is not defined, if another entry covers that, as
            // for an absent mod. The target of a prefix or a range must be defined, or have an
            // entry of its own.
            let of_ids = entries.by_id.values().filter_map(Entry::target);
            let of_ids = of_ids.filter(|target| !self.accounts_for(kind, target));
            let of_patterns = entries.by_pattern.iter().filter_map(|(_, entry)| entry.target());
            let of_patterns = of_patterns.filter(|target| !self.has_own_entry(kind, target));
            of_ids.chain(of_patterns).map(|target| (kind.as_str(), target))
        });
        refuse(dead_ends.filter(|(kind, id)| !today.contains(kind, id)), LedgerError::DeadEnd)
    }

    /// As [`check`](Self::check), and also checks that every id that was ever `shipped` is still
    /// defined or has an entry.
    ///
    /// # Errors
    /// As [`check`](Self::check), and [`LedgerError::Vanished`].
    pub fn check_shipped(&self, shipped: &Catalog, today: &Catalog) -> Result<(), LedgerError> {
        self.check(today)?;
        let is_gone =
            |(kind, id): &(&str, &str)| !today.contains(kind, id) && !self.accounts_for(kind, id);
        refuse(shipped.iter().filter(is_gone), LedgerError::Vanished)
    }

    fn has_own_entry(&self, kind: &str, id: &str) -> bool {
        self.kinds.get(kind).is_some_and(|entries| entries.by_id.contains_key(id))
    }

    /// Whether an entry covers this id. The catch-all `*` does not count, because it would hide
    /// every entry that was forgotten or misspelled.
    fn accounts_for(&self, kind: &str, id: &str) -> bool {
        let pattern = self.kinds.get(kind).and_then(|entries| entries.pattern_for(id));
        self.has_own_entry(kind, id) || pattern.is_some_and(|(it, _)| !it.covers_everything())
    }

    /// For each entry of this kind, an id that it covers.
    fn example_ids(&self, kind: &str) -> impl Iterator<Item = String> {
        self.kinds.get(kind).into_iter().flat_map(|entries| {
            let of_patterns = entries.by_pattern.iter().map(|(pattern, _)| pattern.example());
            entries.by_id.keys().cloned().chain(of_patterns)
        })
    }
}

impl Entries {
    fn new(kind: &str, mut by_id: BTreeMap<String, Entry>) -> Result<Self, LedgerError> {
        let mut patterns = Vec::new();
        for (key, entry) in &by_id {
            let unreadable = |advice: &str| {
                let fault = Fault::new(FaultKind::Shape, advice);
                LedgerError::Unreadable(fault.in_field(key).in_field(kind))
            };
            if entry.target().is_some_and(|target| Pattern::parse(target) != Ok(None)) {
                return Err(unreadable("an entry leads to one id, not to a prefix or a range"));
            }
            let Some(pattern) = Pattern::parse(key).map_err(unreadable)? else { continue };
            if matches!(entry, Entry::Rename(_)) {
                return Err(unreadable("many ids cannot have one new name: use `replace`"));
            }
            patterns.push((pattern, key.clone()));
        }
        for id in Vec::from_iter(by_id.keys().cloned()) {
            shorten_chain(kind, &mut by_id, id)?;
        }
        patterns.sort_by_key(|(pattern, _)| pattern.precedence());
        let take_entry = |(pattern, key): (_, String)| Some((pattern, by_id.remove(&key)?));
        let by_pattern = patterns.into_iter().filter_map(take_entry).collect();
        Ok(Self { by_id, by_pattern })
    }

    fn pattern_for(&self, id: &str) -> Option<&(Pattern, Entry)> {
        self.by_pattern.iter().find(|(pattern, _)| pattern.covers(id))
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

/// Reads the id that an entry leads to, which may be written as a number.
fn text_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    struct Visitor;

    impl de::Visitor<'_> for Visitor {
        type Value = String;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an id, as a string or an integer")
        }

        fn visit_str<E>(self, text: &str) -> Result<String, E> {
            Ok(text.to_owned())
        }

        fn visit_u64<E>(self, number: u64) -> Result<String, E> {
            Ok(number.to_string())
        }

        fn visit_i64<E>(self, number: i64) -> Result<String, E> {
            Ok(number.to_string())
        }
    }

    deserializer.deserialize_any(Visitor)
}
