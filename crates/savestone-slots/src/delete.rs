//! Removing what the player asks to have removed.

use savestone_disk::{Disk, remove};

use crate::slot::{Slot, StoredFile};
use crate::standing::Suffix;
use crate::writing::Writing;
use crate::{Error, Header, Playthrough, Slots, Standing, name};

impl<R> Slots<R> {
    /// Removes a slot with its whole history. If the power fails meanwhile, the slot is gone or
    /// still has its latest state: a backup never brings back an older one.
    ///
    /// # Errors
    /// [`Error::NotFound`] if the slot has no files, and the disk's errors.
    pub fn delete(&self, slot: &str) -> Result<(), Error> {
        let store = self.in_order();
        store.check_name(slot)?;
        store.writing(|writing| {
            let slot = writing.listing.slot(slot)?.ok_or(Error::NotFound)?;
            remove_in_order(&*store.disk, slot.files.iter().collect(), file_with_the_state(slot)?)
        })
    }

    /// Removes one file of a slot's [`history`](Self::history), such as a rescue file that will
    /// never be used. Nothing else ever removes those.
    ///
    /// # Errors
    /// [`Error::NotFound`] if there is no such file, [`Error::BadName`] for the latest save itself,
    /// and the disk's errors.
    pub fn discard(&self, slot: &str, standing: Standing) -> Result<(), Error> {
        if standing == Standing::Current {
            return Err(Error::BadName("only `delete` removes a slot's latest save"));
        }
        let store = self.in_order();
        store.check_name(slot)?;
        store.writing(|writing| {
            let file = writing.listing.spelt(slot).ok_or(Error::NotFound)?.find(standing)?;
            check_key(file)?;
            remove(&*store.disk, &file.name).map_err(Error::unwritable)?;
            store.disk.sync().map_err(Error::not_durable)
        })
    }

    /// Removes every autosave of `series`, of all playthroughs. The newest goes last.
    ///
    /// # Errors
    /// [`Error::NotFound`] if there is none, and the disk's errors.
    pub fn delete_series(&self, series: &str) -> Result<(), Error> {
        name::check(series)?;
        self.in_order().writing(|writing| {
            let files: Vec<_> = writing.listing.series(series).map(|(_, file)| file).collect();
            let last = newest(&files);
            remove_in_order(&*writing.store.disk, files, last)
        })
    }

    /// Removes every save of one playthrough, from every slot, series and history: a "Delete this
    /// character" button. Other playthroughs' saves stay in the histories. The newest goes last.
    ///
    /// # Errors
    /// [`Error::NotFound`] if it has no save. [`Error::Unreadable`] if some file cannot be read,
    /// since that may be one of them. Otherwise the disk's errors.
    pub fn delete_playthrough(&self, playthrough: Playthrough) -> Result<(), Error> {
        self.in_order().writing(|writing| writing.delete_playthrough(playthrough))
    }
}

impl Writing<'_> {
    fn delete_playthrough(&self, playthrough: Playthrough) -> Result<(), Error> {
        let mut files = Vec::new();
        for slot in self.listing.slots.values() {
            let is_in = |header: &Header| header.lineage.playthrough == playthrough;
            let current = slot.current().and_then(|it| it.header().ok()).filter(|it| is_in(it));
            for file in &slot.files {
                // A backup in format 1 names no playthrough, so it goes with the save that follows
                // it. Left alone, it would look like an interrupted save, and be loaded.
                let is_its_backup = |header: &Header| {
                    file.suffix == Suffix::Backup
                        && current.is_some_and(|it| it.lineage.follows(&header.lineage))
                };
                match file.header() {
                    Ok(header) if is_in(header) || is_its_backup(header) => files.push(file),
                    Err(error) if error.is_out_of_reach() => return Err(error),
                    _ => {}
                }
            }
        }
        let last = newest(&files);
        remove_in_order(&*self.store.disk, files, last)
    }
}

/// The file that a load of `slot` would read, or else any.
fn file_with_the_state<'a>(slot: &'a Slot<'a>) -> Result<Option<&'a StoredFile<'a>>, Error> {
    if let [only] = &slot.files[..] {
        return Ok(Some(only));
    }
    match slot.head(StoredFile::intact_header) {
        Ok(head) => Ok(Some(head.file)),
        // Which file holds the state cannot be known, so no order is safe.
        Err(error) if error.is_out_of_reach() => Err(error),
        Err(_) => Ok(slot.files.first()),
    }
}

/// Fails if `file` is sealed with another key. The player cannot have seen what such a file holds,
/// so it is never removed.
fn check_key(file: &StoredFile<'_>) -> Result<(), Error> {
    if let Err(Error::WrongKey) = file.header() { Err(Error::WrongKey) } else { Ok(()) }
}

fn newest<'a>(files: &[&'a StoredFile<'a>]) -> Option<&'a StoredFile<'a>> {
    files.iter().copied().max_by_key(|file| file.header().ok().map(|it| it.lineage.id))
}

/// Removes `files`, and `last` among them only once the removal of the others is durable.
fn remove_in_order(
    disk: &dyn Disk,
    mut files: Vec<&StoredFile<'_>>,
    last: Option<&StoredFile<'_>>,
) -> Result<(), Error> {
    let last = last.ok_or(Error::NotFound)?;
    files.iter().copied().try_for_each(check_key)?;
    files.retain(|file| file.name != last.name);
    // The folder is synced even if there are no other files, since an earlier delete may have been
    // killed after removing them and before its sync.
    let others = files.iter().try_for_each(|file| remove(disk, &file.name));
    others.and_then(|()| disk.sync()).map_err(Error::unwritable)?;
    remove(disk, &last.name).map_err(Error::unwritable)?;
    disk.sync().map_err(Error::not_durable)
}
