//! The two failures of a disk that a game handles differently from an ordinary I/O error.

use std::{error, fmt, io};

/// Why a [`Disk`](crate::Disk) refuses, where trying again would not help. It travels inside an
/// [`io::Error`], and reaches the game as the error of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The lock has lapsed, and another writer has taken it. The change was not stored.
    LockLost,
    /// The file is sealed with a key that this disk does not have, or is plain on a sealed disk.
    WrongKey,
}

impl Refusal {
    /// The refusal inside `error`, if there is one.
    pub fn of(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> Self {
        Self::other(refusal)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LockLost => "another writer has taken over these saves",
            Self::WrongKey => "the key is missing or wrong, or the save is not sealed",
        })
    }
}

impl error::Error for Refusal {}
