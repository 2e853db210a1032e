//! Writing a drafted generation: its files first, then its manifest, and only then any removal.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use savestone_disk::__private::barrier;
use savestone_disk::Disk;

use super::draft::Draft;
use super::history::Succession;
use super::layout::{Body, NewFile};
use super::ownership::own_copy;
use super::{Committer, Home, Shared, Surroundings};
use crate::scan::Listing;
use crate::state::{FileNo, State};
use crate::stored::{FileId, FileRef, Manifest, Name, Pointer};
use crate::{Committed, Error, Generation, StoreError, View};

/// A generation that readers can see, and that may not be durable yet.
pub(super) struct Published {
    pub(super) generation: Generation,
    file_bytes: u64,
    pub(super) succession: Succession,
    /// The folder as it was just before.
    pub(super) listing: Listing,
    /// The failure of the sync after publishing, in a world that is saved in place.
    pub(super) failed_sync: Option<StoreError>,
}

impl Committer {
    /// Writes the draft on top of `base`. When this returns `Ok`, readers see the new generation.
    pub(super) fn publish(
        &mut self,
        shared: &Shared,
        around: Surroundings,
        base: View,
        draft: Draft,
    ) -> Result<Published, Error> {
        let Draft { mut manifest, items, dictionary, usage, mut details, succession } = draft;
        let (disk, head, owner) = (&*shared.options.disk, shared.view(), around.owner);
        let sequence = match &mut self.home {
            Home::InPlace(home) => home.begin(&head, &around.listing)?,
            Home::InSlots(_) => head.generation().map_or(0, |it| it.sequence()).saturating_add(1),
        };

        let (full, last) = Body::split(items, shared.options.part_bytes);
        let is_live = |number: &FileNo| usage.get(number).is_some_and(|live| *live > 0);
        let live = base.state.files.iter().filter(|(number, _)| is_live(number));
        let profiles = live.flat_map(|(_, it)| &it.file.profiles);
        let profiles = profiles.chain(full.iter().chain([&last]).flat_map(|body| &body.profiles));
        let named =
            profiles.map(|it| it.dictionary).chain([manifest.dictionary, manifest.thumbnail]);
        let named: BTreeSet<_> = named.flatten().map(FileId::content).collect();
        let mut carried: Vec<(FileNo, FileRef)> = Vec::new();
        for (number, old) in &base.state.files {
            if is_live(number) || named.contains(&old.file.reference.id.content()) {
                carried.push((*number, own_copy(disk, &around, &old.file)?));
            }
        }
        // A carried file's name is known to be durable only if the open generation has it and it
        // was in the listing. Any other name needs a sync before the manifest is published.
        let has_new_names = carried.iter().any(|(number, own)| {
            !around.listing.contains(own.id) || base.state.files[number].file.reference != *own
        });

        let mut files = Vec::from_iter(dictionary);
        let thumbnail = std::mem::take(&mut details.thumbnail);
        if manifest.thumbnail.is_none() && !thumbnail.is_empty() {
            let file = NewFile::of_thumbnail(sequence, thumbnail)?;
            manifest.thumbnail = Some(file.reference.id);
            files.push(file);
        }
        for body in full {
            files.push(NewFile::part(sequence, body)?);
        }
        let mut files: Vec<_> = files.into_iter().map(|file| file.named_for(owner)).collect();
        manifest.files =
            carried.iter().map(|it| it.1).chain(files.iter().map(|it| it.reference)).collect();
        let last_file = |manifest: &Manifest| {
            NewFile::generation(sequence, manifest, last, &shared.options.build, &details)
                .map(|file| file.named_for(owner))
        };

        let (own, failed_sync) = match &mut self.home {
            Home::InPlace(home) => {
                let history = home.describe(&mut manifest, succession, &head, &base.state);
                let own = last_file(&manifest)?;
                write_in_order(disk, &head.state, &files, has_new_names, &own)
                    .map_err(StoreError::unwritable)?;
                let failed_sync =
                    home.sync_published(disk, own.reference.id.stem(), &manifest, history)?;
                (own, failed_sync)
            }
            Home::InSlots(home) => {
                manifest = manifest.without_history();
                let own = last_file(&manifest)?;
                let new = || files.iter().chain([&own]);
                if let Err(error) = new().try_for_each(|file| file.stage(disk)?.publish()) {
                    home.release(new().map(|file| file.reference.id));
                    return Err(StoreError::unwritable(error).into());
                }
                let old = head.state.packs().map(|file| file.reference.id);
                home.release(old.filter(|id| !carried.iter().any(|(_, it)| it.id == *id)));
                (own, None)
            }
        };
        let generation = own.reference.id.stem();
        files.push(own);
        let file_bytes = files.iter().map(NewFile::bytes_on_disk).sum();
        drop(head);
        shared.show(base, &carried, files, generation, manifest);
        shared.save_handles(&around);
        Ok(Published { generation, file_bytes, succession, listing: around.listing, failed_sync })
    }

    /// Ends a commit, which has `published` a generation unless nothing had changed.
    pub(super) fn finish(
        &mut self,
        shared: &Shared,
        published: Option<Published>,
        counts: Committed,
    ) -> Result<Committed, Error> {
        let view = shared.view();
        let is_pruning_paused = match &mut self.home {
            Home::InPlace(home) => home.finish(&view, published.as_ref())?,
            Home::InSlots(_) => false,
        };
        let file_bytes = published.map_or(0, |it| it.file_bytes);
        Ok(Committed { generation: view.generation(), file_bytes, is_pruning_paused, ..counts })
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
        let files: Vec<_> = files.into_iter().map(|it| it.opened(&self.options.disk)).collect();
        let needed = carried.iter().map(|it| it.1).chain(files.iter().map(|it| it.0.reference));
        let needed: Vec<_> = needed.map(|file| file.id).collect();
        let known: foldhash::HashSet<_> = base.state.packs().map(|it| it.reference.id).collect();
        let mut current = self.state.write();
        *current = base.state;
        // The state is copied only if a reader still has the old generation.
        let state = Arc::make_mut(&mut current);
        carried.iter().for_each(|&(number, reference)| state.rename_file(number, reference));
        files.into_iter().for_each(|(file, entries)| state.push(file, entries));
        let closed = state.retain_files(&needed);
        state.share_files(&self.options.files_in_use, |id| !known.contains(&id));
        (state.generation, state.manifest) = (Some(generation), Arc::new(manifest));
        drop((current, closed));
    }

    /// Closes files if too many are open. A view of an earlier generation can open a file again by
    /// name, as long as only this writer would remove it.
    fn save_handles(&self, around: &Surroundings) {
        let view = self.view();
        self.options.files_in_use.save_handles(&self.options.disk, |name| {
            let Some(Name::Pack(id)) = Name::parse(name) else { return false };
            around.owns(id) && !view.state.packs().any(|file| file.reference.id == id)
        });
    }
}

/// Writes the parts, and then the manifest's file. Publishing that file is the commit, so it comes
/// last, after the files that it needs are durable.
fn write_in_order(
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
            Pointer::write_firmly(disk, None)?;
        }
        staged_parts.into_iter().try_for_each(|part| part.publish())?;
        barrier(disk)?;
    }
    staged_manifest.publish()
}
