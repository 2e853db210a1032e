//! A key of the ledger that stands for many ids, such as all those of one mod.

use super::id::parse_number;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pattern {
    /// `dragons:*`, or `*` alone for every id.
    Prefix(String),
    /// `1000..=1999`.
    Range { first: i128, last: i128 },
}

impl Pattern {
    /// The pattern that `key` spells, or `None` if it is one id.
    ///
    /// # Errors
    /// What to write instead, if the key is meant as a range and is not one.
    pub(super) fn parse(key: &str) -> Result<Option<Self>, &'static str> {
        if let Some(prefix) = key.strip_suffix('*') {
            return Ok(Some(Self::Prefix(prefix.to_owned())));
        }
        let Some((first, rest)) = key.split_once("..") else { return Ok(None) };
        let (first, last) = (parse_number(first), parse_number(rest.trim_start_matches('=')));
        match first.zip(last) {
            None => Ok(None),
            Some((first, last)) if rest.starts_with('=') && first <= last => {
                Ok(Some(Self::Range { first, last }))
            }
            Some(_) => Err("write a range as `first..=last`, with the lower number first"),
        }
    }

    pub(super) fn covers(&self, id: &str) -> bool {
        match self {
            Self::Prefix(prefix) => id.starts_with(prefix),
            Self::Range { first, last } => {
                parse_number(id).is_some_and(|id| (*first..=*last).contains(&id))
            }
        }
    }

    pub(super) fn covers_everything(&self) -> bool {
        matches!(self, Self::Prefix(prefix) if prefix.is_empty())
    }

    /// An id that the pattern covers.
    pub(super) fn example(&self) -> String {
        match self {
            Self::Prefix(prefix) => format!("{prefix}65535"),
            Self::Range { last, .. } => last.to_string(),
        }
    }

    /// A key that sorts the narrowest range first, and after the ranges the longest prefix.
    pub(super) fn precedence(&self) -> impl Ord + use<> {
        match self {
            Self::Range { first, last } => (0, last.abs_diff(*first), *first),
            Self::Prefix(prefix) => (1, u128::MAX - prefix.len() as u128, 0),
        }
    }
}
