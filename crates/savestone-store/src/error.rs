//! Why a save or a load did not happen.

use std::sync::Arc;
use std::{fmt, io};

use savestone_disk::Refusal;
use savestone_record::{Fault, FaultKind};

/// Why a save or a load did not happen. Unless a variant says otherwise, nothing has changed.
///
/// No message holds a path or the player's text.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing has been saved under this name. Start a new game.
    #[error("there is no such save")]
    NotFound,
    /// The name cannot be a file's on every system. Ask for another.
    #[error("the name is not allowed: {0}")]
    BadName(&'static str),
    /// A save with this name, or one that some system takes for the same, is in the way.
    #[error("there is already a save with this name, or one that differs only in case or accents")]
    NameTaken {
        /// The name of the save that is in the way.
        existing: String,
    },
    /// The stored bytes are not those that were written, and there is no older copy to use.
    #[error("the save is damaged: {0}")]
    Damaged(Damage),
    /// The save is a world, and one of its files is not there. A cloud drive may yet bring it.
    #[error("the save lacks its file {file}, which may not have arrived yet")]
    Missing {
        /// The first such file.
        file: String,
    },
    /// A later release of Savestone wrote the file. Update the game.
    #[error("the save has file format {format} with codec {codec}, which is newer than this build")]
    NewerFormat {
        /// The file's format version.
        format: u16,
        /// The file's codec.
        codec: u16,
    },
    /// A later build of the game wrote the save. Update the game, or pick an earlier save.
    #[error("the save is too new: {0}")]
    TooNew(Fault),
    /// The game no longer has the steps from this save's version.
    #[error("the save is too old: {0}")]
    TooOld(Fault),
    /// A migration step failed, which a later build can mend.
    #[error("the save could not be migrated: {0}")]
    Step(Fault),
    /// The save holds another kind of record, or belongs to another world or location.
    #[error("the save belongs elsewhere: {0}")]
    WrongWorld(Fault),
    /// The save is intact, and its content breaks the game's types or rules.
    #[error("the save is invalid: {0}")]
    Invalid(Fault),
    /// The state would not have loaded, so the stored save stays as it was.
    #[error("the state was not saved, since it would not load: {fault}")]
    Refused {
        /// What is wrong with the state.
        fault: Fault,
        /// The rescue file that holds the refused state, if it could be written.
        rescue: Option<String>,
    },
    /// One of the [`Limits`](crate::Limits) is passed.
    #[error("{found} is over the `{name}` limit of {limit}")]
    Limit {
        /// The limit's field.
        name: &'static str,
        /// Its value.
        limit: u64,
        /// The size or count that passes it.
        found: u64,
    },
    /// A file is there and cannot be read now, as when a cloud drive is offline. Try again later.
    #[error("the save cannot be read: {0}")]
    Unreadable(io::Error),
    /// The disk is full, protected or failing. Try again later.
    #[error("the save cannot be written: {0}")]
    Unwritable(io::Error),
    /// The change is in place, but a power cut could still undo it. Nothing old has been pruned.
    #[error("the change is in place but may not survive a power cut: {0}")]
    NotDurable(io::Error),
    /// Another instance of the game is writing here.
    #[error("the folder is locked by another writer")]
    Locked,
    /// This process stalled for so long that another has taken its lock, as can happen in a bucket.
    /// Nothing was stored. Open the saves again to go on from the other's progress.
    #[error("{}", Refusal::LockLost)]
    LockLost,
    /// The save is sealed, and was opened with no key or with another. Or it is plain, and was
    /// opened on a sealed disk that does not accept plain saves. It is left as it is.
    #[error("{}", Refusal::WrongKey)]
    WrongKey,
    /// Trouble that only a world can have, such as with one chunk. It is what `?` makes of
    /// `savestone_region::Error`, which it can be downcast to.
    #[error(transparent)]
    World(Arc<dyn std::error::Error + Send + Sync>),
    /// The game's own code panicked in the background, with this message.
    #[error("the background work panicked: {0}")]
    Panicked(String),
}

