//! The contract between Savestone and whatever stores its bytes.

use std::ffi::{OsStr, OsString};
use std::fmt::Debug;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use crate::Memory;

/// One flat folder of files that, hints aside, are never changed once they are written.
///
/// A name is a plain file name. One that could reach outside the folder is refused with
/// [`io::ErrorKind::InvalidInput`]. Creating, renaming and removing show at once, but until
/// [`sync`](Self::sync) returns, a power cut may undo any of them, in any combination.
pub trait Disk: Debug + Send + Sync + 'static {
    /// Writes `parts`, one after another, as a new file, and makes its contents durable.
    ///
    /// # Errors
    /// [`io::ErrorKind::AlreadyExists`] if the name is taken. After any other error the file may
    /// exist and must not be trusted. A failed sync is never retried, because the system may have
    /// dropped the data and would call the second try a success.
    fn create(&self, name: &str, parts: &[&[u8]]) -> io::Result<()>;

    /// Gives the small file `name` these bytes, neither atomically nor durably. It is for a hint
    /// that carries its own checksum, and that is not worth a sync.
    ///
    /// # Errors
    /// When the file cannot be written. It may then hold anything.
    fn write_hint(&self, name: &str, bytes: &[u8]) -> io::Result<()>;

    /// Opens a file for reading.
    ///
    /// # Errors
    /// [`io::ErrorKind::NotFound`] only if there is no such file.
    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>>;

    /// Lists the folder, sorted by name. A folder that does not exist is empty.
    ///
    /// # Errors
    /// When the folder cannot be read.
    fn list(&self) -> io::Result<Vec<Entry>>;

    /// Gives a file another name in one atomic step, replacing any file of that name.
    ///
    /// # Errors
    /// [`io::ErrorKind::NotFound`] if there is no file `from`. The function
    /// [`rename`](crate::rename) also waits for another program to let go of either file.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;

    /// Removes a file.
    ///
    /// # Errors
    /// [`io::ErrorKind::NotFound`] if there is no such file. The function
    /// [`remove`](crate::remove) also waits for another program to let go of it.
    fn remove(&self, name: &str) -> io::Result<()>;

    /// Makes every earlier creation, rename and removal durable.
    ///
    /// # Errors
    /// When the system cannot promise that. The changes stay visible, except after
    /// [`Refusal::LockLost`](crate::Refusal::LockLost), which undoes them.
    fn sync(&self) -> io::Result<()>;

    /// Calls `then` once all that has been [`sync`](Self::sync)ed is durable, or has failed and
    /// been undone. It is for a place where `sync` cannot wait, as in a browser, and there it also
    /// decides when background work counts as finished. By default it calls `then` at once.
    ///
    /// Callbacks run in the order in which they were given. Each covers the changes and syncs since
    /// the previous call of this method, and gets an error only if one of those has been undone,
    /// however long ago.
    fn when_durable(&self, then: WhenDurable) {
        then(Ok(()));
    }

    /// Takes the exclusive lock `name` without waiting. The lock is a file of its own, which must
    /// never be renamed or removed.
    ///
    /// # Errors
    /// [`io::ErrorKind::WouldBlock`] if anyone holds it, this process included.
    fn lock(&self, name: &str) -> io::Result<Lock>;

    /// Text that is the same each time this copy of the folder is used, and differs for any copy
    /// that a sync service may merge with it. Saves hold only a salted hash of it. It is asked for
    /// under a [`lock`](Self::lock). By default it is the system's id for the machine.
    ///
    /// # Errors
    /// When the folder cannot be examined.
    fn identity(&self) -> io::Result<String> {
        Ok(crate::folder::identity::machine().to_owned())
    }

    /// The time at which a save is made now. By default it is the system's. In a browser, where
    /// Rust's library has no clock, it is the start of 1970: saves then keep their order, but have
    /// no date.
    fn now(&self) -> SystemTime {
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        if has_clock { SystemTime::now() } else { SystemTime::UNIX_EPOCH }
    }

    /// What this process remembers about the folder. Return the same [`Memory`] from every handle
    /// on one folder, so that a game which opens its saves afresh for each call stays in one
    /// playthrough. By default each call returns an empty one, and the game should keep its saves
    /// open.
    fn memory(&self) -> Memory {
        Memory::default()
    }

    /// Gives the file `from` the second name `to` without copying it, as a hard link does, and
    /// makes its contents durable. The function [`duplicate`](crate::duplicate) copies where this
    /// fails.
    ///
    /// # Errors
    /// [`io::ErrorKind::Unsupported`] by default.
    fn hard_link(&self, from: &str, to: &str) -> io::Result<()> {
        let _ = (from, to);
        Err(io::ErrorKind::Unsupported.into())
    }

    /// If `name` is a symbolic link, the folder that it leads to and the file's name there.
    ///
    /// # Errors
    /// When the link cannot be followed.
    fn link_target(&self, name: &str) -> io::Result<Option<(Box<dyn Disk>, String)>> {
        let _ = name;
        Ok(None)
    }

    /// Whether a change survives a crash only if all earlier changes do, as on a disk where each
    /// [`sync`](Self::sync) is one transaction. Savestone then syncs once for each save, and leaves
    /// out the syncs that only put its steps in order. By default it is `false`.
    fn keeps_order(&self) -> bool {
        false
    }

    /// Whether several servers take turns at this same folder, under one
    /// [`identity`](Self::identity). A slot then refuses a save if another server has saved the
    /// same game there since this one loaded it. By default it is `false`.
    fn is_shared(&self) -> bool {
        false
    }

    /// Tells a remote disk that both ends of the file `name` will be read soon, so that it can
    /// fetch many files side by side. It must not wait. It returns whether those bytes can already
    /// be read without a fetch, which by default is `true`.
    fn read_ahead(&self, name: &str) -> bool {
        let _ = name;
        true
    }

    /// The file in which `content` leaves the game when a player exports a save. A sealed disk
    /// seals it. By default it is the content itself.
    ///
    /// # Errors
    /// When that file cannot be made.
    fn wrap_export(&self, content: Vec<u8>) -> io::Result<Vec<u8>> {
        Ok(content)
    }

    /// Undoes [`wrap_export`](Self::wrap_export), for a file that a player imports.
    ///
    /// # Errors
    /// When this disk would not read such a file.
    fn unwrap_import(&self, file: Vec<u8>) -> io::Result<Vec<u8>> {
        Ok(file)
    }
}

