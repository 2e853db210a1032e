//! From the game's changes to compressed chunks that are proved to load.

use std::collections::BTreeMap;

use compact_str::CompactString;
use savestone_record::{Digest, Fault, stored_version};
use savestone_store::__private::parallel;
use savestone_store::pack::{self, Frame};
use savestone_store::{Payload, Spelling};

use super::Change;
use super::dictionary::Compressor;
use crate::kinds::{Kind, Value};
use crate::links::LinkSet;
use crate::state::Located;
use crate::stored::Profile;
use crate::{Error, Key, Progress, StoreError, View};

/// How many chunks are in memory uncompressed at once, and are done between two reports of
/// progress.
pub(super) const BATCH_CHUNKS: usize = 2048;
/// A guess at the size of a chunk that is not stored yet, to judge whether work is worth splitting.
const NEW_CHUNK_BYTES: usize = 8 << 10;

/// The entries of a new generation. `None` removes the key.
pub(super) type Items = BTreeMap<Key, Option<NewChunk>>;

/// What a commit will write.
pub(super) struct Encoded {
    pub(super) items: Items,
    pub(super) unchanged: usize,
    pub(super) compressor: Compressor,
}

/// A chunk that is ready to be written.
pub(super) struct NewChunk {
    pub(super) profile: Profile,
    pub(super) frame: Frame,
    pub(super) stored: Vec<u8>,
    pub(super) spelling: Spelling,
    pub(super) digest: Digest,
    pub(super) links: LinkSet,
}

/// A chunk that is ready to be compressed.
pub(super) struct Uncompressed {
    pub(super) payload: Payload,
    pub(super) kind: Option<CompactString>,
    pub(super) version: u32,
    pub(super) digest: Digest,
    pub(super) links: LinkSet,
}

impl NewChunk {
    /// Copies a stored chunk with its old checksum, so that one which cannot be healed is still
    /// found damaged in its new file.
    pub(super) fn copy_of(located: Located<'_>) -> Result<Self, StoreError> {
        let Located { file, chunk, profile, .. } = located;
        let stored = match file.read_intact(chunk) {
            Err(StoreError::Damaged(_)) => file.read(chunk, Ok),
            stored => stored,
        }?;
        let (frame, digest, links) = (chunk.frame, chunk.digest, chunk.links.clone());
        Ok(Self {
            profile: profile.clone(),
            frame,
            stored,
            spelling: chunk.spelling,
            digest,
            links,
        })
    }
}

impl Uncompressed {
    pub(super) fn compress(self, compressor: &Compressor) -> Result<NewChunk, StoreError> {
        let Self { payload, kind, version, digest, links } = self;
        let (id, dictionary) = compressor.dictionary.as_ref().map(|(id, it)| (*id, &**it)).unzip();
        let (frame, stored) = pack::compress(payload.bytes(), compressor.level, dictionary)?;
        Ok(NewChunk {
            profile: Profile { kind, version, dictionary: id },
            frame,
            stored,
            spelling: payload.spelling(),
            digest,
            links,
        })
    }
}

/// `changes`, and an upgrade of every other chunk that is stored at an earlier version.
pub(super) fn migration(view: &View, changes: &BTreeMap<Key, Change>) -> Result<Encoded, Error> {
    let outdated = view.state.entries().filter_map(|(key, entry)| {
        let stored = view.state.locate_entry(entry)?.profile;
        let kind = view.options.kinds.named(stored.kind.as_deref()?)?;
        (stored.version < kind.version()).then(|| (key, Change::Upgrade(kind.clone())))
    });
    let outdated: Vec<_> = outdated.collect();
    let all: BTreeMap<_, _> = outdated.iter().map(|(key, it)| (*key, it)).chain(changes).collect();
    self::changes(view, all.into_iter().collect())
}

pub(super) fn changes(view: &View, changes: Vec<(&Key, &Change)>) -> Result<Encoded, Error> {
    let (removals, writes): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|(_, change)| matches!(change, Change::Remove));
    let mut encoded = Encoded {
        items: removals.into_iter().map(|(key, _)| (key.clone(), None)).collect(),
        unchanged: 0,
        compressor: Compressor::current(&view.state),
    };
    // Each batch is spread over all keys, so that the first is a fair sample for a dictionary.
    let (batches, mut done) = (writes.len().div_ceil(BATCH_CHUNKS), 0);
    for first in 0..batches {
        let batch: Vec<_> = writes.iter().skip(first).step_by(batches).collect();
        let stored_size = |key| view.state.chunk(key).map(|it| it.frame.content_bytes as usize);
        let work = batch.iter().map(|(key, _)| stored_size(key).unwrap_or(NEW_CHUNK_BYTES)).sum();
        let count = batch.len();
        let chunks = parallel::map(work, batch, |&(key, change)| {
            Ok::<_, Error>(uncompressed(view, key, change)?.map(|chunk| (key, chunk)))
        });
        let chunks: Vec<_> =
            chunks.into_iter().filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let work: usize = chunks.iter().map(|(_, chunk)| chunk.payload.bytes().len()).sum();
        if first == 0 {
            let replaced: usize = chunks.iter().filter_map(|(key, _)| stored_size(key)).sum();
            let growth = work.saturating_sub(replaced) as u64 * batches as u64;
            let samples = chunks.iter().map(|(_, chunk)| chunk.payload.bytes());
            encoded.compressor.retrain_if_outgrown(view, growth, samples)?;
        }
        encoded.unchanged += count - chunks.len();
        let compressor = &encoded.compressor;
        for chunk in parallel::map(work, chunks, |(key, chunk)| (key, chunk.compress(compressor))) {
            encoded.items.insert(chunk.0.clone(), Some(chunk.1?));
        }
        done += count;
        (view.options.on_progress)(Progress { done, total: writes.len() });
    }
    Ok(encoded)
}

