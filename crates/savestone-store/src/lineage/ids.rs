//! The names of writers, saves and playthroughs.

use std::fmt::{self, Debug, Display};
use std::str::FromStr;
use std::time::{SystemTime, UNIX_EPOCH};

use savestone_disk::Disk;
use savestone_record::Digest;
use serde::{Deserialize, Serialize};

use crate::Error;

/// One copy of a folder of saves, such as the one on a player's laptop. It is a salted hash, which
/// prints and parses as eight hex digits, and tells nothing about the machine.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Writer([u8; 4]);

impl Writer {
    /// Saves in format 1 do not say who wrote them, and all count as this writer's.
    pub const FORMAT_1: Self = Self([0; 4]);

    /// The writer that a game has given this name.
    pub fn named(name: &str) -> Self {
        let hash = u32::from_be_bytes(short_hash(format!("Savestone writer {name}").as_bytes()));
        Self(hash.max(1).to_be_bytes())
    }

    /// The writer of this copy of the folder, unless the game has named one.
    ///
    /// # Errors
    /// When the folder cannot be examined.
    pub fn of(disk: &dyn Disk) -> Result<Self, Error> {
        disk.identity().map(|identity| Self::named(&identity)).map_err(Error::unreadable)
    }

    /// The bytes, in the order in which they print.
    pub fn to_bytes(self) -> [u8; 4] {
        self.0
    }

    /// The inverse of [`to_bytes`](Self::to_bytes).
    #[doc(hidden)]
    pub fn from_bytes(bytes: [u8; 4]) -> Self {
        Self(bytes)
    }
}

/// Names one save among all those of every machine. It prints and parses as `<stamp>-<writer>`,
/// and sorts from the earliest to the latest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SaveId {
    /// Its place in order: above every stamp that its writer had seen, and at least the system time
    /// in microseconds. So a clock that goes back does no harm.
    pub stamp: u64,
    /// Who wrote it.
    pub writer: Writer,
}

impl SaveId {
    /// The id for a save that `writer` makes at `now`, having seen stamps up to `highest_stamp`.
    pub(crate) fn next(writer: Writer, highest_stamp: u64, now: SystemTime) -> Self {
        Self { stamp: highest_stamp.saturating_add(1).max(micros(now)), writer }
    }
}

/// One game from its start, with every save that descends from it. A load menu can group by it. It
/// prints and parses as sixteen hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Playthrough([u8; 8]);

impl Playthrough {
    /// That of every world which is saved in place. Its folder holds one game, so two machines that
    /// each begin it have forked.
    pub(crate) const IN_PLACE: Self = Self([0; 8]);

    /// The playthrough whose first save is `first`.
    pub(crate) fn begun_by(first: SaveId) -> Self {
        Self(short_hash(first.to_string().as_bytes()))
    }
}

/// The first `N` bytes of the digest of `bytes`.
pub fn short_hash<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let digest = Digest::of(bytes).to_bytes();
    std::array::from_fn(|at| digest[at])
}

/// Microseconds since 1970. A clock that is set to before then gives 0.
pub(super) fn micros(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |it| it.as_micros().try_into().unwrap_or(0))
}

impl Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", u32::from_be_bytes(self.0))
    }
}

impl Display for SaveId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.stamp, self.writer)
    }
}

impl Display for Playthrough {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}

impl FromStr for Writer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = u32::from_str_radix(text, 16).ok().map(|bits| Self(bits.to_be_bytes()));
        spelt_as(text, parsed).ok_or(Error::BadName("a writer is eight hex digits"))
    }
}

impl FromStr for SaveId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = text.split_once('-').and_then(|(stamp, writer)| {
            Some(Self { stamp: stamp.parse().ok()?, writer: writer.parse().ok()? })
        });
        spelt_as(text, parsed).ok_or(Error::BadName("a save's id is `<stamp>-<writer>`"))
    }
}

impl FromStr for Playthrough {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = u64::from_str_radix(text, 16).ok().map(|bits| Self(bits.to_be_bytes()));
        spelt_as(text, parsed).ok_or(Error::BadName("a playthrough is sixteen hex digits"))
    }
}

/// These ids stand in file names, so each has only one spelling.
fn spelt_as<T: Display>(text: &str, parsed: Option<T>) -> Option<T> {
    parsed.filter(|id| id.to_string() == text)
}

macro_rules! debug_as_display {
    ($($id:ident)*) => {$(
        impl Debug for $id {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($id))
            }
        }
    )*};
}

debug_as_display!(Writer SaveId Playthrough);