/// What [`Disk::when_durable`] calls.
pub type WhenDurable = Box<dyn FnOnce(io::Result<()>) + Send>;

/// An open file. Many threads may read it at once, even after it is removed or replaced.
pub trait DiskFile: Debug + Send + Sync {
    /// The length in bytes.
    fn len(&self) -> u64;

    /// Whether the file has no bytes.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills `into` with the bytes at `offset`.
    ///
    /// # Errors
    /// [`io::ErrorKind::UnexpectedEof`] if the file ends first.
    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()>;

    /// [`Disk::read_ahead`], for the bytes in `range`.
    fn read_ahead(&self, range: Range<u64>) -> bool {
        let _ = range;
        true
    }

    /// Whether the disk has found the stored file damaged, and reads give what it has healed. A
    /// world then writes the file again. By default a disk heals nothing.
    fn is_healed(&self) -> bool {
        false
    }
}

/// Something in a folder, which need not be ours.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// Its name, which need not be UTF-8.
    pub name: OsString,
    /// Whether it is a regular file, or a link that leads to one or to a drive that is away.
    pub is_file: bool,
}

/// An exclusive lock, freed when this is dropped or the process dies.
#[derive(Debug)]
#[must_use = "the lock is freed when this is dropped"]
pub struct Lock {
    _guard: Box<dyn Debug + Send + Sync>,
}

impl Lock {
    /// For implementors of [`Disk`]: a lock that is held until `guard` is dropped.
    pub fn new(guard: impl Debug + Send + Sync + 'static) -> Self {
        Self { _guard: Box::new(guard) }
    }
}

/// For implementors of [`Disk`]: checks that `name` is a plain file name.
///
/// # Errors
/// [`io::ErrorKind::InvalidInput`] if it could reach outside the folder.
pub fn check_name(name: &str) -> io::Result<()> {
    // On Windows a colon names a drive, or a stream inside another file.
    let has_reserved = name.contains('\0') || (cfg!(windows) && name.contains(':'));
    if has_reserved || Path::new(name).file_name() != Some(OsStr::new(name)) {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a plain file name"));
    }
    Ok(())
}
