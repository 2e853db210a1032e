//! One generation in memory: its open files, and where each chunk is. No chunk's content is here.

mod build;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use savestone_disk::DiskFile;
use savestone_store::__private::{FilesInUse, read_indexes_ahead};
use savestone_store::Versions;
use savestone_store::pack::Dictionary;
use savestone_store::{Damage, Details, Limits, Part};
use savestone_store::{Payload, Spelling};

use self::build::{Built, IndexBuilder};
use crate::stored::{
    ContentId, ENTRY_BYTES, FileId, FileRef, Manifest, Opened, PackFile, Profile, StoredChunk,
};
use crate::{Generation, Key, Notice, Options, StoreError};

/// The index is split into this many maps. A commit copies only the shards that it changes, and
/// only while a reader shares them.
const SHARDS: usize = 256;

/// A file's place in its generation: a higher one hides a lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileNo(u32);

#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) file: FileNo,
    /// `None` for a key that has been removed. That is remembered for good.
    pub(crate) chunk: Option<StoredChunk>,
}

impl Entry {
    /// About the bytes that the entry keeps in use in its file. Never 0.
    pub(crate) fn weight(&self) -> u64 {
        ENTRY_BYTES + self.chunk.as_ref().map_or(0, |chunk| chunk.frame.stored_bytes.into())
    }

    fn content_bytes(&self) -> ContentBytes {
        match self.chunk.as_ref().map(|chunk| (chunk.spelling, chunk.frame.content_bytes.into())) {
            Some((Spelling::Json, json)) => ContentBytes { json, binary: 0 },
            Some((Spelling::Binary, binary)) => ContentBytes { json: 0, binary },
            None => ContentBytes::default(),
        }
    }
}

/// The length of some chunks before compression, in each spelling.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContentBytes {
    json: u64,
    binary: u64,
}

impl ContentBytes {
    pub(crate) fn spelled(self, spelling: Spelling) -> u64 {
        match spelling {
            Spelling::Json => self.json,
            Spelling::Binary => self.binary,
        }
    }

    fn add(&mut self, other: Self) {
        (self.json, self.binary) = (self.json + other.json, self.binary + other.binary);
    }

    fn subtract(&mut self, other: Self) {
        (self.json, self.binary) = (self.json - other.json, self.binary - other.binary);
    }
}

#[derive(Clone)]
pub(crate) struct InUse {
    pub(crate) file: Arc<PackFile>,
    /// The weight of the entries that no later file hides.
    pub(crate) live_bytes: u64,
}

#[derive(Clone)]
pub(crate) struct State {
    /// `None` before the first commit.
    pub(crate) generation: Option<Generation>,
    /// The details of a saved game, which come from its slot. Any other world has them in its
    /// files.
    pub(crate) details: Option<Arc<Details>>,
    /// The versions that a saved game's slot lists. Beyond the manifest's, they have those of the
    /// build that saved it, and of the parts inside a chunk, such as Bevy's components.
    pub(crate) slot_versions: Arc<Versions>,
    pub(crate) manifest: Arc<Manifest>,
    pub(crate) files: BTreeMap<FileNo, InUse>,
    pub(crate) content_bytes: ContentBytes,
    dictionaries: HashMap<ContentId, Arc<Dictionary>>,
    shards: Vec<Arc<HashMap<Key, Entry>>>,
}

/// What is wrong with one file of a generation.
pub(crate) type FileTrouble = (FileId, StoreError);

impl State {
    /// The versions that a copy of this generation has to name, wherever it goes.
    pub(crate) fn versions_of_a_copy(&self) -> Versions {
        raised(self.manifest.versions.clone(), Versions::clone(&self.slot_versions))
    }

    pub(crate) fn empty() -> Self {
        Self {
            generation: None,
            details: None,
            slot_versions: Arc::default(),
            manifest: Arc::default(),
            files: BTreeMap::new(),
            content_bytes: ContentBytes::default(),
            dictionaries: HashMap::default(),
            shards: vec![Arc::default(); SHARDS],
        }
    }