impl Error {
    /// The error for a file that did not open.
    #[doc(hidden)]
    pub fn opening(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            _ => Self::unreadable(error),
        }
    }

    pub(crate) fn reading(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Damaged(Damage::CutShort),
            _ => Self::unreadable(error),
        }
    }

    /// The error for a disk that failed to read.
    #[doc(hidden)]
    pub fn unreadable(error: io::Error) -> Self {
        Self::refusal_or(error, Self::Unreadable)
    }

    /// The error for a disk that failed to write.
    #[doc(hidden)]
    pub fn unwritable(error: io::Error) -> Self {
        Self::refusal_or(error, Self::Unwritable)
    }

    /// The error for a disk that failed once the change was in place.
    #[doc(hidden)]
    pub fn not_durable(error: io::Error) -> Self {
        Self::refusal_or(error, Self::NotDurable)
    }

    fn refusal_or(error: io::Error, otherwise: fn(io::Error) -> Self) -> Self {
        // A disk that checks what it reads, as a sealed one does, names the trouble in our terms.
        if let Some(ours) = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>()) {
            return ours.clone();
        }
        match Refusal::of(&error) {
            Some(Refusal::LockLost) => Self::LockLost,
            Some(Refusal::WrongKey) => Self::WrongKey,
            _ => otherwise(error),
        }
    }

    /// Whether the file may well be sound, and only cannot be read from here. Such a file is never
    /// passed over for an older one, and never removed.
    #[doc(hidden)]
    pub fn is_out_of_reach(&self) -> bool {
        matches!(self, Self::Unreadable(_) | Self::LockLost | Self::WrongKey)
    }

    /// The fault in the state, if that is what went wrong.
    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Self::TooNew(fault)
            | Self::TooOld(fault)
            | Self::Step(fault)
            | Self::WrongWorld(fault)
            | Self::Invalid(fault)
            | Self::Refused { fault, .. } => Some(fault),
            _ => None,
        }
    }
}

/// The system's errors keep their kind and their text.
impl Clone for Error {
    fn clone(&self) -> Self {
        let copy = |error: &io::Error| match error.raw_os_error() {
            Some(code) => io::Error::from_raw_os_error(code),
            None => io::Error::new(error.kind(), error.to_string()),
        };
        match self {
            Self::NotFound => Self::NotFound,
            Self::BadName(problem) => Self::BadName(problem),
            Self::NameTaken { existing } => Self::NameTaken { existing: existing.clone() },
            Self::Damaged(damage) => Self::Damaged(*damage),
            Self::Missing { file } => Self::Missing { file: file.clone() },
            &Self::NewerFormat { format, codec } => Self::NewerFormat { format, codec },
            Self::TooNew(fault) => Self::TooNew(fault.clone()),
            Self::TooOld(fault) => Self::TooOld(fault.clone()),
            Self::Step(fault) => Self::Step(fault.clone()),
            Self::WrongWorld(fault) => Self::WrongWorld(fault.clone()),
            Self::Invalid(fault) => Self::Invalid(fault.clone()),
            Self::Refused { fault, rescue } => {
                Self::Refused { fault: fault.clone(), rescue: rescue.clone() }
            }
            &Self::Limit { name, limit, found } => Self::Limit { name, limit, found },
            Self::Unreadable(error) => Self::Unreadable(copy(error)),
            Self::Unwritable(error) => Self::Unwritable(copy(error)),
            Self::NotDurable(error) => Self::NotDurable(copy(error)),
            Self::Locked => Self::Locked,
            Self::LockLost => Self::LockLost,
            Self::WrongKey => Self::WrongKey,
            Self::World(error) => Self::World(error.clone()),
            Self::Panicked(message) => Self::Panicked(message.clone()),
        }
    }
}

/// A fault in a stored state, sorted by what the game can do about it.
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault.kind() {
            FaultKind::TooNew => Self::TooNew(fault),
            FaultKind::TooOld => Self::TooOld(fault),
            FaultKind::Step => Self::Step(fault),
            FaultKind::WrongScope => Self::WrongWorld(fault),
            _ => Self::Invalid(fault),
        }
    }
}

impl From<Damage> for Error {
    fn from(damage: Damage) -> Self {
        Self::Damaged(damage)
    }
}

/// How a file differs from what was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Damage {
    /// It has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It does not start as a pack does.
    #[error("the file does not start like a save")]
    NotAPack,
    /// It ends early.
    #[error("the file is cut short")]
    CutShort,
    /// It goes on after its end.
    #[error("the file is longer than it was written")]
    TooLong,
    /// A checksum fails.
    #[error("the checksum of the {0} fails")]
    Checksum(Part),
    /// A checksum holds, over bytes that no release writes.
    #[error("the {0} is malformed")]
    Malformed(Part),
    /// Some bytes had changed, and the file's parity has undone that. Nothing is lost.
    #[error("some bytes have changed, and were healed from the file's parity")]
    Healed,
    /// It is sealed, and the bytes are not those that were sealed.
    #[error("the file has changed since it was sealed")]
    BrokenSeal,
}

/// A part of a pack that has a checksum of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The header.
    Header,
    /// The thumbnail.
    Thumbnail,
    /// A frame of compressed JSON.
    Body,
    /// The index.
    Index,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Header => "header",
            Self::Thumbnail => "thumbnail",
            Self::Body => "body",
            Self::Index => "index",
        })
    }
}
