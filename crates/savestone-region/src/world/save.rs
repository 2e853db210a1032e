//! Saving a world as one of the player's saved games.

use savestone_slots::__private::{Replacing, Target};
use savestone_slots::Saved;

use super::World;
use crate::{Details, Error, Pending};

/// These are for a world from [`World::in_slots`]. For any other they give
/// [`Error::OpenedOtherwise`].
impl World {
    /// Commits, and saves the world in `slot`, as [`Slots::save`](savestone_slots::Slots::save)
    /// does a document. It costs what has changed: saved games share every other chunk.
    ///
    /// # Errors
    /// As [`commit`](Self::commit) and `Slots::save`. Nothing is lost from the running world.
    pub fn save_as(&mut self, slot: &str, details: &Details) -> Result<Saved, Error> {
        self.save(Target::Slot(slot, Replacing::Understood), details)
    }

    /// [`save_as`](Self::save_as), only if the slot has no save yet.
    ///
    /// # Errors
    /// As `save_as`, and [`StoreError::NameTaken`](crate::StoreError::NameTaken).
    pub fn create(&mut self, slot: &str, details: &Details) -> Result<Saved, Error> {
        self.save(Target::Slot(slot, Replacing::Nothing), details)
    }

    /// [`save_as`](Self::save_as), even over a save from a later build or of another kind, which
    /// stays in the slot's history.
    ///
    /// # Errors
    /// As `save_as`.
    pub fn overwrite(&mut self, slot: &str, details: &Details) -> Result<Saved, Error> {
        self.save(Target::Slot(slot, Replacing::Anything), details)
    }

    /// Commits, and saves the world as the next autosave of `series`, as
    /// [`Slots::autosave`](savestone_slots::Slots::autosave) does a document.
    ///
    /// # Errors
    /// As [`save_as`](Self::save_as).
    pub fn autosave(&mut self, series: &str, details: &Details) -> Result<Saved, Error> {
        self.save(Target::Series(series), details)
    }

    /// [`save_as`](Self::save_as) on another thread. It saves the world exactly as it is now. One
    /// that is still waiting when a newer one for its slot is handed in gets the newer one's
    /// result.
    pub fn save_in_background(&mut self, slot: &str, details: Details) -> Pending<Saved, Error> {
        let (request, shared, name) = (self.hand_over(), self.shared.clone(), slot.to_owned());
        let save =
            move || shared.save(*request, Target::Slot(&name, Replacing::Understood), &details);
        self.worker.submit_save(self.queue_target(slot), save, Result::clone)
    }

    /// [`autosave`](Self::autosave) on another thread. One that is still waiting when a newer one
    /// of its series is handed in is skipped, and its result is `Ok(None)`.
    pub fn autosave_in_background(
        &mut self,
        series: &str,
        details: Details,
    ) -> Pending<Option<Saved>, Error> {
        let (request, shared, name) = (self.hand_over(), self.shared.clone(), series.to_owned());
        let save = move || shared.save(*request, Target::Series(&name), &details).map(Some);
        self.worker.submit_save(self.queue_target(&format!("{series}/")), save, |_| Ok(None))
    }

    /// Hands over the world as it is now, for a plugin that queues the save by itself. The result
    /// has to be called on the slots' background thread, in its turn among this world's commits.
    #[doc(hidden)]
    pub fn save_later(
        &mut self,
    ) -> impl FnOnce(Target<'_>, &Details) -> Result<Saved, Error> + Send + use<> {
        let (request, shared) = (self.hand_over(), self.shared.clone());
        move |target, details| shared.save(*request, target, details)
    }

    /// Drops the world on the background thread. Dropping it on the game's own thread would wait
    /// for the work that is under way, and then remove the files that no saved game needs.
    #[doc(hidden)]
    pub fn drop_in_background(self) {
        let queue = self.worker.queue().clone();
        drop(queue.submit(move || {
            drop(self);
            Ok::<_, Error>(())
        }));
    }

    fn save(&mut self, target: Target<'_>, details: &Details) -> Result<Saved, Error> {
        self.worker.wait();
        let ticket = *self.hand_over();
        let saved = self.shared.save(ticket, target, details);
        self.release();
        saved
    }

    /// The name under which a save waits in the queue. It includes this world's address in memory,
    /// since other worlds share the queue and a save must not replace theirs.
    fn queue_target(&self, name: &str) -> String {
        format!("{:p}/{name}", self.shared)
    }
}
