//! Saving and loading while the game goes on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use savestone_record::{Record, Rules, Snapshot};

use crate::change::Replacing;
use crate::save::Target;
use crate::slots::Shelf;
use crate::{Details, Error, LoadReport, Pending, Saved, Slots};

impl<R: Send + Sync + 'static> Slots<R> {
    /// [`save_with`](Self::save_with) on another thread. `snapshot` is the state or an `Arc` of it,
    /// and even dropping it happens over there.
    ///
    /// ```
    /// # use savestone_slots::{Details, Slots};
    /// # #[savestone_migrate::record(kind = "hero")]
    /// # #[derive(serde::Serialize, serde::Deserialize, Clone)]
    /// # struct Hero { gold: u64 }
    /// # let (slots, hero) = (Slots::on(savestone_disk::SimDisk::new()), Hero { gold: 3 });
    /// let mut saving = slots.save_in_background("quicksave", hero.clone(), Details::default());
    /// let saved = loop {
    ///     // … one frame of the game …
    ///     if let Some(result) = saving.poll() {
    ///         break result?;
    ///     }
    /// };
    /// assert_eq!(saved.slot, "quicksave");
    /// # Ok::<(), savestone_slots::Error>(())
    /// ```
    pub fn save_in_background<S: Snapshot>(
        &self,
        slot: &str,
        snapshot: S,
        details: Details,
    ) -> Pending<Saved>
    where
        R: Rules<S::Record>,
    {
        self.submit(slot, move |shelf, slot, rules| {
            shelf.save(
                Target::Slot(slot, Replacing::Understood),
                snapshot.record(),
                &details,
                rules,
            )
        })
    }

    /// [`autosave`](Self::autosave) on another thread. One that is still waiting when a newer one
    /// of its series is handed in is skipped, and its result is `Ok(None)`, unless a load was
    /// handed in between them.
    pub fn autosave_in_background<S: Snapshot>(
        &self,
        series: &str,
        snapshot: S,
        details: Details,
    ) -> Pending<Option<Saved>>
    where
        R: Rules<S::Record>,
    {
        let is_replaced = Arc::new(AtomicBool::new(false));
        if let Some(older) = self.replaceable.lock().insert(series.to_owned(), is_replaced.clone())
        {
            older.store(true, Ordering::Relaxed);
        }
        self.submit(series, move |shelf, series, rules| {
            let save = || shelf.save(Target::Series(series), snapshot.record(), &details, rules);
            (!is_replaced.load(Ordering::Relaxed)).then(save).transpose()
        })
    }

    /// [`load`](Self::load) on another thread, after the saves that were handed in before it.
    pub fn load_in_background<T: Record + Send + 'static>(
        &self,
        slot: &str,
    ) -> Pending<(T, LoadReport)>
    where
        R: Rules<T>,
    {
        self.replaceable.lock().clear();
        self.submit(slot, |shelf, slot, rules| shelf.load(slot, rules))
    }

    /// [`load_latest`](Self::load_latest) on another thread.
    pub fn load_latest_in_background<T: Record + Send + 'static>(&self) -> Pending<(T, LoadReport)>
    where
        R: Rules<T>,
    {
        self.replaceable.lock().clear();
        self.submit("", |shelf, _, rules| shelf.load_latest(rules))
    }

    fn submit<T: Send + 'static>(
        &self,
        name: &str,
        job: impl FnOnce(&Shelf, &str, &R) -> Result<T, Error> + Send + 'static,
    ) -> Pending<T> {
        let (shelf, name, rules) = (self.shelf.clone(), name.to_owned(), self.rules.clone());
        self.worker.submit(move || job(&shelf, &name, &rules))
    }
}

impl<R> Slots<R> {
    /// The oldest background failure whose [`Pending`] was dropped unseen. Never blocks.
    pub fn take_failure(&self) -> Option<Error> {
        self.worker.take_failure()
    }

    /// Waits for all background work, as a game does before it exits.
    ///
    /// # Errors
    /// The oldest failure whose [`Pending`] was dropped unseen.
    pub fn flush(&self) -> Result<(), Error> {
        self.worker.wait();
        self.take_failure().map_or(Ok(()), Err)
    }
}
