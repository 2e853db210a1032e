//! Saving and loading while the game goes on.

use savestone_record::{Record, Rules, Snapshot};
use savestone_store::Worker;

use crate::{Details, Error, LoadReport, Pending, Saved, Slots};

impl<R: Send + Sync + 'static> Slots<R> {
    /// [`save_with`](Self::save_with) on another thread. `snapshot` is the state or an `Arc` of it,
    /// and even dropping it happens over there.
    ///
    /// Memory stays bounded however often this is called. A save that is still waiting when a newer
    /// one for its slot is handed in is dropped, and gets the newer one's result, unless other work
    /// than saving was handed in between them. With four saves waiting, the call waits for the
    /// disk.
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
        let name = slot.to_owned();
        self.save_in_background_by(slot, move |slots| {
            slots.save_with(&name, snapshot.record(), &details)
        })
    }

    /// [`autosave`](Self::autosave) on another thread. One that is still waiting when a newer one
    /// of its series is handed in is skipped, and its result is `Ok(None)`, unless other work than
    /// saving was handed in between them.
    pub fn autosave_in_background<S: Snapshot>(
        &self,
        series: &str,
        snapshot: S,
        details: Details,
    ) -> Pending<Option<Saved>>
    where
        R: Rules<S::Record>,
    {
        let name = series.to_owned();
        let save = self
            .detached(move |slots| slots.autosave(&name, snapshot.record(), &details).map(Some));
        // The slash keeps the series apart from a slot of the same name, since no slot's name has
        // one.
        self.worker.submit_save(format!("{series}/"), save, |_| Ok(None))
    }

    /// [`load`](Self::load) on another thread, after the saves that were handed in before it.
    pub fn load_in_background<T: Record + Send + 'static>(
        &self,
        slot: &str,
    ) -> Pending<(T, LoadReport)>
    where
        R: Rules<T>,
    {
        let slot = slot.to_owned();
        self.in_background(move |slots| slots.load(&slot))
    }

    /// [`load_latest`](Self::load_latest) on another thread.
    pub fn load_latest_in_background<T: Record + Send + 'static>(&self) -> Pending<(T, LoadReport)>
    where
        R: Rules<T>,
    {
        self.in_background(Self::load_latest)
    }

    /// Makes any calls on another thread, in their turn among the other background work.
    ///
    /// ```
    /// # let slots = savestone_slots::Slots::on(savestone_disk::SimDisk::new());
    /// # slots.import("quicksave", "{}")?;
    /// let renaming = slots.in_background(|slots| slots.rename("quicksave", "before the boss"));
    /// renaming.wait()?;
    /// # assert_eq!(slots.latest()?.unwrap(), "before the boss");
    /// # Ok::<(), savestone_slots::Error>(())
    /// ```
    pub fn in_background<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Self) -> Result<T, Error> + Send + 'static,
    ) -> Pending<T> {
        self.worker.submit(self.detached(job))
    }

    /// [`save_in_background`](Self::save_in_background) for a plugin whose `save` has to build the
    /// state first. Saves with the same `target` replace each other.
    #[doc(hidden)]
    pub fn save_in_background_by(
        &self,
        target: &str,
        save: impl FnOnce(&Self) -> Result<Saved, Error> + Send + 'static,
    ) -> Pending<Saved> {
        self.worker.submit_save(target.to_owned(), self.detached(save), Result::clone)
    }

    /// Binds `job` to a copy of these slots that has no worker. With the worker, the job's blocking
    /// calls would wait for the queue that it runs on.
    fn detached<T, Job: FnOnce(&Self) -> T>(
        &self,
        job: Job,
    ) -> impl FnOnce() -> T + use<R, T, Job> {
        let slots = Self {
            store: self.store.clone(),
            rules: self.rules.clone(),
            worker: Worker::default(),
        };
        move || job(&slots)
    }
}

impl<R> Slots<R> {
    /// The oldest background failure whose [`Pending`] was dropped unseen. In a browser it is also
    /// the failure of a blocking call that had already returned `Ok`. Never blocks.
    pub fn take_failure(&self) -> Option<Error> {
        self.worker.take_failure()
    }

    /// Waits for all background work, and leaves its failures where they are.
    pub fn wait(&self) {
        self.worker.wait();
    }

    /// Waits for all background work, as a game does before it exits. A browser cannot wait for its
    /// storage, so there this gives only the failures that are already known.
    ///
    /// # Errors
    /// The oldest failure whose [`Pending`] was dropped unseen.
    pub fn flush(&self) -> Result<(), Error> {
        self.worker.flush()
    }

    /// [`flush`](Self::flush) without blocking. The future ends once every earlier change is
    /// durable, in a browser too.
    ///
    /// # Errors
    /// As [`take_failure`](Self::take_failure).
    pub fn flush_async(&self) -> impl Future<Output = Result<(), Error>> + Send + use<R> {
        self.worker.flush_async()
    }
}
