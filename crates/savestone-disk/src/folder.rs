//! The real disk: a folder of the operating system's.

pub(crate) mod identity;
mod lock;
#[cfg_attr(unix, path = "folder/unix.rs")]
#[cfg_attr(windows, path = "folder/windows.rs")]
#[cfg_attr(not(any(unix, windows)), path = "folder/other.rs")]
mod system;

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::disk::check_name;
use crate::publish::patiently;
use crate::{Disk, DiskFile, Entry, Lock, Memory};

/// Small parts are gathered into writes of this size. Larger ones go out uncopied.
const WRITE_BUFFER_BYTES: usize = 64 << 10;

/// A real folder. It is made, with any missing parents, by the first `create` or `lock`.
///
/// ```
/// use savestone_disk::{Disk, Folder};
///
/// let home = tempfile::tempdir()?;
/// let saves = Folder::new(home.path().join("game/saves"));
/// assert!(saves.list()?.is_empty());
/// saves.create("notes", &[b"hello"])?;
/// assert_eq!(saves.open("notes")?.len(), 5);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    /// The folder at `path`. A relative path is resolved now, so that saves do not move when the
    /// game changes its working directory.
    pub fn new(path: impl AsRef<Path>) -> Self {
        // The empty path is what `Path::parent` gives for a bare file name.
        let path = Path::new(".").join(path);
        Self { path: path::absolute(&path).unwrap_or(path) }
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the file at any path for reading, as [`open`](crate::open) does within a folder.
    ///
    /// # Errors
    /// As [`Disk::open`].
    pub fn open_path(path: &Path) -> io::Result<Box<dyn DiskFile>> {
        patiently(|| open_file(path))
    }

    fn path_of(&self, name: &str) -> io::Result<PathBuf> {
        check_system()?;
        check_name(name)?;
        Ok(self.path.join(name))
    }

    fn open_to_write(&self, name: &str, options: &mut OpenOptions) -> io::Result<File> {
        let path = self.path_of(name)?;
        match options.write(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                make_folder(&self.path)?;
                options.open(&path)
            }
            result => result,
        }
    }
}

impl Disk for Folder {
    fn create(&self, name: &str, parts: &[&[u8]]) -> io::Result<()> {
        let file = self.open_to_write(name, OpenOptions::new().create_new(true))?;
        let mut writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, &file);
        parts.iter().try_for_each(|part| writer.write_all(part))?;
        writer.flush()?;
        system::sync_file(&file)
    }

    fn write_hint(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        // ext4 starts to flush a file that is emptied and written again. So the hint is overwritten
        // first, and cut to its new length afterwards.
        let mut file = self.open_to_write(name, OpenOptions::new().create(true).truncate(false))?;
        file.write_all(bytes)?;
        let len = bytes.len() as u64;
        if file.metadata()?.len() > len { file.set_len(len) } else { Ok(()) }
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        open_file(&self.path_of(name)?)
    }

    fn list(&self) -> io::Result<Vec<Entry>> {
        check_system()?;
        let listing = match fs::read_dir(&self.path).map_err(|it| unless_away(&self.path, it)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            result => result?,
        };
        let mut entries = Vec::new();
        for entry in listing {
            let entry = entry?;
            let is_file = match entry.file_type() {
                Ok(kind) if !kind.is_symlink() => kind.is_file(),
                _ => entry.path().metadata().map_or(true, |target| target.is_file()),
            };
            entries.push(Entry { name: entry.file_name(), is_file });
        }
        entries.sort_unstable();
        Ok(entries)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.path_of(from)?, self.path_of(to)?)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.path_of(name)?)
    }

    fn sync(&self) -> io::Result<()> {
        match system::sync_folder(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        let file = self.open_to_write(name, OpenOptions::new().create(true).truncate(false))?;
        lock::take(file, real_path(&self.path).join(name), system::try_lock).map(Lock::new)
    }

    fn identity(&self) -> io::Result<String> {
        identity::of_folder(&self.path)
    }

    fn memory(&self) -> Memory {
        static BY_PATH: Mutex<BTreeMap<PathBuf, Memory>> = Mutex::new(BTreeMap::new());
        let path = real_path(&self.path);
        BY_PATH.lock().unwrap_or_else(PoisonError::into_inner).entry(path).or_default().clone()
    }

    fn hard_link(&self, from: &str, to: &str) -> io::Result<()> {
        let (from, to) = (fs::canonicalize(self.path_of(from)?)?, self.path_of(to)?);
        // The program that wrote the file, such as a sync client, may not have synced it.
        system::sync_file(&OpenOptions::new().append(true).open(&from)?)?;
        fs::hard_link(from, to)
    }

    fn link_target(&self, name: &str) -> io::Result<Option<(Box<dyn Disk>, String)>> {
        let path = self.path_of(name)?;
        if !path.is_symlink() {
            return Ok(None);
        }
        let target = fs::canonicalize(path)?;
        let place = target.parent().zip(target.file_name().and_then(|name| name.to_str()));
        let (folder, name) = place.ok_or(ErrorKind::InvalidFilename)?;
        Ok(Some((Box::new(Self::new(folder)), name.to_owned())))
    }
}

fn check_system() -> io::Result<()> {
    let advice = "this system has no folders: in a browser, open the saves with `savestone-web`";
    if cfg!(any(unix, windows)) {
        Ok(())
    } else {
        Err(io::Error::new(ErrorKind::Unsupported, advice))
    }
}

fn open_file(path: &Path) -> io::Result<Box<dyn DiskFile>> {
    check_system()?;
    // Opening a named pipe would wait for a writer for ever.
    if !fs::metadata(path).map_err(|error| unless_away(path, error))?.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file"));
    }
    let file = File::open(path)?;
    Ok(Box::new(OpenFile { len: file.metadata()?.len(), file }))
}

/// Something behind a link whose target is missing may well exist, on a drive that is not mounted.
/// It must not count as "not found", or the game would start afresh.
fn unless_away(path: &Path, error: io::Error) -> io::Error {
    let is_dangling = |it: &Path| it.is_symlink() && !it.exists();
    if error.kind() == ErrorKind::NotFound && path.ancestors().any(is_dangling) {
        return io::Error::other("a link on the way to it leads to something that is not there");
    }
    error
}

/// The canonical form of `path`, which is the same before and after its missing folders are made.
fn real_path(path: &Path) -> PathBuf {
    let resolve = |base: &Path| {
        let mut real = fs::canonicalize(base).ok()?;
        real.extend(path.strip_prefix(base).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

/// Makes `path` and its missing parents, outermost first, each durable before the next.
fn make_folder(path: &Path) -> io::Result<()> {
    let Some(parent) = path.parent().filter(|_| !path.is_dir()) else { return Ok(()) };
    make_folder(parent)?;
    match fs::create_dir(path) {
        // Another writer was quicker, and may not have synced it yet.
        Err(_) if path.is_dir() => {}
        result => result?,
    }
    // If the sync fails, the new folder is removed. Otherwise the next try would find it there, and
    // take it for durable.
    system::sync_folder(parent).inspect_err(|_| drop(fs::remove_dir(path)))
}

#[derive(Debug)]
struct OpenFile {
    file: File,
    len: u64,
}

impl DiskFile for OpenFile {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        // The system calls an offset of 2^63 or more an invalid argument.
        if offset > self.len {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        system::read_at(&self.file, offset, into)
    }
}
