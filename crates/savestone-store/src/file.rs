//! Any save file, opened to be read.

use std::io;
use std::path::Path;
use std::sync::Arc;

use savestone_disk::{Disk, DiskFile, Folder};
use savestone_record::{Fault, NoRules, Record, Rules};

use crate::document::{StoredDocument, header_from_index};
use crate::pack::trace::has_trace_of_a_pack;
use crate::pipeline::{self, Decoded};
use crate::world_file::WorldFile;
use crate::{Damage, Details, Error, Header, Limits, Payload, pack};

/// One save file, opened read-only: a slot, a backup, or a copy from a bug report.
///
/// Only the header has been read. Nothing here writes, locks or falls back to another file.
#[derive(Debug)]
pub struct SaveFile {
    file: Arc<dyn DiskFile>,
    /// The same file, if it has parity.
    with_parity: Option<Arc<WorldFile>>,
    header: Header,
    limits: Limits,
}

/// What can still be told about a file that does not open as a save.
#[derive(Debug)]
pub enum Remains {
    /// Its header is intact.
    Header(Box<Header>),
    /// It may once have been a save.
    Trace,
    /// It is some other program's.
    Foreign,
}

impl Remains {
    /// Examines the file `name`.
    ///
    /// # Errors
    /// When it cannot be read.
    pub fn of(disk: &dyn Disk, name: &str) -> Result<Self, Error> {
        let file = savestone_disk::open(disk, name).map_err(Error::opening)?;
        match Header::read_at_any_length(&*file) {
            Ok(header) => Ok(Self::Header(Box::new(header))),
            Err(Error::Damaged(_)) if has_trace_of_a_pack(&*file)? => Ok(Self::Trace),
            Err(Error::Damaged(_)) => Ok(Self::Foreign),
            Err(error) => Err(error),
        }
    }
}

