//! What is in the folder, from the headers alone.

use std::cmp::Reverse;

use crate::files::Files;
use crate::{Damage, Error, Header, SaveFile, Slots, Standing, autosave, name};

/// One slot of a folder.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listed {
    /// The name to load it by.
    pub slot: String,
    /// The header of its latest save, or of the older copy that stands in for that. One slot's
    /// trouble does not keep the others from being listed.
    pub header: Result<Header, Error>,
}

/// One file of a slot.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stored {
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
        self.looking(|files| Ok(files.listed()))
    }

    /// The slot with the newest save of any kind whose checksums hold, if there is one.
    ///
    /// # Errors
    /// When a slot cannot be read, since it may be the newest, or when all are damaged.
    pub fn latest(&self) -> Result<Option<String>, Error> {
        self.looking(|files| match files.latest_intact(|_| true, crate::SaveFile::check) {
            Err(Error::NotFound) => Ok(None),
            latest => latest.map(|(slot, _)| Some(slot)),
        })
    }

    /// Every file of a slot, newest first: its latest save, its backup, the last save of each
    /// other version, rescue files, and files that were set aside.
    ///
    /// # Errors
    /// When the name is not allowed, or the folder cannot be read.
    pub fn history(&self, slot: &str) -> Result<Vec<Stored>, Error> {
        name::check_stored(slot)?;
        self.looking(|files| Ok(files.history(slot)))
    }

    /// The [`history`](Self::history) of every slot, in the order of their names. It includes
    /// slots that have nothing left to list but a rescue file.
    ///
    /// # Errors
    /// When the folder cannot be read.
    pub fn files(&self) -> Result<Vec<Stored>, Error> {
        self.looking(|files| Ok(files.slots().flat_map(|slot| files.history(slot)).collect()))
    }

    /// Opens the file that [`list`](Self::list) shows for `slot`, for its thumbnail or its JSON.
    /// Drop it before saving again: Wine and some Windows drives cannot replace an open file.
    ///
    /// # Errors
    /// Those of that slot's [`Listed::header`].
    pub fn file(&self, slot: &str) -> Result<SaveFile, Error> {
        name::check_stored(slot)?;
        self.looking(|files| Ok(files.head(slot, Ok)?.read.with_limits(self.shelf.limits)))
    }

    fn looking<T>(&self, look: impl FnOnce(&Files<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let shelf = self.in_order();
        let _turn = shelf.turn.lock();
        look(&Files::list(&*shelf.disk, shelf.limits)?)
    }
}

impl Files<'_> {
    fn history(&self, slot: &str) -> Vec<Stored> {
        let stored = self.of(slot).iter().map(|&standing| Stored {
            standing,
            file_name: standing.file_name(slot),
            header: self.open(slot, standing).map(SaveFile::into_header),
        });
        let mut history: Vec<_> = stored.collect();
        history.sort_by_key(|stored| (newest_first(&stored.header), stored.standing));
        history
    }

    fn listed(&self) -> Vec<Listed> {
        let header = |slot| {
            let head = self.head(slot, |file| Ok(file.into_header()));
            head.and_then(|head| name::check_stored(slot).map(|()| head.read))
        };
        let all = self.slots().map(|slot| Listed { slot: slot.to_owned(), header: header(slot) });
        let mut listed: Vec<_> =
            all.filter(|it| !matches!(it.header, Err(Error::NotFound))).collect();
        listed.sort_by_key(|listed| newest_first(&listed.header));
        listed
    }

    /// The slot with the newest intact state, and the damage to a save that may have been newer.
    pub(crate) fn latest_intact(
        &self,
        is_wanted: impl Fn(&Header) -> bool,
        check: fn(&crate::SaveFile) -> Result<(), Error>,
    ) -> Result<(String, Option<Damage>), Error> {
        let mut newest: Option<(u64, String)> = None;
        // Each damaged save, with the highest sequence number that it can have had.
        let mut damaged = Vec::new();
        for Listed { slot, header } in self.listed() {
            let claimed = match header {
                Ok(header) if !is_wanted(&header) => continue,
                // The header is an older copy's, and says nothing about the damaged file's.
                Ok(_) if matches!(self.open(&slot, Standing::Current), Err(Error::Damaged(_))) => {
                    u64::MAX
                }
                Ok(header) => header.sequence,
                Err(Error::Damaged(_)) => autosave::number(&slot).unwrap_or(u64::MAX),
                Err(Error::BadName(_)) => continue,
                Err(error) => return Err(error),
            };
            let is_behind = |sequence| newest.as_ref().is_some_and(|(best, _)| *best >= sequence);
            if is_behind(claimed) {
                continue;
            }
            match self.head(&slot, |file| check(&file).map(|()| file.into_header())) {
                Ok(head) => {
                    damaged.extend(head.damage.map(|damage| (claimed, damage)));
                    if !is_behind(head.read.sequence) {
                        newest = Some((head.read.sequence, slot));
                    }
                }
                Err(Error::Damaged(damage)) => damaged.push((claimed, damage)),
                Err(error) => return Err(error),
            }
        }
        let floor = newest.as_ref().map(|(sequence, _)| *sequence);
        let passed_over = damaged.iter().find(|(claimed, _)| Some(*claimed) > floor).map(|it| it.1);
        match newest {
            Some((_, slot)) => Ok((slot, passed_over)),
            None => Err(passed_over.map_or(Error::NotFound, Error::Damaged)),
        }
    }
}

fn newest_first(header: &Result<Header, Error>) -> Reverse<Option<u64>> {
    Reverse(header.as_ref().ok().map(|header| header.sequence))
}
