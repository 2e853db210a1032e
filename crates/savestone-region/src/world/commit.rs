//! Handing the game's changes to the writer.

use super::World;
use crate::writer::{Prepared, Request, Work};
use crate::{Committed, Error, Pending, Stub};

impl World {
    /// Makes every change and removal so far durable, all or none, as one new generation. Inactive
    /// and unchanged chunks are carried forward without being read.
    ///
    /// In a world from [`in_slots`](Self::in_slots) this only frees memory. No saved game changes
    /// until the next [`save_as`](Self::save_as) or [`autosave`](Self::autosave).
    ///
    /// # Errors
    /// After any error the changes are still pending, so the next commit tries them again.
    /// [`Error::Refused`] means that a chunk, or the links between chunks, broke the rules: mend it
    /// and commit again, or [`discard_changes`](Self::discard_changes). The refused changes are
    /// also kept in a rescue file, for [`load_rescue`](Self::load_rescue).
    pub fn commit(&mut self) -> Result<Committed, Error> {
        self.commit_now(Work::Changes)
    }

    /// [`commit`](Self::commit) on another thread. The game's own thread only hands over pointers.
    ///
    /// Commits that wait behind another are merged into one, and so are the changes of one that has
    /// failed. None is ever dropped, and none lands without those before it.
    pub fn commit_in_background(&mut self) -> Pending<Committed, Error> {
        let (ticket, shared) = (*self.hand_over(), self.shared.clone());
        let late_failure = self.worker.queue().late_failure().clone();
        self.worker.submit(move || {
            let committed = shared.commit(Work::Changes, ticket)?;
            Ok(late_failure.report().map(|()| committed)?)
        })
    }

    /// The chunks that are stored at an earlier version than this build's. Each steps up when it is
    /// read, and is stored at the new version when it next changes.
    pub fn outdated(&self) -> Vec<Stub> {
        let view = self.view();
        let mut stubs = view.stubs();
        stubs.retain(|stub| {
            let kind = stub.kind.as_deref().and_then(|name| view.options.kinds.named(name));
            kind.is_some_and(|kind| stub.version < kind.version())
        });
        stubs
    }

    /// [`commit`](Self::commit), with every [`outdated`](Self::outdated) chunk stepped up as well.
    /// They are streamed, not loaded all at once, and [`on_progress`](crate::Options::on_progress)
    /// hears how far that has come. To move data between chunks in the same commit, change them
    /// first.
    ///
    /// # Errors
    /// As [`commit`](Self::commit), and [`Error::Chunk`] for a chunk that does not load. A damaged
    /// one is left as it is.
    pub fn migrate(&mut self) -> Result<Committed, Error> {
        self.commit_now(Work::Migration)
    }

    /// Commits, and then rewrites the whole world as small as it can be, with a newly trained
    /// dictionary. The earlier generations in rotation are given up, since they are what takes the
    /// space. Ordinary commits compact a little as they go, so a game never has to call this.
    ///
    /// # Errors
    /// As [`commit`](Self::commit).
    pub fn compact(&mut self) -> Result<Committed, Error> {
        self.commit()?;
        self.commit_now(Work::Compaction)
    }

    /// Forgets every change that has not been committed. The chunks concerned are read afresh.
    pub fn discard_changes(&mut self) {
        self.worker.wait();
        self.shared.discard_waiting();
        let durable = self.shared.durable();
        self.held.retain(|_, held| held.ticket <= durable);
        self.dirty.clear();
        self.details = None;
        self.release();
    }

    /// The oldest background failure whose [`Pending`] was dropped unseen. In a browser it is also
    /// the failure of a blocking call that had already returned `Ok`. Never blocks.
    pub fn take_failure(&self) -> Option<Error> {
        self.worker.take_failure()
    }

    /// Waits for all background commits, as a game does before it exits. A browser cannot wait for
    /// its storage, so there this gives only the failures that are already known.
    ///
    /// # Errors
    /// The oldest failure whose [`Pending`] was dropped unseen.
    pub fn flush(&self) -> Result<(), Error> {
        self.worker.flush()
    }

    /// [`flush`](Self::flush) without blocking. The future ends once every earlier commit and save
    /// is durable, in a browser too.
    ///
    /// # Errors
    /// As [`take_failure`](Self::take_failure).
    pub fn flush_async(&self) -> impl Future<Output = Result<(), Error>> + Send + use<> {
        self.worker.flush_async()
    }

    /// The first half of a commit, which encodes, proves and compresses. It is here so that the
    /// benchmark can time storing alone, beside stores that do only that.
    ///
    /// # Errors
    /// As [`commit`](Self::commit).
    #[doc(hidden)]
    pub fn prepare(&mut self) -> Result<Prepared<'_>, Error> {
        self.worker.wait();
        let ticket = *self.hand_over();
        self.shared.prepare(Work::Changes, ticket)
    }

    fn commit_now(&mut self, work: Work) -> Result<Committed, Error> {
        self.worker.wait();
        let ticket = *self.hand_over();
        let committed = self.shared.commit(work, ticket);
        self.release();
        committed.and_then(|it| Ok(self.worker.queue().late_failure().report().map(|()| it)?))
    }

    pub(super) fn hand_over(&mut self) -> Request {
        self.release();
        let changed = self.dirty.drain(..).filter_map(|key| {
            let content = self.held.get(&key)?.content.clone();
            Some((key, content))
        });
        let request = self.shared.hand_over(changed.collect(), self.details.take(), self.ticket);
        self.ticket = self.ticket.next();
        request
    }
}
