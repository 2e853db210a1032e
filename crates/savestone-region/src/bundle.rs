//! Reading a bundle as the folder that it is an archive of.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use savestone_disk::__private::InMemory;
use savestone_disk::{Disk, DiskFile, Entry, Folder, Lock};

use crate::{Damage, Error, Header, Options, StoreError, World};

/// The most files that are read from a bundle. It is far more than a world has.
const MAX_FILES: usize = 1 << 16;

impl World {
    /// The world in a file that [`View::bundle`](crate::View::bundle) wrote. It can only be
    /// [`view`](Options::view)ed. To play on from it, [`import`](Options::import) that view.
    ///
    /// # Errors
    /// When the file is missing, cannot be read, or is no bundle.
    pub fn in_bundle(path: impl AsRef<Path>) -> Result<Options, Error> {
        Ok(Self::on(Bundle::open(Folder::open_path(path.as_ref()))?))
    }

    /// [`in_bundle`](Self::in_bundle), for the file `name` on any disk, such as a sealed one.
    ///
    /// # Errors
    /// As [`in_bundle`](Self::in_bundle).
    pub fn in_bundle_on(disk: &dyn Disk, name: &str) -> Result<Options, Error> {
        Ok(Self::on(Bundle::open(savestone_disk::open(disk, name))?))
    }
}

/// The bundle with these bytes, as a disk.
pub(crate) fn in_memory(bytes: Vec<u8>) -> Result<impl Disk, StoreError> {
    Bundle::open(Ok(Box::new(InMemory(bytes))))
}

#[derive(Debug)]
struct Bundle {
    archive: Arc<dyn DiskFile>,
    files: BTreeMap<String, Range<u64>>,
}

#[derive(Debug)]
struct Member {
    archive: Arc<dyn DiskFile>,
    range: Range<u64>,
}

impl Bundle {
    fn open(opened: io::Result<Box<dyn DiskFile>>) -> Result<Self, StoreError> {
        let file: Arc<dyn DiskFile> = match opened {
            // It is a folder or a pipe.
            Err(error) if error.kind() == ErrorKind::InvalidInput => Err(Damage::NotAPack.into()),
            opened => opened.map(Arc::from).map_err(StoreError::opening),
        }?;
        if let Err(StoreError::WrongKey) = Header::read_at_any_length(&*file) {
            return Err(StoreError::WrongKey);
        }
        let (len, failure) = (file.len(), Cell::new(None));
        let mut archive = tar::Archive::new(Reader { file: &*file, offset: 0, failure: &failure });
        let mut files = BTreeMap::new();
        let entries = archive.entries_with_seek().map_err(StoreError::unreadable)?;
        // In raw mode `tar` skips each entry's content, so a header with a false size cannot make
        // it allocate.
        for entry in entries.raw(true).take(MAX_FILES) {
            let entry = entry.map_err(|_| match failure.take() {
                Some(error) => StoreError::unreadable(error),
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
        Ok(Self { archive: file, files })
    }
}

/// A file as the stream that `tar` wants.
struct Reader<'f> {
    file: &'f dyn DiskFile,
    offset: u64,
    /// The disk's own error, which has to be told from what `tar` finds wrong with the archive.
    failure: &'f Cell<Option<io::Error>>,
}

impl Read for Reader<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let left = self.file.len().saturating_sub(self.offset);
        let len = into.len().min(left.try_into().unwrap_or(usize::MAX));
        if len > 0
            && let Err(error) = self.file.read_at(self.offset, &mut into[..len])
        {
            self.failure.set(Some(error));
            return Err(ErrorKind::Other.into());
        }
        self.offset += len as u64;
        Ok(len)
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.offset.checked_add_signed(step),
            SeekFrom::End(step) => self.file.len().checked_add_signed(step),
        };
        self.offset = offset.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.offset)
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
        if offset.saturating_add(into.len() as u64) > self.len() {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        self.archive.read_at(self.range.start + offset, into)
    }

    fn is_healed(&self) -> bool {
        self.archive.is_healed()
    }
}
