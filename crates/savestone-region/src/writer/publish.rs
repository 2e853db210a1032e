//! Writing a drafted generation: its files first, then its manifest, and only then any removal.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use savestone_disk::Disk;
use savestone_store::Header;
use savestone_store::retention::Policy;

use super::collector::Folder;
use super::draft::Draft;
use super::history::Succession;
use super::layout::{Body, NewFile};
use super::ownership::own_copy;
use super::{Committer, Shared};
use crate::scan::{Description, Listing};
use crate::state::{FileNo, State};
use crate::stored::{FileRef, Manifest, Pointer};
use crate::{Committed, Error, Generation, StoreError, View};

/// A generation that readers can see, and that may not be durable yet.
pub(super) struct Published {
    generation: Generation,
    file_bytes: u64,
    succession: Succession,
    listing: Listing,
}

impl Committer {
    /// Lists the folder, which a player or a sync service may have changed since the last commit.
    pub(super) fn look_around(&mut self, shared: &Shared) -> Result<Listing, StoreError> {
        let disk = &*shared.options.disk;
        let listing = Listing::of(disk)?;
        if self.has_lock_file && !listing.has_lock_file {
            // The folder may have been removed. The lock makes it again, as another writer's.
            match savestone_store::lock(disk) {
                Ok(lock) => self.lock = lock,
                // The lock that is held here does not depend on its file.
                Err(StoreError::Locked) if !Listing::of(disk)?.has_lock_file => {}
                Err(error) => return Err(error),
            }
            self.writer = shared.options.writer_id()?;
        }
        self.generations.update(disk, &listing);
        Ok(listing)
    }

    /// Writes the draft on top of `base`. When this returns `Ok`, readers see the new generation.
    pub(super) fn publish(
        &mut self,
        shared: &Shared,
        listing: Listing,
        base: View,
        draft: Draft,
    ) -> Result<Published, Error> {
        let Draft { mut manifest, items, dictionary, usage, details, succession } = draft;
        let (options, disk, head) = (&shared.options, &*shared.options.disk, shared.view().state);
        // A number is used once, even if its commit fails: the file might have been published anyway.
        self.last_sequence = self.last_sequence.max(listing.highest_sequence()).saturating_add(1);
        let (sequence, writer) = (self.last_sequence, self.writer);
        // Otherwise a power cut could keep the new generation and lose the one that it builds on.
        if let Some(head) = head.generation.filter(|_| !self.is_head_durable) {
            disk.sync().map_err(StoreError::Unwritable)?;
            Pointer::point_at(disk, head).ok();
        }

        let (full, last) = Body::split(items);
        let is_live = |number: &FileNo| usage.get(number).is_some_and(|live| *live > 0);
        let profiles = base
            .state
            .files
            .iter()
            .filter(|(it, _)| is_live(it))
            .flat_map(|(_, it)| &it.file.profiles);
        let profiles = profiles.chain(full.iter().chain([&last]).flat_map(|body| &body.profiles));
        let dictionaries = profiles.filter_map(|it| it.dictionary).chain(manifest.dictionary);
        let dictionaries: BTreeSet<_> = dictionaries.map(|id| id.content()).collect();
        let mut carried: Vec<(FileNo, FileRef)> = Vec::new();
        for (number, old) in &base.state.files {
            if is_live(number) || dictionaries.contains(&old.file.reference.id.content()) {
                carried.push((*number, own_copy(disk, &listing, writer, &old.file)?));
            }
        }
        // The names are durable only if they are those of the open generation, and were still there.
        let is_new_name = |(number, own): &(FileNo, FileRef)| {
            !listing.packs.contains(&own.id) || base.state.files[number].file.reference != *own
        };
        let has_new_names = carried.iter().any(is_new_name);

        let parts = full.into_iter().map(|body| NewFile::part(sequence, body));
        let mut files: Vec<_> =
            dictionary.map(Ok).into_iter().chain(parts).collect::<Result<_, _>>()?;
        files.iter_mut().for_each(|file| file.name_for(writer));
        manifest.files =
            carried.iter().map(|it| it.1).chain(files.iter().map(|it| it.pack.reference)).collect();
        let mut history = self.history.then(succession, &head, &base.state, &self.generations);
        let highest_stamp = self.generations.lineages().iter().map(|it| it.id.stamp).max();
        let lineage = history.ancestry.next(writer, highest_stamp.unwrap_or(0), disk.now());
        history.describe(&mut manifest, lineage, &head, succession, sequence);
        let mut own = NewFile::generation(sequence, &manifest, last, &options.build, &details)?;
        own.name_for(writer);
        let generation = own.pack.reference.id.stem();

        write(disk, &head, &files, has_new_names, &own).map_err(StoreError::Unwritable)?;
        (self.history, self.is_head_durable) = (history, false);
        self.collector.remember(generation, &manifest);
        files.push(own);
        let file_bytes = files.iter().map(|file| file.pack.reference.bytes).sum();
        drop(head);
        shared.show(base, &carried, files, generation, manifest);
        Ok(Published { generation, file_bytes, succession, listing })
    }

