//! The files of a slot, and which of them holds its state.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use savestone_disk::Disk;

use crate::{Damage, Error, Limits, SaveFile, name};

/// What a file is to its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Standing {
    /// `name.sav`: the latest save.
    Current,
    /// `name.sav.bak`: the valid save before it.
    Backup,
    /// `name.sav.v3`: the last save at a root version that the slot has since left.
    LastOfVersion(u32),
    /// `name.sav.rescue-1`: a state that was refused. They are numbered as they come.
    Rescue(u32),
    /// `name.sav.aside-1`: a damaged or foreign file that a save would otherwise have replaced, or
    /// the save from which the player went back to the backup.
    SetAside(u32),
}

impl Standing {
    pub(crate) fn file_name(self, slot: &str) -> String {
        match self {
            Self::Current => format!("{slot}.sav"),
            Self::Backup => format!("{slot}.sav.bak"),
            Self::LastOfVersion(version) => format!("{slot}.sav.v{version}"),
            Self::Rescue(number) => format!("{slot}.sav.rescue-{number}"),
            Self::SetAside(number) => format!("{slot}.sav.aside-{number}"),
        }
    }

    /// The inverse of [`Self::file_name`]. Any other file is not ours.
    fn parse(file_name: &str) -> Option<(&str, Self)> {
        let (slot, suffix) = file_name.rsplit_once(".sav")?;
        let numbered = |prefix| {
            let digits: &str = suffix.strip_prefix(prefix)?;
            digits.parse().ok().filter(|number: &u32| number.to_string() == digits)
        };
        let standing = match suffix {
            "" => Self::Current,
            ".bak" => Self::Backup,
            _ => (numbered(".v").map(Self::LastOfVersion))
                .or(numbered(".rescue-").map(Self::Rescue))
                .or(numbered(".aside-").map(Self::SetAside))?,
        };
        // Such as the `._name.sav` in which macOS keeps a file's attributes.
        (!slot.is_empty() && !slot.starts_with('.')).then_some((slot, standing))
    }

    /// Whether the file stands in when the current one is damaged or missing.
    pub fn is_fallback(self) -> bool {
        matches!(self, Self::Backup | Self::LastOfVersion(_))
    }
}

/// The slots' files in a folder, by name alone.
pub(crate) struct Files<'d> {
    pub(crate) disk: &'d dyn Disk,
    limits: Limits,
    slots: BTreeMap<String, Vec<Standing>>,
    pub(crate) temporaries: Vec<String>,
    /// Everything else, such as subfolders, dangling links and other programs' files.
    foreign: Vec<String>,
}

/// The file that holds a slot's state, and what was read from it.
pub(crate) struct Head<T> {
    pub(crate) standing: Standing,
    pub(crate) read: T,
    /// What is wrong with the current file, if it is there and was passed over.
    pub(crate) damage: Option<Damage>,
}

