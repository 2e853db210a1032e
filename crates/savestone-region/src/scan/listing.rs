//! A world's files, by name alone.

use std::collections::BTreeSet;

use savestone_disk::Disk;
use savestone_store::__private::LOCK_FILE;
use savestone_store::SaveId;

use crate::stored::{FileId, Name};
use crate::{Generation, StoreError};

#[derive(Default, PartialEq, Eq)]
pub(crate) struct Listing {
    /// The `.gen` and `.part` files of a world that is saved in place. Saved games' files are left
    /// out.
    pub(crate) packs: BTreeSet<FileId>,
    pub(crate) rescues: BTreeSet<SaveId>,
    pub(crate) temporaries: Vec<String>,
    pub(crate) has_lock_file: bool,
}

impl Listing {
    pub(crate) fn of(disk: &dyn Disk) -> Result<Self, StoreError> {
        let mut listing = Self::default();
        for entry in disk.list().map_err(StoreError::unreadable)? {
            let Some(name) = entry.name.to_str().filter(|_| entry.is_file) else { continue };
            match Name::parse(name) {
                Some(Name::Pack(FileId::Shared(_))) => {}
                Some(Name::Pack(id)) => _ = listing.packs.insert(id),
                Some(Name::Rescue(id)) => _ = listing.rescues.insert(id),
                Some(Name::Temporary) => listing.temporaries.push(name.to_owned()),
                None => listing.has_lock_file |= name == LOCK_FILE,
            }
        }
        Ok(listing)
    }

    pub(crate) fn contains(&self, file: FileId) -> bool {
        self.packs.contains(&file)
    }

    /// In order of their numbers.
    pub(crate) fn generations(&self) -> impl DoubleEndedIterator<Item = Generation> {
        self.packs.iter().filter(|id| matches!(id, FileId::Manifest(_))).map(|id| id.stem())
    }

    pub(crate) fn highest_sequence(&self) -> u64 {
        self.packs.iter().map(|id| id.stem().sequence()).max().unwrap_or(0)
    }
}
