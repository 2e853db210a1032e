//! One file of a world, open for reading. It heals itself from its parity, and outlasts its
//! removal.

pub(crate) mod in_use;
mod inventory;
pub(crate) mod read_ahead;
mod reference;

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::RwLock;
use savestone_disk::__private::InMemory;
use savestone_disk::{Disk, DiskFile, Staged, stage};

pub use self::inventory::{Holdings, Inventory};
pub use self::reference::{SharedFile, WorldReference};
use crate::pack::parity::{self, Checked};
use crate::pack::{Index, read_range};
use crate::{Error, Header};

/// A file up to this size is held in memory, and so takes none of the process's file handles.
const SMALL_FILE_BYTES: u64 = 64 << 10;

/// The pack in a file of a world. As a [`DiskFile`] it ends where the parity begins.
#[derive(Debug)]
pub struct WorldFile {
    source: RwLock<Source>,
    pack_bytes: u64,
    /// False for a file in format 1, which has no parity.
    has_parity: AtomicBool,
    /// Whether the file on disk is damaged, and what is read comes from its parity.
    is_healed: AtomicBool,
    is_beyond_healing: AtomicBool,
}

#[derive(Debug)]
enum Source {
    Open(Box<dyn DiskFile>),
    /// The pack, without its parity.
    InMemory(Vec<u8>),
    /// The handle has been given up, so the file is opened again for each read.
    Closed {
        disk: Arc<dyn Disk>,
        name: String,
    },
}

impl WorldFile {
    /// Opens the file `name`. Damage to a small file or to a file's length is healed at once.
    ///
    /// # Errors
    /// When it is missing or cannot be read.
    pub fn open(disk: &dyn Disk, name: &str) -> Result<Self, Error> {
        Self::of(savestone_disk::open(disk, name).map_err(Error::opening)?)
    }

    pub(crate) fn of(file: Box<dyn DiskFile>) -> Result<Self, Error> {
        let len = file.len();
        if len > SMALL_FILE_BYTES {
            let footer = match read_range(&*file, len - parity::FOOTER_BYTES as u64..len) {
                Err(Error::Damaged(_)) => return Self::with_holes(file),
                footer => footer?,
            };
            if let Some(pack_bytes) = parity::pack_bytes(&footer, len) {
                return Ok(Self::new(Source::Open(file), pack_bytes, true));
            }
            // A large file that shows no sign of having had parity is not read whole, since it may
            // be another program's.
            let has_had_parity = parity::is_footer(&footer)
                || match Header::read_at_any_length(&*file) {
                    Ok(header) => {
                        header.file_bytes < len
                            && (header.role.has_spare_index() || header.world.is_some())
                    }
                    Err(error) if error.is_out_of_reach() => return Err(error),
                    Err(_) => false,
                };
            if !has_had_parity {
                return Ok(Self::new(Source::Open(file), len, false));
            }
        }
        let mut bytes = match read_range(&*file, 0..len) {
            Err(Error::Damaged(_)) => return Self::with_holes(file),
            bytes => bytes?,
        };
        let (pack_bytes, has_parity) = match check(&bytes) {
            Checked::Healed(pack) => {
                let healed = Self::in_memory(pack, true);
                healed.is_healed.store(true, Ordering::Relaxed);
                return Ok(healed);
            }
            Checked::Intact(pack_bytes) | Checked::Lost(pack_bytes) => {
                (pack_bytes.min(bytes.len()), true)
            }
            Checked::NoParity => (bytes.len(), false),
        };
        if len > SMALL_FILE_BYTES {
            return Ok(Self::new(Source::Open(file), pack_bytes as u64, has_parity));
        }
        bytes.truncate(pack_bytes);
        let small = Self::in_memory(bytes, has_parity);
        small.note_healing_by(&*file);
        Ok(small)
    }

