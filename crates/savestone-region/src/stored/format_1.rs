//! The manifests that Savestone 0.1.0 wrote.

use savestone_store::{Lineage, Versions};
use serde::{Deserialize, Serialize};

use super::{FileId, FileRef, Generation, Manifest};

/// How many ancestors such a manifest lists at most.
const ANCESTORS: u64 = 64;

/// The order of fields is the stored format. The first ten are those of [`Manifest`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Format1Manifest {
    scope: String,
    versions: Versions,
    files: Vec<FileRef>,
    key_count: u64,
    sealed_below: u64,
    dictionary: Option<FileId>,
    trained_at_bytes: u64,
    parent: Option<Generation>,
    restored: Option<Generation>,
    rolled_back_at: u64,
    /// The start of the hash of each recent ancestor.
    ancestors: Vec<[u8; 8]>,
    recent: Vec<Generation>,
    pins: Vec<(Pin, Generation)>,
    awaited: Vec<Generation>,
    retired: Vec<FileId>,
}

#[derive(Serialize, Deserialize)]
enum Pin {
    Version(String),
    Fork,
}

impl Format1Manifest {
    pub(super) fn into_manifest(self, sequence: u64) -> Manifest {
        Manifest {
            scope: self.scope,
            versions: self.versions,
            files: self.files,
            key_count: self.key_count,
            sealed_below: self.sealed_below,
            dictionary: self.dictionary,
            // That dictionary is for JSON, so binary chunks get one as soon as there are enough.
            trained_at_bytes: 0,
            parent: self.parent,
            restored: self.restored,
            rolled_back_at: self.rolled_back_at,
            lineage: Some(Lineage::of_sequence(sequence)),
            undecided: Vec::new(),
            thumbnail: None,
        }
    }

    /// Whether `other` is in the past of the generation with this manifest, or was settled there.
    pub(crate) fn accounts_for(&self, other: Generation) -> bool {
        self.ancestors.iter().any(|start| other.hash_starts_with(start))
            || self.kept().any(|kept| kept == other)
            || self.files.iter().any(|file| file.id == other.file())
            || self.retired.contains(&other.file())
    }

    /// Whether this manifest, of `own`, would list `other` among its ancestors if it were one.
    pub(crate) fn reaches_back_to(&self, own: Generation, other: Generation) -> bool {
        own.sequence().saturating_sub(other.sequence()) <= ANCESTORS
            || self.awaited.contains(&other)
    }

    pub(crate) fn kept(&self) -> impl Iterator<Item = Generation> {
        self.recent.iter().copied().chain(self.pins.iter().map(|(_, generation)| *generation))
    }
}
