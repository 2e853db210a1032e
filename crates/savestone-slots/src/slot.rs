//! One slot's files, and which of them holds its state.

use std::cmp::Reverse;
use std::sync::OnceLock;

use savestone_store::__private::Remains;

use crate::standing::Suffix;
use crate::store::Store;
use crate::{Damage, Error, Header, SaveFile, Standing};

/// The files of one slot, as they were listed.
pub(crate) struct Slot<'s> {
    /// The slot's name, as the file system spells it.
    pub(crate) name: String,
    pub(crate) files: Vec<StoredFile<'s>>,
    /// Whether a save has left its temporary file behind.
    pub(crate) has_temporary: bool,
}

/// One file of a slot. What is read of it is remembered.
pub(crate) struct StoredFile<'s> {
    store: &'s Store,
    pub(crate) name: String,
    pub(crate) suffix: Suffix,
    header: OnceLock<Result<Header, Error>>,
    body_check: OnceLock<Result<(), Error>>,
}

/// The file that holds a slot's state, and what was read from it.
pub(crate) struct Head<'a, T> {
    pub(crate) file: &'a StoredFile<'a>,
    pub(crate) read: T,
    /// What is wrong with the current file, if it is there and was passed over.
    pub(crate) damage: Option<Damage>,
}

impl<'s> StoredFile<'s> {
    pub(crate) fn new(store: &'s Store, name: String, suffix: Suffix) -> Self {
        Self { store, name, suffix, header: OnceLock::new(), body_check: OnceLock::new() }
    }

    pub(crate) fn open(&self) -> Result<SaveFile, Error> {
        Ok(SaveFile::on(&*self.store.disk, &self.name)?.with_limits(self.store.limits))
    }

    pub(crate) fn header(&self) -> Result<&Header, Error> {
        self.header
            .get_or_init(|| self.open().map(SaveFile::into_header))
            .as_ref()
            .map_err(Error::clone)
    }

    /// The header, once the body has been found free of all the damage that a load would find.
    pub(crate) fn intact_header(&self) -> Result<&Header, Error> {
        let header = self.header()?;
        self.body_check.get_or_init(|| self.open()?.check_fully()).clone().map(|()| header)
    }

    /// The header of a save of `kind`, or of one without a type, unless it has been found damaged.
    pub(crate) fn save_of_kind(&self, kind: Option<&str>) -> Option<&Header> {
        let is_sound = self.suffix.is_save() && self.body_check.get().is_none_or(Result::is_ok);
        is_sound.then(|| self.header().ok())?.filter(|header| is_of_kind(header, kind))
    }

    pub(crate) fn remains(&self) -> Result<Remains, Error> {
        Remains::of(&*self.store.disk, &self.name)
    }

    pub(crate) fn len(&self) -> Option<u64> {
        self.store.disk.open(&self.name).ok().map(|file| file.len())
    }
}

/// Whether the save is good enough to keep as a backup. One that has lost its header still loads,
/// but is not.
pub(crate) fn is_sound(header: &Header) -> bool {
    matches!(header.damage, None | Some(Damage::Healed))
}

/// Whether the save is of `kind`. One that was imported without a type passes for any kind.
pub(crate) fn is_of_kind(header: &Header, kind: Option<&str>) -> bool {
    header.kind.is_none() || header.kind.as_deref() == kind
}