impl SaveFile {
    /// Opens the file at `path`, whatever it is called.
    ///
    /// # Errors
    /// When it is missing, unreadable, in a newer format, of another length than it was written, or
    /// damaged in both copies of its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(Folder::open_path(path.as_ref()))
    }

    /// Opens the file `name` on any disk.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn on(disk: &dyn Disk, name: &str) -> Result<Self, Error> {
        Self::new(savestone_disk::open(disk, name))
    }

    fn new(opened: io::Result<Box<dyn DiskFile>>) -> Result<Self, Error> {
        let file = opened.map_err(Error::opening)?;
        let damage = match Header::read(&*file) {
            Ok(header) => {
                let limits = Limits::default();
                return Ok(Self { file: file.into(), with_parity: None, header, limits });
            }
            Err(Error::Damaged(damage)) => damage,
            Err(error) => return Err(error),
        };
        // A slot whose state is a world is longer than its header says, by its parity.
        let file = Arc::new(WorldFile::of(file)?);
        let (mut header, damage) = match file.healing(|| Header::read(&*file)) {
            Ok(header) if header.world.is_some() => {
                (header, file.is_healed().then_some(Damage::Healed))
            }
            Ok(header) if header.role.has_spare_index() => (header, None),
            Ok(_) => return Err(damage.into()),
            Err(Error::Damaged(_)) => match header_from_index(&*file) {
                Err(Error::Damaged(_)) => return Err(damage.into()),
                spare => (spare?, Some(damage)),
            },
            Err(error) => return Err(error),
        };
        header.damage = damage;
        Ok(Self { file: file.clone(), with_parity: Some(file), header, limits: Limits::default() })
    }

    /// Checks every byte of a world's slot against its parity, as opening does only for a small
    /// one.
    ///
    /// # Errors
    /// When the file cannot be read.
    #[doc(hidden)]
    pub fn healed(mut self) -> Result<Self, Error> {
        if self.with_parity.as_ref().map_or(Ok(false), |file| file.heal())? {
            self.header.damage = Some(Damage::Healed);
        }
        Ok(self)
    }

    /// Reads under other limits than the default ones.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// What the save says about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Closes the file and keeps its header.
    pub fn into_header(self) -> Header {
        self.header
    }

    /// The title, summary and thumbnail.
    ///
    /// # Errors
    /// When they are damaged or unreadable. That never stops the state from loading.
    pub fn details(&self) -> Result<Details, Error> {
        self.header.damage.filter(|it| *it != Damage::Healed).map_or(Ok(()), Err)?;
        let read = || pack::read_thumbnail(&*self.file, &self.header);
        let thumbnail = self.with_parity.as_ref().map_or_else(read, |file| file.healing(read))?;
        let Header { title, summary, .. } = self.header.clone();
        Ok(Details { title, summary, thumbnail })
    }

    /// Checks the checksums of everything that a load reads, without decompressing it.
    ///
    /// # Errors
    /// When the file is damaged or unreadable.
    pub fn check(&self) -> Result<(), Error> {
        StoredDocument::open(&*self.file, &self.header)?.check()
    }

    /// Finds all the damage that a load would: [`check`](Self::check), and that the content
    /// decompresses. Like a load, it does not unpack a save that is over the limit.
    ///
    /// # Errors
    /// When the file is damaged or unreadable.
    pub fn check_fully(&self) -> Result<(), Error> {
        let document = StoredDocument::open(&*self.file, &self.header)?;
        match self.limits.check_save_bytes(document.content_bytes) {
            Ok(()) => document.check_fully(),
            Err(_) => document.check(),
        }
    }

    /// The state's JSON, whichever spelling it is stored in.
    ///
    /// # Errors
    /// When the file is damaged, unreadable or over a limit.
    pub fn json(&self) -> Result<String, Error> {
        Ok(self.payload()?.into_json(self.limits.codec())?)
    }

    /// The state as it is stored.
    ///
    /// # Errors
    /// As [`json`](Self::json).
    #[doc(hidden)]
    pub fn payload(&self) -> Result<Payload, Error> {
        StoredDocument::open(&*self.file, &self.header)?.payload(&self.limits)
    }

    /// The header and the payload, unless the header shows that it is no `T` that this build can
    /// read.
    ///
    /// # Errors
    /// As [`json`](Self::json), and when the save is of another kind or too new.
    #[doc(hidden)]
    pub fn into_payload_for<T: Record>(self) -> Result<(Header, Payload), Error> {
        self.header.check_root::<T>()?;
        self.payload().map(|payload| (self.header, payload))
    }

    /// Whether the state is intact, and is exactly `payload`.
    #[doc(hidden)]
    pub fn holds(&self, payload: &Payload) -> bool {
        StoredDocument::open(&*self.file, &self.header).is_ok_and(|it| it.holds(payload))
    }

    /// Loads the state, with no rules.
    ///
    /// # Errors
    /// As [`load_with`](Self::load_with).
    pub fn load<T: Record>(&self) -> Result<T, Error> {
        self.load_with(&NoRules)
    }

    /// Loads the state: migrated, normalised and validated.
    ///
    /// # Errors
    /// Those of [`json`](Self::json), and any fault in the state.
    pub fn load_with<T: Record>(&self, rules: &impl Rules<T>) -> Result<T, Error> {
        self.load_repaired(rules, |_| Ok(())).map(|loaded| loaded.state)
    }

    /// Loads the state, with `repair` run on it before it is normalised and validated.
    ///
    /// # Errors
    /// As [`load_with`](Self::load_with).
    pub fn load_repaired<T: Record>(
        &self,
        rules: &impl Rules<T>,
        repair: impl FnOnce(&mut T) -> Result<(), Fault>,
    ) -> Result<Decoded<T>, Error> {
        self.header.check_root::<T>()?;
        Ok(pipeline::load_repaired(self.limits.codec(), &self.payload()?, rules, repair)?)
    }
}
