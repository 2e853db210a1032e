//! Writing one generation as a single file: a tar archive of a world's folder.

use std::io::Write;

use savestone_store::Writer;
use savestone_store::lineage::Ancestry;

use super::layout::{Body, NewFile};
use crate::stored::{FileId, FileRef, Manifest, Owner, POINTER_FILE, Pointer};
use crate::{Error, StoreError, View};

impl View {
    /// Writes this generation to `out` as one file that needs nothing else, such as a player can
    /// send with a bug report. The game may go on committing meanwhile.
    /// [`World::in_bundle`](crate::World::in_bundle) reads it, and `tar -x` makes a world's folder
    /// of it.
    ///
    /// # Errors
    /// [`StoreError::NotFound`] for a new or a salvaged world, and when a file cannot be read or
    /// `out` cannot be written.
    pub fn bundle(&self, out: impl Write) -> Result<(), Error> {
        let sequence = self.generation().ok_or(StoreError::NotFound)?.sequence().saturating_add(1);
        let owner = Owner { writer: Writer::named("bundle"), is_in_slots: false };
        let mut archive = tar::Builder::new(out);
        let mut add = |name: &str, bytes: &[u8]| {
            let mut header = tar::Header::new_ustar();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, name, bytes).map_err(StoreError::unwritable)
        };

        let lineage = Ancestry::of_world_in_place().next(owner.writer, 0, self.options.disk.now());
        let mut manifest = Manifest {
            files: Vec::new(),
            lineage: Some(lineage),
            versions: self.state.versions_of_a_copy(),
            ..Manifest::clone(&self.state.manifest).without_history()
        };
        for file in self.state.packs() {
            let id = FileId::Part(file.reference.id.stem()).renamed_for(owner);
            add(&id.name(), &file.handle.to_bytes()?)?;
            manifest.files.push(FileRef { id, ..file.reference });
        }
        let mut details = self.details()?;
        let (thumbnail, mut new) = (std::mem::take(&mut details.thumbnail), Vec::new());
        if manifest.thumbnail.is_none() || self.state.details.is_some() {
            let file = NewFile::of_thumbnail(sequence, thumbnail)?.named_for(owner);
            manifest.thumbnail = Some(file.reference.id);
            manifest.files.push(file.reference);
            new.push(file);
        }
        // A saved game's label is in its slot, and not in its files.
        let stored = self.state.packs().next_back().and_then(|file| file.header().ok());
        let stored = stored.map(|header| header.build).filter(|build| !build.is_empty());
        let build = stored.as_ref().unwrap_or(&self.options.build);
        let own = NewFile::generation(sequence, &manifest, Body::default(), build, &details)?;
        let own = own.named_for(owner);
        add(POINTER_FILE, Pointer::text(own.reference.id.stem()).as_bytes())?;
        for file in new.into_iter().chain([own]) {
            add(&file.reference.id.name(), &file.into_bytes())?;
        }
        Ok(archive.into_inner().and_then(|mut out| out.flush()).map_err(StoreError::unwritable)?)
    }
}
