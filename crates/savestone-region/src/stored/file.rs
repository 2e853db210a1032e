//! One file of a world, open for reading.

use std::sync::{Arc, OnceLock};

use savestone_disk::{Disk, DiskFile};
use savestone_store::pack::{Dictionary, Index, read_range};
use savestone_store::{Damage, Header, Part};

use super::{
    Catalog, Content, FileId, FileRef, Format1Manifest, Generation, Manifest, Profile, StoredChunk,
};
use crate::StoreError;

const MALFORMED: Damage = Damage::Malformed(Part::Index);
/// Far above any that we train.
const MAX_DICTIONARY_BYTES: u32 = 16 << 20;

/// A file whose index has passed its checksum and matches its name.
pub(crate) struct Opened {
    pub(crate) id: FileId,
    pub(crate) handle: Box<dyn DiskFile>,
    index: Index,
    pub(crate) used_spare: bool,
}

impl Opened {
    pub(crate) fn new(disk: &dyn Disk, id: FileId) -> Result<Self, StoreError> {
        let handle = open(disk, id)?;
        let (index, used_spare) = read_index(&*handle, id)?;
        Ok(Self { id, handle, index, used_spare })
    }

    /// Opens a generation's last file, and gives its manifest and, unless that is damaged, its header.
    pub(crate) fn generation(
        disk: &dyn Disk,
        generation: Generation,
    ) -> Result<(Self, Manifest, Option<Header>), StoreError> {
        // The header comes first, since a newer format may have any index.
        let header = match Header::read(&*open(disk, generation.file())?) {
            Err(StoreError::Damaged(_)) => None,
            header => Some(header?),
        };
        let opened = Self::new(disk, generation.file())?;
        match opened.catalog()?.content {
            Content::ChunksAndManifest(manifest) => Ok((opened, *manifest, header)),
            Content::ChunksAndFormat1Manifest(manifest) => {
                Ok((opened, manifest.into_manifest(generation.sequence()), header))
            }
            Content::Chunks | Content::Dictionary(..) => Err(MALFORMED.into()),
        }
    }

    pub(crate) fn format_1_manifest(
        disk: &dyn Disk,
        generation: Generation,
    ) -> Result<Format1Manifest, StoreError> {
        match Self::new(disk, generation.file())?.catalog()?.content {
            Content::ChunksAndFormat1Manifest(manifest) => Ok(*manifest),
            _ => Err(MALFORMED.into()),
        }
    }

    /// Whether the name is all hash, with no writer in it.
    pub(crate) fn has_a_format_1_name(&self) -> bool {
        Generation::of(self.id.stem().sequence(), self.index.bytes()) == self.id.stem()
    }

    pub(crate) fn index_bytes(&self) -> usize {
        self.index.bytes().len()
    }

    pub(crate) fn catalog(&self) -> Result<Catalog<'_>, Damage> {
        let catalog = Catalog::parse(self.index.bytes())?;
        if catalog.sequence == self.id.stem().sequence() { Ok(catalog) } else { Err(MALFORMED) }
    }

    /// Calls `each` with every entry, and keeps what is needed to read the chunks later.
    #[inline]
    pub(crate) fn into_file(
        self,
        each: impl FnMut(crate::Key, Option<StoredChunk>),
    ) -> Result<PackFile, Damage> {
        let catalog = self.catalog()?;
        let body_offset = self.index.body_offset(self.handle.len(), catalog.body_bytes)?;
        catalog.each_entry(each)?;
        let dictionary = match catalog.content {
            Content::Dictionary(frame, _) if frame.json_bytes > MAX_DICTIONARY_BYTES => {
                return Err(MALFORMED);
            }
            Content::Dictionary(frame, stored) => {
                Some(Dictionary::new(frame.decompress(stored, None)?)?)
            }
            _ => None,
        };
        Ok(PackFile {
            reference: FileRef { id: self.id, bytes: self.handle.len() },
            body_offset,
            profiles: catalog.profiles,
            dictionary: dictionary.map(Arc::new),
            used_spare: self.used_spare,
            handle: Arc::<dyn DiskFile>::from(self.handle).into(),
        })
    }
}

