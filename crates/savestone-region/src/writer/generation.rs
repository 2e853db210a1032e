//! Making a new generation: checked across chunks, written, published, and only then put to use.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use savestone_disk::Disk;
use savestone_store::Header;

use super::compaction::{self, Usage};
use super::encode::{Encoded, Items, NewChunk};
use super::layout::{Body, NewFile};
use super::lineage::Succession;
use super::trial::Trial;
use super::{Shared, Work, Writer};
use crate::state::State;
use crate::stored::{Manifest, Pointer};
use crate::{Committed, Details, Error, Generation, StoreError, View};

/// A generation that is ready to be written.
struct Draft {
    /// Complete but for the files and the lineage.
    manifest: Manifest,
    items: Items,
    dictionary: Option<NewFile>,
    /// How much of each existing file stays in use.
    usage: Usage,
    details: Details,
    succession: Succession,
}

impl Draft {
    /// The same content as `view`.
    fn like(view: &View, succession: Succession) -> Result<Self, Error> {
        Ok(Self {
            manifest: Manifest::clone(&view.state.manifest),
            items: Items::new(),
            dictionary: None,
            usage: view.state.files.iter().map(|(number, it)| (*number, it.live_bytes)).collect(),
            details: view.details()?,
            succession,
        })
    }
}

impl Shared {
    pub(crate) fn roll_back(&self, target: Generation) -> Result<Committed, Error> {
        let mut writer = self.writer.lock();
        let (state, graph) = self.options.checked(target)?;
        let base = View { options: self.options.clone(), state: Arc::new(state) };
        let draft = Draft::like(&base, Succession::Rollback(target))?;
        let published = writer.publish(self, base, draft)?;
        writer.graph = graph;
        writer.finish(self, published, Committed::default())
    }

    pub(crate) fn settle(&self) -> Result<Committed, Error> {
        let (mut writer, base) = (self.writer.lock(), self.view());
        if base.generation().is_none() {
            return Ok(Committed::default());
        }
        let draft = Draft::like(&base, Succession::Settlement)?;
        let published = writer.publish(self, base, draft)?;
        writer.finish(self, published, Committed::default())
    }
}

impl Writer {
    pub(super) fn store(
        &mut self,
        shared: &Shared,
        encoded: Encoded,
        details: Option<&Details>,
        work: Work,
    ) -> Result<Committed, Error> {
        let base = shared.view();
        let Encoded { mut items, unchanged, compressor } = encoded;
        let succession =
            if work == Work::Compaction { Succession::Compaction } else { Succession::Commit };
        let mut draft = Draft::like(&base, succession)?;
        let is_retitled = details.is_some_and(|details| *details != draft.details);
        if items.is_empty() && !is_retitled {
            // An earlier commit may be in place without being durable, even one of another run.
            shared.options.disk.sync().map_err(StoreError::NotDurable)?;
            let is_pruning_paused = self.lineage.is_paused();
            let generation = base.generation();
            return Ok(Committed {
                generation,
                unchanged,
                is_pruning_paused,
                ..Committed::default()
            });
        }
        draft.details = details.cloned().unwrap_or(draft.details);
        draft.dictionary = compressor.new_file;
        draft.manifest.dictionary = compressor.dictionary.map(|(id, _)| id);
        draft.manifest.trained_at_bytes = compressor.trained_at_bytes;

        let mut trial = Trial { graph: &mut self.graph, undo: Vec::new() };
        trial.run(&base, &mut draft.manifest, &mut items)?;
        account(&base, &mut draft, &items)?;
        let written = items.values().flatten().count();
        let removed = items
            .iter()
            .filter(|(key, it)| it.is_none() && base.state.chunk(key).is_some())
            .count();
        compaction::a_little(&base, &mut draft.usage, &mut items);
        draft.items = items;

        let undo = trial.keep();
        match self.publish(shared, base, draft) {
            Ok(published) => self.finish(
                shared,
                published,
                Committed { written, unchanged, removed, ..Committed::default() },
            ),
            Err(error) => {
                drop(Trial { graph: &mut self.graph, undo });
                Err(error)
            }
        }
    }

