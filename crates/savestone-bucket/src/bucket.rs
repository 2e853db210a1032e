//! A prefix of a bucket, as a [`Disk`].

use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{fmt, io};

use object_store::ObjectStore;
use object_store::path::Path;
use savestone_disk::{Disk, DiskFile, Entry, Lock, Memory, check_name};

use crate::address::{Address, parse_prefix};
use crate::cache::Cache;
use crate::file::File;
use crate::index::Content;
use crate::objects::Objects;
use crate::session::{Session, Settings};

const DEFAULT_LEASE: Duration = Duration::from_secs(30);
const SHORTEST_LEASE: Duration = Duration::from_millis(30);
const DEFAULT_CACHE_BYTES: u64 = 256 << 20;
const RESERVATION: &str = ".savestone-reservation";

static SHARED_CACHE: LazyLock<Arc<Cache>> =
    LazyLock::new(|| Cache::new(DEFAULT_CACHE_BYTES).into());

/// One folder of saves, kept under a prefix in an object store. Give it to `Slots::on` or
/// `World::on`. See the [crate's page](crate) for a tour.
///
/// Clones are one writer, and share their locks and the running playthrough. Any other `Bucket` on
/// the same prefix is another writer, even in this process. So is the result of each `with_…` call.
#[derive(Clone)]
pub struct Bucket {
    session: Arc<Session>,
    memory: Memory,
}

impl Bucket {
    /// The saves at a URL such as `s3://my-bucket/worlds/42`. The credentials, the region and the
    /// endpoint come from the cloud's usual environment variables. Nothing is sent yet.
    ///
    /// # Errors
    /// [`io::ErrorKind::InvalidInput`] if the URL or a variable is not valid.
    pub fn open(url: &str) -> io::Result<Self> {
        let address = Address::parse(url)?;
        address.connect(&address.environment()).map(|(store, prefix)| Self::at(store, prefix))
    }

    /// [`open`](Self::open), with these settings in place of the environment. They have the names
    /// of the variables, in either case.
    ///
    /// # Errors
    /// As [`open`](Self::open), and when the name of a setting is not known.
    pub fn open_with(
        url: &str,
        settings: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> io::Result<Self> {
        let settings = Vec::from_iter(settings.into_iter().map(|it| (it.0.into(), it.1.into())));
        Address::parse(url)?.connect(&settings).map(|(store, prefix)| Self::at(store, prefix))
    }

    /// The saves under `prefix` in a store that you have built. Its requests run on this crate's
    /// threads, so do not also use it from a runtime that a call to Savestone may block.
    ///
    /// # Errors
    /// [`io::ErrorKind::InvalidInput`] if the prefix has an empty part, `.` or `..`.
    pub fn on(store: Arc<dyn ObjectStore>, prefix: &str) -> io::Result<Self> {
        Ok(Self::at(store, parse_prefix(prefix)?))
    }

    /// Another folder of saves, at `path` below this one. It has the same settings, and shares the
    /// connections and the cache.
    ///
    /// # Errors
    /// As [`on`](Self::on).
    pub fn child(&self, path: &str) -> io::Result<Self> {
        let path = parse_prefix(path)?;
        Ok(self
            .with(|it| it.objects.prefix = it.objects.prefix.parts().chain(path.parts()).collect()))
    }

    /// Refuses every lock and every change, so that nothing is written to the bucket.
    #[must_use]
    pub fn read_only(self) -> Self {
        self.with(|settings| settings.is_read_only = true)
    }

    /// Lets another server take over once this one has been silent for `lease`, instead of 30
    /// seconds. S3 tells the time in whole seconds, so keep it at several.
    #[must_use]
    pub fn with_lease(self, lease: Duration) -> Self {
        self.with(|settings| settings.lease = lease.max(SHORTEST_LEASE))
    }

    /// Gives it a cache of its own of this size, instead of the 256 MiB that the process shares.
    #[must_use]
    pub fn with_cache_bytes(self, bytes: u64) -> Self {
        self.with(|settings| settings.cache = Cache::new(bytes).into())
    }

    /// Keeps every other writer out until the lock is dropped. Slots otherwise lock only while they
    /// save, so a server would learn only then that another has played on. It also halves the round
    /// trips of each save. A world from `World::on` needs no reservation.
    ///
    /// # Errors
    /// [`io::ErrorKind::WouldBlock`] if another writer is at work, and the bucket's errors.
    pub fn reserve(&self) -> io::Result<Lock> {
        self.lock(RESERVATION)
    }

    fn at(store: Arc<dyn ObjectStore>, prefix: Path) -> Self {
        let (objects, cache) = (Objects::new(store, prefix), SHARED_CACHE.clone());
        Self::new(Settings { objects, cache, lease: DEFAULT_LEASE, is_read_only: false })
    }

    fn with(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.session.settings.clone();
        change(&mut settings);
        Self::new(settings)
    }

    fn new(settings: Settings) -> Self {
        Self { session: Session::new(settings), memory: Memory::default() }
    }
}

impl Disk for Bucket {
    fn create(&self, name: &str, parts: &[&[u8]]) -> io::Result<()> {
        check_name(name)?;
        self.session.create(name, parts.concat())
    }

    fn write_hint(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        check_name(name)?;
        self.session.change(|files| {
            files.set(name, Some(Content::Hint(bytes.to_vec())));
            Ok(())
        })
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        check_name(name)?;
        Ok(Box::new(self.session.open(name)?))
    }

    fn list(&self) -> io::Result<Vec<Entry>> {
        let names = self.session.names()?.into_iter();
        Ok(names.map(|name| Entry { name: name.into(), is_file: true }).collect())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        check_name(from).and(check_name(to))?;
        self.session.change(|files| {
            let content = files.content(from)?;
            files.set(from, None);
            files.set(to, Some(content));
            Ok(())
        })
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        check_name(name)?;
        self.session.change(|files| files.content(name).map(|_| files.set(name, None)))
    }

    fn sync(&self) -> io::Result<()> {
        self.session.sync()
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        check_name(name)?;
        self.session.lock(name)?;
        Ok(Lock::new(Held { bucket: self.clone(), name: name.to_owned() }))
    }

    fn identity(&self) -> io::Result<String> {
        self.session.identity().map(|id| id.to_string())
    }

    fn memory(&self) -> Memory {
        self.memory.clone()
    }

    fn hard_link(&self, from: &str, to: &str) -> io::Result<()> {
        check_name(from).and(check_name(to))?;
        self.session.change(|files| {
            let content = files.content(from)?;
            files.check_free(to).map(|()| files.set(to, Some(content)))
        })
    }

    fn keeps_order(&self) -> bool {
        true
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn read_ahead(&self, name: &str) -> bool {
        match self.session.open_as_last_seen(name) {
            Ok(File::Blob(open)) => open.read_ends_ahead(),
            Ok(File::Hint(_)) | Err(_) => true,
        }
    }
}

#[derive(Debug)]
struct Held {
    bucket: Bucket,
    name: String,
}

impl Drop for Held {
    fn drop(&mut self) {
        self.bucket.session.unlock(&self.name);
    }
}

/// The store is left out, since its `Debug` may show credentials.
impl fmt::Debug for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix: &str = self.session.settings.objects.prefix.as_ref();
        f.debug_struct("Bucket").field("prefix", &prefix).finish_non_exhaustive()
    }
}
