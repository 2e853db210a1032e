//! Ids that are words. They are strings in a save, so that the ledger can rename them, and inline
//! bytes in memory, so that a million events allocate nothing and compare in one instruction.

use std::fmt::{self, Debug, Display};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The most characters in an id that is a word. They must be printable ASCII, without spaces.
pub const MAX_NAME_CHARS: usize = 16;

/// Padded with zeros, so the bytes sort as the text does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Name([u8; MAX_NAME_CHARS]);

/// Declares a content id if it is given a kind, and a plain struct if not.
macro_rules! declare {
    (kind = $($rest:tt)*) => { savestone_migrate::content_id! { kind = $($rest)* } };
    ($plain:item) => { $plain };
}

macro_rules! names {
    ($($(#[$doc:meta])* $id:ident $(of $kind:literal)?,)*) => {$(
        declare! {
            $(kind = $kind,)?
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            #[derive(Serialize, Deserialize)]
            #[serde(transparent)]
            pub struct $id(Name);
        }

        impl $id {
            /// The id with this text, or `None` if it breaks the rule of [`MAX_NAME_CHARS`].
            pub const fn new(text: &str) -> Option<Self> {
                match Name::new(text) {
                    Some(name) => Some(Self(name)),
                    None => None,
                }
            }

            /// The id's text.
            pub fn as_str(&self) -> &str {
                self.0.as_str()
            }
        }

        impl Display for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    )*};
}

names! {
    /// Names a world.
    WorldId,
    /// Names a location within a world.
    LocationId,
    /// Names the definition of an item.
    ItemId of "item",
    /// Names the definition of something that a villager can do.
    ActionId of "action",
    /// Names the definition of a kind of animal.
    SpeciesId of "species",
    /// Names the definition of a kind of raider.
    EnemyId of "enemy",
    /// Names something to talk about.
    TopicId of "topic",
}

impl Name {
    const fn new(text: &str) -> Option<Self> {
        let (text, mut bytes, mut at) = (text.as_bytes(), [0; MAX_NAME_CHARS], 0);
        while at < text.len() {
            if at == MAX_NAME_CHARS || !text[at].is_ascii_graphic() {
                return None;
            }
            bytes[at] = text[at];
            at += 1;
        }
        Some(Self(bytes))
    }

    fn as_str(&self) -> &str {
        let padding = u128::from_be_bytes(self.0).trailing_zeros() as usize / 8;
        str::from_utf8(&self.0[..MAX_NAME_CHARS - padding]).unwrap_or_default()
    }
}

impl Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(self.as_str(), f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "an id of at most {MAX_NAME_CHARS} printable ASCII characters")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Name, E> {
                Name::new(text).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }
        }

        deserializer.deserialize_str(Visitor)
    }
}
