//! Going back: rollbacks, forks and rescue files.

use super::World;
use crate::stored::rescue_name;
use crate::writer::Change;
use crate::{Committed, Error, Generation, GenerationInfo, Key, StoreError, Writer};

/// These are for a world that is saved in place. For a saved game, whose history is its slot's,
/// they give [`Error::OpenedOtherwise`].
impl World {
    /// See [`Options::generations`](crate::Options::generations).
    ///
    /// # Errors
    /// When the folder or a file in it cannot be read.
    pub fn generations(&self) -> Result<Vec<GenerationInfo>, Error> {
        self.worker.wait();
        self.shared.check_in_place()?;
        self.shared.options.generations()
    }

    /// Makes a new generation with the content of `generation`, which may be the other side of a
    /// fork. Uncommitted changes are forgotten, everything is unloaded, and a chunk has to be read
    /// again before it can be [`put`](Self::put).
    ///
    /// # Errors
    /// When that generation is incomplete, too new or invalid, and the disk's errors.
    pub fn roll_back(&mut self, generation: Generation) -> Result<Committed, Error> {
        self.worker.wait();
        let before = self.view();
        let result = self.shared.roll_back(generation);
        let after = self.view();
        if after.generation() != before.generation() {
            let stored =
                before.state.entries().chain(after.state.entries()).map(|(key, _)| key.clone());
            self.stale.extend(stored.chain(self.held.drain().map(|(key, _)| key)));
            self.discard_changes();
        }
        result
    }

    /// Picks the open side of a fork, and stops waiting for missing files. Neither is reported
    /// again. The side that was not picked stays among the [`generations`](Self::generations).
    ///
    /// # Errors
    /// The disk's.
    pub fn settle(&mut self) -> Result<Committed, Error> {
        self.worker.wait();
        self.shared.settle()
    }

    /// Removes every file of another writer: a machine that the player no longer has, or
    /// [`Writer::FORMAT_1`] for what Savestone 0.1.0 wrote. Nothing else ever removes those. The
    /// open generation is first made this writer's own, and any other progress of that writer is
    /// lost. Each of the [`generations`](Self::generations) names its writer.
    ///
    /// # Errors
    /// [`StoreError::NotFound`] if that writer has no file, `BadName`
    /// if it is this one, and the disk's errors.
    pub fn forget_writer(&mut self, writer: Writer) -> Result<Committed, Error> {
        self.worker.wait();
        self.shared.forget_writer(writer)
    }

    /// Takes up the changes of the commit that was last refused on the open generation. `repair`
    /// gets the world with those changes pending and unchecked, and they are then committed like
    /// any others. Changes that were pending before are forgotten.
    ///
    /// # Errors
    /// [`StoreError::NotFound`] if there is no rescue file, and
    /// [`Error::RescueIsBehind`] if the world has gone on since. If `repair` or the commit fails,
    /// the world is as it was and the rescue file stays.
    pub fn load_rescue(
        &mut self,
        repair: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<Committed, Error> {
        self.worker.wait();
        let (id, changes) = self.shared.read_rescue()?;
        self.discard_changes();
        self.take_up(changes);
        self.shared.take_up_rescue(id)?;
        repair(self).and_then(|()| self.commit()).inspect_err(|_| self.discard_changes())
    }

    /// The names of the rescue files, newest first. Each keeps the generation that it follows.
    ///
    /// # Errors
    /// When the folder cannot be read.
    pub fn rescues(&self) -> Result<Vec<String>, Error> {
        self.worker.wait();
        Ok(self.shared.rescues()?.into_iter().map(rescue_name).collect())
    }

    /// Removes one of the [`rescues`](Self::rescues). The next commit lets go of its generation.
    ///
    /// # Errors
    /// [`StoreError::NotFound`] if there is no such rescue file, and the disk's errors.
    pub fn discard_rescue(&mut self, name: &str) -> Result<(), Error> {
        self.rescues()?.iter().find(|it| *it == name).ok_or(StoreError::NotFound)?;
        let disk = &*self.shared.options.disk;
        savestone_disk::remove(disk, name).map_err(StoreError::unwritable)?;
        Ok(disk.sync().map_err(StoreError::not_durable)?)
    }

    /// Makes a rescue file's changes the pending ones.
    pub(crate) fn take_up(&mut self, changes: Vec<(Key, Change)>) {
        for (key, change) in changes {
            self.stale.remove(&key);
            self.change(key, change);
        }
    }
}
