//! What the writer of a pack says about its content.

use serde::{Deserialize, Serialize};

#[cfg(doc)]
use super::Header;
use crate::world_file::WorldReference;
use crate::{Lineage, Versions};

/// Why a pack was written. The order of the variants is the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// A slot's state.
    Save,
    /// A slot's state, which later autosaves rotate out.
    Autosave,
    /// A state that was refused, kept so that it can be repaired.
    Rescue,
    /// The last file of a world's generation, with its manifest.
    Generation,
    /// Another file of a generation.
    GenerationPart,
}

impl Role {
    pub(crate) fn has_spare_index(self) -> bool {
        matches!(self, Self::Generation | Self::GenerationPart)
    }
}

/// What the writer of a pack says about its content, if its packs are simply numbered.
#[derive(Clone, Copy, Debug)]
pub struct Label<'a> {
    /// See [`Header::role`].
    pub role: Role,
    /// See [`Header::sequence`].
    pub sequence: u64,
    /// See [`Header::kind`].
    pub kind: Option<&'a str>,
    /// See [`Header::version`].
    pub version: Option<u32>,
    /// See [`Header::build`].
    pub build: &'a str,
}

/// A [`Label`] with lineage, and all else that a save needs. The order of the fields is the stored
/// format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FullLabel {
    /// See [`Header::role`].
    pub role: Role,
    /// See [`Header::lineage`].
    pub lineage: Lineage,
    /// See [`Header::kind`].
    pub kind: Option<String>,
    /// See [`Header::versions`].
    pub versions: Versions,
    /// See [`Header::build`].
    pub build: String,
    /// The slot that the pack is saved in, which tells the original from a player's renamed copy.
    pub slot: String,
    /// A fingerprint of each slot that was too damaged to tell its age when this save was made. It
    /// proves that those slots are older than this save.
    pub damage_seen: Vec<[u8; 8]>,
    /// See [`Header::world`].
    pub world: Option<WorldReference>,
}

impl FullLabel {
    /// A label that says nothing more than this.
    pub fn new(role: Role, lineage: Lineage) -> Self {
        let (kind, versions, build, slot, damage_seen, world) = Default::default();
        Self { role, lineage, kind, versions, build, slot, damage_seen, world }
    }
}

impl From<&Label<'_>> for FullLabel {
    fn from(&Label { role, sequence, kind, version, build }: &Label<'_>) -> Self {
        let root = version.map(|version| (kind.unwrap_or_default().to_owned(), version));
        Self {
            kind: kind.map(str::to_owned),
            versions: root.into_iter().collect(),
            build: build.to_owned(),
            ..Self::new(role, Lineage::of_sequence(sequence))
        }
    }
}

impl From<&Self> for FullLabel {
    fn from(label: &Self) -> Self {
        label.clone()
    }
}