/// What to write for one change, or `None` if the stored chunk can stay.
fn uncompressed(view: &View, key: &Key, change: &Change) -> Result<Option<Uncompressed>, Error> {
    let codec = view.options.limits.chunk_codec();
    let stored = view.state.locate(key);
    match change {
        Change::Put(value, kind) => typed(view, key, value, &**kind),
        Change::Upgrade(kind) => match stored.map(|stored| view.payload_at(key, stored)) {
            None | Some(Err(Error::Chunk { cause: StoreError::Damaged(_), .. })) => Ok(None),
            Some(payload) => {
                let value = kind.load(codec, key, &payload?);
                typed(view, key, &value.map_err(|it| Error::in_chunk(key, it))?, &**kind)
            }
        },
        Change::Json(json) => untyped(view, key, json),
        Change::Remove => Ok(None),
    }
}

fn untyped(view: &View, key: &Key, json: &str) -> Result<Option<Uncompressed>, Error> {
    let (stored, invalid) = (view.state.locate(key), |fault| Error::in_chunk(key, fault));
    check_size(view, key, json.len() as u64)?;
    let json = view.options.limits.chunk_codec().compact(json).map_err(invalid)?;
    let binary = stored.filter(|stored| stored.chunk.spelling == Spelling::Binary);
    let (version, digest) = (stored_version(&json).map_err(invalid)?, Digest::of(json.as_bytes()));
    let may_replace_sealed = match binary.map(|stored| view.json_at(key, stored)) {
        Some(Ok(stored)) if stored == json => return Ok(None),
        // The stored chunk is damaged and its digest is of the binary spelling, so the JSON cannot
        // be compared with either. It is taken as a repair.
        Some(Err(Error::Chunk { cause: StoreError::Damaged(_), .. })) => true,
        _ => stored.is_some_and(|stored| stored.chunk.digest == digest),
    };
    if is_sealed(view, key) && !may_replace_sealed {
        return Err(Error::Sealed(key.clone()));
    }
    let kind = stored.and_then(|stored| stored.profile.kind.clone());
    let links = stored.and_then(|stored| stored.chunk.links.clone());
    let payload = Payload::Json(json);
    unless_stored(view, key, stored, Uncompressed { payload, kind, version, digest, links })
}

fn typed(
    view: &View,
    key: &Key,
    value: &Value,
    kind: &dyn Kind,
) -> Result<Option<Uncompressed>, Error> {
    let (codec, spelling) = (view.options.limits.chunk_codec(), view.options.spelling);
    let (stored, refused) = (view.state.locate(key), |fault: Fault| Error::refused(key, fault));
    let payload = kind.encode(codec, spelling, value).map_err(refused)?;
    let digest = Digest::of(payload.bytes());
    let is_stored = |stored: Located<'_>| {
        let spelled = kind.encode(codec, stored.chunk.spelling, value);
        spelled.is_ok_and(|it| Digest::of(it.bytes()) == stored.chunk.digest)
    };
    if is_sealed(view, key) && !stored.is_some_and(is_stored) {
        // A sealed segment may still be written again if it has only stepped up to a later version.
        let stored = stored.map(|stored| view.payload_at(key, stored)).transpose()?;
        let again = |it| kind.encode(codec, spelling, &kind.load(codec, key, &it).ok()?).ok();
        if stored.and_then(again).as_ref() != Some(&payload) {
            return Err(Error::Sealed(key.clone()));
        }
    }
    let links = kind.links(key, value).map_err(refused)?;
    let name = Some(CompactString::const_new(kind.name()));
    let chunk = Uncompressed { payload, kind: name, version: kind.version(), digest, links };
    let chunk = unless_stored(view, key, stored, chunk)?;
    chunk.iter().try_for_each(|chunk| kind.prove(codec, value, &chunk.payload)).map_err(refused)?;
    Ok(chunk)
}

fn unless_stored(
    view: &View,
    key: &Key,
    stored: Option<Located<'_>>,
    new: Uncompressed,
) -> Result<Option<Uncompressed>, Error> {
    check_size(view, key, new.payload.bytes().len() as u64)?;
    let is_stored = stored.is_some_and(|stored| {
        (stored.chunk.digest, &stored.chunk.links) == (new.digest, &new.links)
            && stored.profile.kind == new.kind
            // An unchanged chunk is skipped only if its stored copy is intact, or the game's good
            // copy would be lost. On a remote disk, writing it again is quicker than waiting to
            // check it.
            && stored.read_ahead()
            && stored.is_intact()
    });
    Ok((!is_stored).then_some(new))
}

fn check_size(view: &View, key: &Key, bytes: u64) -> Result<(), Error> {
    view.options.limits.check_chunk_bytes(bytes).map_err(|it| Error::in_chunk(key, it))
}

fn is_sealed(view: &View, key: &Key) -> bool {
    key.first_event().is_some_and(|first| first < view.state.manifest.sealed_below)
}