    /// Reads the index of every file of the generation whose manifest is in `last`.
    pub(crate) fn open(options: &Options, last: FileId) -> Result<Self, FileTrouble> {
        let (disk, own) = (&*options.disk, |error| (last, error));
        let (opened, manifest, _) = Opened::with_manifest(disk, last).map_err(own)?;
        options.limits.check_chunk_count(manifest.key_count).map_err(own)?;
        read_indexes_ahead(disk, manifest.files.iter().map(|file| file.id.name()));
        let others = manifest.files.iter().rev().map(|listed| {
            let opened = Opened::new(disk, listed.id).map_err(|error| (listed.id, error))?;
            listed.check_length(&opened.handle).map_err(|damage| (listed.id, damage.into()))?;
            Ok(opened)
        });
        let mut state = Self::of_files([Ok(opened)].into_iter().chain(others), manifest.key_count)?;
        let lacks = |id: &FileId| !state.dictionaries.contains_key(&id.content());
        let profiles = state.files.values().flat_map(|it| &it.file.profiles);
        if profiles.filter_map(|it| it.dictionary).chain(manifest.dictionary).any(|id| lacks(&id)) {
            return Err(own(Damage::Malformed(Part::Index).into()));
        }
        state.share_files(&options.files_in_use, |_| true);
        Ok(Self { generation: Some(last.stem()), manifest: Arc::new(manifest), ..state })
    }

    /// Notes that the files which have a new name are in use under it.
    pub(crate) fn share_files(&mut self, in_use: &FilesInUse, is_new: impl Fn(FileId) -> bool) {
        let files = self.files.values_mut().map(|it| &mut it.file);
        for file in files.filter(|file| is_new(file.reference.id)) {
            let handle = in_use.share(file.name(), file.handle.clone());
            if !Arc::ptr_eq(&handle, &file.handle) {
                Arc::make_mut(file).handle = handle;
            }
        }
    }

    /// Oldest first.
    pub(crate) fn packs(&self) -> impl DoubleEndedIterator<Item = &PackFile> {
        self.files.values().map(|it| &*it.file)
    }

    /// The damage that has been met in the files, and has cost nothing.
    pub(crate) fn notices(&self) -> impl Iterator<Item = Notice> {
        self.packs().flat_map(|file| {
            let healed = file.handle.is_healed().then(|| Notice::Healed(file.name()));
            healed.into_iter().chain(file.used_spare.then(|| Notice::SpareIndexUsed(file.name())))
        })
    }

    /// The state that these files make, given newest first.
    pub(crate) fn of_files(
        newest_first: impl Iterator<Item = Result<Opened, FileTrouble>>,
        expected_keys: u64,
    ) -> Result<Self, FileTrouble> {
        let mut state = Self::empty();
        let mut index = IndexBuilder::expecting(expected_keys);
        // Files are numbered downwards from the middle of the range, which leaves room above for
        // new files.
        for (number, opened) in (0..u32::MAX / 2).rev().map(FileNo).zip(newest_first) {
            index.add(number, opened?)?;
        }
        let Built { shards, files, content_bytes } = index.finish()?;
        files
            .into_iter()
            .for_each(|(number, file, live_bytes)| state.place(number, file, live_bytes));
        Ok(Self { shards, content_bytes, ..state })
    }

    fn place(&mut self, number: FileNo, file: PackFile, live_bytes: u64) {
        self.dictionaries
            .extend(file.dictionary.clone().map(|it| (file.reference.id.content(), it)));
        self.files.insert(number, InUse { file: Arc::new(file), live_bytes });
    }

    /// Puts a new file on top of the others.
    pub(crate) fn push(&mut self, file: PackFile, entries: Vec<(Key, Option<StoredChunk>)>) {
        let number = FileNo(self.files.last_key_value().map_or(0, |(last, _)| last.0 + 1));
        let mut live_bytes = 0;
        for (key, chunk) in entries {
            let entry = Entry { file: number, chunk };
            live_bytes += entry.weight();
            self.content_bytes.add(entry.content_bytes());
            if let Some(hidden) = Arc::make_mut(&mut self.shards[shard_of(&key)]).insert(key, entry)
            {
                self.content_bytes.subtract(hidden.content_bytes());
                self.files.entry(hidden.file).and_modify(|it| it.live_bytes -= hidden.weight());
            }
        }
        self.place(number, file, live_bytes);
    }

