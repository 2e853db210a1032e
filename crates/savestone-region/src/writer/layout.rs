//! Laying chunks out as the bytes of new files.

use std::sync::{Arc, OnceLock};

use savestone_disk::{Disk, Staged, stage};
use savestone_record::Digest;
use savestone_store::pack::{self, Dictionary, Envelope, Label, Level};
use savestone_store::{Details, Lineage, Role, Writer};

use super::encode::{Items, NewChunk};
use crate::stored::{
    Catalog, Content, EntryWriter, FileId, FileRef, Manifest, PackFile, Profile, StoredChunk,
};
use crate::{Generation, Key, StoreError};

/// The frames of one file, unless a single one is larger. Small files suit cloud saves, and can be
/// emptied by a few commits.
pub(super) const PART_BYTES: u64 = 32 << 20;

/// The chunks of one file to be.
#[derive(Default)]
pub(super) struct Body {
    entries: Vec<(Key, Option<StoredChunk>)>,
    pub(super) profiles: Vec<Profile>,
    frames: Vec<Vec<u8>>,
    bytes: u32,
}

/// A file that is ready to be written.
pub(super) struct NewFile {
    pub(super) pack: PackFile,
    pub(super) entries: Vec<(Key, Option<StoredChunk>)>,
    envelope: Envelope,
    frames: Vec<Vec<u8>>,
}

impl Body {
    /// Splits `items` into the full parts, and what is left for the manifest's own file.
    pub(super) fn split(items: Items) -> (Vec<Self>, Self) {
        let (mut full, mut body) = (Vec::new(), Self::default());
        for (key, chunk) in items {
            let size = chunk.as_ref().map_or(0, |chunk| chunk.stored.len() as u64);
            if body.bytes > 0 && u64::from(body.bytes) + size > PART_BYTES {
                full.push(std::mem::take(&mut body));
            }
            let chunk = chunk.map(|chunk| body.add(chunk));
            body.entries.push((key, chunk));
        }
        (full, body)
    }

    fn add(&mut self, chunk: NewChunk) -> StoredChunk {
        let NewChunk { profile, frame, stored, digest, links } = chunk;
        let number =
            self.profiles.iter().take_while(|known| **known != profile).fold(0, |n, _| n + 1);
        if number as usize == self.profiles.len() {
            self.profiles.push(profile);
        }
        let offset = self.bytes;
        self.bytes += frame.stored_bytes;
        self.frames.push(stored);
        StoredChunk { offset, profile: number, frame, digest, links }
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
        file.pack.dictionary = Some(dictionary);
        Ok(file)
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
                    Label { versions, build, ..Label::new(Role::Generation, lineage) },
                    FileId::Manifest,
                )
            }
            _ => (Label::new(Role::GenerationPart, Lineage::of_sequence(sequence)), FileId::Part),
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
        let pack = PackFile {
            reference: FileRef {
                id: id(Generation::of(sequence, &index)),
                bytes: body_offset + body_bytes + envelope.tail.len() as u64,
            },
            body_offset,
            profiles: catalog.profiles,
            dictionary: None,
            used_spare: false,
            handle: OnceLock::new(),
        };
        Ok(Self { pack, entries, envelope, frames })
    }

    /// Makes the file's name one of `writer`'s.
    pub(super) fn name_for(&mut self, writer: Writer) {
        let (FileId::Manifest(stem) | FileId::Part(stem)) = &mut self.pack.reference.id;
        *stem = stem.renamed_for(writer);
    }

    /// Writes the file under a temporary name, and syncs it.
    pub(super) fn stage<'d>(&self, disk: &'d dyn Disk) -> std::io::Result<Staged<'d>> {
        let parts =
            [&self.envelope.head].into_iter().chain(&self.frames).chain([&self.envelope.tail]);
        stage(disk, &self.pack.reference.id.name(), &parts.map(Vec::as_slice).collect::<Vec<_>>())
    }
}