    /// Writes the draft on top of `base`. When this returns `Ok`, readers see the new generation.
    fn publish(&mut self, shared: &Shared, base: View, draft: Draft) -> Result<Published, Error> {
        let Draft { mut manifest, items, dictionary, usage, details, succession } = draft;
        let (options, disk) = (&shared.options, &*shared.options.disk);
        let sequence = self.lineage.take_sequence();
        let (full, last) = Body::split(items);

        let stays = |number| usage.get(number).is_some_and(|live| *live > 0);
        let staying = base.state.files.iter().filter(|(number, _)| stays(number));
        let profiles = staying.flat_map(|(_, it)| &it.file.profiles);
        let profiles = profiles.chain(full.iter().chain([&last]).flat_map(|body| &body.profiles));
        let dictionaries: BTreeSet<_> =
            profiles.filter_map(|it| it.dictionary).chain(manifest.dictionary).collect();
        let old = base.state.files.iter().map(|(number, it)| (number, it.file.reference));
        let old = old.filter(|(number, it)| stays(number) || dictionaries.contains(&it.id));

        let parts = full.into_iter().map(|body| NewFile::part(sequence, body));
        let mut files: Vec<_> =
            dictionary.map(Ok).into_iter().chain(parts).collect::<Result<_, _>>()?;
        manifest.files =
            old.map(|(_, it)| it).chain(files.iter().map(|it| it.pack.reference)).collect();
        let head = shared.view().state;
        let plan = self.lineage.plan(
            shared,
            &head,
            self.rescues.bases(disk),
            &mut manifest,
            succession,
            sequence,
        );
        let own = NewFile::generation(sequence, &manifest, last, &options.build, &details)?;
        let generation = own.pack.reference.id.stem();

        // Otherwise a power cut could keep the new generation and lose the one that it builds on.
        if !self.lineage.is_head_durable {
            disk.sync().map_err(StoreError::Unwritable)?;
        }
        write(disk, &head, &files, &own).map_err(StoreError::Unwritable)?;

        files.push(own);
        let file_bytes = files.iter().map(|file| file.pack.reference.bytes).sum();
        let handles: Vec<_> = files.iter().map(|file| file.pack.handle(disk).ok()).collect();
        let header = handles.last().copied().flatten().and_then(|own| Header::read(own).ok());
        self.lineage.advance(plan, generation, &manifest);
        drop(head);
        let mut current = shared.state.write();
        *current = base.state;
        // In place, unless a reader still has the old generation.
        let state = Arc::make_mut(&mut current);
        files.into_iter().for_each(|file| state.push(file.pack, file.entries));
        let closed = state.retain_files(&manifest.needs(generation));
        (state.generation, state.header, state.manifest) =
            (Some(generation), header, Arc::new(manifest));
        drop((current, closed));
        Ok(Published { generation, file_bytes })
    }

    /// Makes a published generation durable, and only then points at it and prunes.
    fn finish(
        &mut self,
        shared: &Shared,
        published: Published,
        counts: Committed,
    ) -> Result<Committed, Error> {
        let (disk, Published { generation, file_bytes }) = (&*shared.options.disk, published);
        disk.sync().map_err(StoreError::NotDurable)?;
        self.lineage.is_head_durable = true;
        // The commit stands without its pointer. But a disk that has just failed is not pruned.
        if Pointer::point_at(disk, generation).is_ok() {
            self.lineage.prune(disk);
        }
        let is_pruning_paused = self.lineage.is_paused();
        Ok(Committed { generation: Some(generation), file_bytes, is_pruning_paused, ..counts })
    }
}

struct Published {
    generation: Generation,
    file_bytes: u64,
}

/// Publishing the manifest's file is the commit, so it comes last, once every part is durable.
fn write(disk: &dyn Disk, head: &State, parts: &[NewFile], own: &NewFile) -> io::Result<()> {
    let staged_parts = parts.iter().map(|part| part.stage(disk)).collect::<io::Result<Vec<_>>>()?;
    let staged_manifest = own.stage(disk)?;
    if !staged_parts.is_empty() {
        if head.generation.is_none() {
            Pointer::begin_world(disk)?;
        }
        staged_parts.into_iter().try_for_each(|part| part.publish())?;
        disk.sync()?;
    }
    staged_manifest.publish()
}

/// Brings the draft's counts and versions up to date with `items`.
fn account(base: &View, draft: &mut Draft, items: &Items) -> Result<(), StoreError> {
    draft.manifest.key_count = base.state.key_count();
    for (key, chunk) in items {
        match base.state.entry(key) {
            Some(hidden) => {
                _ = draft.usage.entry(hidden.file).and_modify(|it| *it -= hidden.weight())
            }
            None => draft.manifest.key_count += 1,
        }
        if let Some(NewChunk { profile, .. }) = chunk
            && let Some(kind) = &profile.kind
            && draft.manifest.versions.get(kind.as_str()) < Some(&profile.version)
        {
            draft.manifest.versions.insert(kind.to_string(), profile.version);
        }
    }
    base.options.limits.admit_chunk_count(draft.manifest.key_count)
}
