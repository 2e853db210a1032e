//! One file of a world, open for reading.

use std::ops::Range;
use std::sync::Arc;

use savestone_disk::{Disk, DiskFile};
use savestone_store::pack::{Dictionary, Index, read_range, read_thumbnail};
use savestone_store::world_file::WorldFile;
use savestone_store::{Damage, Header, Part};

use super::{
    Catalog, Content, FileId, FileRef, Format1Manifest, Generation, Manifest, Owner, Profile,
    StoredChunk,
};
use crate::StoreError;

const MALFORMED: Damage = Damage::Malformed(Part::Index);
/// The largest dictionary that is read. It is far above any that we train.
const MAX_DICTIONARY_BYTES: u32 = 16 << 20;
/// About what a key costs in a file's two indexes.
pub(crate) const ENTRY_BYTES: u64 = 80;

/// A file whose index has passed its checksum and matches its name.
pub(crate) struct Opened {
    pub(crate) id: FileId,
    pub(crate) handle: WorldFile,
    index: Index,
    pub(crate) used_spare: bool,
}

impl Opened {
    pub(crate) fn new(disk: &dyn Disk, id: FileId) -> Result<Self, StoreError> {
        Self::of(WorldFile::open(disk, &id.name())?, id)
    }

    fn of(handle: WorldFile, id: FileId) -> Result<Self, StoreError> {
        let (index, used_spare) = read_index(&handle, id)?;
        Ok(Self { id, handle, index, used_spare })
    }

    /// Opens a generation's last file, and gives its manifest and, unless that is damaged, its
    /// header.
    pub(crate) fn with_manifest(
        disk: &dyn Disk,
        id: FileId,
    ) -> Result<(Self, Manifest, Option<Header>), StoreError> {
        let handle = WorldFile::open(disk, &id.name())?;
        // The header comes first, since a newer format may have any index.
        let header = match handle.healing(|| Header::read(&handle)) {
            Err(StoreError::Damaged(_)) => None,
            header => Some(header?),
        };
        let opened = Self::of(handle, id)?;
        let mut manifest = match opened.catalog()?.content {
            Content::ChunksAndManifest(manifest) => *manifest,
            Content::ChunksAndFormat1Manifest(it) => it.into_manifest(id.stem().sequence()),
            Content::Chunks | Content::Dictionary(..) => return Err(MALFORMED.into()),
        };
        // All of a saved game's files are named for the writer of its manifest, whoever first wrote
        // them.
        if let FileId::Shared(stem) = id {
            let owner = Owner { writer: stem.writer(), is_in_slots: true };
            manifest.files.iter_mut().for_each(|file| file.id = file.id.renamed_for(owner));
        }
        Ok((opened, manifest, header))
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
        mut each: impl FnMut(crate::Key, Option<StoredChunk>),
    ) -> Result<PackFile, Damage> {
        let catalog = self.catalog()?;
        let body_offset = self.index.body_offset(self.handle.len(), catalog.body_bytes)?;
        let mut weight = catalog.body_bytes;
        catalog.each_entry(|key, chunk| {
            weight += ENTRY_BYTES;
            each(key, chunk);
        })?;
        let dictionary = match catalog.content {
            Content::Dictionary(frame, _) if frame.content_bytes > MAX_DICTIONARY_BYTES => {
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
            weight,
            entry_bytes: catalog.entry_bytes(),
            profiles: catalog.profiles,
            dictionary: dictionary.map(Arc::new),
            used_spare: self.used_spare,
            handle: Arc::new(self.handle),
        })
    }
}

/// A file of an open generation. Its readers outlast its removal.
#[derive(Clone)]
pub(crate) struct PackFile {
    pub(crate) reference: FileRef,
    pub(crate) body_offset: u64,
    /// The weight of all the file's entries, including those that a later file hides.
    pub(crate) weight: u64,
    /// The bytes that those entries really take: their frames, and their part of both indexes.
    pub(crate) entry_bytes: u64,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) dictionary: Option<Arc<Dictionary>>,
    pub(crate) used_spare: bool,
    pub(crate) handle: Arc<WorldFile>,
}