    /// Opens a file in which the disk refuses some part as damaged, as a sealed disk does. The
    /// other parts may still be readable.
    fn with_holes(file: Box<dyn DiskFile>) -> Result<Self, Error> {
        let len = file.len();
        let footer = len.saturating_sub(parity::FOOTER_BYTES as u64)..len;
        let pack_bytes = match Header::read_at_any_length(&*file) {
            Err(Error::Damaged(_)) => {
                read_range(&*file, footer).map(|it| parity::pack_bytes(&it, len))
            }
            header => header.map(|it| Some(it.file_bytes.min(len))),
        };
        let holed = Self::new(Source::Open(file), pack_bytes?.unwrap_or(len), true);
        holed.is_beyond_healing.store(true, Ordering::Relaxed);
        Ok(holed)
    }

    /// Notes whether the disk has healed `file` before we saw it, as a sealed disk does. The stored
    /// file then still has to be mended.
    fn note_healing_by(&self, file: &dyn DiskFile) {
        if file.is_healed() {
            self.is_healed.store(true, Ordering::Relaxed);
        }
    }

    /// The file `name`, which has just been published with this `pack`.
    pub fn written(disk: &Arc<dyn Disk>, name: String, pack: Vec<u8>) -> Self {
        let pack_bytes = pack.len() as u64;
        if pack_bytes <= SMALL_FILE_BYTES {
            return Self::in_memory(pack, true);
        }
        let closed = |_| Source::Closed { disk: disk.clone(), name: name.clone() };
        Self::new(disk.open(&name).map_or_else(closed, Source::Open), pack_bytes, true)
    }

    /// Writes `pack` with its parity under a temporary name.
    ///
    /// # Errors
    /// As [`stage`].
    pub fn stage<'d>(disk: &'d dyn Disk, name: &str, pack: &[u8]) -> io::Result<Staged<'d>> {
        stage(disk, name, &[pack, &parity::of(pack)])
    }

    /// The length of the file that holds a pack of this length.
    pub fn bytes_with_parity(pack_bytes: usize) -> u64 {
        (pack_bytes + parity::bytes_for(pack_bytes)) as u64
    }

    /// The whole file as it should be: the pack, healed if need be, and its parity.
    ///
    /// # Errors
    /// When the file cannot be read.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.heal()?;
        read_range(self, 0..self.pack_bytes).map(Self::with_parity)
    }

    /// The file that holds `pack`.
    pub fn with_parity(mut pack: Vec<u8>) -> Vec<u8> {
        pack.extend(parity::of(&pack));
        pack
    }

    /// Runs `read`, and if that meets damage which the parity undoes, runs it again.
    ///
    /// # Errors
    /// Those of `read`, and when the file cannot be read.
    pub fn healing<T>(&self, read: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
        match read() {
            Err(Error::Damaged(_)) if self.heal()? => read(),
            result => result,
        }
    }

    /// Checks every byte against the parity, and says whether the file has been healed.
    ///
    /// # Errors
    /// When the file cannot be read.
    pub fn heal(&self) -> Result<bool, Error> {
        if !self.has_parity() || self.is_beyond_healing.load(Ordering::Relaxed) {
            return Ok(false);
        }
        let whole = |file: &dyn DiskFile| match read_range(file, 0..file.len()) {
            // The disk refuses the file as damaged. Empty bytes fail the check below, so the file
            // then counts as beyond healing.
            Err(Error::Damaged(_)) => Ok(Vec::new()),
            bytes => bytes.inspect(|_| self.note_healing_by(file)),
        };
        let bytes = match &*self.source.read() {
            Source::InMemory(_) => return Ok(self.is_healed()),
            Source::Open(file) => whole(&**file)?,
            Source::Closed { disk, name } => {
                whole(&*savestone_disk::open(&**disk, name).map_err(Error::unreadable)?)?
            }
        };
        match check(&bytes) {
            Checked::Healed(pack) if pack.len() as u64 == self.pack_bytes => {
                *self.source.write() = Source::InMemory(pack);
                self.is_healed.store(true, Ordering::Relaxed);
            }
            Checked::Intact(_) => {}
            _ => self.is_beyond_healing.store(true, Ordering::Relaxed),
        }
        Ok(self.is_healed())
    }

    /// [`heal`](Self::heal), from what is on disk as `name` now, even if this file is held in
    /// memory.
    ///
    /// # Errors
    /// When that file is missing or cannot be read.
    pub fn heal_as(&self, disk: &dyn Disk, name: &str) -> Result<bool, Error> {
        let stored = Self::open(disk, name)?;
        if stored.heal()? && stored.pack_bytes == self.pack_bytes {
            *self.source.write() = stored.source.into_inner();
            self.is_healed.store(true, Ordering::Relaxed);
        }
        Ok(self.is_healed())
    }

    /// Whether the file on disk is damaged, and has not been mended yet.
    pub fn is_healed(&self) -> bool {
        self.is_healed.load(Ordering::Relaxed)
    }

    /// Makes `to` a sound file with this content and its parity. It is linked to `from`, the name
    /// that this file was opened under, where that can be done and will do. Give the same name
    /// twice to mend a file, or to bring back one that has been removed.
    ///
    /// # Errors
    /// When the file cannot be read, or the new one cannot be written.
    pub fn store_as(&self, disk: &dyn Disk, from: &str, to: &str) -> Result<(), Error> {
        let is_sound = self.has_parity() && !self.is_healed();
        if is_sound && from != to && disk.hard_link(from, to).is_ok() {
            return Ok(());
        }
        let bytes = self.to_bytes()?;
        stage(disk, to, &[&bytes]).and_then(Staged::publish).map_err(Error::unwritable)?;
        if self.pack_bytes > SMALL_FILE_BYTES
            && let Ok(file) = disk.open(to)
        {
            *self.source.write() = Source::Open(file);
        }
        self.has_parity.store(true, Ordering::Relaxed);
        self.is_healed.store(false, Ordering::Relaxed);
        Ok(())
    }

    /// Gives up the file handle. Whoever still reads the file opens it as `name` each time.
    fn close(&self, disk: &Arc<dyn Disk>, name: String) {
        let mut source = self.source.write();
        if let Source::Open(_) = *source {
            *source = Source::Closed { disk: disk.clone(), name };
        }
    }

    fn has_parity(&self) -> bool {
        self.has_parity.load(Ordering::Relaxed)
    }

    fn is_open(&self) -> bool {
        matches!(*self.source.read(), Source::Open(_))
    }

    fn is_closed(&self) -> bool {
        matches!(*self.source.read(), Source::Closed { .. })
    }

    fn in_memory(pack: Vec<u8>, has_parity: bool) -> Self {
        let pack_bytes = pack.len() as u64;
        Self::new(Source::InMemory(pack), pack_bytes, has_parity)
    }

    fn new(source: Source, pack_bytes: u64, has_parity: bool) -> Self {
        let (has_parity, (is_healed, is_beyond_healing)) = (has_parity.into(), Default::default());
        Self { source: RwLock::new(source), pack_bytes, has_parity, is_healed, is_beyond_healing }
    }
}

