//! The three forms in which a world is kept, and telling them apart.

use std::path::{Path, PathBuf};

use savestone_region::{Error as WorldError, Options, World};
use savestone_slots::{Damage, Error, SaveFile};

use crate::context::{BUILD, Context, Kind, folders_in, kind_of};
use crate::failure::{About, Failure, Status};

/// Where a tar archive, which a bundle is, has its signature.
const TAR_SIGNATURE_OFFSET: u64 = 257;
const TAR_SIGNATURE: [u8; 5] = *b"ustar";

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
    pub(crate) fn of(path: &Path, context: &Context) -> Result<Self, Failure> {
        let wrong_call = |message| Err(Failure::new(Status::WrongCall, message));
        if kind_of(path)? == Kind::Folder {
            // A folder that cannot be read is reported by whoever opens it as a world.
            return match context.world(path)?.exists() {
                Ok(false) => Err(Failure::new(Status::Unreadable, "there is no world here")),
                _ => Ok(Self::Folder),
            };
        }
        let (disk, name) = context.file(path)?;
        match SaveFile::on(&*disk, name) {
            Ok(file) if file.header().world.is_some() => Ok(Self::SavedGame(Box::new(file))),
            Ok(_) => wrong_call("this save holds one document, and is not a world"),
            Err(Error::Damaged(_))
                if is_tar(path, context) || is_tar(path, &context.without_keys()) =>
            {
                Ok(Self::Bundle)
            }
            Err(Error::Damaged(Damage::NotAPack)) => {
                wrong_call("this is not a world's folder, a saved game or a bundle")
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Fails if `path` is a file that the keys do not open. It may well be a world, so a command that has
/// found none there must not blame the file's form.
pub(crate) fn check_key(path: &Path, context: &Context) -> Result<(), Failure> {
    match context.file(path).map(|(disk, name)| SaveFile::on(&*disk, name)) {
        Ok(Err(error @ Error::WrongKey)) => Err(error).about(path),
        _ => Ok(()),
    }
}

/// The world in the bundle at `path`. A plain bundle is read even with a key, as a JSON file is, so
/// that it can be imported into sealed saves.
pub(crate) fn in_bundle(path: &Path, context: &Context) -> Result<Options, Failure> {
    let plain = context.without_keys();
    let (disk, name) = if is_tar(path, &plain) { &plain } else { context }.file(path)?;
    Ok(World::in_bundle_on(&*disk, name)?.with_limits(context.limits).with_build(BUILD))
}

/// The worlds that have a folder of their own directly inside `folder`, in the order of their names.
pub(crate) fn worlds_in(folder: &Path, context: &Context) -> Result<Vec<PathBuf>, Failure> {
    let mut worlds = folders_in(folder)?;
    worlds.retain(|path| {
        let exists = context.world(path).map(|world| world.exists());
        matches!(exists, Ok(Ok(true) | Err(WorldError::Store(Error::WrongKey))))
    });
    Ok(worlds)
}

fn is_tar(path: &Path, context: &Context) -> bool {
    let mut signature = [0; TAR_SIGNATURE.len()];
    let file = context.file(path).and_then(|(disk, name)| Ok(disk.open(name)?));
    file.is_ok_and(|file| file.read_at(TAR_SIGNATURE_OFFSET, &mut signature).is_ok())
        && signature == TAR_SIGNATURE
}
