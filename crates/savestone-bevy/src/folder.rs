//! The slots as a menu uses them, in turn with the requests that have not started yet.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::ops::Deref;

use parking_lot::Mutex;
use savestone_slots::{Damage, Error, ExportedFile, Playthrough, Saved, Slots, Standing};

use crate::registry::SavedTypes;
use crate::request::{Change, Request, held_back};
use crate::world_record::WorldRecord;

/// The game's [`Slots`], from [`Saves::slots`](crate::Saves::slots). It has all of their methods.
///
/// A request starts only at the end of its frame, so a deletion that ran at once could overtake a
/// save that was asked for before it. The methods below keep the order. While a request is waiting
/// or a load is under way, deleting and renaming join the queue and return `Ok`. If one of them
/// then fails, that is logged.
#[derive(Debug)]
pub struct SaveFolder {
    pub(crate) slots: Slots<SavedTypes>,
    pub(crate) queue: Mutex<Queue>,
    /// Set if the game has terrain.
    pub(crate) bundles: Option<Box<dyn Bundles>>,
}

/// Carries a saved game with terrain as one file.
pub(crate) trait Bundles: Debug + Send + Sync {
    fn export(&self, slot: &str) -> Result<ExportedFile, Error>;
    fn import(&self, file: &ExportedFile) -> Result<Saved, Error>;
}

/// The requests that have not started yet.
#[derive(Debug, Default)]
pub(crate) struct Queue {
    pub(crate) waiting: VecDeque<Request>,
    /// Set while a load or a new game is under way. Nothing starts behind one of those, or a save
    /// would hold the world that the player has left.
    pub(crate) is_blocked: bool,
}

impl SaveFolder {
    /// [`Slots::delete`], in its turn.
    ///
    /// # Errors
    /// As that, if it runs at once.
    pub fn delete(&self, slot: &str) -> Result<(), Error> {
        let slot = slot.to_owned();
        self.in_turn(move |slots| slots.delete(&slot))
    }

    /// [`Slots::delete_series`], in its turn.
    ///
    /// # Errors
    /// As that, if it runs at once.
    pub fn delete_series(&self, series: &str) -> Result<(), Error> {
        let series = series.to_owned();
        self.in_turn(move |slots| slots.delete_series(&series))
    }

    /// [`Slots::delete_playthrough`], in its turn.
    ///
    /// # Errors
    /// As that, if it runs at once.
    pub fn delete_playthrough(&self, playthrough: Playthrough) -> Result<(), Error> {
        self.in_turn(move |slots| slots.delete_playthrough(playthrough))
    }

    /// [`Slots::discard`], in its turn.
    ///
    /// # Errors
    /// As that, if it runs at once.
    pub fn discard(&self, slot: &str, standing: Standing) -> Result<(), Error> {
        let slot = slot.to_owned();
        self.in_turn(move |slots| slots.discard(&slot, standing))
    }

    /// [`Slots::rename`], in its turn.
    ///
    /// # Errors
    /// As that, if it runs at once.
    pub fn rename(&self, from: &str, to: &str) -> Result<(), Error> {
        let (from, to) = (from.to_owned(), to.to_owned());
        self.in_turn(move |slots| slots.rename(&from, &to))
    }

    /// [`Slots::restore`]. It has a result to give, so it cannot wait for its turn.
    ///
    /// # Errors
    /// As that, and [`Error::Unwritable`] while a request for `slot` is waiting.
    pub fn restore(&self, slot: &str, standing: Standing) -> Result<Saved, Error> {
        self.check_no_request_for(slot).and_then(|()| self.slots.restore(slot, standing))
    }

    /// [`Slots::import`]. It has a result to give, so it cannot wait for its turn.
    ///
    /// # Errors
    /// As that, and [`Error::Unwritable`] while a request for `slot` is waiting.
    pub fn import(&self, slot: &str, json: &str) -> Result<Saved, Error> {
        self.check_no_request_for(slot).and_then(|()| self.slots.import(slot, json))
    }

    /// [`Slots::export_file`], for a saved game with or without terrain.
    ///
    /// # Errors
    /// As that.
    pub fn export_file(&self, slot: &str) -> Result<ExportedFile, Error> {
        match self.bundles.as_ref().map(|bundles| bundles.export(slot)) {
            // The save may date from before the game had terrain.
            None | Some(Err(Error::WrongWorld(_))) => self.slots.export_file(slot),
            Some(exported) => exported,
        }
    }

    /// [`Slots::import_file`], for a saved game with or without terrain. It is checked against the
    /// types that this build has registered.
    ///
    /// # Errors
    /// As that.
    pub fn import_file(&self, file: &ExportedFile) -> Result<Saved, Error> {
        match self.bundles.as_ref().map(|bundles| bundles.import(file)) {
            None | Some(Err(Error::Damaged(Damage::NotAPack))) => {
                self.slots.import_file::<WorldRecord>(file)
            }
            Some(imported) => imported,
        }
    }

    fn in_turn(
        &self,
        change: impl FnOnce(&Slots<SavedTypes>) -> Result<(), Error> + Send + 'static,
    ) -> Result<(), Error> {
        let mut queue = self.queue.lock();
        if queue.is_blocked || !queue.waiting.is_empty() {
            queue.waiting.push_back(Request::Change(Change(Box::new(change))));
            return Ok(());
        }
        drop(queue);
        change(&self.slots)
    }

    fn check_no_request_for(&self, slot: &str) -> Result<(), Error> {
        let is_for_slot = |request: &Request| match request {
            Request::Save(save) => save.name == slot,
            Request::Load(source) => source.slot() == Some(slot),
            Request::NewGame | Request::Change(_) => false,
        };
        if self.queue.lock().waiting.iter().any(is_for_slot) {
            return Err(held_back("an earlier request for this slot has not started yet"));
        }
        Ok(())
    }
}

impl Deref for SaveFolder {
    type Target = Slots<SavedTypes>;

    fn deref(&self) -> &Self::Target {
        &self.slots
    }
}
