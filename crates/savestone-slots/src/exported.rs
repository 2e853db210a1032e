//! One save as a file that a player can carry to another machine, or between a browser and a
//! desktop.

use std::fmt;

use savestone_disk::{SimDisk, stage};
use savestone_record::{Fault, FaultKind, Record, Rules};

use crate::listing::Listing;
use crate::slot::StoredFile;
use crate::standing::Suffix;
use crate::{Error, Role, SaveFile, Saved, Slots, name};

/// The slot for a file whose own name no slot may have.
const UNNAMED_SLOT: &str = "imported";

/// One save, whole, outside any folder.
#[derive(Clone, PartialEq, Eq)]
pub struct ExportedFile {
    /// What the file is called, such as `quicksave.sav`.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

impl<R> Slots<R> {
    /// The file that a load of `slot` would read, byte for byte. Put in a desktop's folder of
    /// saves, it is that slot.
    ///
    /// # Errors
    /// As [`load`](Self::load), but for faults in the state, which is not decoded.
    /// [`Error::WrongWorld`] if the save is a world, which `savestone-region` exports.
    pub fn export_file(&self, slot: &str) -> Result<ExportedFile, Error> {
        let store = self.in_order();
        store.check_name(slot)?;
        store.reading(|listing| {
            let slot = listing.spelt(slot).ok_or(Error::NotFound)?;
            let head = slot.head(StoredFile::intact_header)?;
            if head.read.world.is_some() {
                return Err(wrong("it is a world, so export it through `World::in_slots`"));
            }
            let file =
                savestone_disk::open(&*store.disk, &head.file.name).map_err(Error::opening)?;
            let too_large = |_| Error::unreadable(std::io::ErrorKind::OutOfMemory.into());
            let mut bytes = vec![0; file.len().try_into().map_err(too_large)?];
            file.read_at(0, &mut bytes).map_err(Error::unreadable)?;
            let bytes = store.disk.wrap_export(bytes).map_err(Error::unwritable)?;
            Ok(ExportedFile { name: Suffix::Current.file_name(&listing.name_of(slot)), bytes })
        })
    }

    /// Stores a save from elsewhere, unchanged, once it has proved to load as a `T`. It always gets
    /// a new slot, so no stored save is replaced: `quicksave.sav` becomes `quicksave`, or
    /// `quicksave (2)` if that is taken. The running game stays in its own playthrough.
    ///
    /// ```
    /// # use savestone_disk::SimDisk;
    /// # use savestone_slots::Slots;
    /// # #[savestone_migrate::record(kind = "hero")]
    /// # #[derive(serde::Serialize, serde::Deserialize)]
    /// # struct Hero { gold: u64 }
    /// # let (desktop, laptop) = (Slots::on(SimDisk::new()), Slots::on(SimDisk::new()));
    /// desktop.save("quicksave", &Hero { gold: 3 })?;
    /// laptop.save("quicksave", &Hero { gold: 1 })?;
    ///
    /// let saved = laptop.import_file::<Hero>(&desktop.export_file("quicksave")?)?;
    /// assert_eq!(saved.slot, "quicksave (2)");
    /// # Ok::<(), savestone_slots::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of a load: [`Error::Damaged`] if it is no save or is cut short, [`Error::WrongWorld`]
    /// if it is another game's, [`Error::TooNew`] and so on. Then the disk's.
    pub fn import_file<T: Record>(&self, file: &ExportedFile) -> Result<Saved, Error>
    where
        R: Rules<T>,
    {
        let (store, scratch) = (self.in_order(), SimDisk::new());
        let bytes = store.disk.unwrap_import(file.bytes.clone()).map_err(Error::unreadable)?;
        scratch.put(UNNAMED_SLOT, &bytes[..]);
        let save = SaveFile::on(&scratch, UNNAMED_SLOT)?.with_limits(store.limits);
        let header = save.header();
        if header.world.is_some() || !matches!(header.role, Role::Save | Role::Autosave) {
            return Err(wrong("it is one file of a world, or a rescue file, and no whole save"));
        }
        save.load_with::<T>(&*self.rules)?;
        store.writing(|writing| {
            let (disk, slot) = (&*store.disk, writing.listing.free_slot(&file.name, header.role));
            writing.note_own(header.lineage.id);
            let staged = stage(disk, &Suffix::Current.file_name(&slot), &[&bytes]);
            staged.and_then(|it| it.publish()).map_err(Error::unwritable)?;
            disk.sync().map_err(Error::not_durable)?;
            Ok(Saved { slot, sequence: header.sequence, playthrough: header.lineage.playthrough })
        })
    }
}

impl Listing<'_> {
    /// The name of a slot that has no file, not even in its history, for a save of this `role` that
    /// has arrived in the file `file_name`.
    pub(crate) fn free_slot(&self, file_name: &str, role: Role) -> String {
        let stem = match file_name.rsplit_once(".sav") {
            Some((slot, _)) => slot,
            None => file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem),
        };
        let candidate = |number: usize| {
            let named =
                |stem| if number == 1 { format!("{stem}") } else { format!("{stem} ({number})") };
            let slot = named(name::composed(stem));
            if name::check(&slot).is_ok() { slot } else { named(UNNAMED_SLOT.into()) }
        };
        // Under its own name an autosave would join the series, and be rotated out.
        let mut number = if role == Role::Autosave { 2 } else { 1 };
        while !matches!(self.slot(&candidate(number)), Ok(None)) {
            number += 1;
        }
        candidate(number)
    }
}

fn wrong(cause: &str) -> Error {
    Fault::new(FaultKind::WrongScope, cause).into()
}

impl fmt::Debug for ExportedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExportedFile").field("len", &self.bytes.len()).finish_non_exhaustive()
    }
}
