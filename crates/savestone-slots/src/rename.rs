//! Giving a slot another name.

use savestone_disk::rename;
use savestone_store::lineage::Ancestry;

use crate::slot::{Slot, StoredFile};
use crate::standing::{Suffix, made_up_number};
use crate::writing::Writing;
use crate::{Error, Slots, name};

impl<R> Slots<R> {
    /// Gives a slot another name, with its whole history. An autosave that is renamed is no longer
    /// rotated out. If the power fails meanwhile, the save is under one name or the other, and some
    /// of its history may be left under the old one.
    ///
    /// # Errors
    /// [`Error::NotFound`] if `from` has no save, and [`Error::NameTaken`] if `to` has one.
    /// [`Error::Damaged`] if its latest save is, until it has been saved again or
    /// [`restore`](Self::restore)d. Otherwise the disk's errors.
    pub fn rename(&self, from: &str, to: &str) -> Result<(), Error> {
        let (store, disk) = (self.in_order(), &*self.store.disk);
        name::check(to)?;
        store.check_name(from)?;
        let mut writing = Writing::begin(store)?;
        let id = writing.next_lineage(&Ancestry::default())?.id;
        let old = writing.listing.slot(from)?.ok_or(Error::NotFound)?;
        let head = old.head(StoredFile::intact_header)?;
        // The backup that stands in would be hidden for as long as the two had different names.
        head.damage.map_or(Ok(()), Err)?;

        let empty = Slot::empty(to);
        let new = match writing.listing.slot(to) {
            // Only the spelling changes.
            Err(Error::NameTaken { existing }) if existing == old.name => &empty,
            Ok(Some(new)) if new.name == old.name => return Ok(()),
            Ok(Some(new)) if new.exists()? => {
                return Err(Error::NameTaken { existing: new.name.clone() });
            }
            new => new?.unwrap_or(&empty),
        };
        rename(disk, &head.file.name, &Suffix::Current.file_name(&new.name))
            .map_err(Error::Unwritable)?;
        disk.sync().map_err(Error::NotDurable)?;
        let mut history = old.files.iter().filter(|file| file.name != head.file.name);
        let moved = history.try_for_each(|file| {
            let name = format!("{}{}", new.name, &file.name[old.name.len()..]);
            // A deleted save may have left its own history under the new name.
            let name = match new.files.iter().any(|it| it.name == name) {
                true => Suffix::BackupCopy(made_up_number(id, &file.name)).file_name(&new.name),
                false => name,
            };
            rename(disk, &file.name, &name)
        });
        moved.and_then(|()| disk.sync()).map_err(Error::NotDurable)
    }
}
