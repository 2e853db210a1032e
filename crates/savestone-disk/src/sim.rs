//! The simulated disk.

mod medium;
mod monitor;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Debug};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use self::medium::{Contents, Medium};
use self::monitor::Monitor;
pub use self::monitor::{Counters, Operation, Trouble};
use crate::disk::check_name;
use crate::in_memory::InMemory;
use crate::{Disk, DiskFile, Entry, Lock, Memory};

/// A disk in memory that promises no more than [`Disk`] does, and misbehaves on request.
///
/// Clones share one disk. To cut the power in the middle of something, inject
/// [`Trouble::FailFrom`], let it fail, and look at what [`crash`](Self::crash) leaves.
///
/// Its clock starts in 1970 and moves by a microsecond each time it is read, so the same calls
/// always write the same bytes.
///
/// ```
/// use savestone_disk::{Disk, SimDisk, Trouble};
///
/// let disk = SimDisk::new();
/// disk.inject(Trouble::Full { capacity_bytes: 3 });
/// let error = disk.create("save", &[b"too long"]).unwrap_err();
/// assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
/// assert_eq!(disk.get("save").unwrap(), b"too");
/// ```
#[derive(Clone, Default)]
pub struct SimDisk(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    medium: Medium,
    monitor: Monitor,
    locks: BTreeSet<String>,
    memory: Memory,
    identity: String,
    since_1970: Duration,
}

impl SimDisk {
    /// An empty disk with no trouble.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes this another machine's disk. All disks start with the same
    /// [`identity`](Disk::identity).
    pub fn set_identity(&self, identity: &str) {
        identity.clone_into(&mut self.state().identity);
    }

    /// Sets the clock, forwards or back.
    pub fn set_time(&self, time: SystemTime) {
        self.state().since_1970 = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    }

    /// Adds a trouble to those already injected.
    pub fn inject(&self, trouble: Trouble) {
        self.state().monitor.inject(trouble);
    }

    /// Ends all trouble.
    pub fn heal(&self) {
        self.state().monitor.heal();
    }

    /// A separate disk with what a power cut right now might leave, chosen by `seed`.
    ///
    /// Each creation, rename and removal since the last folder sync is kept or lost on its own.
    /// Contents that were not synced are dropped, cut short, zeroed wholly or in part, or kept.
    #[must_use]
    pub fn crash(&self, seed: u64) -> Self {
        self.restarted(|medium| medium.crash(seed))
    }

    /// A separate disk as the next process would find it if this one were killed: the same files,
    /// synced or not, with no locks, no trouble, an empty log and an empty [`Memory`].
    #[must_use]
    pub fn fork(&self) -> Self {
        self.restarted(Medium::clone)
    }

    /// A file's bytes. Like `put` and `files`, this bypasses the log and any trouble.
    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        self.state().medium.visible().get(name).map(|file| file.bytes.clone())
    }

    /// Makes `name` a durable file with these bytes.
    pub fn put(&self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.state().medium.put(name, bytes.into());
    }

    /// Every file's bytes, by name.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let state = self.state();
        state
            .medium
            .visible()
            .iter()
            .map(|(name, file)| (name.clone(), file.bytes.clone()))
            .collect()
    }

    /// A hash of the names and bytes of all files, to tell crash states apart within one run.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (name, file) in self.state().medium.visible() {
            (name, &file.bytes).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Every operation so far, failed ones included.
    pub fn log(&self) -> Vec<Operation> {
        self.state().monitor.log.clone()
    }

    /// How much work the disk has done.
    pub fn counters(&self) -> Counters {
        self.state().monitor.counters
    }

    fn restarted(&self, surviving: impl FnOnce(&Medium) -> Medium) -> Self {
        let old = self.state();
        let (medium, identity, since_1970) =
            (surviving(&old.medium), old.identity.clone(), old.since_1970);
        Self(Arc::new(Mutex::new(State { medium, identity, since_1970, ..State::default() })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&self, operation: Operation) -> io::Result<MutexGuard<'_, State>> {
        operation.names().try_for_each(check_name)?;
        let mut state = self.state();
        state.monitor.begin(operation)?;
        Ok(state)
    }
}

