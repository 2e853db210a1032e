//! Making sure that a new generation depends only on sound files of its own writer's.
//!
//! A sync service carries deletions both ways, so any other writer's file may vanish.

use savestone_disk::Disk;

use super::Surroundings;
use crate::stored::{FileId, FileRef, PackFile};
use crate::{StoreError, View};

impl Surroundings {
    /// Whether the file is this writer's, and is there.
    pub(super) fn owns(&self, file: FileId) -> bool {
        file.stem().is_by(self.owner.writer)
            && match &self.survey {
                Some(survey) => {
                    matches!(file, FileId::Shared(_))
                        && survey.own_files.contains(&file.as_shared())
                }
                None => self.listing.contains(file),
            }
    }

    /// Whether `view` needs a new generation even if no chunk has changed.
    pub(super) fn lacks_a_file_of(&self, view: &View) -> bool {
        let mut files = view.state.packs();
        match self.owner.is_in_slots {
            // A save may follow, and its slot needs a generation whose files are all this writer's.
            true => view.generation().is_none() || files.any(|it| !self.owns(it.reference.id)),
            false => {
                files.any(|it| !self.listing.contains(it.reference.id) || it.handle.is_healed())
            }
        }
    }

    /// Writes this writer's healed files again, and gives their names. One that cannot be written
    /// now is met again at the next commit.
    pub(super) fn mend(&self, view: &View) -> Vec<String> {
        let healed = view.state.packs().filter(|it| it.handle.is_healed());
        let mended = healed.filter(|it| self.owns(it.reference.id)).filter_map(|file| {
            let name = file.name();
            file.handle.store_as(&*view.options.disk, &name, &name).ok().map(|()| name)
        });
        mended.collect()
    }
}

/// The name under which the writer has the content of `file`. If it has none, one is made, from the
/// open file if need be: the file is another writer's, or has been removed during play.
pub(super) fn own_copy(
    disk: &dyn Disk,
    around: &Surroundings,
    file: &PackFile,
) -> Result<FileRef, StoreError> {
    let FileRef { id, bytes } = file.reference;
    if around.owns(id) {
        return Ok(file.reference);
    }
    let held = [FileId::Manifest(id.stem()), FileId::Part(id.stem())];
    let [as_manifest, as_part] = held.map(|id| FileRef { id: id.renamed_for(around.owner), bytes });
    let is_there = |it: &FileRef| around.owns(it.id) && it.check_presence(disk).is_ok();
    if let Some(held) = [as_manifest, as_part].into_iter().find(is_there) {
        return Ok(held);
    }
    // Another writer's `.gen` file is copied as a `.part`, so that it is never opened as a
    // generation of this writer's.
    let copy = if id.stem().is_by(around.owner.writer) { file.reference } else { as_part };
    file.handle.store_as(disk, &id.name(), &copy.id.name())?;
    Ok(copy)
}
