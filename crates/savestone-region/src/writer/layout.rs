//! Laying chunks out as the bytes of new files.

use std::ops::Range;
use std::sync::Arc;

use savestone_disk::{Disk, Staged};
use savestone_record::Digest;
use savestone_store::pack::{self, Dictionary, Envelope, FullLabel, Level};
use savestone_store::world_file::WorldFile;
use savestone_store::{Details, Lineage, Role};

use super::encode::{Items, NewChunk};
use crate::stored::{
    Catalog, Content, ENTRY_BYTES, EntryWriter, FileId, FileRef, Manifest, Owner, PackFile,
    Profile, StoredChunk,
};
use crate::{Generation, Key, StoreError};

/// The chunks that will go into one new file.
#[derive(Default)]
pub(super) struct Body {
    entries: Vec<(Key, Option<StoredChunk>)>,
    pub(super) profiles: Vec<Profile>,
    frames: Vec<Vec<u8>>,
    bytes: u32,
}

/// A file that is ready to be written.
pub(super) struct NewFile {
    pub(super) reference: FileRef,
    /// The file's bytes, without their parity.
    pack: Vec<u8>,
    body: Range<u64>,
    entry_bytes: u64,
    profiles: Vec<Profile>,
    dictionary: Option<Arc<Dictionary>>,
    entries: Vec<(Key, Option<StoredChunk>)>,
}

impl Body {
    /// Splits `items` into the full parts, and what is left for the manifest's own file.
    pub(super) fn split(items: Items, part_bytes: u64) -> (Vec<Self>, Self) {
        let (mut full, mut body) = (Vec::new(), Self::default());
        for (key, chunk) in items {
            let size = chunk.as_ref().map_or(0, |chunk| chunk.stored.len() as u64);
            if body.bytes > 0 && u64::from(body.bytes) + size > part_bytes {
                full.push(std::mem::take(&mut body));
            }
            let chunk = chunk.map(|chunk| body.add(chunk));
            body.entries.push((key, chunk));
        }
        (full, body)
    }

    fn add(&mut self, chunk: NewChunk) -> StoredChunk {
        let NewChunk { profile, frame, stored, spelling, digest, links } = chunk;
        let number =
            self.profiles.iter().take_while(|known| **known != profile).fold(0, |n, _| n + 1);
        if number as usize == self.profiles.len() {
            self.profiles.push(profile);
        }
        let offset = self.bytes;
        self.bytes += frame.stored_bytes;
        self.frames.push(stored);
        StoredChunk { offset, profile: number, frame, spelling, digest, links }
    }
}

impl NewFile {
    pub(super) fn part(sequence: u64, body: Body) -> Result<Self, StoreError> {
        Self::new(sequence, Content::Chunks, body, "", &Details::default())
    }

    pub(super) fn of_dictionary(
        sequence: u64,
        dictionary: Arc<Dictionary>,
    ) -> Result<Self, StoreError> {
        let (frame, stored) = pack::compress(dictionary.bytes(), Level::Smallest, None)?;
        let content = Content::Dictionary(frame, &stored);
        let mut file = Self::new(sequence, content, Body::default(), "", &Details::default())?;
        file.dictionary = Some(dictionary);
        Ok(file)
    }

    pub(super) fn of_thumbnail(sequence: u64, thumbnail: Vec<u8>) -> Result<Self, StoreError> {
        let details = Details { thumbnail, ..Details::default() };
        Self::new(sequence, Content::Chunks, Body::default(), "", &details)
    }

    pub(super) fn generation(
        sequence: u64,
        manifest: &Manifest,
        body: Body,
        build: &str,
        details: &Details,
    ) -> Result<Self, StoreError> {
        Self::new(
            sequence,
            Content::ChunksAndManifest(Box::new(manifest.clone())),
            body,
            build,
            details,
        )
    }

    fn new(
        sequence: u64,
        content: Content<'_>,
        body: Body,
        build: &str,
        details: &Details,
    ) -> Result<Self, StoreError> {
        let Body { entries, profiles, frames, bytes } = body;
        let (label, id): (_, fn(Generation) -> FileId) = match &content {
            Content::ChunksAndManifest(manifest)
                if let Some(lineage) = manifest.lineage.clone() =>
            {
                let (versions, build) = (manifest.versions.clone(), build.to_owned());
                (
                    FullLabel { versions, build, ..FullLabel::new(Role::Generation, lineage) },
                    FileId::Manifest,
                )
            }
            _ => {
                (FullLabel::new(Role::GenerationPart, Lineage::of_sequence(sequence)), FileId::Part)
            }
        };
        let mut writer = EntryWriter::default();
        entries.iter().try_for_each(|(key, chunk)| writer.push(key, chunk.as_ref()))?;
        let summary = details.summary.as_ref().map_or("", |summary| summary.json().text());
        let described =
            [build.as_bytes(), details.title.as_bytes(), summary.as_bytes(), &details.thumbnail];
        let details_digest =
            Digest::of(described.map(|part| Digest::of(part).to_bytes()).as_flattened()).to_bytes();
        let body_bytes = u64::from(bytes);
        let catalog = Catalog {
            sequence,
            details_digest,
            content,
            profiles,
            body_bytes,
            entries: &writer.bytes,
        };
        let index = catalog.to_bytes()?;

        let envelope = Envelope::new(&label, details, body_bytes, &index)?;
        let body_offset = envelope.head.len() as u64;
        let parts = [envelope.head].into_iter().chain(frames).chain([envelope.tail]);
        let pack = Vec::from_iter(parts).concat();
        Ok(Self {
            reference: FileRef {
                id: id(Generation::of(sequence, &index)),
                bytes: pack.len() as u64,
            },
            pack,
            body: body_offset..body_offset + body_bytes,
            entry_bytes: catalog.entry_bytes(),
            profiles: catalog.profiles,
            dictionary: None,
            entries,
        })
    }

    /// Makes the file's name one of `owner`'s.
    pub(super) fn named_for(mut self, owner: Owner) -> Self {
        self.reference.id = self.reference.id.renamed_for(owner);
        self
    }

    pub(super) fn bytes_on_disk(&self) -> u64 {
        WorldFile::bytes_with_parity(self.pack.len())
    }

    /// Writes the file under a temporary name, and syncs it.
    pub(super) fn stage<'d>(&self, disk: &'d dyn Disk) -> std::io::Result<Staged<'d>> {
        WorldFile::stage(disk, &self.reference.id.name(), &self.pack)
    }

    /// The file with its parity, for storing elsewhere than on a disk.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        WorldFile::with_parity(self.pack)
    }

    /// The file once it has been published, and its entries.
    pub(super) fn opened(
        self,
        disk: &Arc<dyn Disk>,
    ) -> (PackFile, Vec<(Key, Option<StoredChunk>)>) {
        let Self { reference, pack, body, entry_bytes, profiles, dictionary, entries } = self;
        let file = PackFile {
            reference,
            body_offset: body.start,
            weight: body.end - body.start + ENTRY_BYTES * entries.len() as u64,
            entry_bytes,
            profiles,
            dictionary,
            used_spare: false,
            handle: Arc::new(WorldFile::written(disk, reference.id.name(), pack)),
        };
        (file, entries)
    }
}
