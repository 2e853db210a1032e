//! Bytes in memory, read as a file.

use std::fmt::{self, Debug};
use std::io::{self, ErrorKind};

use crate::DiskFile;

/// Any bytes in memory, owned or borrowed, as a [`DiskFile`].
pub struct InMemory<Bytes>(pub Bytes);

impl<Bytes: AsRef<[u8]> + Send + Sync> DiskFile for InMemory<Bytes> {
    fn len(&self) -> u64 {
        self.0.as_ref().len() as u64
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let rest = usize::try_from(offset).ok().and_then(|start| self.0.as_ref().get(start..));
        let range = rest.and_then(|rest| rest.get(..into.len()));
        into.copy_from_slice(range.ok_or(ErrorKind::UnexpectedEof)?);
        Ok(())
    }
}

impl<Bytes: AsRef<[u8]>> Debug for InMemory<Bytes> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "InMemory({} bytes)", self.0.as_ref().len())
    }
}
