//! A set of content ids, by kind.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use savestone_record::Fault;
use serde::{Deserialize, Serialize};

use super::id::Id;
use super::scan::{Observer, scan};

/// Content ids by kind, such as all that a build defines. As JSON it is
/// `{"item": ["grain", "wood"]}`, and it displays as ``item `grain`, item `wood` ``.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Catalog(BTreeMap<String, BTreeSet<String>>);

impl Catalog {
    /// Every id in `value` whose type is declared with [`content_id!`](crate::content_id). Given the
    /// lists of a game's definitions, this is today's catalog.
    ///
    /// # Errors
    /// When `value` cannot be serialized, or an id is neither a string nor an integer.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self, Fault> {
        let mut catalog = Self::default();
        scan(value, &mut catalog)?;
        Ok(catalog)
    }

    /// Adds an id. A number is given in decimal.
    pub fn insert(&mut self, kind: &str, id: &str) {
        if !self.contains(kind, id) {
            self.0.entry(kind.to_owned()).or_default().insert(id.to_owned());
        }
    }

    /// Whether the id is there.
    pub fn contains(&self, kind: &str, id: &str) -> bool {
        self.0.get(kind).is_some_and(|ids| ids.contains(id))
    }

    /// Whether there are no ids.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Each kind and id, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|(kind, ids)| ids.iter().map(|id| (kind.as_str(), id.as_str())))
    }
}

impl Observer for Catalog {
    fn id(&mut self, kind: &'static str, id: Id<'_>) {
        self.insert(kind, &id.text());
    }
}

impl<K: AsRef<str>, I: AsRef<str>> Extend<(K, I)> for Catalog {
    fn extend<T: IntoIterator<Item = (K, I)>>(&mut self, ids: T) {
        for (kind, id) in ids {
            self.insert(kind.as_ref(), id.as_ref());
        }
    }
}

impl<K: AsRef<str>, I: AsRef<str>> FromIterator<(K, I)> for Catalog {
    fn from_iter<T: IntoIterator<Item = (K, I)>>(ids: T) -> Self {
        let mut catalog = Self::default();
        catalog.extend(ids);
        catalog
    }
}

impl Display for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(position, (kind, id))| {
            let comma = if position == 0 { "" } else { ", " };
            write!(f, "{comma}{} `{}`", kind.escape_debug(), id.escape_debug())
        })
    }
}
