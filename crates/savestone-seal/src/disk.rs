//! The disk that seals what is written to another.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::SystemTime;

use savestone_disk::{Disk, DiskFile, Entry, Lock, Memory, Refusal, WhenDurable, stage};
use savestone_store::Damage;

use crate::file::{Found, Refused, SealedFile, Stored};
use crate::key::SealKey;
use crate::layout::{Header, Parity, seal};

/// A [`Disk`] that encrypts and authenticates every file that it keeps on another.
///
/// Give it to `Slots::on` or `World::on`. Clones share the inner disk.
#[derive(Clone, Debug)]
pub struct Sealed {
    pub(crate) inner: Arc<dyn Disk>,
    pub(crate) key: SealKey,
    old_keys: Vec<SealKey>,
    pub(crate) accepts_plain: bool,
}

impl Sealed {
    /// Seals all that is written to `inner` with `key`, and reads only what was sealed with it.
    pub fn new(inner: impl Disk, key: SealKey) -> Self {
        Self { inner: Arc::new(inner), key, old_keys: Vec::new(), accepts_plain: false }
    }

    /// Also reads files that were sealed with `key`. [`reseal`](Self::reseal) moves them to the new
    /// one.
    #[must_use]
    pub fn with_old_key(mut self, key: SealKey) -> Self {
        self.old_keys.push(key);
        self
    }

    /// Also reads saves that are not sealed, for a game that used to write them.
    /// [`reseal`](Self::reseal) seals them. While this is on, anyone can make a save that loads.
    #[must_use]
    pub fn accepting_plain(self) -> Self {
        Self { accepts_plain: true, ..self }
    }

    pub(crate) fn with_its_key(&self, stored: Stored, header: Header) -> io::Result<SealedFile> {
        let key = [&self.key].into_iter().chain(&self.old_keys).find(|it| it.id() == header.key_id);
        Ok(SealedFile::new(stored, header, key.ok_or(Refusal::WrongKey)?))
    }

    fn unsealed(&self, file: Box<dyn DiskFile>) -> io::Result<Box<dyn DiskFile>> {
        let stored = Stored::new(file)?;
        match stored.identify()? {
            Found::Sealed(header) => self.with_its_key(stored, header)?.checked(),
            Found::PlainSave | Found::Unknown if self.accepts_plain => Ok(Box::new(stored)),
            // A plain save is refused, and is not called damaged. A damaged file would be passed
            // over and set aside, and this may be the player's only save.
            Found::PlainSave => Err(Refusal::WrongKey.into()),
            Found::Unknown => Ok(Box::new(stored.into_refused()?)),
        }
    }

    fn sealing(&self, parts: &[&[u8]]) -> io::Result<Vec<u8>> {
        seal(&self.key, parts, Parity::like(parts), &[])
    }
}

// A provided method that was left out would hide what the inner disk can do.
#[deny(clippy::missing_trait_methods)]
impl Disk for Sealed {
    fn create(&self, name: &str, parts: &[&[u8]]) -> io::Result<()> {
        self.inner.create(name, &[&self.sealing(parts)?])
    }

    fn write_hint(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.inner.write_hint(name, &self.sealing(&[bytes])?)
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        let file = self.inner.open(name)?;
        let len = file.len();
        match self.unsealed(file) {
            // The disk has fewer bytes than it says, as when a bucket has lost the object.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Ok(Box::new(Refused { len, damage: Damage::CutShort }))
            }
            opened => opened,
        }
    }

    fn list(&self) -> io::Result<Vec<Entry>> {
        self.inner.list()
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.inner.rename(from, to)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.inner.remove(name)
    }

    fn sync(&self) -> io::Result<()> {
        self.inner.sync()
    }

    fn when_durable(&self, then: WhenDurable) {
        self.inner.when_durable(then);
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        self.inner.lock(name)
    }

    fn identity(&self) -> io::Result<String> {
        self.inner.identity()
    }

    fn now(&self) -> SystemTime {
        self.inner.now()
    }

    fn memory(&self) -> Memory {
        self.inner.memory()
    }

    fn hard_link(&self, from: &str, to: &str) -> io::Result<()> {
        match self.inner.hard_link(from, to) {
            // The caller would copy the content instead, which a damaged file does not give whole.
            Err(_) if self.inner.open(to).is_err_and(|it| it.kind() == ErrorKind::NotFound) => {
                let stored = Stored::new(self.inner.open(from)?)?;
                stage(&*self.inner, to, &[&stored.read_whole()?])?.publish()
            }
            linked => linked,
        }
    }

    fn keeps_order(&self) -> bool {
        self.inner.keeps_order()
    }

    fn is_shared(&self) -> bool {
        self.inner.is_shared()
    }

    fn read_ahead(&self, name: &str) -> bool {
        self.inner.read_ahead(name)
    }

    fn wrap_export(&self, content: Vec<u8>) -> io::Result<Vec<u8>> {
        self.inner.wrap_export(self.sealing(&[&content])?)
    }

    fn unwrap_import(&self, file: Vec<u8>) -> io::Result<Vec<u8>> {
        self.unseal(self.inner.unwrap_import(file)?).map_err(io::Error::other)
    }

    fn link_target(&self, name: &str) -> io::Result<Option<(Box<dyn Disk>, String)>> {
        let Some((inner, name)) = self.inner.link_target(name)? else { return Ok(None) };
        Ok(Some((Box::new(Self { inner: inner.into(), ..self.clone() }), name)))
    }
}
