//! A world that has its folder to itself, and whose every commit is its save.

use std::sync::Arc;

use savestone_disk::__private::{barrier, staged_name};
use savestone_disk::{Disk, Lock, Memory};
use savestone_store::Writer;
use savestone_store::retention::Policy;

use super::collector::{Collector, Folder};
use super::draft::Draft;
use super::history::{History, Succession};
use super::publish::Published;
use super::rescue::Rescues;
use super::{Committer, Home, Shared, Surroundings};
use crate::scan::{Description, Generations, Listing, Scan};
use crate::state::State;
use crate::stored::{FileId, Manifest, Name, Opened, Owner, Pointer};
use crate::{Committed, Error, Generation, Options, StoreError, View};

pub(crate) struct InPlace {
    pub(super) writer: Writer,
    pub(super) history: History,
    pub(super) rescues: Rescues,
    generations: Generations,
    collector: Collector,
    last_sequence: u64,
    /// Whether the latest generation is known to outlast a power cut.
    is_head_durable: bool,
    memory: Memory,
    lock: Lock,
    /// Whether this disk lists its locks as files.
    has_lock_file: bool,
}

impl InPlace {
    pub(crate) fn new(options: &Options, lock: Lock, scan: &Scan) -> Result<Self, StoreError> {
        let writer = options.writer_id()?;
        tidy(options, scan, writer);
        let (head, mut collector) = (scan.state.generation, Collector::default());
        head.into_iter().for_each(|head| collector.remember(head, &scan.state.manifest));
        Ok(Self {
            writer,
            history: History::new(scan),
            rescues: Rescues::default(),
            generations: scan.generations.clone(),
            collector,
            last_sequence: scan.pointer.generation().map_or(0, |it| it.sequence()),
            // The pointer is written only once its generation is durable.
            is_head_durable: head.is_none_or(|head| scan.pointer == Pointer::At(head)),
            memory: options.disk.memory(),
            lock,
            has_lock_file: scan.listing.has_lock_file,
        })
    }

    pub(super) fn look_around(&mut self, options: &Options) -> Result<Surroundings, StoreError> {
        let disk = &*options.disk;
        let listing = Listing::of(disk)?;
        if self.has_lock_file && !listing.has_lock_file {
            // The lock's file is gone, so the folder may have been removed. Locking makes the
            // folder again, and the new folder may have another writer's id.
            match savestone_store::lock(disk) {
                Ok(lock) => self.lock = lock,
                // The lock that is held here does not depend on its file.
                Err(StoreError::Locked) if !Listing::of(disk)?.has_lock_file => {}
                Err(error) => return Err(error),
            }
            self.writer = options.writer_id()?;
        }
        self.generations.update(disk, &listing);
        let owner = Owner { writer: self.writer, is_in_slots: false };
        Ok(Surroundings { listing, owner, survey: None })
    }

    /// Gives the number of the generation that is to follow `head`, once that is durable. Otherwise
    /// a power cut could keep the new one and lose the one that it builds on.
    pub(super) fn begin(&mut self, head: &View, listing: &Listing) -> Result<u64, StoreError> {
        // A number is used once, even if its commit fails: the file might have been published
        // anyway.
        self.last_sequence = self.last_sequence.max(listing.highest_sequence()).saturating_add(1);
        if let Some(generation) = head.generation().filter(|_| !self.is_head_durable) {
            barrier(&*head.options.disk).map_err(StoreError::unwritable)?;
            Pointer::point_at(&*head.options.disk, generation).ok();
        }
        Ok(self.last_sequence)
    }

    /// Fills in where `new` comes from, and gives the history that holds once it is published.
    pub(super) fn describe(
        &self,
        new: &mut Manifest,
        succession: Succession,
        head: &View,
        base: &State,
    ) -> History {
        let mut history = self.history.then(succession, &head.state, base, &self.generations);
        let highest_stamp = self.generations.lineages().iter().map(|it| it.id.stamp).max();
        let now = head.options.disk.now();
        let lineage = history.ancestry.next(self.writer, highest_stamp.unwrap_or(0), now);
        history.describe(new, lineage, &head.state, succession, self.last_sequence);
        history
    }

    /// Makes the generation that has just been published durable. If that fails, it is in place all
    /// the same and the failure is returned, unless another writer has taken over and so undone it.
    pub(super) fn sync_published(
        &mut self,
        disk: &dyn Disk,
        new: Generation,
        its: &Manifest,
        history: History,
    ) -> Result<Option<StoreError>, StoreError> {
        if disk.keeps_order() {
            // The pointer cannot get ahead of its generation, so it goes in the same sync.
            Pointer::point_at(disk, new).ok();
        }
        let failure = match disk.sync().map_err(StoreError::not_durable) {
            Err(StoreError::LockLost) => return Err(StoreError::LockLost),
            synced => synced.err(),
        };
        (self.history, self.is_head_durable) = (history, failure.is_none());
        self.collector.remember(new, its);
        Ok(failure)
    }

