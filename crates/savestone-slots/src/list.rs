//! What is in the folder, from the headers alone.

use std::cmp::Reverse;

use crate::latest::rank;
use crate::listing::Listing;
use crate::slot::{Slot, StoredFile};
use crate::standing::Suffix;
use crate::{Error, Header, SaveFile, Slots, Standing};

/// One slot of a folder.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listed {
    /// The name to load it by.
    pub slot: String,
    /// The header of its latest save, or of the older copy that stands in for that. Its `lineage`
    /// has the date and the playthrough. One slot's trouble does not keep the others from being
    /// listed.
    pub header: Result<Header, Error>,
}

/// One file of a slot.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stored {
    /// The slot's name.
    pub slot: String,
    /// What it is to the slot.
    pub standing: Standing,
    /// Its name in the folder.
    pub file_name: String,
    /// Its header, or why that cannot be had.
    pub header: Result<Header, Error>,
}

impl<R> Slots<R> {
    /// Every slot, newest first, and those in trouble last. Only headers are read, so a slot whose
    /// body is damaged shows that when it is loaded.
    ///
    /// # Errors
    /// When the folder itself cannot be read.
    pub fn list(&self) -> Result<Vec<Listed>, Error> {
        self.in_order().reading(|listing| {
            Listing::read_headers(listing.slots.values().filter_map(Slot::current));
            let ours = listing.slots.values().filter(|slot| !slot.is_foreign());
            let mut heads: Vec<_> =
                ours.map(|it| (it, it.head(StoredFile::header).map(|head| head.read))).collect();
            heads.retain(|(_, header)| !matches!(header, Err(Error::NotFound)));
            heads.sort_by_cached_key(|(slot, header)| {
                Reverse(header.as_ref().ok().map(|it| rank(slot, it)))
            });
            let listed = heads.into_iter().map(|(slot, header)| Listed {
                slot: listing.name_of(slot),
                header: header.cloned(),
            });
            Ok(listed.collect())
        })
    }

    /// The slot with the newest save of any kind whose checksums hold, if there is one.
    ///
    /// # Errors
    /// When a slot cannot be read, since it may be the newest, or when all are damaged.
    pub fn latest(&self) -> Result<Option<String>, Error> {
        let latest = self.in_order().reading(|listing| {
            Ok(listing.name_of(listing.latest(|_| true, |file| file.open()?.check())?.slot))
        });
        match latest {
            Err(Error::NotFound) => Ok(None),
            latest => latest.map(Some),
        }
    }

    /// Every file of a slot, newest first: its latest save, its backup, the other saves that are
    /// kept, rescue files, and files that were set aside. A slot whose own file the player has
    /// deleted still has its history.
    ///
    /// # Errors
    /// When the name is not allowed, or the folder cannot be read.
    pub fn history(&self, slot: &str) -> Result<Vec<Stored>, Error> {
        let store = self.in_order();
        store.check_name(slot)?;
        store
            .reading(|listing| Ok(listing.spelt(slot).map_or(Vec::new(), |it| listing.history(it))))
    }

    /// The [`history`](Self::history) of every slot, in the order of their names. It includes
    /// slots that have nothing left to list but a backup or a rescue file.
    ///
    /// # Errors
    /// When the folder cannot be read.
    pub fn files(&self) -> Result<Vec<Stored>, Error> {
        self.in_order().reading(|listing| {
            let ours = listing.slots.values().filter(|slot| !slot.is_foreign());
            Ok(ours.flat_map(|slot| listing.history(slot)).collect())
        })
    }

    /// Opens the file that [`list`](Self::list) shows for `slot`, for its thumbnail or its JSON.
    /// Drop it before saving again: Wine and some Windows drives cannot replace an open file.
    ///
    /// # Errors
    /// Those of that slot's [`Listed::header`].
    pub fn file(&self, slot: &str) -> Result<SaveFile, Error> {
        let store = self.in_order();
        store.check_name(slot)?;
        store.reading(|listing| {
            Ok(listing.spelt(slot).ok_or(Error::NotFound)?.head(StoredFile::open)?.read)
        })
    }
}

impl Listing<'_> {
    fn history(&self, slot: &Slot<'_>) -> Vec<Stored> {
        let mut files: Vec<_> = slot.files.iter().collect();
        files.sort_by_key(|file| {
            (Reverse(file.header().ok().map(|it| it.lineage.id)), file.suffix != Suffix::Current)
        });
        let stored = files.into_iter().map(|file| Stored {
            slot: self.name_of(slot),
            standing: slot.standing(file),
            file_name: file.name.clone(),
            header: file.header().cloned(),
        });
        stored.collect()
    }
}
