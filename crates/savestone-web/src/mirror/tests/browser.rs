//! A stand-in for IndexedDB and the event loop.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use std::time::UNIX_EPOCH;

use savestone_disk::Disk;

use crate::mirror::{Contents, Mirror, Transaction};

#[derive(Clone, Default)]
struct Database {
    names: BTreeMap<String, u64>,
    contents: BTreeMap<u64, Vec<u8>>,
    quota: Option<usize>,
    may_end: bool,
    is_busy: bool,
    bytes_written: usize,
}

/// One page, with its saves open.
pub(super) struct Browser {
    pub(super) disk: Mirror,
    database: Rc<RefCell<Database>>,
    writer: Pin<Box<dyn Future<Output = ()>>>,
}

impl Database {
    /// As in Chromium, a transaction that writes at all must fit before its removals are counted.
    fn apply(&mut self, changes: &Transaction) -> io::Result<()> {
        let new: usize = changes.contents.iter().map(|it| it.bytes.len()).sum();
        if !changes.names.is_empty() && self.quota.is_some_and(|it| self.usage() + new > it) {
            return Err(io::Error::new(ErrorKind::StorageFull, "the storage is full"));
        }
        changes.removed_names.iter().for_each(|name| _ = self.names.remove(name).unwrap());
        changes.removed_contents.iter().for_each(|id| _ = self.contents.remove(id).unwrap());
        self.contents.extend(changes.contents.iter().map(|it| (it.id, it.bytes.to_vec())));
        self.names.extend(changes.names.iter().cloned());
        self.bytes_written += new;
        assert!(self.contents.keys().all(|id| self.names.values().any(|it| it == id)), "a leak");
        Ok(())
    }

    fn usage(&self) -> usize {
        self.contents.values().map(Vec::len).sum()
    }
}

impl Browser {
    pub(super) fn new() -> Self {
        Self::on(Database::default())
    }

    /// The page that would come next if this one were closed now. Its storage has no quota.
    pub(super) fn reloaded(&self) -> Self {
        Self::on(Database { quota: None, is_busy: false, ..self.database.borrow().clone() })
    }

    fn on(database: Database) -> Self {
        let contents = |id: &u64| Contents::new(*id, database.contents[id].clone());
        let files = database.names.iter().map(|(name, id)| (name.clone(), contents(id))).collect();
        let disk = Mirror::of(files, "a browser".into(), || UNIX_EPOCH);
        let database = Rc::new(RefCell::new(database));
        let (mirror, store) = (disk.clone(), database.clone());
        let commit = async move |changes: &Transaction| {
            let end = |_: &mut Context<'_>| {
                let mut store = store.borrow_mut();
                store.is_busy = !std::mem::take(&mut store.may_end);
                if store.is_busy { Poll::Pending } else { Poll::Ready(store.apply(changes)) }
            };
            poll_fn(end).await
        };
        let writer = Box::pin(async move { mirror.write_back(commit, |_| {}).await });
        Self { disk, database, writer }
    }

    /// Leaves room for this many more bytes, or for any number.
    pub(super) fn leave_room(&self, bytes: Option<usize>) {
        let mut database = self.database.borrow_mut();
        database.quota = bytes.map(|it| database.usage() + it);
    }

    pub(super) fn bytes_written(&self) -> usize {
        self.database.borrow().bytes_written
    }

    /// Lets a transaction begin, and says whether one is under way.
    pub(super) fn begin(&mut self) -> bool {
        assert!(self.writer.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        self.database.borrow().is_busy
    }

    /// Ends one transaction, and says whether there was one.
    pub(super) fn end_one(&mut self) -> bool {
        let is_busy = self.begin();
        self.database.borrow_mut().may_end = is_busy;
        self.begin();
        is_busy
    }

    /// Ends every transaction. Memory then has to agree with the store, hints aside.
    pub(super) fn settle(&mut self) {
        while self.end_one() {}
        let stored = self.reloaded();
        let backlog = self.disk.0.backlog.lock();
        let mut visible = backlog.visible().clone();
        let names = stored.disk.list().unwrap();
        assert!(names.iter().all(|it| visible.contains_key(it.name.to_str().unwrap())));
        visible.retain(|_, contents| !contents.is_hint);
        for (name, contents) in visible {
            assert!(stored.disk.contents(&name).unwrap().bytes == contents.bytes, "{name} differs");
        }
    }

    /// Awaits `future`, while transactions end as soon as they begin.
    pub(super) fn run<T>(&mut self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        loop {
            if let Poll::Ready(output) =
                future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                return output;
            }
            self.end_one();
            std::thread::yield_now();
        }
    }
}

/// Text of which zstd leaves about three quarters.
pub(super) fn noise(seed: u64, bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..bytes).map(|_| random.alphanumeric()).collect()
}
