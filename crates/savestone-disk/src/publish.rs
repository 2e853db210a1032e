//! Replacing a file durably: write a temporary, sync it, rename it, sync the folder.

use std::io::{self, ErrorKind};
use std::thread;
use std::time::Duration;

use crate::{Disk, DiskFile};

const TEMPORARY_SUFFIX: &str = ".savestone-tmp";

/// The pauses between tries while another program holds a file: about a second in all.
const PAUSES_MS: [u64; 9] = [1, 4, 10, 25, 60, 100, 200, 300, 300];

/// Writes and syncs the next contents of `name` under a temporary name.
///
/// The temporary's name is fixed, so crashes cannot pile them up: one that was left behind is
/// replaced. The caller must therefore hold a [`Lock`](crate::Lock) that covers `name`.
///
/// ```
/// use savestone_disk::{Disk, SimDisk, stage};
///
/// let disk = SimDisk::new();
/// stage(&disk, "hero.sav", &[b"header", b"body"])?.publish()?;
/// disk.sync()?;
/// assert_eq!(disk.get("hero.sav").unwrap(), b"headerbody");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
/// When the temporary cannot be written or synced. It is then removed, and `name` is untouched.
pub fn stage<'a>(disk: &'a dyn Disk, name: &str, parts: &[&[u8]]) -> io::Result<Staged<'a>> {
    let temporary = format!("{name}{TEMPORARY_SUFFIX}");
    let staged = Staged { disk, name: name.to_owned(), temporary, is_published: false };
    match disk.create(&staged.temporary, parts) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            remove(disk, &staged.temporary)?;
            disk.create(&staged.temporary, parts)?;
        }
        result => result?,
    }
    Ok(staged)
}

/// Durable contents that wait under a temporary name. Dropping this removes them.
#[derive(Debug)]
#[must_use = "the contents are removed unless they are published"]
pub struct Staged<'a> {
    disk: &'a dyn Disk,
    name: String,
    temporary: String,
    is_published: bool,
}

impl Staged<'_> {
    /// Renames the contents into place. They survive a power cut once [`Disk::sync`] has returned.
    ///
    /// # Errors
    /// As [`rename`]. The temporary is then removed, and the old file is untouched.
    pub fn publish(mut self) -> io::Result<()> {
        rename(self.disk, &self.temporary, &self.name)?;
        self.is_published = true;
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        if !self.is_published {
            // If this fails too, the next `stage` of the same name replaces the leftover.
            remove(self.disk, &self.temporary).ok();
        }
    }
}

/// Makes sure that no later change outlasts a crash without the earlier ones. That takes a
/// [`Disk::sync`], unless the disk [keeps order](Disk::keeps_order) anyway.
///
/// # Errors
/// As [`Disk::sync`].
pub fn barrier(disk: &dyn Disk) -> io::Result<()> {
    if disk.keeps_order() { Ok(()) } else { disk.sync() }
}

/// Whether `name` is one that [`stage`] gives to a temporary.
pub fn is_temporary(name: &str) -> bool {
    staged_name(name).is_some()
}

/// The name that the temporary `name` was to be published under, if it is a temporary.
pub fn staged_name(name: &str) -> Option<&str> {
    name.strip_suffix(TEMPORARY_SUFFIX)
}

/// Gives the new name `to` the contents of `file`, which was opened as `from`: by a hard link if
/// that can be done, and otherwise by a copy, which works even when `from` has been removed. The
/// new name survives a power cut once [`Disk::sync`] has returned.
///
/// # Errors
/// When the file cannot be read, or the copy cannot be written.
pub fn duplicate(disk: &dyn Disk, file: &dyn DiskFile, from: &str, to: &str) -> io::Result<()> {
    if disk.hard_link(from, to).is_ok() {
        return Ok(());
    }
    let mut bytes = vec![0; file.len().try_into().map_err(|_| ErrorKind::OutOfMemory)?];
    file.read_at(0, &mut bytes)?;
    stage(disk, to, &[&bytes])?.publish()
}

/// [`Disk::open`], tried for about a second while a virus scanner or a sync client holds the file.
///
/// # Errors
/// The last try's.
pub fn open(disk: &dyn Disk, name: &str) -> io::Result<Box<dyn DiskFile>> {
    patiently(|| disk.open(name))
}

/// [`Disk::rename`], tried for about a second while a virus scanner or indexer holds either file.
///
/// # Errors
/// The last try's.
pub fn rename(disk: &dyn Disk, from: &str, to: &str) -> io::Result<()> {
    patiently(|| disk.rename(from, to))
}

/// [`Disk::remove`], tried for about a second while a virus scanner or indexer holds the file.
///
/// # Errors
/// The last try's.
pub fn remove(disk: &dyn Disk, name: &str) -> io::Result<()> {
    patiently(|| disk.remove(name))
}

pub(crate) fn patiently<T>(attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    // A browser cannot sleep.
    for pause_ms in PAUSES_MS.into_iter().filter(|_| !cfg!(target_family = "wasm")) {
        match attempt() {
            Err(error) if is_held(&error) => thread::sleep(Duration::from_millis(pause_ms)),
            result => return result,
        }
    }
    attempt()
}

fn is_held(error: &io::Error) -> bool {
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let code = error.raw_os_error().filter(|_| cfg!(windows));
    matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
        || error.kind() == ErrorKind::ResourceBusy
}
