//! What a generation says about the world as a whole. The order of fields is the stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{FileId, Generation};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// The world's id, or nothing.
    pub(crate) scope: String,
    /// The highest version at which each kind of chunk has been written.
    pub(crate) versions: BTreeMap<String, u32>,
    /// The world's other files, oldest first. The manifest's own file comes after them.
    pub(crate) files: Vec<FileRef>,
    /// How many keys the files describe, removed ones included.
    pub(crate) key_count: u64,
    /// Event segments that start below this are sealed.
    pub(crate) sealed_below: u64,
    /// The part that holds the dictionary for new chunks.
    pub(crate) dictionary: Option<FileId>,
    /// How much JSON the world held when a dictionary was last trained.
    pub(crate) trained_at_bytes: u64,

    pub(crate) parent: Option<Generation>,
    /// The generation whose content this one brought back, if it is a rollback.
    pub(crate) restored: Option<Generation>,
    /// The sequence number of the latest rollback, or 0.
    pub(crate) rolled_back_at: u64,
    /// The marks of recent ancestors, newest first. They tell an old file that a cloud drive has
    /// brought back from the other side of a fork.
    pub(crate) ancestors: Vec<[u8; 8]>,
    /// The earlier generations that are kept in rotation, newest first.
    pub(crate) recent: Vec<Generation>,
    /// The generations that are kept outside the rotation.
    pub(crate) pins: Vec<(Pin, Generation)>,
    /// Generations that are known to exist somewhere and have not arrived whole.
    pub(crate) awaited: Vec<Generation>,
    /// Files that no kept generation needs, and that may not have been removed yet. No other file
    /// of the folder is ever removed on this generation's word.
    pub(crate) retired: Vec<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileRef {
    pub(crate) id: FileId,
    pub(crate) bytes: u64,
}

/// Why a generation is kept outside the rotation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Pin {
    /// It is the last one before the version of this kind of chunk changed.
    Version(String),
    /// It is a side that the game did not pick at the latest fork.
    Fork,
}

impl Manifest {
    /// How many ancestors a manifest remembers.
    pub(crate) const ANCESTORS: usize = 64;

    /// Every file that `own`, the generation with this manifest, needs.
    pub(crate) fn needs(&self, own: Generation) -> Vec<FileId> {
        self.files.iter().map(|file| file.id).chain([own.file()]).collect()
    }

    /// The earlier generations that this one keeps.
    pub(crate) fn kept(&self) -> impl Iterator<Item = Generation> {
        self.recent.iter().copied().chain(self.pins.iter().map(|(_, generation)| *generation))
    }

    pub(crate) fn descends_from(&self, other: Generation) -> bool {
        self.ancestors.contains(&other.mark())
    }
}
