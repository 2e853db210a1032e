//! Drafting a new generation: what it will hold, checked across chunks.

use std::collections::BTreeSet;

use super::compaction::{self, Usage};
use super::encode::{Encoded, Items, NewChunk};
use super::history::Succession;
use super::layout::NewFile;
use super::trial::Trial;
use super::{Committer, Shared, Work};
use crate::stored::Manifest;
use crate::{Committed, Details, Error, StoreError, View};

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
    pub(super) fn like(view: &View, succession: Succession) -> Result<Self, Error> {
        // A saved game's details are in its slot.
        let details =
            if view.state.details.is_some() { Details::default() } else { view.details()? };
        let mut manifest = Manifest::clone(&view.state.manifest);
        manifest.thumbnail.take_if(|_| details.thumbnail.is_empty());
        Ok(Self {
            manifest,
            items: Items::new(),
            dictionary: None,
            usage: view.state.files.iter().map(|(number, it)| (*number, it.live_bytes)).collect(),
            details,
            succession,
        })
    }
}

impl Committer {
    pub(super) fn store(
        &mut self,
        shared: &Shared,
        encoded: Encoded,
        mut details: Option<&Details>,
        work: Work,
    ) -> Result<Committed, Error> {
        let around = self.look_around(shared)?;
        if let Some(details) = details.take_if(|_| around.owner.is_in_slots) {
            shared.set_details(details);
        }
        let base = shared.view();
        let Encoded { mut items, unchanged, compressor } = encoded;
        let succession =
            if work == Work::Compaction { Succession::Compaction } else { Succession::Commit };
        let mut draft = Draft::like(&base, succession)?;
        let counts = Committed { unchanged, mended: around.mend(&base), ..Committed::default() };
        let details = details.filter(|details| **details != draft.details);
        if items.is_empty() && details.is_none() && !around.lacks_a_file_of(&base) {
            return self.finish(shared, None, counts);
        }
        if let Some(details) = details {
            draft.manifest.thumbnail.take_if(|_| details.thumbnail != draft.details.thumbnail);
            draft.details = details.clone();
        }
        draft.dictionary = compressor.new_file;
        draft.manifest.dictionary = compressor.dictionary.map(|(id, _)| id);
        draft.manifest.trained_at_bytes = compressor.trained_at_bytes;

        let mut trial = Trial { graph: &mut self.graph, undo: Vec::new() };
        let unlinked = trial.run(&base, &mut draft.manifest, &mut items)?;
        account(&base, &mut draft, &items)?;
        let written = items.values().flatten().count() - unlinked.len();
        let removed = items
            .iter()
            .filter(|(key, it)| it.is_none() && base.state.chunk(key).is_some())
            .count();
        let no_files = BTreeSet::new();
        let lasting = around.survey.as_ref().map_or(&no_files, |survey| &survey.lasting);
        compaction::add_moves(&base, lasting, &mut draft.usage, &mut items);
        draft.items = items;

        let undo = trial.keep();
        match self.publish(shared, around, base, draft) {
            Ok(published) => {
                let counts = Committed { written, removed, unlinked, ..counts };
                self.finish(shared, Some(published), counts)
            }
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