    /// Points at the generation that has just been `published` and prunes the folder, if it is
    /// durable. Says whether pruning is paused.
    pub(super) fn finish(
        &mut self,
        view: &View,
        published: Option<&Published>,
    ) -> Result<bool, StoreError> {
        let (options, disk, manifest) = (&view.options, &*view.options.disk, &view.state.manifest);
        let Some(Published { generation, succession, listing, failed_sync, .. }) = published else {
            // An earlier commit may be in place without being durable.
            disk.sync().map_err(StoreError::not_durable)?;
            return Ok(self.collector.is_holding_back());
        };
        failed_sync.clone().map_or(Ok(()), Err)?;
        // The commit has succeeded even if the pointer cannot be written. But nothing is pruned on
        // a disk that has just failed.
        if Pointer::point_at(disk, *generation).is_ok()
            && let Some(new) = Description::of(manifest)
            && let Ok(rescued) = self.rescues.bases(disk, listing)
        {
            let (generations, in_use) = (&self.generations, &*options.files_in_use);
            let folder = Folder { disk, writer: self.writer, listing, generations, in_use };
            let in_rotation = match succession {
                Succession::Compaction => 0,
                _ => options.generations_kept.get() - 1,
            };
            let mut kept = folder.retained(&new, Policy::new(in_rotation, &self.memory));
            kept.extend(rescued.into_iter().chain([*generation]));
            let awaited: Vec<_> = manifest.undecided.iter().map(|side| side.generation).collect();
            self.collector.collect(folder, &kept, &awaited);
            self.generations.remember(*generation, manifest);
        }
        Ok(self.collector.is_holding_back())
    }
}

impl Committer {
    pub(super) fn in_place(&mut self) -> Result<&mut InPlace, Error> {
        match &mut self.home {
            Home::InPlace(home) => Ok(home),
            Home::InSlots(_) => Err(Error::OpenedOtherwise("at")),
        }
    }

    /// Makes a generation with the content of the open one, if there is one.
    fn commit_as_it_is(
        &mut self,
        shared: &Shared,
        succession: Succession,
    ) -> Result<Committed, Error> {
        let base = shared.view();
        if base.generation().is_none() {
            return Ok(Committed::default());
        }
        let (around, draft) = (self.look_around(shared)?, Draft::like(&base, succession)?);
        let published = self.publish(shared, around, base, draft)?;
        self.finish(shared, Some(published), Committed::default())
    }
}

impl Shared {
    /// Fails for a saved game.
    pub(crate) fn check_in_place(&self) -> Result<(), Error> {
        self.committer.lock().in_place().map(drop)
    }

    pub(crate) fn roll_back(&self, target: Generation) -> Result<Committed, Error> {
        self.check_in_place()?;
        let mut committer = self.committer.lock();
        let (state, graph) = self.options.checked(target)?;
        let base = View { options: self.options.clone(), state: Arc::new(state) };
        let draft = Draft::like(&base, Succession::Rollback(target))?;
        let around = committer.look_around(self)?;
        let published = committer.publish(self, around, base, draft)?;
        committer.graph = graph;
        committer.finish(self, Some(published), Committed::default())
    }

    pub(crate) fn settle(&self) -> Result<Committed, Error> {
        self.check_in_place()?;
        self.committer.lock().commit_as_it_is(self, Succession::Settlement)
    }

    pub(crate) fn forget_writer(&self, writer: Writer) -> Result<Committed, Error> {
        let (mut committer, disk) = (self.committer.lock(), &*self.options.disk);
        if writer == committer.in_place()?.writer {
            return Err(StoreError::BadName("a writer cannot forget itself").into());
        }
        let is_theirs = |file: &FileId| match writer {
            Writer::FORMAT_1 => Opened::new(disk, *file).is_ok_and(|it| it.has_a_format_1_name()),
            _ => file.stem().is_by(writer),
        };
        let theirs: Vec<_> = Listing::of(disk)?.packs.into_iter().filter(is_theirs).collect();
        if theirs.is_empty() {
            return Err(StoreError::NotFound.into());
        }
        let committed = committer.commit_as_it_is(self, Succession::Forgetting(writer))?;
        // The pointer moves first. If it still named one of the forgotten writer's generations, the
        // next opening would report that one as missing.
        Pointer::write_firmly(disk, committed.generation).map_err(StoreError::not_durable)?;
        let removed = theirs.iter().try_for_each(|file| savestone_disk::remove(disk, &file.name()));
        removed.and_then(|()| disk.sync()).map_err(StoreError::not_durable)?;
        Ok(committed)
    }
}

/// Clears up after a crash, and mends what can be mended in place. Nothing depends on success.
fn tidy(options: &Options, scan: &Scan, writer: Writer) {
    let lineages = scan.generations.lineages();
    let others: Vec<_> =
        lineages.iter().map(|it| it.id.writer).filter(|it| *it != writer).collect();
    for temporary in &scan.listing.temporaries {
        // Another machine may be writing that one at this moment.
        let is_anothers = match staged_name(temporary).and_then(Name::parse) {
            Some(Name::Pack(file)) => others.contains(&file.stem().writer()),
            _ => false,
        };
        if !is_anothers {
            options.disk.remove(temporary).ok();
        }
    }
    let own = scan.state.packs().filter(|it| it.reference.id.stem().is_by(writer));
    for worn in own.filter(|file| file.used_spare && file.dictionary.is_some()) {
        worn.mend_index(&*options.disk).ok();
    }
}
