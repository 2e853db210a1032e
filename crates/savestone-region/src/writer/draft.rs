//! Drafting a new generation: what it will hold, checked across chunks.

use std::sync::Arc;

use savestone_store::Writer;

use super::compaction::{self, Usage};
use super::encode::{Encoded, Items, NewChunk};
use super::history::Succession;
use super::layout::NewFile;
use super::trial::Trial;
use super::{Committer, Shared, Work};
use crate::scan::Listing;
use crate::stored::{FileId, Manifest, Opened};
use crate::{Committed, Details, Error, Generation, StoreError, View};

/// A generation that is ready to be written.
pub(super) struct Draft {
    /// Complete but for the files and the lineage.
    pub(super) manifest: Manifest,
    pub(super) items: Items,
    pub(super) dictionary: Option<NewFile>,
    /// How much of each existing file stays in use.
    pub(super) usage: Usage,
    pub(super) details: Details,
    pub(super) succession: Succession,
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
        let mut committer = self.committer.lock();
        let (state, graph) = self.options.checked(target)?;
        let base = View { options: self.options.clone(), state: Arc::new(state) };
        let draft = Draft::like(&base, Succession::Rollback(target))?;
        let listing = committer.look_around(self)?;
        let published = committer.publish(self, listing, base, draft)?;
        committer.graph = graph;
        committer.finish(self, published, Committed::default())
    }

    pub(crate) fn settle(&self) -> Result<Committed, Error> {
        self.committer.lock().commit_as_it_is(self, Succession::Settlement)
    }

    pub(crate) fn forget_writer(&self, writer: Writer) -> Result<Committed, Error> {
        let (mut committer, disk) = (self.committer.lock(), &*self.options.disk);
        if writer == committer.writer {
            return Err(StoreError::BadName("a writer cannot forget itself").into());
        }
        let is_theirs = |file: &FileId| match writer {
            Writer::FORMAT_1 => Opened::new(disk, *file).is_ok_and(|it| it.has_a_format_1_name()),
            _ => file.stem().is_by(writer),
        };
        let theirs: Vec<_> = Listing::of(disk)?.packs.into_iter().filter(is_theirs).collect();
        if theirs.is_empty() {
            return Err(StoreError::NotFound.into());
        }
        let committed = committer.commit_as_it_is(self, Succession::Forgetting(writer))?;
        let removed = theirs.iter().try_for_each(|file| savestone_disk::remove(disk, &file.name()));
        removed.and_then(|()| disk.sync()).map_err(StoreError::NotDurable)?;
        Ok(committed)
    }
}

impl Committer {
    /// Makes a generation with the content of the open one, if there is one.
    fn commit_as_it_is(
        &mut self,
        shared: &Shared,
        succession: Succession,
    ) -> Result<Committed, Error> {
        let base = shared.view();
        if base.generation().is_none() {
            return Ok(Committed::default());
        }
        let (listing, draft) = (self.look_around(shared)?, Draft::like(&base, succession)?);
        let published = self.publish(shared, listing, base, draft)?;
        self.finish(shared, published, Committed::default())
    }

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
        let listing = self.look_around(shared)?;
        let is_whole =
            base.state.files.values().all(|it| listing.packs.contains(&it.file.reference.id));
        if items.is_empty() && !is_retitled && is_whole {
            // An earlier commit may be in place without being durable, even one of another run.
            shared.options.disk.sync().map_err(StoreError::NotDurable)?;
            let is_pruning_paused = self.collector.is_holding_back();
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
        compaction::add_moves(&base, &mut draft.usage, &mut items);
        draft.items = items;

        let undo = trial.keep();
        match self.publish(shared, listing, base, draft) {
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
    base.options.limits.check_chunk_count(draft.manifest.key_count)
}
