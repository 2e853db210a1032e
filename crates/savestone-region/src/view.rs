//! Reading one generation.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use savestone_record::{Digest, Fault};
use savestone_store::__private::parallel;
use savestone_store::versions::check_readable;
use savestone_store::{Details, Payload, Spelling};

use crate::scan::Listing;
use crate::state::{Located, State};
use crate::stored::{FileId, Opened};
use crate::{Chunk, Error, Generation, Key, Notice, Options, StoreError};

/// One generation of a world, for reading. It is cheap to clone, threads may share it, and it stays
/// the same through any later commit, rollback or compaction.
#[derive(Clone)]
pub struct View {
    pub(crate) options: Arc<Options>,
    pub(crate) state: Arc<State>,
}

/// What is known of a chunk without reading it. A stub cannot be written back in place of its
/// chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stub {
    /// Its key.
    pub key: Key,
    /// Its record's kind, unless it was imported without a type.
    pub kind: Option<String>,
    /// The version at which it is stored.
    pub version: u32,
    /// How it is stored.
    pub spelling: Spelling,
    /// Its length in that spelling, before compression.
    pub content_bytes: u32,
    /// Its length on disk.
    pub stored_bytes: u32,
    /// The digest of those bytes. Equal chunks in one spelling have equal digests.
    pub digest: Digest,
}

/// A chunk that has been read and has passed its checks. [`World::admit`](crate::World::admit)
/// takes it in, unless it has gone stale on the way.
#[derive(Clone, Debug)]
pub struct Loaded<T> {
    pub(crate) key: Key,
    pub(crate) chunk: T,
    pub(crate) sequence: u64,
    pub(crate) digest: Digest,
}

impl<T> Loaded<T> {
    /// The chunk.
    pub fn into_inner(self) -> T {
        self.chunk
    }
}

impl<T> Deref for Loaded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.chunk
    }
}

impl View {
    /// The generation, or `None` for a new or a salvaged world.
    pub fn generation(&self) -> Option<Generation> {
        self.state.generation
    }

    /// The generation's title, summary and thumbnail. What is damaged of them is left empty.
    ///
    /// # Errors
    /// When the file cannot be read.
    pub fn details(&self) -> Result<Details, Error> {
        if let Some(details) = &self.state.details {
            return Ok(Details::clone(details));
        }
        let Some(own) = self.state.packs().next_back().filter(|_| self.generation().is_some())
        else {
            return Ok(Details::default());
        };
        let (title, summary) = match own.header() {
            Err(StoreError::Damaged(_)) => Default::default(),
            header => header.map(|it| (it.title, it.summary))?,
        };
        // In format 1, each generation has the thumbnail in its own file.
        let part = self.state.manifest.thumbnail.map(FileId::content);
        let part = self.state.packs().find(|file| Some(file.reference.id.content()) == part);
        let thumbnail = match part.unwrap_or(own).thumbnail() {
            Err(StoreError::Damaged(_)) => Vec::new(),
            thumbnail => thumbnail?,
        };
        Ok(Details { title, summary, thumbnail })
    }

    /// The damage that has been met so far in the generation's files, and has cost nothing, and
    /// the kinds that were not declared. Opening reads only the indexes, so more damage may be met
    /// as chunks are read.
    pub fn notices(&self) -> Vec<Notice> {
        self.state.notices().chain(self.options.unknown_kinds(&self.state)).collect()
    }

    /// Every chunk, in the order of the keys.
    pub fn stubs(&self) -> Vec<Stub> {
        let all = self
            .state
            .entries()
            .filter_map(|(key, it)| Some(stub(key, self.state.locate_entry(it)?)));
        let mut stubs: Vec<_> = all.collect();
        stubs.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        stubs
    }

    /// One chunk, unless there is none or it has been removed.
    pub fn stub(&self, key: &Key) -> Option<Stub> {
        self.state.locate(key).map(|located| stub(key, located))
    }

    /// A digest of every key and its chunk's JSON. Worlds with the same chunks have the same
    /// digest, whatever spellings, commits and compactions led to them. It reads each binary chunk,
    /// and one that cannot be read makes it differ.
    pub fn digest(&self) -> Digest {
        let stubs = self.stubs();
        let work = stubs.iter().map(|stub| stub.content_bytes as usize).sum();
        let digests = parallel::map(work, stubs, |stub| {
            let json = (stub.spelling == Spelling::Binary).then(|| self.json(&stub.key).ok()?);
            let chunk = json.flatten().map_or(stub.digest, |json| Digest::of(json.as_bytes()));
            [Digest::of(stub.key.as_str().as_bytes()), chunk].map(Digest::to_bytes)
        });
        Digest::of(digests.as_flattened().as_flattened())
    }

    /// Whether the chunk has been removed, as opposed to never having been there.
    pub fn is_removed(&self, key: &Key) -> bool {
        self.state.is_removed(key)
    }