    /// Notes that a file is now known by another name.
    pub(crate) fn rename_file(&mut self, number: FileNo, reference: FileRef) {
        if let Some(in_use) =
            self.files.get_mut(&number).filter(|it| it.file.reference != reference)
        {
            Arc::make_mut(&mut in_use.file).reference = reference;
        }
    }

    /// Takes out the files that are not among `needed`, for the caller to close.
    pub(crate) fn retain_files(&mut self, needed: &[FileId]) -> Vec<(FileNo, InUse)> {
        let needed: foldhash::HashSet<_> = needed.iter().collect();
        self.dictionaries.retain(|content, _| needed.iter().any(|id| id.content() == *content));
        self.files.extract_if(.., |_, it| !needed.contains(&it.file.reference.id)).collect()
    }

    pub(crate) fn entry(&self, key: &Key) -> Option<&Entry> {
        self.shards[shard_of(key)].get(key)
    }

    pub(crate) fn chunk(&self, key: &Key) -> Option<&StoredChunk> {
        self.entry(key)?.chunk.as_ref()
    }

    pub(crate) fn is_removed(&self, key: &Key) -> bool {
        self.entry(key).is_some_and(|entry| entry.chunk.is_none())
    }

    /// In no particular order.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&Key, &Entry)> {
        self.shards.iter().flat_map(|shard| shard.iter())
    }

    /// In no particular order.
    pub(crate) fn chunks(&self) -> impl Iterator<Item = (&Key, &StoredChunk)> {
        self.entries().filter_map(|(key, entry)| Some((key, entry.chunk.as_ref()?)))
    }

    pub(crate) fn key_count(&self) -> u64 {
        self.shards.iter().map(|shard| shard.len() as u64).sum()
    }

    pub(crate) fn dictionary(&self, id: FileId) -> Option<&Arc<Dictionary>> {
        self.dictionaries.get(&id.content())
    }

    pub(crate) fn locate(&self, key: &Key) -> Option<Located<'_>> {
        self.locate_entry(self.entry(key)?)
    }

    pub(crate) fn locate_entry<'s>(&'s self, entry: &'s Entry) -> Option<Located<'s>> {
        Some(self.locate_in(&self.files.get(&entry.file)?.file, entry.chunk.as_ref()?))
    }

    pub(crate) fn locate_in<'s>(
        &'s self,
        file: &'s PackFile,
        chunk: &'s StoredChunk,
    ) -> Located<'s> {
        Located { state: self, file, chunk, profile: file.profile(chunk) }
    }
}

/// A chunk, with all that it takes to read it.
#[derive(Clone, Copy)]
pub(crate) struct Located<'s> {
    state: &'s State,
    pub(crate) file: &'s PackFile,
    pub(crate) chunk: &'s StoredChunk,
    pub(crate) profile: &'s Profile,
}

impl Located<'_> {
    /// Starts to fetch the chunk if it is on a remote disk, and says whether it has arrived.
    pub(crate) fn read_ahead(&self) -> bool {
        self.file.handle.read_ahead(self.file.range_of(self.chunk))
    }

    pub(crate) fn is_intact(&self) -> bool {
        self.file.read_intact(self.chunk).is_ok()
    }

    pub(crate) fn payload(&self, limits: &Limits) -> Result<Payload, StoreError> {
        limits.check_chunk_bytes(self.chunk.frame.content_bytes.into())?;
        let dictionary = self.profile.dictionary.and_then(|id| self.state.dictionary(id));
        let content = self.file.read(self.chunk, |stored| {
            Ok(self.chunk.frame.decompress(&stored, dictionary.map(|it| &**it))?)
        })?;
        Ok(Payload::from_bytes(self.chunk.spelling, content)?)
    }

    pub(crate) fn json(&self, limits: &Limits) -> Result<String, StoreError> {
        Ok(self.payload(limits)?.into_json(limits.chunk_codec())?)
    }
}

#[inline]
fn shard_of(key: &Key) -> usize {
    usize::from(FixedState::default().hash_one(key).to_le_bytes()[3]) % SHARDS
}

/// The higher version of each kind.
pub(crate) fn raised(mut versions: Versions, others: Versions) -> Versions {
    for (kind, other) in others {
        let version = versions.entry(kind).or_default();
        *version = other.max(*version);
    }
    versions
}