/// Checks `file` against its parity. If the parity itself is damaged, the header still tells where
/// the pack ends.
fn check(file: &[u8]) -> Checked {
    match parity::check(file) {
        Checked::NoParity => {
            let pack_bytes = Header::read_at_any_length(&InMemory(file))
                .ok()
                .and_then(|it| it.file_bytes.try_into().ok());
            let pack = pack_bytes.filter(|len| *len < file.len()).map(|len| &file[..len]);
            let pack = pack.filter(|pack| Index::read(&InMemory(pack)).is_ok());
            pack.map_or(Checked::NoParity, |pack| Checked::Healed(pack.to_vec()))
        }
        checked => checked,
    }
}

impl DiskFile for WorldFile {
    fn len(&self) -> u64 {
        self.pack_bytes
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        match &*self.source.read() {
            Source::Open(file) => {
                file.read_at(offset, into).map(|()| self.note_healing_by(&**file))
            }
            Source::InMemory(pack) => InMemory(pack).read_at(offset, into),
            Source::Closed { disk, name } => {
                savestone_disk::open(&**disk, name)?.read_at(offset, into)
            }
        }
    }

    fn read_ahead(&self, range: Range<u64>) -> bool {
        match &*self.source.read() {
            Source::Open(file) => file.read_ahead(range),
            Source::InMemory(_) | Source::Closed { .. } => true,
        }
    }
}
