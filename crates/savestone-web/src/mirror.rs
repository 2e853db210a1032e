//! A disk in memory that mirrors a store which can only be reached asynchronously.
//!
//! A change shows at once, and [`Mirror::write_back`] then takes it to the store. If that fails,
//! memory goes back to what the store holds, so nothing is ever built on a change that was lost.

mod backlog;
mod files;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fmt, future};

use parking_lot::Mutex;
use savestone_disk::{Disk, DiskFile, Entry, Lock, Memory, WhenDurable, check_name};

use self::backlog::{Answer, Backlog};
pub(crate) use self::files::{Contents, Files, Transaction};

/// A game's saves in the browser's IndexedDB. Clones share them.
#[derive(Clone)]
#[cfg_attr(not(target_family = "wasm"), expect(unreachable_pub, reason = "only for its tests"))]
pub struct Mirror(Arc<Shared>);

struct Shared {
    backlog: Mutex<Backlog>,
    /// These hold within the page. Other tabs are shut out for as long as the page is open.
    locks: Mutex<BTreeSet<String>>,
    memory: Memory,
    identity: String,
    clock: fn() -> SystemTime,
}

impl Mirror {
    pub(crate) fn of(stored: Files, identity: String, clock: fn() -> SystemTime) -> Self {
        let (backlog, (locks, memory)) = (Mutex::new(Backlog::after(stored)), Default::default());
        Self(Arc::new(Shared { backlog, locks, memory, identity, clock }))
    }

    /// Takes each change to the store, for ever. `commit` has to apply a transaction durably, or
    /// else not at all. `log` hears of each failure that undoes something.
    pub(crate) async fn write_back(
        &self,
        commit: impl AsyncFn(&Transaction) -> io::Result<()>,
        log: impl Fn(&io::Error),
    ) {
        loop {
            let attempts = future::poll_fn(|it| self.0.backlog.lock().poll_attempts(it)).await;
            let mut outcome = Err(ErrorKind::Other.into());
            for attempt in attempts {
                let transaction = self.0.backlog.lock().transaction_for(&attempt);
                let committed =
                    if transaction.is_empty() { Ok(()) } else { commit(&transaction).await };
                outcome = committed.map(|()| attempt);
                if outcome.is_ok() {
                    break;
                }
            }
            let answers = self.0.backlog.lock().finish(outcome.inspect_err(&log));
            // The callbacks may use this disk, so its lock has to be free when they run.
            answers.into_iter().for_each(Answer::give);
        }
    }

    fn contents(&self, name: &str) -> io::Result<Contents> {
        check_name(name)?;
        self.0.backlog.lock().visible().get(name).cloned().ok_or(ErrorKind::NotFound.into())
    }

    fn add(&self, name: &str, contents: Contents) -> io::Result<()> {
        check_name(name)?;
        self.0.backlog.lock().change(|files| match files.contains_key(name) {
            true => Err(ErrorKind::AlreadyExists.into()),
            false => Ok(_ = files.insert(name.to_owned(), contents)),
        })
    }
}

impl Disk for Mirror {
    fn create(&self, name: &str, parts: &[&[u8]]) -> io::Result<()> {
        let contents = self.0.backlog.lock().new_contents(parts)?;
        self.add(name, contents)
    }

    fn write_hint(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        check_name(name)?;
        self.0.backlog.lock().write_hint(name, bytes)
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        Ok(Box::new(self.contents(name)?))
    }

    fn list(&self) -> io::Result<Vec<Entry>> {
        let entry = |name: &String| Entry { name: name.into(), is_file: true };
        Ok(self.0.backlog.lock().visible().keys().map(entry).collect())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        [from, to].into_iter().try_for_each(check_name)?;
        self.0.backlog.lock().change(|files| {
            let contents = files.remove(from).ok_or(ErrorKind::NotFound)?;
            files.insert(to.to_owned(), contents);
            Ok(())
        })
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        check_name(name)?;
        let remove = |files: &mut Files| Ok(_ = files.remove(name).ok_or(ErrorKind::NotFound)?);
        self.0.backlog.lock().change(remove)
    }

    /// Changes reach the store in their order, so there is nothing to start and no way to wait.
    fn sync(&self) -> io::Result<()> {
        self.0.backlog.lock().rely_on_all();
        Ok(())
    }

    fn when_durable(&self, then: WhenDurable) {
        let at_once = self.0.backlog.lock().ask(then);
        at_once.into_iter().for_each(Answer::give);
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        check_name(name)?;
        match self.0.locks.lock().insert(name.to_owned()) {
            true => Ok(Lock::new(Held { disk: self.clone(), name: name.to_owned() })),
            false => Err(ErrorKind::WouldBlock.into()),
        }
    }

    fn identity(&self) -> io::Result<String> {
        Ok(self.0.identity.clone())
    }

    fn now(&self) -> SystemTime {
        (self.0.clock)()
    }

    fn memory(&self) -> Memory {
        self.0.memory.clone()
    }

    fn hard_link(&self, from: &str, to: &str) -> io::Result<()> {
        self.add(to, self.contents(from)?)
    }
}

#[derive(Debug)]
struct Held {
    disk: Mirror,
    name: String,
}

impl Drop for Held {
    fn drop(&mut self) {
        self.disk.0.locks.lock().remove(&self.name);
    }
}

impl fmt::Debug for Mirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Storage").finish_non_exhaustive()
    }
}
