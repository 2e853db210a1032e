//! Making sure that a new generation depends only on files of its own writer's.
//!
//! A sync service carries deletions both ways, so any other writer's file may vanish.

use savestone_disk::{Disk, duplicate};
use savestone_store::Writer;

use crate::StoreError;
use crate::scan::Listing;
use crate::stored::{FileId, FileRef, PackFile};

/// The name under which `writer` has the content of `file`. If it has none, one is made, from the
/// open file if need be: the file is another writer's, or has been removed during play.
pub(super) fn own_copy(
    disk: &dyn Disk,
    listing: &Listing,
    writer: Writer,
    file: &PackFile,
) -> Result<FileRef, StoreError> {
    let FileRef { id, bytes } = file.reference;
    if id.stem().is_by(writer) && listing.packs.contains(&id) {
        return Ok(file.reference);
    }
    let stem = id.stem().renamed_for(writer);
    let held = [FileId::Manifest(stem), FileId::Part(stem)].map(|id| FileRef { id, bytes });
    let is_there = |it: &FileRef| listing.packs.contains(&it.id) && it.check_presence(disk).is_ok();
    if let Some(held) = held.into_iter().find(is_there) {
        return Ok(held);
    }
    // Another writer's generation is only a part to this one, so that it is never opened as its own.
    let copy = if stem == id.stem() { id } else { FileId::Part(stem) };
    duplicate(disk, file.handle(disk)?, &id.name(), &copy.name())
        .map_err(StoreError::Unwritable)?;
    Ok(FileRef { id: copy, bytes })
}
