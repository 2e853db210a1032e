//! Copying a player's world to a disk in memory, from a folder, a saved game or a bundle.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use savestone_disk::{Disk, Folder, SimDisk};
use savestone_region::{Damage, Error, StoreError, View, World};
use savestone_slots::{SaveFile, Slots};

use crate::Failure;

/// The world at `path`, as one that is saved in place. `action` names a failure to open it.
pub(super) fn copy(path: &Path, action: &str) -> Result<SimDisk, Failure> {
    if !path.is_file() {
        return copy_folder(path);
    }
    // A bundle is an archive of a world's folder, whatever the world was kept in before.
    let mut bundle = Vec::new();
    view(path).and_then(|view| view.bundle(&mut bundle)).map_err(Failure::in_world(action))?;
    unpack(&bundle).map_err(Failure::io(path))
}

fn copy_folder(folder: &Path) -> Result<SimDisk, Failure> {
    let (copy, entries) = (SimDisk::new(), Folder::new(folder).list());
    for entry in entries.map_err(Failure::io(folder))?.iter().filter(|entry| entry.is_file) {
        let path = folder.join(&entry.name);
        copy.put(&entry.name.to_string_lossy(), fs::read(&path).map_err(Failure::io(&path))?);
    }
    Ok(copy)
}

fn view(path: &Path) -> Result<View, Error> {
    match SaveFile::open(path) {
        Err(StoreError::Damaged(Damage::NotAPack)) => Ok(World::in_bundle(path)?.view()?.0),
        file => World::in_slots(&Slots::open(path.with_file_name("."))?).view_file(&file?),
    }
}

fn unpack(bundle: &[u8]) -> io::Result<SimDisk> {
    let copy = SimDisk::new();
    for entry in tar::Archive::new(bundle).entries()? {
        let (mut entry, mut bytes) = (entry?, Vec::new());
        entry.read_to_end(&mut bytes)?;
        copy.put(&entry.path()?.to_string_lossy(), bytes);
    }
    Ok(copy)
}
