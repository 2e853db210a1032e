//! Sealing a file that is sent and not saved, such as a world's bundle.

use std::io;
use std::sync::Arc;

use savestone_disk::{Disk, SimDisk};
use savestone_store::Error;
use savestone_store::pack::read_range;

use crate::layout::{Parity, seal};
use crate::{SealKey, Sealed};

impl SealKey {
    /// The bytes of a sealed file with this `content`. A [`Sealed`] disk with this key reads such a
    /// file, and so does [`unseal`](Self::unseal).
    ///
    /// # Errors
    /// When the system has no random numbers to give.
    pub fn seal(&self, content: &[u8]) -> io::Result<Vec<u8>> {
        seal(self, &[content], Parity::With, &[])
    }

    /// The content of a sealed `file`, such as one that a player has uploaded.
    ///
    /// ```
    /// # use savestone_seal::SealKey;
    /// # let (key, other_key) = (SealKey::new(&[1; 32]), SealKey::new(&[2; 32]));
    /// let file = key.seal(b"a bundle")?;
    /// assert_eq!(key.unseal(&file)?, b"a bundle");
    /// assert!(other_key.unseal(&file).is_err() && key.unseal(b"a bundle").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::WrongKey`] if it has another key or is a plain save, and [`Error::Damaged`] if it
    /// is anything else but what this key sealed.
    pub fn unseal(&self, file: &[u8]) -> Result<Vec<u8>, Error> {
        Sealed::new(SimDisk::new(), self.clone()).unseal(file.to_vec())
    }
}

impl Sealed {
    /// What this disk would read from a file with these bytes.
    pub(crate) fn unseal(&self, file: Vec<u8>) -> Result<Vec<u8>, Error> {
        const NAME: &str = "file";
        let scratch = SimDisk::new();
        scratch.put(NAME, file);
        let mut disk = self.clone();
        disk.inner = Arc::new(scratch);
        let file = disk.open(NAME).map_err(Error::opening)?;
        read_range(&*file, 0..file.len())
    }
}