impl<'s> Slot<'s> {
    pub(crate) fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), files: Vec::new(), has_temporary: false }
    }

    pub(crate) fn file(&self, suffix: Suffix) -> Option<&StoredFile<'s>> {
        self.files.iter().find(|file| file.suffix == suffix)
    }

    pub(crate) fn current(&self) -> Option<&StoredFile<'s>> {
        self.file(Suffix::Current)
    }

    pub(crate) fn fallbacks(&self) -> impl Iterator<Item = &StoredFile<'s>> {
        self.files.iter().filter(|file| file.suffix.is_fallback())
    }

    pub(crate) fn standing(&self, file: &StoredFile<'_>) -> Standing {
        match file.suffix {
            Suffix::Current => Standing::Current,
            Suffix::Backup => Standing::Backup,
            Suffix::Earlier { version, id } => {
                let is_later = |other: &StoredFile<'_>| match other.suffix {
                    Suffix::Earlier { version: its, id: other } => its == version && other > id,
                    // A save in format 1 has no id in its name, so `LastOfVersion` is the only
                    // standing that it can have.
                    suffix => suffix == Suffix::Format1 { version },
                };
                let current = self.current().and_then(|it| it.header().ok()?.version);
                match current == Some(version) || self.files.iter().any(is_later) {
                    true => Standing::Earlier(id),
                    false => Standing::LastOfVersion(version),
                }
            }
            Suffix::BackupCopy(number) => match file.header() {
                Ok(header) => Standing::Earlier(header.lineage.id),
                Err(_) => Standing::SetAside(number),
            },
            Suffix::Format1 { version } => Standing::LastOfVersion(version),
            Suffix::Replaced(id) => Standing::Replaced(id),
            Suffix::Rescue(number) => Standing::Rescue(number),
            Suffix::SetAside(number) => Standing::SetAside(number),
        }
    }

    /// The file with this standing. One that was `Earlier` is found even if it is `LastOfVersion`
    /// now.
    pub(crate) fn find(&self, standing: Standing) -> Result<&StoredFile<'s>, Error> {
        let is_meant = |file: &&StoredFile<'_>| {
            matches!(file.suffix, Suffix::Earlier { id, .. } if standing == Standing::Earlier(id))
                || self.standing(file) == standing
        };
        self.files.iter().find(is_meant).ok_or(Error::NotFound)
    }

    /// Whether the slot has a state to load. A history alone does not count, since it means that
    /// the player or a cloud drive has deleted or renamed the save.
    pub(crate) fn exists(&self) -> Result<bool, Error> {
        if self.files.iter().any(|it| matches!(it.suffix, Suffix::Current | Suffix::Replaced(_))) {
            return Ok(true);
        }
        // Savestone 0.1.0 moved a save straight into the history before it published the next.
        let mut newest: Option<(&Header, Suffix)> = None;
        for file in self.fallbacks() {
            match file.header() {
                Ok(header) if newest.is_none_or(|(it, _)| it.sequence < header.sequence) => {
                    newest = Some((header, file.suffix));
                }
                Err(error) if error.is_out_of_reach() => return Err(error),
                _ => {}
            }
        }
        Ok(newest.is_some_and(|(header, suffix)| {
            header.lineage.is_format_1() && (suffix == Suffix::Backup || self.has_temporary)
        }))
    }

    /// Whether this is only some other program's file whose name ends in `.sav`.
    pub(crate) fn is_foreign(&self) -> bool {
        matches!(&self.files[..], [only] if only.suffix == Suffix::Current
            && matches!(only.header(), Err(Error::Damaged(_)))
            && crate::name::of_autosave(&self.name).is_none()
            && matches!(only.remains(), Ok(Remains::Foreign)))
    }

    /// Runs `read` on the current file or, if that is damaged or its save was interrupted, on the
    /// newest older copy that is intact. Only damage leads to an older copy: any other error ends
    /// the search.
    pub(crate) fn head<'a, T>(
        &'a self,
        mut read: impl FnMut(&'a StoredFile<'a>) -> Result<T, Error>,
    ) -> Result<Head<'a, T>, Error> {
        let damage = match self.current().map(|file| (file, read(file))) {
            Some((file, Ok(read))) => return Ok(Head { file, read, damage: None }),
            Some((_, Err(Error::Damaged(damage)))) => Some(damage),
            Some((_, Err(error))) => return Err(error),
            None if self.exists()? => None,
            None => return Err(Error::NotFound),
        };
        let mut first_damage = damage;
        let mut pass_over = |error| match error {
            Error::Damaged(found) => Ok(_ = first_damage.get_or_insert(found)),
            error => Err(error),
        };
        let mut copies = Vec::new();
        for file in self.fallbacks() {
            match file.header() {
                Ok(header) => copies.push((header.lineage.id, file)),
                Err(error) => pass_over(error)?,
            }
        }
        // The file that was being replaced comes first even if it was an old copy, pasted in.
        let was_current =
            |file: &StoredFile<'_>| damage.is_none() && matches!(file.suffix, Suffix::Replaced(_));
        copies.sort_by_key(|&(id, file)| Reverse((was_current(file), id)));
        for (_, file) in copies {
            match read(file) {
                Ok(read) => return Ok(Head { file, read, damage }),
                // This older copy is a world whose writer has since removed its files.
                Err(Error::Missing { .. }) if damage.is_some() => {}
                Err(error) => pass_over(error)?,
            }
        }
        Err(first_damage.map_or(Error::NotFound, Error::Damaged))
    }
}
