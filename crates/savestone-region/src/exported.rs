//! A saved game that is a world, as one file that a player can carry to another machine.

use savestone_slots::{ExportedFile, Saved};

use crate::{Error, Fault, FaultKind, InSlots, Options, StoreError, bundle};

impl Options<InSlots> {
    /// The saved game in `slot` as a [`bundle`](crate::View::bundle) named `<slot>.tar`.
    ///
    /// # Errors
    /// As [`view`](Self::view), and when one of its files cannot be read.
    pub fn export_file(&self, slot: &str) -> Result<ExportedFile, Error> {
        let ((view, report), mut bytes) = (self.view(slot)?, Vec::new());
        view.bundle(&mut bytes)?;
        let bytes = self.disk.wrap_export(bytes).map_err(StoreError::unwritable)?;
        Ok(ExportedFile { name: format!("{}.tar", report.slot), bytes })
    }

    /// [`import`](Self::import)s a bundle, once each of its chunks has proved to load. It always
    /// gets a new slot, named as by [`Slots::import_file`](savestone_slots::Slots::import_file).
    ///
    /// # Errors
    /// When the file is no bundle, is cut short, or holds another or a later world.
    /// [`Error::Chunk`] for the first chunk that does not load. Then the disk's errors.
    pub fn import_file(&self, file: &ExportedFile) -> Result<Saved, Error> {
        let bytes = self.disk.unwrap_import(file.bytes.clone()).map_err(StoreError::unreadable)?;
        let (view, _) = self.moved_to(bundle::in_memory(bytes)?).view()?;
        let kinds = view.state.manifest.versions.keys();
        // A few unknown kinds may be a mod's, and are carried along. If all are unknown, the world
        // is another game's.
        if kinds.len() > 0 && view.options.unknown_kinds(&view.state).count() == kinds.len() {
            let fault = Fault::new(FaultKind::WrongScope, "it holds another game's world");
            return Err(StoreError::from(fault).into());
        }
        let lost = view.verify().into_iter().find_map(|it| Some((it.key?, it.cause)));
        if let Some((key, cause)) = lost {
            return Err(Error::Chunk { key, cause });
        }
        self.import(&self.home.0.free_slot(&file.name)?, &view)
    }
}
