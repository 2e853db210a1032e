//! The three forms in which a world is kept, and telling them apart.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use savestone_region::World;
use savestone_slots::{Damage, Error, SaveFile};

use crate::failure::{Failure, Status};

/// Where a tar archive, which a bundle is, has its signature.
const TAR_SIGNATURE_OFFSET: usize = 257;
const TAR_SIGNATURE: &[u8] = b"ustar";

/// How the world at a path is kept.
pub(crate) enum Form {
    /// A folder that the world has to itself.
    Folder,
    /// A file that `savestone bundle` wrote.
    Bundle,
    /// A file of a slot, whose chunks are in the files beside it.
    SavedGame(Box<SaveFile>),
}

impl Form {
    /// Finds the form of the world at `path`, or fails with the reason why there is none.
    pub(crate) fn of(path: &Path) -> Result<Self, Failure> {
        let wrong_call = |message| Err(Failure::new(Status::WrongCall, message));
        if path.metadata()?.is_dir() {
            // A folder that cannot be read is reported by whoever opens it as a world.
            return match World::at(path).exists() {
                Ok(false) => Err(Failure::new(Status::Unreadable, "there is no world here")),
                _ => Ok(Self::Folder),
            };
        }
        match SaveFile::open(path) {
            Ok(file) if file.header().world.is_some() => Ok(Self::SavedGame(Box::new(file))),
            Ok(_) => wrong_call("this save holds one document, and is not a world"),
            Err(Error::Damaged(_)) if is_tar(path) => Ok(Self::Bundle),
            Err(Error::Damaged(Damage::NotAPack)) => {
                wrong_call("this is not a world's folder, a saved game or a bundle")
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// The worlds that have a folder of their own directly inside `folder`, in the order of their names.
pub(crate) fn worlds_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut worlds = paths.collect::<std::io::Result<Vec<_>>>()?;
    worlds.retain(|path| path.is_dir() && World::at(path).exists().unwrap_or(false));
    worlds.sort();
    Ok(worlds)
}

fn is_tar(path: &Path) -> bool {
    let mut start = [0; TAR_SIGNATURE_OFFSET + TAR_SIGNATURE.len()];
    // Opening a pipe would wait for ever.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start.ends_with(TAR_SIGNATURE)
}