    /// Makes a published generation durable, and only then points at it and prunes.
    pub(super) fn finish(
        &mut self,
        shared: &Shared,
        published: Published,
        counts: Committed,
    ) -> Result<Committed, Error> {
        let Published { generation, file_bytes, succession, listing } = published;
        let (options, disk) = (&shared.options, &*shared.options.disk);
        disk.sync().map_err(StoreError::NotDurable)?;
        self.is_head_durable = true;
        let manifest = shared.view().state.manifest.clone();
        // The commit stands without its pointer. But a disk that has just failed is not pruned.
        if Pointer::point_at(disk, generation).is_ok()
            && let Some(new) = Description::of(&manifest)
            && let Ok(rescued) = self.rescues.bases(disk, &listing)
        {
            let folder = Folder {
                disk,
                writer: self.writer,
                listing: &listing,
                generations: &self.generations,
            };
            let in_rotation = match succession {
                Succession::Compaction => 0,
                _ => options.generations_kept.get() - 1,
            };
            let mut kept = folder.retained(&new, Policy::new(in_rotation, &disk.memory()));
            kept.extend(rescued.into_iter().chain([generation]));
            let awaited: Vec<_> = manifest.undecided.iter().map(|side| side.generation).collect();
            self.collector.collect(folder, &kept, &awaited);
        }
        let is_pruning_paused = self.collector.is_holding_back();
        Ok(Committed { generation: Some(generation), file_bytes, is_pruning_paused, ..counts })
    }
}

impl Shared {
    /// Makes readers see `base` with the `carried` files under their new names and `files` on top.
    fn show(
        &self,
        base: View,
        carried: &[(FileNo, FileRef)],
        files: Vec<NewFile>,
        generation: Generation,
        manifest: Manifest,
    ) {
        let disk = &*self.options.disk;
        let handles: Vec<_> = files.iter().map(|file| file.pack.handle(disk).ok()).collect();
        let header = handles.last().copied().flatten().and_then(|own| Header::read(own).ok());
        let mut current = self.state.write();
        *current = base.state;
        // In place, unless a reader still has the old generation.
        let state = Arc::make_mut(&mut current);
        carried.iter().for_each(|&(number, reference)| state.rename_file(number, reference));
        files.into_iter().for_each(|file| state.push(file.pack, file.entries));
        let closed = state.retain_files(&manifest.needs(generation));
        (state.generation, state.header, state.manifest) =
            (Some(generation), header, Arc::new(manifest));
        drop((current, closed));
    }
}

/// Publishing the manifest's file is the commit, so it comes last, once all that it needs is durable.
fn write(
    disk: &dyn Disk,
    head: &State,
    parts: &[NewFile],
    has_new_names: bool,
    own: &NewFile,
) -> io::Result<()> {
    let staged_parts = parts.iter().map(|part| part.stage(disk)).collect::<io::Result<Vec<_>>>()?;
    let staged_manifest = own.stage(disk)?;
    if has_new_names || !staged_parts.is_empty() {
        if head.generation.is_none() {
            Pointer::begin_world(disk)?;
        }
        staged_parts.into_iter().try_for_each(|part| part.publish())?;
        disk.sync()?;
    }
    staged_manifest.publish()
}
