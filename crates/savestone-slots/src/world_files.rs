//! The files of saved games that are worlds. A writer depends only on its own and removes only its
//! own, since a sync service carries deletions both ways.

use std::sync::Arc;

use savestone_disk::__private::{barrier, staged_name};
use savestone_disk::remove;
use savestone_store::__private::{FilesInUse, hint, remove_all};
use savestone_store::Document;
use savestone_store::pack::FullLabel;
use savestone_store::world_file::{Holdings, Inventory, SharedFile, WorldFile, WorldReference};

use crate::listing::Listing;
use crate::slot::StoredFile;
use crate::standing::Suffix;
use crate::writing::Writing;
use crate::{Details, Error, SaveId, Slots, Writer};

impl<R> Slots<R> {
    /// Removes the world files of a machine that the player no longer has. Nothing else ever
    /// removes another writer's. Its saved games stay: their files are first made this writer's
    /// own.
    ///
    /// # Errors
    /// [`Error::NotFound`] if that writer has no world file, [`Error::BadName`] if it is this one,
    /// [`Error::Missing`] while one of its saved games has only partly arrived, and the disk's
    /// errors.
    pub fn forget_writer(&self, writer: Writer) -> Result<(), Error> {
        self.in_order().writing(|writing| {
            let disk = &*writing.store.disk;
            if writer == writing.writer()? {
                return Err(Error::BadName("a writer cannot forget itself"));
            }
            let theirs: Vec<_> =
                writing.listing.world_files.iter().filter(|it| it.1 == writer).collect();
            theirs.first().ok_or(Error::NotFound)?;
            for file in writing.listing.files() {
                let owned = match file.header() {
                    Ok(header) if header.world.as_ref().is_some_and(|it| it.owner == writer) => {
                        writing.make_own(file)
                    }
                    other => other.map(drop),
                };
                match owned {
                    Ok(()) | Err(Error::Damaged(_)) => {}
                    // This is an older save in the history, and its writer has already removed its
                    // files.
                    Err(Error::Missing { .. }) if file.suffix != Suffix::Current => {}
                    Err(error) => return Err(error),
                }
            }
            let removed = theirs.iter().try_for_each(|(file, _)| remove(disk, &file.name(writer)));
            disk.remove(&Inventory::file_name(writer)).ok();
            removed.and_then(|()| disk.sync()).map_err(Error::not_durable)
        })
    }
}

impl Writing<'_> {
    /// The same world in this writer's own files, which are made if need be, and are durable.
    pub(crate) fn own_world_files(&self, world: &WorldReference) -> Result<WorldReference, Error> {
        let (disk, writer) = (&*self.store.disk, self.writer()?);
        let lacking =
            world.files.iter().filter(|file| !self.listing.world_files.contains(&(**file, writer)));
        for file in lacking {
            let theirs = file.name(world.owner);
            match WorldFile::open(disk, &theirs) {
                Err(Error::NotFound) => return Err(Error::Missing { file: theirs }),
                opened => opened?.store_as(disk, &theirs, &file.name(writer))?,
            }
        }
        disk.sync().map_err(Error::unwritable)?;
        Ok(WorldReference { owner: writer, files: world.files.clone() })
    }

    /// If `file` is a save of a world in another writer's files, rewrites it to name this one's.
    pub(crate) fn make_own(&self, file: &StoredFile<'_>) -> Result<(), Error> {
        let (disk, writer, header) = (&*self.store.disk, self.writer()?, file.header()?.clone());
        let Some(world) = header.world.as_ref().filter(|it| it.owner != writer) else {
            return Ok(());
        };
        let world = Some(self.own_world_files(world)?);
        let (payload, details) =
            file.open().and_then(|it| Ok::<(_, Details), _>((it.payload()?, it.details()?)))?;
        let label = FullLabel { world, ..header.into_label() };
        let staged = Document::of(&payload)?.stage(disk, &file.name, &label, &details)?;
        staged.publish().and_then(|()| disk.sync()).map_err(Error::unwritable)
    }

    /// Writes again the slots' files that were healed as they were loaded. One that cannot be
    /// written now is healed again by its next load.
    pub(crate) fn mend_healed_slots(&mut self) {
        let disk = &*self.store.disk;
        for name in std::mem::take(&mut self.session.healed) {
            // Publishing over a link would leave its target stale.
            if let Ok(None) = disk.link_target(&name)
                && let Ok(file) = WorldFile::open(disk, &name)
                && let Ok(true) = file.heal()
            {
                file.store_as(disk, &name, &name).ok();
            }
        }
    }

    /// Removes this writer's files that nothing needs any more. If the folder has been changed
    /// since this writing began, `changed` shows it as it is now.
    pub(crate) fn collect_world_files(
        &mut self,
        changed: Option<&Listing<'_>>,
    ) -> Result<(), Error> {
        let (disk, writer) = (&*self.store.disk, self.writer()?);
        let after = changed.unwrap_or(&self.listing);
        let saves = saves_of(after, writer);
        let mut removed_saves = Vec::new();
        for (save, files) in saves_of(&self.listing, writer) {
            if !saves.iter().any(|it| it.0 == save) {
                removed_saves.push(save);
                self.session.released.extend(files);
            }
        }
        // A slot that cannot be read may need any file.
        let mut unknown = after.files().filter_map(|file| file.header().err());
        if let Some(error) = unknown.find(|it| !matches!(it, Error::Damaged(_))) {
            return Err(error);
        }

        let files = after.world_files_of(writer);
        let open = self.store.memory.get::<FilesInUse>();
        open.tidy();
        let in_use =
            files.iter().copied().filter(|file| open.contains(&file.name(writer))).collect();
        let holdings = Holdings {
            files: &files,
            saves: &saves,
            removed_saves: &removed_saves,
            in_use: &in_use,
        };
        let name = Inventory::file_name(writer);
        let old: Inventory = hint::read(disk, &name)?.unwrap_or_default();
        let (new, garbage) = old.next(&holdings, &mut self.session.released, disk.now());
        if new.is_empty() {
            disk.remove(&name).ok();
        } else if new != old {
            hint::write(disk, &name, &new);
        }

        let mut doomed: Vec<_> = garbage.iter().map(|file| file.name(writer)).collect();
        if !doomed.is_empty() {
            // Otherwise a power cut could bring back a slot without its files.
            barrier(disk).map_err(Error::unwritable)?;
        }
        // With no commit under way, a temporary has been left by a crash.
        let is_leftover = |name: &&String| {
            staged_name(name).and_then(SharedFile::parse).is_some_and(|it| it.1 == writer)
        };
        let is_quiet = Arc::strong_count(&self.session.commits) == 1;
        doomed.extend(after.others.iter().filter(|name| is_quiet && is_leftover(name)).cloned());
        remove_all(disk, &doomed);
        Ok(())
    }
}

/// The saves that name files of `writer`'s, with those files.
fn saves_of<'a>(listing: &'a Listing<'_>, writer: Writer) -> Vec<(SaveId, &'a [SharedFile])> {
    let worlds =
        listing.headers().filter_map(|header| Some((header.lineage.id, header.world.as_ref()?)));
    worlds
        .filter(|(_, world)| world.owner == writer)
        .map(|(id, world)| (id, &*world.files))
        .collect()
}
