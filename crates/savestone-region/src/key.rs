//! The name of a chunk.

use std::fmt::{self, Display};
use std::str::FromStr;

use compact_str::{CompactString, format_compact};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Long enough for any relative path that a system accepts in practice.
const MAX_KEY_BYTES: usize = 1024;

/// The name of a chunk: its class, and a name within the class.
///
/// A key is never a path on disk. As text, a location is its bare name and any other chunk is
/// `@class/name`; that is also how it parses.
///
/// ```
/// use savestone_region::{Class, Key};
///
/// let caravan = Key::group(7);
/// assert_eq!((caravan.class(), caravan.name(), caravan.as_str()), (Class::Group, "7", "@group/7"));
/// assert_eq!("3,-4".parse::<Key>()?, Key::location(format_args!("{},{}", 3, -4)));
/// # Ok::<(), savestone_region::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "CompactString")]
pub struct Key(CompactString);

/// What a chunk is to its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// State that belongs to no place: the seed, the clocks, the id cursors.
    Global,
    /// A place, loaded only while it is active.
    Location,
    /// Something that moves between places, such as a caravan.
    Group,
    /// Work that is due later, also in inactive places.
    Scheduler,
    /// A run of the event log. It is sealed once a later one has been committed.
    Events,
}

const PREFIXES: [(Class, &str); 5] = [
    (Class::Global, "@global/"),
    (Class::Location, "@location/"),
    (Class::Group, "@group/"),
    (Class::Scheduler, "@scheduler/"),
    (Class::Events, "@events/"),
];

impl Key {
    /// A [`Class::Location`].
    pub fn location(name: impl Display) -> Self {
        let name = format_compact!("{name}");
        Self(if name.starts_with('@') { format_compact!("@location/{name}") } else { name })
    }

    /// A [`Class::Global`].
    pub fn global(name: impl Display) -> Self {
        Self(format_compact!("@global/{name}"))
    }

    /// A [`Class::Group`].
    pub fn group(name: impl Display) -> Self {
        Self(format_compact!("@group/{name}"))
    }

    /// A [`Class::Scheduler`].
    pub fn scheduler(name: impl Display) -> Self {
        Self(format_compact!("@scheduler/{name}"))
    }

    /// The [`Class::Events`] segment whose first event has the number `first`.
    pub fn events(first: u64) -> Self {
        Self(format_compact!("@events/{first}"))
    }

    /// The class.
    pub fn class(&self) -> Class {
        self.split().0
    }

    /// The name within the class.
    pub fn name(&self) -> &str {
        self.split().1
    }

    /// The key as text, exactly. `Display` escapes control codes instead.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The number of an event segment's first event.
    pub fn first_event(&self) -> Option<u64> {
        self.0.strip_prefix("@events/")?.parse().ok()
    }

    fn split(&self) -> (Class, &str) {
        let prefixed =
            PREFIXES.iter().find_map(|&(class, it)| Some((class, self.0.strip_prefix(it)?)));
        prefixed.unwrap_or((Class::Location, &self.0))
    }

    /// Checks that the key can be stored, and is the only spelling of itself.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Error> {
        if !(1..=MAX_KEY_BYTES).contains(&self.0.len()) {
            return Err(Error::BadKey("a key is 1 to 1024 bytes long"));
        }
        let is_well_formed = !self.0.starts_with('@')
            || match self.split() {
                (Class::Location, name) => *self == Self::location(name),
                (Class::Events, _) => self.first_event().map(Self::events).as_ref() == Some(self),
                (_, name) => !name.is_empty(),
            };
        is_well_formed.then_some(()).ok_or(Error::BadKey(
            "after `@` comes `global/`, `group/` or `scheduler/` and a name, or `events/` and a number",
        ))
    }
}

impl TryFrom<CompactString> for Key {
    type Error = Error;

    #[inline]
    fn try_from(text: CompactString) -> Result<Self, Error> {
        let key = Self(text);
        key.check().map(|()| key)
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        CompactString::new(text).try_into()
    }
}

impl Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_debug().fmt(f)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({self})")
    }
}
