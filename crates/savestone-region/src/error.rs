//! Why a world did not open, or a chunk was not read or written.

use savestone_record::Fault;

use crate::{Generation, Key, Notice, StoreError};

/// Why a world did not open, or a chunk was not read or written. Nothing on disk has changed,
/// except after [`StoreError::NotDurable`], and changes that were not committed are still pending.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Trouble with the world as a whole: locked, too new, another world, a full disk.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Trouble with one chunk, such as damage. The rest of the world is unaffected.
    #[error("chunk `{key}`: {cause}")]
    Chunk {
        /// The chunk.
        key: Key,
        /// The trouble.
        cause: StoreError,
    },
    /// The folder holds a world, and none of its generations has all its files. Wait for a cloud
    /// drive to finish, or [`salvage`](crate::Options::salvage) what is there.
    #[error("no generation of the world is complete{}", first_notice(.0))]
    Incomplete(Vec<Notice>),
    /// The commit would have made a world that does not load.
    #[error("nothing was committed, since chunk `{key}` would not load: {fault}")]
    Refused {
        /// The chunk in which the fault was found.
        key: Key,
        /// The fault.
        fault: Fault,
        /// The rescue file that holds the refused changes, if it could be written.
        rescue: Option<String>,
    },
    /// The chunk was [`require`](crate::World::require)d, and the world has none under this key.
    #[error("the world has no chunk `{0}`")]
    Absent(Key),
    /// The chunk has been removed. Only [`revive`](crate::World::revive) brings it back.
    #[error("chunk `{0}` has been removed, and only `revive` brings it back")]
    Removed(Key),
    /// The value dates from before a rollback, or the chunk has changed since it was read.
    #[error("this copy of chunk `{0}` is stale: read it again")]
    Stale(Key),
    /// The event segment is followed by another, so its content can no longer change.
    #[error("the event segment `{0}` is sealed")]
    Sealed(Key),
    /// The rescue file's changes belong on top of an earlier generation.
    #[error("the rescued changes follow generation {0}: roll back to it first")]
    RescueIsBehind(Generation),
    /// The call is for saved games, and the world is saved in place, or the other way round.
    #[error("this needs a world that was opened with `World::{0}`")]
    OpenedOtherwise(&'static str),
    /// The key cannot be stored.
    #[error("the key is not allowed: {0}")]
    BadKey(&'static str),
    /// The type was not named when the world was opened.
    #[error(
        "the chunk kind `{0}` was not declared: add it with `kind` or `kind_with` before `open`"
    )]
    Undeclared(&'static str),
}

/// So that `?` takes a fault from `Opaque::decode` and the like.
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Store(fault.into())
    }
}

/// So that one `?` takes the errors of slots and of worlds.
impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        match error {
            Error::Store(error) => error,
            Error::Refused { key, fault, rescue } => {
                Self::Refused { fault: fault.in_field(key.as_str()), rescue }
            }
            other => Self::World(std::sync::Arc::new(other)),
        }
    }
}

fn first_notice(notices: &[Notice]) -> String {
    notices.first().map(|notice| format!(": {notice}")).unwrap_or_default()
}

impl Error {
    /// The underlying trouble, whether it is the world's or one chunk's.
    pub fn cause(&self) -> Option<&StoreError> {
        match self {
            Self::Store(cause) | Self::Chunk { cause, .. } => Some(cause),
            _ => None,
        }
    }

    pub(crate) fn in_chunk(key: &Key, cause: impl Into<StoreError>) -> Self {
        Self::Chunk { key: key.clone(), cause: cause.into() }
    }

    pub(crate) fn refused(key: &Key, fault: Fault) -> Self {
        Self::Refused { key: key.clone(), fault, rescue: None }
    }
}
