//! The one place where an argument becomes a [`Disk`] and a file's name.
//!
//! Every command reaches saves through a [`Context`], and none asks the file system about them. A
//! path is only split and joined as text, so it may as well be a URL. [`storage_at`] alone decides
//! what kind of disk it names.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use savestone_disk::{Disk, Entry, Folder};
use savestone_region::{Options, World};
use savestone_seal::{SealKey, Sealed};
use savestone_slots::{Error, Limits, SaveFile, Slots};

use crate::failure::{About, Failure, Status};
use crate::url;

/// The build label of whatever the command writes.
pub(crate) const BUILD: &str = concat!("savestone ", env!("CARGO_PKG_VERSION"));

/// The disk that keeps the files of `folder`, which need not exist.
fn storage_at(folder: &Path) -> Result<Box<dyn Storage>, Failure> {
    match url::of(folder) {
        #[cfg(feature = "bucket")]
        Some(url) => Ok(Box::new(url::bucket(url)?)),
        #[cfg(not(feature = "bucket"))]
        Some(_) => Err(Failure::new(
            Status::WrongCall,
            "this build takes no URL: install it with `--features bucket`",
        )),
        None => Ok(Box::new(Folder::new(folder))),
    }
}

/// What the global options say about how saves are opened.
pub(crate) struct Context {
    pub(crate) limits: Limits,
    /// The first seals what is written, and any of them may open a file.
    pub(crate) keys: Vec<SealKey>,
}

/// What a path names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
}

/// A disk of any type, with the calls that have to know that type.
pub(crate) trait Storage: Disk {
    fn slots(&self) -> Slots;
    fn world(&self) -> Options;
    fn sealed(&self, key: SealKey) -> Sealed;
}

impl<D: Disk + Clone> Storage for D {
    fn slots(&self) -> Slots {
        Slots::on(self.clone())
    }

    fn world(&self) -> Options {
        World::on(self.clone())
    }

    fn sealed(&self, key: SealKey) -> Sealed {
        Sealed::new(self.clone(), key)
    }
}

impl Context {
    /// The same, for reading what is not sealed.
    pub(crate) fn without_keys(&self) -> Self {
        Self { limits: self.limits, keys: Vec::new() }
    }

    /// The files of `folder`, behind the seal if there is a key.
    pub(crate) fn disk(&self, folder: &Path) -> Result<Box<dyn Storage>, Failure> {
        let storage = storage_at(folder)?;
        let Some((key, old_keys)) = self.keys.split_first() else { return Ok(storage) };
        let sealed = storage.sealed(key.clone());
        Ok(Box::new(old_keys.iter().cloned().fold(sealed, Sealed::with_old_key)))
    }

    /// The disk that holds the file at `path`, and the file's name there.
    pub(crate) fn file<'p>(&self, path: &'p Path) -> Result<(Box<dyn Storage>, &'p str), Failure> {
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
            return Err(Failure::new(Status::WrongCall, "the name is not UTF-8: rename the file"));
        };
        Ok((self.disk(folder_of(path))?, name))
    }

    /// Exactly this save. No command but `recover` ever turns to a backup.
    pub(crate) fn save(&self, path: &Path) -> Result<SaveFile, Failure> {
        if matches!(kind_of(path), Ok(Kind::Folder)) {
            return Err(Failure::new(Status::WrongCall, "this is a folder: name one save in it"));
        }
        let (disk, name) = self.file(path)?;
        Ok(SaveFile::on(&*disk, name)?.with_limits(self.limits))
    }

    /// The JSON of the [`save`](Self::save) at `path`.
    pub(crate) fn json(&self, path: &Path) -> Result<String, Failure> {
        self.save(path).and_then(|file| Ok(file.json()?)).about(path)
    }

    /// The slots of a folder that need not exist.
    pub(crate) fn slots(&self, folder: &Path) -> Result<Slots, Failure> {
        Ok(self.disk(folder)?.slots().with_limits(self.limits).with_build(BUILD))
    }

    /// The slots of a folder that exists.
    pub(crate) fn existing_slots(&self, folder: &Path) -> Result<Slots, Failure> {
        match kind_of(folder).about(folder)? {
            Kind::Folder => self.slots(folder),
            Kind::File => Err(Failure::new(Status::WrongCall, "this is not a folder")),
        }
        .about(folder)
    }

    /// The slots around `folder/name.sav`, and that name.
    pub(crate) fn slot<'p>(&self, path: &'p Path) -> Result<(Slots, &'p str), Failure> {
        let Some(slot) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".sav"))
        else {
            return Err(Failure::new(Status::WrongCall, "the name must end in `.sav`")).about(path);
        };
        Ok((self.slots(folder_of(path)).about(path)?, slot))
    }

    /// The world in a folder that need not exist.
    pub(crate) fn world(&self, folder: &Path) -> Result<Options, Failure> {
        Ok(self.disk(folder)?.world().with_limits(self.limits).with_build(BUILD))
    }
}

/// Finds what is at `path`, or fails if nothing is.
pub(crate) fn kind_of(path: &Path) -> Result<Kind, Failure> {
    // Such as `.` or `..`.
    let Some(name) = path.file_name() else { return Ok(Kind::Folder) };
    let around = storage_at(folder_of(path))?;
    if name.to_str().is_some_and(|name| around.open(name).is_ok()) {
        return Ok(Kind::File);
    }
    let missing = || Failure::new(Status::Unreadable, "there is no such file or folder");
    match entries_of(path) {
        Ok(entries) if !entries.is_empty() => return Ok(Kind::Folder),
        // A bucket has no empty folders.
        entries if url::of(path).is_some() => return entries.and(Err(missing())),
        _ => {}
    }
    // It is an empty folder, or it cannot be read. Whoever opens it will say why.
    match around.list()?.into_iter().find(|entry| entry.name == name) {
        Some(Entry { is_file: true, .. }) => Ok(Kind::File),
        Some(_) => match storage_at(path)?.list() {
            Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(Kind::File),
            _ => Ok(Kind::Folder),
        },
        None => Err(missing()),
    }
}

/// All that is directly inside `folder`, in the order of the names.
pub(crate) fn entries_of(folder: &Path) -> Result<Vec<Entry>, Failure> {
    Ok(storage_at(folder)?.list()?)
}

/// The paths of the folders that are directly inside `folder`.
pub(crate) fn folders_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let folders = entries_of(folder)?.into_iter().filter(|entry| !entry.is_file);
    Ok(folders.map(|entry| folder.join(entry.name)).collect())
}

/// The space that these files of `folder` take together.
pub(crate) fn stored_bytes(
    folder: &Path,
    names: impl Iterator<Item = String>,
) -> Result<u64, Failure> {
    let disk = storage_at(folder)?;
    let bytes_of = |file: String| -> Result<u64, Error> {
        disk.open(&file).map(|it| it.len()).map_err(|_| Error::Missing { file })
    };
    Ok(names.map(bytes_of).sum::<Result<_, _>>()?)
}

/// The folder that holds the file at `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}
