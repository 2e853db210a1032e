//! The right to change a folder of slots.

use std::collections::BTreeSet;

use parking_lot::MutexGuard;
use savestone_disk::Lock;
use savestone_store::lineage::Ancestry;

use crate::listing::Listing;
use crate::store::{Session, Store};
use crate::{Error, Lineage, SaveId, Writer, last_stamp, name};

/// A folder that no other thread or process is changing, and what is in it.
pub(crate) struct Writing<'s> {
    pub(crate) store: &'s Store,
    pub(crate) listing: Listing<'s>,
    // Dropped before the session, so that the lock is free when the next thread's turn comes.
    _lock: Lock,
    pub(crate) session: MutexGuard<'s, Session>,
}

impl Store {
    /// Runs `change`, and then removes the world files that it has left unreferenced.
    pub(crate) fn writing<T>(
        &self,
        change: impl FnOnce(&mut Writing<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut writing = Writing::begin(self)?;
        // The headers are read now. Collecting world files needs those of the saves that `change`
        // removes.
        Listing::read_headers(writing.listing.files());
        writing.recall_last_stamp()?;
        let changed = change(&mut writing)?;
        if !writing.listing.world_files.is_empty() {
            // The change has succeeded, so an error is ignored. Files that stay now are collected
            // after the next change.
            Listing::of(self).and_then(|after| writing.collect_world_files(Some(&after))).ok();
        }
        Ok(changed)
    }
}

impl<'s> Writing<'s> {
    pub(crate) fn begin(store: &'s Store) -> Result<Self, Error> {
        let session = store.session.lock();
        let lock = savestone_store::lock(&*store.disk)?;
        let listing = Listing::of(store)?;
        for temporary in &listing.temporaries {
            // A crash has left this temporary behind. If it cannot be removed, it does no harm.
            store.disk.remove(temporary).ok();
        }
        Ok(Self { store, listing, _lock: lock, session })
    }

    pub(crate) fn writer(&self) -> Result<Writer, Error> {
        self.store.writer.map_or_else(|| Writer::of(&*self.store.disk), Ok)
    }

    /// Reads this writer's last stamp from its hint, which also covers saves that have been
    /// removed. If the hint is behind the folder, as after a crash, it is written again.
    fn recall_last_stamp(&mut self) -> Result<(), Error> {
        let (disk, writer) = (&*self.store.disk, self.writer()?);
        let recalled = last_stamp::read(disk, writer);
        let own = self.listing.headers().map(|it| it.lineage.id).filter(|it| it.writer == writer);
        if let Some(last) = own.max().filter(|it| it.stamp > recalled) {
            last_stamp::write(disk, last);
        }
        self.session.last_stamp = self.session.last_stamp.max(recalled);
        Ok(())
    }

    /// On a shared disk, refuses to save a game that another server has saved meanwhile, under any
    /// name. The servers are one writer, so the other's save would pass for this play's own past,
    /// and this one would hide it from Continue.
    pub(crate) fn check_not_overtaken(&mut self, ancestry: &Ancestry) -> Result<(), Error> {
        if !self.store.disk.is_shared() {
            return Ok(());
        }
        let mut still_there = BTreeSet::new();
        for file in self.listing.files().filter(|file| file.suffix.is_save()) {
            match file.header() {
                Ok(header) if self.session.own_saves.contains(&header.lineage.id) => {
                    still_there.insert(header.lineage.id);
                }
                Ok(header) if ancestry.has_not_seen(&header.lineage) => {
                    return Err(Error::LockLost);
                }
                // It may be the other server's.
                Err(error @ Error::Unreadable(_)) => return Err(error),
                _ => {}
            }
        }
        self.session.own_saves = still_there;
        Ok(())
    }

    /// Notes that the save `id` comes from this process, and so from no other server.
    pub(crate) fn note_own(&mut self, id: SaveId) {
        if self.store.disk.is_shared() {
            self.session.own_saves.insert(id);
        }
    }

    /// The lineage of a save that is made now, and is later than everything in the folder.
    pub(crate) fn next_lineage(&mut self, ancestry: &Ancestry) -> Result<Lineage, Error> {
        // Stamps in file names count too. A name can outlast the save whose id it holds, and a new
        // save with that id would be given the same name.
        let autosaves = self.listing.slots.keys().filter_map(|it| Some(name::of_autosave(it)?.1));
        let named = autosaves.chain(self.listing.files().filter_map(|file| file.suffix.id()));
        // A huge stamp in a name is ignored, since a player may have typed it, and it would leave
        // no room for later stamps.
        let named = named.map(|id| id.stamp).filter(|&stamp| stamp < u64::MAX / 2);
        let seen = self.listing.headers().map(|header| header.sequence).chain(named);
        let highest = seen.fold(self.session.last_stamp, u64::max);
        let mut lineage = ancestry.next(self.writer()?, highest, self.store.disk.now());
        let present: Vec<_> = self.listing.headers().map(|header| &header.lineage).collect();
        ancestry.record_pause(&mut lineage, &present);
        self.session.last_stamp = lineage.id.stamp;
        self.note_own(lineage.id);
        Ok(lineage)
    }
}
