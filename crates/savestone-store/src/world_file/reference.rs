//! How a saved game that is a world names its files.

use serde::{Deserialize, Serialize};

use crate::Writer;

const EXTENSION: &str = ".chunks";

/// What stands in a slot's header when its state is a world. The order of fields is the stored
/// format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorldReference {
    /// Whose copies of the files these are.
    pub owner: Writer,
    /// Every file that it needs. The last holds the manifest.
    pub files: Vec<SharedFile>,
}

impl WorldReference {
    /// The files' names in the folder of slots.
    pub fn file_names(&self) -> impl Iterator<Item = String> {
        self.files.iter().map(|file| file.name(self.owner))
    }
}

/// The content of a file that the saved games in a folder of slots share. Each writer that needs it
/// has it under a name of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SharedFile {
    /// The number of the generation that wrote it.
    pub sequence: u64,
    /// The end of the digest of its index.
    pub hash: [u8; 12],
}

impl SharedFile {
    /// Its name among the files of `owner`.
    pub fn name(self, owner: Writer) -> String {
        let mut hash = [0; 16];
        hash[4..].copy_from_slice(&self.hash);
        format!("{:010}-{owner}{:024x}{EXTENSION}", self.sequence, u128::from_be_bytes(hash))
    }

    /// The inverse of [`name`](Self::name).
    pub fn parse(name: &str) -> Option<(Self, Writer)> {
        let (sequence, rest) = name.strip_suffix(EXTENSION)?.split_once('-')?;
        let (owner, hash) = rest.split_at_checked(8)?;
        let hash = *u128::from_str_radix(hash, 16).ok()?.to_be_bytes().last_chunk()?;
        let parsed = (Self { sequence: sequence.parse().ok()?, hash }, owner.parse().ok()?);
        (parsed.0.name(parsed.1) == name).then_some(parsed)
    }
}
