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
        // A damaged slot is not renamed. Its files move one by one, and meanwhile the damaged save
        // would be parted from the backup that stands in for it.
        head.damage.map_or(Ok(()), Err)?;

        let empty = Slot::empty(to);
        let new = match writing.listing.slot(to) {
            // The new name differs from the old one only in case or accents.
            Err(Error::NameTaken { existing }) if existing == old.name => &empty,
            Ok(Some(new)) if new.name == old.name => return Ok(()),
            Ok(Some(new)) if new.exists()? => {
                return Err(Error::NameTaken { existing: new.name.clone() });
            }
            new => new?.unwrap_or(&empty),
        };
        writing.make_own(head.file)?;
        let made_up = |file: &StoredFile<'_>| Suffix::BackupCopy(made_up_number(id, &file.name));
        let mut history = Vec::new();
        for file in old.files.iter().filter(|file| file.name != head.file.name) {
            let header = file.header().ok();
            let suffix = match (file.suffix, header.and_then(|it| Some((it.version?, &it.lineage))))
            {
                // A replaced save or a backup in format 1 gets another suffix first. If a power cut
                // left either alone under the old name, it would look like an interrupted save.
                (Suffix::Replaced(_), Some((version, it))) if !it.is_format_1() => {
                    let earlier = Suffix::Earlier { version, id: it.id };
                    // A sync can leave several copies of one save.
                    let is_taken = old.file(earlier).is_some()
                        || history.iter().any(|(_, _, suffix)| *suffix == earlier);
                    if is_taken { made_up(file) } else { earlier }
                }
                (Suffix::Replaced(_), _) => made_up(file),
                (Suffix::Backup, Some((_, it))) if it.is_format_1() => made_up(file),
                (suffix, _) => {
                    history.push((file, file.name.clone(), suffix));
                    continue;
                }
            };
            let name = suffix.file_name(&old.name);
            rename(disk, &file.name, &name).map_err(Error::unwritable)?;
            history.push((
                file,
                name,
                if file.suffix == Suffix::Backup { file.suffix } else { suffix },
            ));
        }
        // A deleted save may have left its own history under the new name. Whatever of that is
        // later than the renamed save would make it look like an old copy that the player has
        // pasted in.
        let mut taken = Vec::new();
        for file in &new.files {
            let is_later = file.header().is_ok_and(|it| it.lineage.id > head.read.lineage.id);
            if is_later && file.suffix.is_fallback() {
                rename(disk, &file.name, &made_up(file).file_name(&new.name))
                    .map_err(Error::unwritable)?;
            } else {
                taken.push(file.suffix);
            }
        }
        // This makes the renames above durable, and also the last save's move to the backup, which
        // saving does not sync.
        disk.sync().map_err(Error::unwritable)?;

        rename(disk, &head.file.name, &Suffix::Current.file_name(&new.name))
            .map_err(Error::unwritable)?;
        disk.sync().map_err(Error::not_durable)?;
        for (file, name, suffix) in history {
            let suffix = if taken.contains(&suffix) { made_up(file) } else { suffix };
            rename(disk, &name, &suffix.file_name(&new.name)).map_err(Error::not_durable)?;
        }
        disk.sync().map_err(Error::not_durable)
    }
}