    /// Reads a chunk: checked, migrated, normalised and validated.
    ///
    /// # Errors
    /// [`Error::Chunk`] with what is wrong with it. A damaged chunk never leads to an older copy.
    pub fn read<T: Chunk>(&self, key: &Key) -> Result<Option<Loaded<T>>, Error> {
        let Some(located) = self.state.locate(key) else { return Ok(None) };
        let chunk = self.load(key, located)?;
        let sequence = self.generation().map_or(0, Generation::sequence);
        Ok(Some(Loaded { key: key.clone(), chunk, sequence, digest: located.chunk.digest }))
    }

    /// Runs only the `normalise` of the chunk's declared rules, for the test kit.
    #[doc(hidden)]
    pub fn normalise<T: Chunk>(&self, chunk: &mut T) -> Result<(), Fault> {
        self.options.kinds.of::<T>().map_or(Ok(()), |(_, typed)| typed.normalise(chunk))
    }

    /// A chunk's JSON, whichever spelling it is stored in.
    ///
    /// # Errors
    /// [`Error::Chunk`] when it is damaged, unreadable or over a limit.
    pub fn json(&self, key: &Key) -> Result<Option<String>, Error> {
        self.state.locate(key).map(|located| self.json_at(key, located)).transpose()
    }

    /// The newest intact copy of a chunk that an earlier generation wrote, and that generation's
    /// sequence number. It is for a chunk that is damaged, when the player has agreed: whatever has
    /// moved into or out of the chunk since is now missing, or there twice.
    ///
    /// # Errors
    /// When a file cannot be read, or the copy does not load.
    pub fn older_copy<T: Chunk>(&self, key: &Key) -> Result<Option<(T, u64)>, Error> {
        self.find_older(key, |located| self.load(key, located))
    }

    /// [`older_copy`](Self::older_copy), as JSON.
    ///
    /// # Errors
    /// When a file cannot be read.
    pub fn older_json(&self, key: &Key) -> Result<Option<(String, u64)>, Error> {
        self.find_older(key, |located| self.json_at(key, located))
    }

    fn find_older<T>(
        &self,
        key: &Key,
        read: impl Fn(Located<'_>) -> Result<T, Error>,
    ) -> Result<Option<(T, u64)>, Error> {
        let disk = &*self.options.disk;
        let Some(current) = self.state.locate(key) else { return Ok(None) };
        let written_at = current.file.reference.id.stem().sequence();
        // The other files in a folder of slots may be those of another game.
        let all = match current.file.reference.id {
            FileId::Shared(_) => self.state.packs().map(|file| file.reference.id).collect(),
            _ => Listing::of(disk)?.packs,
        };
        let mut older: Vec<_> = all.iter().filter(|id| id.stem().sequence() < written_at).collect();
        older.sort_by_key(|id| std::cmp::Reverse(id.stem()));
        for &id in older {
            let state_of = |ids: &[_]| {
                State::of_files(
                    ids.iter().map(|&id| Opened::new(disk, id).map_err(|it| (id, it))),
                    0,
                )
            };
            let with_dictionary = state_of(&[id]).and_then(|alone| {
                match alone.locate(key).and_then(|it| it.profile.dictionary) {
                    Some(named) => {
                        let copy = all.iter().find(|it| it.content() == named.content());
                        state_of(&[id, copy.copied().unwrap_or(named)])
                    }
                    None => Ok(alone),
                }
            });
            let state = match with_dictionary {
                Ok(state) => state,
                Err((_, StoreError::Damaged(_) | StoreError::NotFound)) => continue,
                Err((_, error)) => return Err(error.into()),
            };
            match state.locate(key).map(&read) {
                None | Some(Err(Error::Chunk { cause: StoreError::Damaged(_), .. })) => {}
                Some(copy) => return Ok(Some((copy?, id.stem().sequence()))),
            }
        }
        Ok(None)
    }

    pub(crate) fn json_at(&self, key: &Key, located: Located<'_>) -> Result<String, Error> {
        located.json(&self.options.limits).map_err(|it| Error::in_chunk(key, it))
    }

    pub(crate) fn payload_at(&self, key: &Key, located: Located<'_>) -> Result<Payload, Error> {
        located.payload(&self.options.limits).map_err(|it| Error::in_chunk(key, it))
    }

    fn load<T: Chunk>(&self, key: &Key, located: Located<'_>) -> Result<T, Error> {
        let (_, typed) = self.options.kinds.of::<T>()?;
        let stored = (located.profile.kind.as_deref(), Some(located.profile.version));
        check_readable(stored, T::KIND, T::VERSION).map_err(|fault| Error::in_chunk(key, fault))?;
        let payload = self.payload_at(key, located)?;
        typed
            .load_typed(self.options.limits.chunk_codec(), key, &payload)
            .map_err(|it| Error::in_chunk(key, it))
    }
}

fn stub(key: &Key, located: Located<'_>) -> Stub {
    Stub {
        key: key.clone(),
        kind: located.profile.kind.as_deref().map(str::to_owned),
        version: located.profile.version,
        spelling: located.chunk.spelling,
        content_bytes: located.chunk.frame.content_bytes,
        stored_bytes: located.chunk.frame.stored_bytes,
        digest: located.chunk.digest,
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("generation", &self.generation()).finish_non_exhaustive()
    }
}
