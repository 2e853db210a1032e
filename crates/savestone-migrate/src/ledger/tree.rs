//! A state as a tree of serde's values, in which ids can be changed and removed.
//!
//! The tree is built only for a state that has an outdated id. It belongs to no file format.

mod containers;
mod map;
mod place;
mod read;
mod write;

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use self::place::Place;
pub(super) use self::write::{Edit, Editor};
use super::error::Error;
use super::holders::Holders;
use super::id::Id;

/// One value of the tree. A newtype is stored as its content, and a struct as a map. A variant is
/// stored as its name, or as a map with one entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Node {
    /// A unit, or `None`.
    Null,
    /// `Some` around a value that would otherwise be taken for `None`. Any other `Some` is stored
    /// as just its content.
    Some(Box<Node>),
    Bool(bool),
    Unsigned(u128),
    Signed(i128),
    F32Bits(u32),
    F64Bits(u64),
    Text(Cow<'static, str>),
    Bytes(Box<[u8]>),
    TextId(Box<str>),
    NumberId(i128),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    /// The tree of `state`, with each id as `editor` wants it.
    pub(super) fn edited<T: Serialize + ?Sized>(
        state: &T,
        holders: &Holders,
        editor: &mut dyn Editor,
    ) -> Result<Self, Error> {
        write::tree(state, holders, editor)
    }

    /// The tree of `value` as it is.
    pub(super) fn of<T: Serialize>(value: &T) -> Result<Self, Error> {
        struct Unchanged;
        impl Editor for Unchanged {
            fn edit(&mut self, _: &'static str, _: Id<'_>, _: &Place) -> Result<Edit<'_>, Error> {
                Ok(Edit::Keep)
            }
        }
        Self::edited(value, &Holders::default(), &mut Unchanged)
    }

    pub(super) fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(self)
    }

    /// How many list items, numbers, strings and the like are in the tree. Map keys do not count, and nor do
    /// ids that are a list's items, since a set loses nothing by merging two of those.
    pub(super) fn count_values(&self) -> usize {
        match self {
            Self::Null => 0,
            Self::Some(content) => content.count_values(),
            Self::List(items) => items
                .iter()
                .map(|item| match item {
                    Self::TextId(_) | Self::NumberId(_) => 0,
                    other => 1 + other.count_values(),
                })
                .sum(),
            Self::Map(entries) => entries.iter().map(|(_, value)| value.count_values()).sum(),
            _ => 1,
        }
    }

    fn name(name: &'static str) -> Self {
        Self::Text(name.into())
    }
}