impl State {
    fn write_and_sync(
        &mut self,
        name: &str,
        parts: &[&[u8]],
        file: &mut Contents,
    ) -> io::Result<()> {
        let used_bytes = self.medium.used_bytes();
        self.monitor.begin(Operation::Write(name.to_owned()))?;
        file.bytes = parts.concat();
        self.monitor.write(&mut file.bytes, used_bytes)?;
        self.monitor.begin(Operation::SyncFile(name.to_owned()))?;
        self.monitor.allocate(used_bytes + file.bytes.len() as u64)?;
        file.is_synced = self.monitor.sync_takes_effect();
        Ok(())
    }

    fn file(&self, name: &str) -> io::Result<Arc<Contents>> {
        self.medium.visible().get(name).cloned().ok_or_else(|| ErrorKind::NotFound.into())
    }
}

impl Disk for SimDisk {
    fn create(&self, name: &str, parts: &[&[u8]]) -> io::Result<()> {
        let mut state = self.begin(Operation::Create(name.to_owned()))?;
        if state.file(name).is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let mut file = Contents::default();
        let result = state.write_and_sync(name, parts, &mut file);
        state.medium.change([(name, Some(Arc::new(file)))]);
        result
    }

    fn write_hint(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut state = self.begin(Operation::Write(name.to_owned()))?;
        let replaced_bytes = state.file(name).map_or(0, |file| file.bytes.len() as u64);
        let used_bytes = state.medium.used_bytes() - replaced_bytes;
        let mut file = Contents { bytes: bytes.to_vec(), is_synced: false };
        let result = state.monitor.write(&mut file.bytes, used_bytes);
        state.medium.change([(name, Some(Arc::new(file)))]);
        result
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        let contents = self.begin(Operation::Open(name.to_owned()))?.file(name)?;
        Ok(Box::new(SimFile { disk: self.clone(), name: name.to_owned(), contents }))
    }

    fn list(&self) -> io::Result<Vec<Entry>> {
        let state = self.begin(Operation::List)?;
        let names = state.medium.visible().keys();
        Ok(names.map(|name| Entry { name: name.into(), is_file: true }).collect())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let mut state = self.begin(Operation::Rename(from.to_owned(), to.to_owned()))?;
        let file = state.file(from)?;
        state.medium.change([(from, None), (to, Some(file))]);
        Ok(())
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        let mut state = self.begin(Operation::Remove(name.to_owned()))?;
        state.file(name)?;
        state.medium.change([(name, None)]);
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        let mut state = self.begin(Operation::SyncFolder)?;
        if state.monitor.sync_takes_effect() {
            state.medium.sync();
        }
        Ok(())
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        let mut state = self.begin(Operation::Lock(name.to_owned()))?;
        if !state.locks.insert(name.to_owned()) {
            return Err(ErrorKind::WouldBlock.into());
        }
        if state.file(name).is_err() {
            state.medium.change([(name, Some(Arc::default()))]);
        }
        Ok(Lock::new(SimLock { disk: self.clone(), name: name.to_owned() }))
    }

    fn identity(&self) -> io::Result<String> {
        Ok(self.state().identity.clone())
    }

    fn now(&self) -> SystemTime {
        let mut state = self.state();
        state.since_1970 += Duration::from_micros(1);
        UNIX_EPOCH + state.since_1970
    }

    fn memory(&self) -> Memory {
        self.state().memory.clone()
    }

    fn hard_link(&self, from: &str, to: &str) -> io::Result<()> {
        let mut state = self.begin(Operation::HardLink(from.to_owned(), to.to_owned()))?;
        if state.file(to).is_ok() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let file = state.file(from)?;
        state.medium.change([(to, Some(file))]);
        Ok(())
    }
}

impl Debug for SimDisk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SimDisk").field(self.state().medium.visible()).finish()
    }
}

#[derive(Debug)]
struct SimFile {
    disk: SimDisk,
    name: String,
    contents: Arc<Contents>,
}

impl DiskFile for SimFile {
    fn len(&self) -> u64 {
        self.contents.bytes.len() as u64
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        let mut state = self.disk.begin(Operation::Read(self.name.clone()))?;
        InMemory(&self.contents.bytes).read_at(offset, into)?;
        state.monitor.counters.bytes_read += into.len() as u64;
        Ok(())
    }
}

#[derive(Debug)]
struct SimLock {
    disk: SimDisk,
    name: String,
}

impl Drop for SimLock {
    fn drop(&mut self) {
        self.disk.state().locks.remove(&self.name);
    }
}
