//! The slots in a folder, and finding one by the name that a game gives.

use std::collections::{BTreeMap, BTreeSet};

use savestone_disk::__private::staged_name;
use savestone_store::__private::parallel;
use savestone_store::world_file::SharedFile;

use crate::slot::{Slot, StoredFile};
use crate::standing::Suffix;
use crate::store::Store;
use crate::{Error, Header, Lineage, Writer, name};

/// How often a reader starts again because another process has renamed a file under it.
const MAX_RELISTINGS: usize = 8;
/// Opening a file takes about as long as this much JSON takes to compress.
const WORK_PER_HEADER_BYTES: usize = 2 << 10;

/// The files in a folder at one moment.
pub(crate) struct Listing<'s> {
    pub(crate) slots: BTreeMap<String, Slot<'s>>,
    pub(crate) temporaries: Vec<String>,
    /// The files of the saved games that are worlds.
    pub(crate) world_files: Vec<(SharedFile, Writer)>,
    /// Everything else, such as subfolders and other programs' files.
    pub(crate) others: Vec<String>,
}

impl Store {
    /// Runs `read` on the folder as it is now. Reading takes no lock on the disk.
    pub(crate) fn reading<T>(
        &self,
        mut read: impl FnMut(&Listing<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let _turn = self.session.lock();
        let mut listing = Listing::of(self)?;
        for _ in 0..MAX_RELISTINGS {
            let result = read(&listing);
            if !matches!(result, Err(Error::NotFound | Error::Missing { .. })) {
                return result;
            }
            let again = Listing::of(self)?;
            if again.files().map(|it| &it.name).eq(listing.files().map(|it| &it.name))
                && listing.has_all_files()
            {
                return result;
            }
            listing = again;
        }
        read(&listing)
    }

    /// Refuses a name that no slot may be given, unless a player has given it to a file here.
    pub(crate) fn check_name(&self, slot: &str) -> Result<(), Error> {
        name::check(slot).or_else(|refusal| Listing::of(self)?.spelt(slot).map(drop).ok_or(refusal))
    }
}

impl<'s> Listing<'s> {
    pub(crate) fn of(store: &'s Store) -> Result<Self, Error> {
        let mut listing = Self {
            slots: BTreeMap::new(),
            temporaries: Vec::new(),
            world_files: Vec::new(),
            others: Vec::new(),
        };
        for entry in store.disk.list().map_err(Error::unreadable)? {
            let Ok(name) = entry.name.into_string() else { continue };
            if let Some((slot, suffix)) = Suffix::parse(&name).filter(|_| entry.is_file) {
                // Nearly every use of a listing reads all of its headers.
                store.disk.read_ahead(&name);
                let slot =
                    listing.slots.entry(slot.to_owned()).or_insert_with(|| Slot::empty(slot));
                slot.files.push(StoredFile::new(store, name, suffix));
            } else if staged_name(&name).and_then(Suffix::parse).is_some() {
                listing.temporaries.push(name);
            } else if let Some(file) = SharedFile::parse(&name).filter(|_| entry.is_file) {
                listing.world_files.push(file);
            } else {
                listing.others.push(name);
            }
        }
        let staged = listing.temporaries.iter().filter_map(|it| staged_name(it));
        for (slot, _) in staged.filter_map(Suffix::parse) {
            listing.slots.get_mut(slot).into_iter().for_each(|slot| slot.has_temporary = true);
        }
        Ok(listing)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &StoredFile<'s>> {
        self.slots.values().flat_map(|slot| &slot.files)
    }

    pub(crate) fn world_files_of(&self, writer: Writer) -> BTreeSet<SharedFile> {
        self.world_files.iter().filter(|it| it.1 == writer).map(|it| it.0).collect()
    }

    /// Reads the headers of `files` ahead, on more than one core if they are many.
    pub(crate) fn read_headers<'a>(files: impl Iterator<Item = &'a StoredFile<'a>>) {
        let files: Vec<_> = files.collect();
        parallel::map(files.len() * WORK_PER_HEADER_BYTES, files, |file| drop(file.header()));
    }

    /// Every header that can be read.
    pub(crate) fn headers(&self) -> impl Iterator<Item = &Header> {
        Self::read_headers(self.files());
        self.files().filter_map(|file| file.header().ok())
    }

    /// The lineage of every save of `kind`.
    pub(crate) fn lineages(&self, kind: Option<&str>) -> Vec<&Lineage> {
        Self::read_headers(self.files());
        self.files().filter_map(|file| Some(&file.save_of_kind(kind)?.lineage)).collect()
    }

    /// The slot that the game calls `name`, if it has any file.
    ///
    /// It fails if some file system would confuse that slot's files with others that are here.
    pub(crate) fn slot(&self, name: &str) -> Result<Option<&Slot<'s>>, Error> {
        let own = self.spelt(name);
        if own.is_some_and(|slot| slot.current().is_some()) {
            return Ok(own);
        }
        let current = Suffix::Current.file_name(name);
        let others = self.others.iter().filter(|other| name::collide(other, &current));
        let alike = self.slots.values().filter(|other| {
            name::collide(&other.name, name) && (own.is_none() || other.current().is_some())
        });
        match alike.map(|slot| &slot.name).chain(others).next() {
            Some(other) => Err(Error::NameTaken { existing: other.clone() }),
            None => Ok(own),
        }
    }

    /// The slot with this name, however the file system spells its accents.
    pub(crate) fn spelt(&self, name: &str) -> Option<&Slot<'s>> {
        let composed = name::composed(name);
        let respelt = || self.slots.values().find(|slot| name::composed(&slot.name) == composed);
        self.slots.get(name).or_else(respelt)
    }

    /// The name to show for `slot`, and to load it by: with its accents as people type them.
    pub(crate) fn name_of(&self, slot: &Slot<'_>) -> String {
        let composed = name::composed(&slot.name);
        if self.slots.contains_key(&*composed) { slot.name.clone() } else { composed.into_owned() }
    }

    fn has_all_files(&self) -> bool {
        !self.files().any(|file| matches!(file.header(), Err(Error::NotFound)))
    }
}
