//! What a generation says about the world as a whole. The order of fields is the stored format.

use savestone_store::{Lineage, Versions};
use serde::{Deserialize, Serialize};

use super::{FileId, Generation};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// The world's id, or nothing.
    pub(crate) scope: String,
    /// The highest version at which each kind of chunk has been written.
    pub(crate) versions: Versions,
    /// The world's other files, oldest first. The manifest's own file comes after them.
    pub(crate) files: Vec<FileRef>,
    /// How many keys the files describe, removed ones included.
    pub(crate) key_count: u64,
    /// Event segments that start below this are sealed.
    pub(crate) sealed_below: u64,
    /// The part that holds the dictionary for new chunks.
    pub(crate) dictionary: Option<FileId>,
    /// The length of the world's chunks before compression when a dictionary was last trained.
    pub(crate) trained_at_bytes: u64,

    pub(crate) parent: Option<Generation>,
    /// The generation whose content this one brought back, if it is a rollback.
    pub(crate) restored: Option<Generation>,
    /// The sequence number of the latest rollback, or 0.
    pub(crate) rolled_back_at: u64,
    /// The same as in the header, which may be damaged. `None` before the first commit, and in a
    /// saved game, whose slot has it.
    pub(crate) lineage: Option<Lineage>,
    /// The other sides that the game has been told of, and has not yet picked or settled.
    pub(crate) undecided: Vec<Side>,
    /// The part that holds the thumbnail, so that it is written only when it changes.
    pub(crate) thumbnail: Option<FileId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileRef {
    pub(crate) id: FileId,
    /// The file's length without its parity.
    pub(crate) bytes: u64,
}

/// A generation whose progress the open one does not include. It may not have arrived yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Side {
    pub(crate) generation: Generation,
    pub(crate) is_pasted_copy: bool,
}

impl Manifest {
    /// The same content, with nothing of where it came from.
    pub(crate) fn without_history(self) -> Self {
        let undecided = Vec::new();
        Self { parent: None, restored: None, rolled_back_at: 0, lineage: None, undecided, ..self }
    }

    /// Every file that `own`, the generation with this manifest, needs.
    pub(crate) fn needs(&self, own: Generation) -> Vec<FileId> {
        self.files.iter().map(|file| file.id).chain([own.file()]).collect()
    }
}
