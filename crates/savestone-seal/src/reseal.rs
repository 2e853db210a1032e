//! Bringing every file of a folder under the current key.
//!
//! A file's content stays the same, and its new bytes replace the old in one step. So whenever the
//! power fails, each file is whole under one key or the other, and the saves read as they did.

use std::io::{self, ErrorKind};

use savestone_disk::{Disk, is_temporary, remove, stage};
use savestone_store::__private::{LOCK_FILE, Remains};
use savestone_store::{Error, SaveFile};

use crate::Sealed;
use crate::file::{Found, Stored};
use crate::layout::{Parity, seal};

/// What [`Sealed::reseal`] has done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resealed {
    /// How many files it wrote again.
    pub files: usize,
    /// The saves that are too damaged to tell their key. They never load, and are left as they are.
    pub unrecognised: Vec<String>,
}

/// What has to become of one file.
enum Step {
    Leave,
    Report,
    Replace(Vec<u8>),
}

impl Sealed {
    /// Seals again, with the current key, each file that has an [old key](Self::with_old_key) or is
    /// [plain](Self::accepting_plain): saves, their history, worlds' files and hints. Other
    /// programs' files and folders inside this one are left alone.
    ///
    /// Call it at launch, before the saves are opened. If it is interrupted, nothing is lost, and
    /// the next call does the rest. With nothing to do, it only reads the start of each file.
    ///
    /// # Errors
    /// [`Error::Locked`] while another writer has the folder. Otherwise the first file's that could
    /// not be done, such as [`Error::WrongKey`], once all the others have been.
    pub fn reseal(&self) -> Result<Resealed, Error> {
        let disk = &*self.inner;
        let _lock = savestone_store::lock(disk)?;
        let files = disk.list().map_err(Error::unreadable)?.into_iter().filter(|it| it.is_file);
        let names = files.filter_map(|it| it.name.into_string().ok()).filter(|it| it != LOCK_FILE);
        let (temporaries, names): (Vec<_>, Vec<_>) = names.partition(|name| is_temporary(name));
        // A crash has left these, and they may hold a state in plain.
        temporaries.iter().try_for_each(|name| remove(disk, name)).map_err(Error::unwritable)?;

        let (mut resealed, mut outcome) = (Resealed::default(), Ok(()));
        for name in names {
            let step = match self.step_for(&name) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(Step::Report),
                step => step,
            };
            let done = step.map_err(Error::unreadable).and_then(|step| {
                match step {
                    Step::Leave => {}
                    Step::Report => resealed.unrecognised.push(name),
                    Step::Replace(bytes) => {
                        replace(disk, &name, &bytes).map_err(Error::unwritable)?;
                        resealed.files += 1;
                    }
                }
                Ok(())
            });
            outcome = outcome.and(done);
        }
        // The folder is synced even if nothing was written, since an earlier call may have been
        // killed after renaming files and before its sync.
        outcome.and(disk.sync().map_err(Error::not_durable)).map(|()| resealed)
    }

    fn step_for(&self, name: &str) -> io::Result<Step> {
        let stored = Stored::new(savestone_disk::open(&*self.inner, name)?)?;
        match stored.identify()? {
            Found::Sealed(header) if header.key_id == self.key.id() => return Ok(Step::Leave),
            Found::Sealed(header) => {
                let parity = header.parity;
                let (content, lost) = self.with_its_key(stored, header)?.remains()?;
                return seal(&self.key, &[&content], parity, &lost).map(Step::Replace);
            }
            Found::PlainSave if !self.accepts_plain => {
                return Err(io::Error::other(Error::WrongKey));
            }
            Found::PlainSave => {}
            Found::Unknown if is_hint(name) && !self.accepts_plain => return Ok(Step::Leave),
            Found::Unknown if !is_hint(name) && !self.is_a_damaged_save(name)? => {
                return Ok(Step::Leave);
            }
            // Sealing it would vouch for bytes that anyone may have put there.
            Found::Unknown if !self.accepts_plain => return Ok(Step::Report),
            Found::Unknown => {}
        }
        let content = stored.read_whole()?;
        seal(&self.key, &[&content], Parity::like(&[&content]), &[]).map(Step::Replace)
    }

    /// Whether a file with no intact header is ours, and not another program's.
    fn is_a_damaged_save(&self, name: &str) -> io::Result<bool> {
        let is_of_a_world = name.starts_with(|it: char| it.is_ascii_digit())
            && [".gen", ".part", ".chunks", ".rescue"].iter().any(|it| name.ends_with(it));
        if is_of_a_world || !name.contains(".sav") {
            return Ok(is_of_a_world);
        }
        let remains = Remains::of(&*self.inner, name).map_err(io::Error::other)?;
        Ok(!matches!(remains, Remains::Foreign) || SaveFile::on(&*self.inner, name).is_ok())
    }
}

fn is_hint(name: &str) -> bool {
    name == "CURRENT"
        || [".savestone-stamp-", ".savestone-inventory-"].iter().any(|it| name.starts_with(it))
}

/// Replaces the file `name`, or its target if it is a link. Replacing the link itself would leave
/// the old bytes where it leads.
fn replace(disk: &dyn Disk, name: &str, bytes: &[u8]) -> io::Result<()> {
    match disk.link_target(name)? {
        Some((disk, name)) => stage(&*disk, &name, &[bytes])?.publish().and_then(|()| disk.sync()),
        None => stage(disk, name, &[bytes])?.publish(),
    }
}
