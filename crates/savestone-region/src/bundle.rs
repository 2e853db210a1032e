//! Reading a bundle as the folder that it is an archive of.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use savestone_disk::{Disk, DiskFile, Entry, Lock};

use crate::{Damage, Error, Options, StoreError, World};

/// Far more than a world has.
const MAX_FILES: usize = 1 << 16;

impl World {
    /// The world in a file that [`View::bundle`](crate::View::bundle) wrote. It can only be
    /// [`view`](Options::view)ed. To play on from it, [`import`](Options::import) that view.
    ///
    /// # Errors
    /// When the file is missing, cannot be read, or is no bundle.
    pub fn in_bundle(path: impl AsRef<Path>) -> Result<Options, Error> {
        Ok(Self::on(Bundle::open(path.as_ref())?))
    }
}

/// The bundle with these bytes, as a disk.
pub(crate) fn in_memory(bytes: Vec<u8>) -> Result<impl Disk, StoreError> {
    let len = bytes.len() as u64;
    Bundle::of(Box::new(Cursor::new(bytes)), len)
}

trait Archive: Read + Seek + Debug + Send {}

impl<T: Read + Seek + Debug + Send> Archive for T {}

#[derive(Debug)]
struct Bundle {
    archive: Arc<Mutex<Box<dyn Archive>>>,
    files: BTreeMap<String, Range<u64>>,
}

#[derive(Debug)]
struct Member {
    archive: Arc<Mutex<Box<dyn Archive>>>,
    range: Range<u64>,
}

impl Bundle {
    fn open(path: &Path) -> Result<Self, StoreError> {
        // Opening a pipe would wait for ever.
        if !path.metadata().map_err(StoreError::opening)?.is_file() {
            return Err(Damage::NotAPack.into());
        }
        let file = File::open(path).map_err(StoreError::opening)?;
        let len = file.metadata().map_err(StoreError::unreadable)?.len();
        Self::of(Box::new(file), len)
    }

    fn of(file: Box<dyn Archive>, len: u64) -> Result<Self, StoreError> {
        let (mut archive, mut files) = (tar::Archive::new(file), BTreeMap::new());
        let entries = archive.entries_with_seek().map_err(StoreError::unreadable)?;
        // Raw entries are only passed over, so a header that lies sets no memory aside.
        for entry in entries.raw(true).take(MAX_FILES) {
            let entry = entry.map_err(|error| match error.raw_os_error() {
                Some(_) => StoreError::Unreadable(error),
                None if files.is_empty() => Damage::NotAPack.into(),
                None => Damage::CutShort.into(),
            })?;
            let start = entry.raw_file_position();
            let end = start.checked_add(entry.size()).filter(|end| *end <= len);
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let name = path.rsplit('/').next().unwrap_or_default().to_owned();
            files.insert(name, start..end.ok_or(Damage::CutShort)?);
        }
        if files.is_empty() {
            return Err(Damage::Empty.into());
        }
        Ok(Self { archive: Arc::new(Mutex::new(archive.into_inner())), files })
    }
}

fn read_only<T>() -> io::Result<T> {
    Err(io::Error::new(ErrorKind::ReadOnlyFilesystem, "a bundle can only be read"))
}

impl Disk for Bundle {
    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        let range = self.files.get(name).ok_or(ErrorKind::NotFound)?.clone();
        Ok(Box::new(Member { archive: self.archive.clone(), range }))
    }

    fn list(&self) -> io::Result<Vec<Entry>> {
        Ok(self.files.keys().map(|name| Entry { name: name.into(), is_file: true }).collect())
    }

    fn create(&self, _: &str, _: &[&[u8]]) -> io::Result<()> {
        read_only()
    }

    fn write_hint(&self, _: &str, _: &[u8]) -> io::Result<()> {
        read_only()
    }

    fn rename(&self, _: &str, _: &str) -> io::Result<()> {
        read_only()
    }

    fn remove(&self, _: &str) -> io::Result<()> {
        read_only()
    }

    fn sync(&self) -> io::Result<()> {
        read_only()
    }

    fn lock(&self, _: &str) -> io::Result<Lock> {
        read_only()
    }
}

impl DiskFile for Member {
    fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let rest = self.len().checked_sub(offset).ok_or(ErrorKind::UnexpectedEof)?;
        let mut archive = self.archive.lock();
        archive.seek(SeekFrom::Start(self.range.start + offset))?;
        (&mut *archive).take(rest).read_exact(into)
    }
}
