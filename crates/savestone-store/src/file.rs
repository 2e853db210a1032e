//! Any save file, opened to be read.

use std::io;
use std::path::Path;

use savestone_disk::{Disk, DiskFile, Folder};
use savestone_record::{Fault, NoRules, Record, Rules};

use crate::document::StoredDocument;
use crate::pipeline::{self, Loaded};
use crate::{Details, Error, Header, Limits, pack};

/// One save file, opened read-only: a slot, a backup, or a copy from a bug report.
///
/// Only the header has been read. Nothing here writes, locks or falls back to another file.
#[derive(Debug)]
pub struct SaveFile {
    file: Box<dyn DiskFile>,
    header: Header,
    limits: Limits,
}

impl SaveFile {
    /// Opens the file at `path`, whatever it is called.
    ///
    /// # Errors
    /// When it is missing, unreadable, in a newer format, or its header or length is damaged.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(Folder::open_path(path.as_ref()))
    }

    /// Opens the file `name` on any disk.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn on(disk: &dyn Disk, name: &str) -> Result<Self, Error> {
        Self::new(disk.open(name))
    }

    fn new(opened: io::Result<Box<dyn DiskFile>>) -> Result<Self, Error> {
        let file = opened.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::NotFound,
            _ => Error::Unreadable(error),
        })?;
        Ok(Self { header: Header::read(&*file)?, file, limits: Limits::default() })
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
    /// When the thumbnail is damaged or unreadable. That never stops the state from loading.
    pub fn details(&self) -> Result<Details, Error> {
        let thumbnail = pack::read_thumbnail(&*self.file, &self.header)?;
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
        match self.limits.admit_save(document.json_bytes) {
            Ok(()) => document.check_fully(),
            Err(_) => document.check(),
        }
    }

    /// The state's JSON, as it is stored.
    ///
    /// # Errors
    /// When the file is damaged, unreadable or over a limit.
    pub fn json(&self) -> Result<String, Error> {
        StoredDocument::open(&*self.file, &self.header)?.json(&self.limits)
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
    ) -> Result<Loaded<T>, Error> {
        self.header.admit(T::KIND, T::VERSION)?;
        Ok(pipeline::load_repaired(self.limits.codec(), &self.json()?, rules, repair)?)
    }
}