/// A file of an open generation. It stays open, so its readers outlast its removal.
#[derive(Clone)]
pub(crate) struct PackFile {
    pub(crate) reference: FileRef,
    pub(crate) body_offset: u64,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) dictionary: Option<Arc<Dictionary>>,
    pub(crate) used_spare: bool,
    /// Empty only if the file could not be opened just after it was written.
    pub(crate) handle: OnceLock<Arc<dyn DiskFile>>,
}

impl PackFile {
    pub(crate) fn handle(&self, disk: &dyn Disk) -> Result<&dyn DiskFile, StoreError> {
        if let Some(handle) = self.handle.get() {
            return Ok(&**handle);
        }
        let handle = savestone_disk::open(disk, &self.reference.id.name())
            .map_err(StoreError::Unreadable)?;
        Ok(&**self.handle.get_or_init(|| handle.into()))
    }

    /// The keys that the file describes, in the order of their frames.
    pub(crate) fn keys(&self, disk: &dyn Disk) -> Result<Vec<crate::Key>, StoreError> {
        let (index, _) = read_index(self.handle(disk)?, self.reference.id)?;
        let mut keys = Vec::new();
        Catalog::parse(index.bytes())?.each_entry(|key, _| keys.push(key))?;
        Ok(keys)
    }

    /// Writes a dictionary's file again from its intact index, as it first was. Compaction replaces
    /// any other file that has lost an index, but chunks name their dictionary by its file.
    pub(crate) fn mend_index(&self, disk: &dyn Disk) -> Result<(), StoreError> {
        let handle = self.handle(disk)?;
        let tail = read_index(handle, self.reference.id)?.0.to_last_part()?;
        let head =
            read_range(handle, 0..handle.len().checked_sub(tail.len() as u64).ok_or(MALFORMED)?)?;
        let staged = savestone_disk::stage(disk, &self.reference.id.name(), &[&head, &tail]);
        staged.and_then(|staged| staged.publish()).map_err(StoreError::Unwritable)
    }

    /// A chunk's stored bytes, not yet checked.
    pub(crate) fn read(&self, disk: &dyn Disk, chunk: &StoredChunk) -> Result<Vec<u8>, StoreError> {
        let start = self.body_offset + u64::from(chunk.offset);
        read_range(self.handle(disk)?, start..start + u64::from(chunk.frame.stored_bytes))
    }

    pub(crate) fn profile(&self, chunk: &StoredChunk) -> &Profile {
        &self.profiles[chunk.profile as usize]
    }
}

impl FileRef {
    /// Checks that the file is there at its length.
    pub(crate) fn check_presence(&self, disk: &dyn Disk) -> Result<(), StoreError> {
        Ok(self.check_length(&*open(disk, self.id)?)?)
    }

    pub(crate) fn check_length(&self, file: &dyn DiskFile) -> Result<(), Damage> {
        match file.len().cmp(&self.bytes) {
            std::cmp::Ordering::Less => Err(Damage::CutShort),
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Greater => Err(Damage::TooLong),
        }
    }
}

/// The index, and whether it is the spare.
fn read_index(handle: &dyn DiskFile, id: FileId) -> Result<(Index, bool), StoreError> {
    let (index, used_spare) = match Index::read(handle) {
        Err(StoreError::Damaged(_)) => (Index::read_spare(handle, &Header::read(handle)?)?, true),
        index => (index?, false),
    };
    if Generation::of(id.stem().sequence(), index.bytes()).file().content() != id.content() {
        return Err(MALFORMED.into());
    }
    Ok((index, used_spare))
}

fn open(disk: &dyn Disk, id: FileId) -> Result<Box<dyn DiskFile>, StoreError> {
    savestone_disk::open(disk, &id.name()).map_err(StoreError::opening)
}
