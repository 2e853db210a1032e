//! What opening and committing tell the game.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Damage, Generation, Header};

/// What opening a world found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenReport {
    /// The generation that was opened, or `None` for a new world.
    pub generation: Option<Generation>,
    /// Everything that was not as a clean exit leaves it.
    pub notices: Vec<Notice>,
}

/// Something found while opening a world that did not keep it from opening.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// `CURRENT` is not there. The newest complete generation was found without it.
    PointerMissing,
    /// `CURRENT` fails its checksum.
    PointerDamaged,
    /// `CURRENT` names an earlier generation, as it may after a power cut.
    PointerStale,
    /// A generation that is not part of this one's past lacks a file, which a cloud drive may yet
    /// bring. Nothing is pruned until it does, or the game calls [`settle`](crate::World::settle).
    Missing {
        /// The generation.
        generation: Generation,
        /// The first file that it lacks.
        file: String,
    },
    /// A newer generation was passed over, since one of its files is damaged. That file is kept.
    Damaged {
        /// The generation.
        generation: Generation,
        /// The file.
        file: String,
        /// What is wrong with it.
        damage: Damage,
    },
    /// Another machine went on from an earlier generation to this one. Nothing is pruned until the
    /// game picks a side: [`settle`](crate::World::settle) keeps the one that is open, and
    /// [`roll_back`](crate::World::roll_back) takes the other.
    Fork(Generation),
    /// One copy of this file's index is damaged, and the other was used.
    SpareIndexUsed(String),
    /// The world holds chunks of a kind that was not declared. They are carried along untouched.
    UnknownKind(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PointerMissing => f.write_str("`CURRENT` is missing"),
            Self::PointerDamaged => f.write_str("`CURRENT` is damaged"),
            Self::PointerStale => f.write_str("`CURRENT` names an earlier generation"),
            Self::Missing { generation, file } => {
                write!(f, "generation {} lacks the file {file}", generation.sequence())
            }
            Self::Damaged { generation, file, damage } => {
                write!(f, "generation {} needs {file}, and {damage}", generation.sequence())
            }
            Self::Fork(other) => write!(f, "the world has forked: the other side is {other}"),
            Self::SpareIndexUsed(file) => write!(f, "the spare index of {file} had to be used"),
            Self::UnknownKind(kind) => {
                write!(
                    f,
                    "chunks of the unknown kind `{}` are kept as they are",
                    kind.escape_debug()
                )
            }
        }
    }
}

/// A commit that is durable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Committed {
    /// The world's generation. A commit that changes nothing makes no new one.
    pub generation: Option<Generation>,
    /// The chunks that were written.
    pub written: usize,
    /// The chunks that were handed in as they already were.
    pub unchanged: usize,
    /// The chunks that were removed, by the game or by event retention.
    pub removed: usize,
    /// The size of the new files, with whatever compaction moved into them.
    pub file_bytes: u64,
    /// Whether old files are piling up because of a [`Notice::Missing`] or a [`Notice::Fork`], or
    /// because an earlier generation cannot be read.
    pub is_pruning_paused: bool,
}

/// A complete generation that can be viewed or rolled back to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GenerationInfo {
    /// Its name.
    pub generation: Generation,
    /// The generation that it followed.
    pub parent: Option<Generation>,
    /// The generation whose content it brought back, if it is a rollback.
    pub restored: Option<Generation>,
    /// Its title, summary and build label, unless the header is damaged.
    pub header: Option<Header>,
    /// The highest version of each chunk kind in it.
    pub versions: BTreeMap<String, u32>,
    /// Whether this build understands those versions.
    pub is_readable: bool,
}
