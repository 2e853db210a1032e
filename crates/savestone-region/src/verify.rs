//! Checking every byte of a generation.

use std::fmt;

use savestone_record::Digest;
use savestone_store::__private::parallel;
use savestone_store::pack::Index;
use savestone_store::{Damage, Part};

use crate::scan::Listing;
use crate::stored::{Catalog, Opened, PackFile};
use crate::{Error, Key, Progress, StoreError, View};

/// How many chunks are checked between two reports of progress.
const BATCH_CHUNKS: usize = 1024;

/// Something wrong in a generation's files.
#[derive(Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub file: String,
    /// The chunk that is lost by it. `None` if the damage costs the generation nothing: it was
    /// healed, or is to a spare copy, a header or an outdated chunk.
    pub key: Option<Key>,
    /// What is wrong.
    pub cause: StoreError,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            Some(key) => write!(f, "chunk `{key}` in {}: {}", self.file, self.cause),
            None if matches!(self.cause, StoreError::Damaged(Damage::Healed)) => {
                write!(f, "{}: {}", self.file, Damage::Healed)
            }
            None => write!(f, "{}, outside any chunk in use: {}", self.file, self.cause),
        }
    }
}

impl View {
    /// Checks every checksum of the generation's files, and each chunk's digest and JSON. A chunk
    /// of a declared kind is also loaded, with its rules.
    pub fn verify(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for pack in self.state.packs() {
            let (file, found) = (pack.name(), self.verify_file(pack));
            problems.extend(found.err().map(|cause| Problem { file, key: None, cause }));
        }
        let mut keys: Vec<_> = self.state.chunks().collect();
        keys.sort_unstable_by_key(|(key, _)| *key);
        let mut done = 0;
        for batch in keys.chunks(BATCH_CHUNKS) {
            let work = batch.iter().map(|(_, chunk)| chunk.frame.content_bytes as usize).sum();
            let found = parallel::map(work, batch.to_vec(), |(key, _)| self.verify_chunk(key));
            problems.extend(found.into_iter().flatten());
            done += batch.len();
            (self.options.on_progress)(Progress { done, total: keys.len() });
        }
        problems
    }

    /// Checks every checksum of the world's other files, which only other generations need.
    ///
    /// # Errors
    /// When the folder cannot be read.
    pub fn verify_history(&self) -> Result<Vec<Problem>, Error> {
        let disk = &*self.options.disk;
        let mut others = Listing::of(disk)?.packs;
        self.state.files.values().for_each(|it| _ = others.remove(&it.file.reference.id));
        let check = |id| self.verify_file(&Opened::new(disk, id)?.into_file(|_, _| {})?);
        let problems = others.into_iter().filter_map(|id| match check(id) {
            // A writer may be pruning.
            Ok(()) | Err(StoreError::NotFound) => None,
            Err(cause) => Some(Problem { file: id.name(), key: None, cause }),
        });
        Ok(problems.collect())
    }

    /// Checks everything in a file but the chunks that are in use.
    fn verify_file(&self, file: &PackFile) -> Result<(), StoreError> {
        let handle = &*file.handle;
        let is_healed = match handle.heal_as(&*self.options.disk, &file.name()) {
            // A view outlasts the removal of its files.
            Err(StoreError::NotFound) => handle.heal(),
            is_healed => is_healed,
        };
        if is_healed? {
            return Err(Damage::Healed.into());
        }
        let header = file.header()?;
        file.thumbnail()?;
        let index = Index::read(handle)?;
        if index.bytes() != Index::read_spare(handle, &header)?.bytes() {
            return Err(Damage::Malformed(Part::Index).into());
        }
        let mut outdated = Vec::new();
        Catalog::parse(index.bytes())?.each_entry(|key, chunk| {
            let in_use = self.state.locate(&key).is_some_and(|it| std::ptr::eq(it.file, file));
            outdated.extend(chunk.filter(|_| !in_use));
        })?;
        outdated.iter().try_for_each(|chunk| file.read_intact(chunk).map(drop))
    }

    fn verify_chunk(&self, key: &Key) -> Option<Problem> {
        let located = self.state.locate(key)?;
        let codec = self.options.limits.chunk_codec();
        let checked = located.payload(&self.options.limits).and_then(|payload| {
            if Digest::of(payload.bytes()) != located.chunk.digest {
                return Err(Damage::Malformed(Part::Body).into());
            }
            match located.profile.kind.as_deref().and_then(|name| self.options.kinds.named(name)) {
                Some(kind) => Ok(kind.load(codec, key, &payload).map(drop)?),
                None => Ok(codec.canonicalise(&payload.json(codec)?).map(drop)?),
            }
        });
        let file = || located.file.name();
        checked.err().map(|cause| Problem { file: file(), key: Some(key.clone()), cause })
    }
}