impl PackFile {
    pub(crate) fn name(&self) -> String {
        self.reference.id.name()
    }

    /// The keys that the file describes, in the order of their frames.
    pub(crate) fn keys(&self) -> Result<Vec<crate::Key>, StoreError> {
        let (index, _) = read_index(&self.handle, self.reference.id)?;
        let mut keys = Vec::new();
        Catalog::parse(index.bytes())?.each_entry(|key, _| keys.push(key))?;
        Ok(keys)
    }

    /// Writes a dictionary's file again from its intact index, as it first was. Compaction replaces
    /// any other file that has lost an index, but chunks name their dictionary by its file.
    pub(crate) fn mend_index(&self, disk: &dyn Disk) -> Result<(), StoreError> {
        let tail = read_index(&self.handle, self.reference.id)?.0.to_last_part()?;
        let head_bytes = self.handle.len().checked_sub(tail.len() as u64).ok_or(MALFORMED)?;
        let pack = [read_range(&*self.handle, 0..head_bytes)?, tail].concat();
        let staged = WorldFile::stage(disk, &self.name(), &pack);
        staged.and_then(|staged| staged.publish()).map_err(StoreError::unwritable)
    }

    pub(crate) fn header(&self) -> Result<Header, StoreError> {
        self.handle.healing(|| Header::read(&*self.handle))
    }

    pub(crate) fn thumbnail(&self) -> Result<Vec<u8>, StoreError> {
        let header = self.header()?;
        self.handle.healing(|| read_thumbnail(&*self.handle, &header))
    }

    /// What `check` makes of a chunk's stored bytes, which are healed if it finds them damaged.
    pub(crate) fn read<T>(
        &self,
        chunk: &StoredChunk,
        check: impl Fn(Vec<u8>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.handle.healing(|| check(read_range(&*self.handle, self.range_of(chunk))?))
    }

    pub(crate) fn range_of(&self, chunk: &StoredChunk) -> Range<u64> {
        let start = self.body_offset + u64::from(chunk.offset);
        start..start + u64::from(chunk.frame.stored_bytes)
    }

    /// A chunk's stored bytes, which have passed their checksum.
    pub(crate) fn read_intact(&self, chunk: &StoredChunk) -> Result<Vec<u8>, StoreError> {
        self.read(chunk, |stored| Ok(chunk.frame.check(&stored).map(|()| stored)?))
    }

    pub(crate) fn profile(&self, chunk: &StoredChunk) -> &Profile {
        &self.profiles[chunk.profile as usize]
    }
}

impl FileRef {
    /// Checks that the file is there at its length.
    pub(crate) fn check_presence(&self, disk: &dyn Disk) -> Result<(), StoreError> {
        Ok(self.check_length(&WorldFile::open(disk, &self.id.name())?)?)
    }

    pub(crate) fn check_length(&self, file: &WorldFile) -> Result<(), Damage> {
        match file.len().cmp(&self.bytes) {
            std::cmp::Ordering::Less => Err(Damage::CutShort),
            std::cmp::Ordering::Equal => Ok(()),
            std::cmp::Ordering::Greater => Err(Damage::TooLong),
        }
    }
}

/// The index, and whether it is the spare.
fn read_index(handle: &WorldFile, id: FileId) -> Result<(Index, bool), StoreError> {
    let (index, used_spare) = match handle.healing(|| Index::read(handle)) {
        Err(StoreError::Damaged(_)) => (Index::read_spare(handle, &Header::read(handle)?)?, true),
        index => (index?, false),
    };
    if Generation::of(id.stem().sequence(), index.bytes()).file().content() != id.content() {
        return Err(MALFORMED.into());
    }
    Ok((index, used_spare))
}