impl<'d> Files<'d> {
    pub(crate) fn list(disk: &'d dyn Disk, limits: Limits) -> Result<Self, Error> {
        let mut files = Self {
            disk,
            limits,
            slots: BTreeMap::new(),
            temporaries: Vec::new(),
            foreign: Vec::new(),
        };
        for entry in disk.list().map_err(Error::Unreadable)? {
            let Some(name) = entry.name.to_str() else { continue };
            if let Some((slot, standing)) = Standing::parse(name).filter(|_| entry.is_file) {
                files.slots.entry(slot.to_owned()).or_default().push(standing);
            } else if savestone_disk::is_temporary(name) {
                files.temporaries.push(name.to_owned());
            } else {
                files.foreign.push(name.to_owned());
            }
        }
        Ok(files)
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = &str> {
        self.slots.keys().map(String::as_str)
    }

    pub(crate) fn of(&self, slot: &str) -> &[Standing] {
        self.slots.get(slot).map_or(&[], Vec::as_slice)
    }

    /// Refuses a slot whose files some file system would confuse with others that are here.
    pub(crate) fn check_spelling(&self, slot: &str) -> Result<(), Error> {
        let has_current = |slot: &str| self.of(slot).contains(&Standing::Current);
        if has_current(slot) {
            return Ok(());
        }
        let current = Standing::Current.file_name(slot);
        let foreign =
            self.foreign.iter().map(String::as_str).filter(|it| name::collide(it, &current));
        let alike = self.alike(slot).filter(|other| self.of(slot).is_empty() || has_current(other));
        match alike.chain(foreign).next() {
            Some(other) => Err(Error::NameTaken { existing: other.to_owned() }),
            None => Ok(()),
        }
    }

    /// The slots that some file system takes for `slot`, itself included.
    pub(crate) fn alike(&self, slot: &str) -> impl Iterator<Item = &str> {
        self.slots().filter(move |other| name::collide(other, slot))
    }

    pub(crate) fn open(&self, slot: &str, standing: Standing) -> Result<SaveFile, Error> {
        Ok(SaveFile::on(self.disk, &standing.file_name(slot))?.with_limits(self.limits))
    }

    /// The files of a numbered kind that `slot` could have next, after the highest that it has.
    pub(crate) fn unused(
        &self,
        slot: &str,
        numbered: fn(u32) -> Standing,
    ) -> impl Iterator<Item = Standing> {
        let taken: Vec<_> = self.alike(slot).flat_map(|other| self.of(other)).copied().collect();
        let highest = taken.iter().filter_map(|&standing| match standing {
            Standing::Rescue(n) | Standing::SetAside(n) if numbered(n) == standing => Some(n),
            _ => None,
        });
        let first = highest.max().unwrap_or(0).wrapping_add(1);
        (first..=u32::MAX).chain(0..first).map(numbered).filter(move |it| !taken.contains(it))
    }

    /// Runs `read` on the current file or, if that is damaged or missing, on the newest older copy
    /// that is not. Only damage leads to an older copy: any other error ends the search.
    pub(crate) fn head<T>(
        &self,
        slot: &str,
        mut read: impl FnMut(SaveFile) -> Result<T, Error>,
    ) -> Result<Head<T>, Error> {
        let mut damage = None;
        if self.of(slot).contains(&Standing::Current) {
            match self.open(slot, Standing::Current).and_then(&mut read) {
                Ok(read) => return Ok(Head { standing: Standing::Current, read, damage }),
                Err(Error::Damaged(found)) => damage = Some(found),
                // Another process is between its two renames.
                Err(Error::NotFound) => {
                    return Self::list(self.disk, self.limits)?.fall_back(slot, None, read);
                }
                Err(error) => return Err(error),
            }
        }
        self.fall_back(slot, damage, read)
    }

    fn fall_back<T>(
        &self,
        slot: &str,
        damage: Option<Damage>,
        mut read: impl FnMut(SaveFile) -> Result<T, Error>,
    ) -> Result<Head<T>, Error> {
        let mut first_damage = damage;
        let mut pass_over = |error| match error {
            Error::Damaged(found) => Ok(_ = first_damage.get_or_insert(found)),
            error => Err(error),
        };
        let mut copies = Vec::new();
        for &standing in self.of(slot).iter().filter(|standing| standing.is_fallback()) {
            match self.open(slot, standing) {
                Ok(file) => copies.push((standing, file)),
                Err(error) => pass_over(error)?,
            }
        }
        copies.sort_by_key(|(_, file)| Reverse(file.header().sequence));
        for (standing, file) in copies {
            match read(file) {
                Ok(read) => return Ok(Head { standing, read, damage }),
                Err(error) => pass_over(error)?,
            }
        }
        Err(first_damage.map_or(Error::NotFound, Error::Damaged))
    }

    /// [`Self::head`], as a load would find it.
    pub(crate) fn intact_head(&self, slot: &str) -> Result<Head<crate::Header>, Error> {
        self.head(slot, |file| file.check_fully().map(|()| file.into_header()))
    }
}
