//! What opening and committing tell the game.

use std::fmt;

use savestone_store::Versions;

use crate::{Damage, Generation, Header, Key, Lineage};

/// Progress that the open generation does not include. [`settle`](crate::World::settle) keeps the
/// open side, and [`roll_back`](crate::World::roll_back) to its `place` takes the other.
pub type Fork = savestone_store::Fork<Generation>;

/// Why an older generation was opened.
pub type Recovered = savestone_store::Recovered<Generation>;

/// What opening a world found. Tell the player when `recovered` is set, or there are `forks`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenReport {
    /// The generation that was opened, or `None` for a new world.
    pub generation: Option<Generation>,
    /// Set if a newer generation is damaged or incomplete.
    pub recovered: Option<Recovered>,
    /// The other sides, until the game picks one or settles.
    pub forks: Vec<Fork>,
    /// Everything that was not as a clean exit leaves it, file by file.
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
    /// bring. When it is whole it is opened, or is reported as a fork if the game has played on
    /// meanwhile. [`settle`](crate::World::settle) stops the waiting.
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
    /// This is the other side of a [`Fork`], or one in a newer file format.
    Fork(Generation),
    /// Some bytes of this file had changed, and its parity has undone that. The next commit mends
    /// the file.
    Healed(String),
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
            Self::Healed(file) => write!(f, "{file} was damaged, and has been healed"),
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
    /// Whether old files are being kept because a generation that may need them is missing or
    /// cannot be read.
    pub is_pruning_paused: bool,
    /// The damaged files that were written again as they first were.
    pub mended: Vec<String>,
    /// The chunks of undeclared kinds, such as an absent mod's, that were linked to something which
    /// the game has removed or moved. They are kept as they are, without those links.
    pub unlinked: Vec<Key>,
}

/// A complete generation that can be viewed or rolled back to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GenerationInfo {
    /// Its name.
    pub generation: Generation,
    /// Its writer, its time, and which generations it follows.
    pub lineage: Lineage,
    /// The generation that it followed.
    pub parent: Option<Generation>,
    /// The generation whose content it brought back, if it is a rollback.
    pub restored: Option<Generation>,
    /// Its title, summary and build label, unless the header is damaged.
    pub header: Option<Header>,
    /// The highest version of each chunk kind in it.
    pub versions: Versions,
    /// Whether this build understands those versions.
    pub is_readable: bool,
}
