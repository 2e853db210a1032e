//! Loading, which never changes the folder.

use savestone_record::{Fault, Record, Rules};
use savestone_store::Part;
use savestone_store::pipeline::Loaded;

use crate::files::{Files, Head};
use crate::slots::Shelf;
use crate::{Damage, Error, Header, SaveFile, Slots, Standing, name};

/// What a load found. Tell the player when `recovered` is set: they have lost some progress.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadReport {
    /// The slot that was loaded.
    pub slot: String,
    /// The header of the file that was loaded.
    pub header: Header,
    /// Set if the save was written at an earlier version.
    pub migrated: Option<Migrated>,
    /// Set if an older copy was loaded in place of the latest save.
    pub recovered: Option<Recovered>,
}

/// The root record's steps that a load ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Migrated {
    /// The stored version.
    pub from: u32,
    /// This build's version.
    pub to: u32,
}

/// Why an older copy was loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recovered {
    /// The file that was loaded.
    pub from: Standing,
    /// What is wrong with the latest save, which is kept. `None` if it is missing, as it is when
    /// the game stopped in the middle of replacing it.
    pub damage: Option<Damage>,
}

impl std::fmt::Display for Recovered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.from {
            Standing::Backup => f.write_str("recovered the backup"),
            Standing::LastOfVersion(version) => {
                write!(f, "recovered the last save of version {version}")
            }
            _ => f.write_str("recovered an earlier save"),
        }?;
        match self.damage {
            Some(damage) => write!(f, ", since the latest save is damaged: {damage}"),
            None => f.write_str(", since the latest save was interrupted"),
        }
    }
}

impl<R> Slots<R> {
    /// Loads `slot`: checked, migrated, normalised and validated. If its latest save is damaged or
    /// was interrupted, the newest intact copy is loaded and the report says so.
    ///
    /// # Errors
    /// [`Error::NotFound`] only if nothing was ever saved here, or the slot was deleted. A save that
    /// is too new, invalid or unreadable is an error of its own, and never leads to an older copy.
    /// [`Error::NameTaken`] if the save is here under another spelling, such as `Slot` for `slot`.
    pub fn load<T: Record>(&self, slot: &str) -> Result<(T, LoadReport), Error>
    where
        R: Rules<T>,
    {
        self.in_order().load(slot, &*self.rules)
    }

    /// Loads the newest intact save of any slot, autosaves included: a "Continue" button. Slots
    /// of another kind of record, such as settings, are passed over.
    ///
    /// # Errors
    /// As [`load`](Self::load). A slot that cannot be read is an error, since it may be the newest.
    pub fn load_latest<T: Record>(&self) -> Result<(T, LoadReport), Error>
    where
        R: Rules<T>,
    {
        self.in_order().load_latest(&*self.rules)
    }

    /// Loads one file of a slot's [`history`](Self::history), and no other.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn load_from<T: Record>(
        &self,
        slot: &str,
        standing: Standing,
    ) -> Result<(T, LoadReport), Error>
    where
        R: Rules<T>,
    {
        self.load_one(slot, |_| Some(standing), |_| Ok(()))
    }

    /// Loads the state that was last refused in `slot`. `repair` runs on it first, and the result is
    /// then normalised and validated like any other.
    ///
    /// # Errors
    /// [`Error::NotFound`] if the slot has no rescue file, and otherwise as [`load`](Self::load).
    pub fn load_rescue<T: Record>(
        &self,
        slot: &str,
        repair: impl FnOnce(&mut T) -> Result<(), Fault>,
    ) -> Result<(T, LoadReport), Error>
    where
        R: Rules<T>,
    {
        let last_rescue = |stored: &[Standing]| {
            stored.iter().copied().filter(|it| matches!(it, Standing::Rescue(_))).max()
        };
        self.load_one(slot, last_rescue, repair)
    }

    /// Loads the file that `pick` chooses among the slot's, and falls back to no other.
    fn load_one<T: Record>(
        &self,
        slot: &str,
        pick: impl FnOnce(&[Standing]) -> Option<Standing>,
        repair: impl FnOnce(&mut T) -> Result<(), Fault>,
    ) -> Result<(T, LoadReport), Error>
    where
        R: Rules<T>,
    {
        name::check_stored(slot)?;
        let shelf = self.in_order();
        shelf.loading(|files| {
            let file = files.open(slot, pick(files.of(slot)).ok_or(Error::NotFound)?)?;
            Ok(reported(slot, shelf.read(file, &*self.rules, repair)?, None))
        })
    }
}

impl Shelf {
    pub(crate) fn load<T: Record>(
        &self,
        slot: &str,
        rules: &impl Rules<T>,
    ) -> Result<(T, LoadReport), Error> {
        name::check_stored(slot)?;
        self.loading(|files| {
            files.check_spelling(slot)?;
            self.load_head(files, slot, rules)
        })
    }

    pub(crate) fn load_latest<T: Record>(
        &self,
        rules: &impl Rules<T>,
    ) -> Result<(T, LoadReport), Error> {
        self.loading(|files| {
            let is_of_kind =
                |header: &Header| header.kind.as_deref().is_none_or(|it| it == T::KIND);
            let load = |check| {
                let (slot, passed_over) = files.latest_intact(is_of_kind, check)?;
                let (state, mut report) = self.load_head(files, &slot, rules)?;
                let earlier =
                    passed_over.map(|it| Recovered { from: Standing::Current, damage: Some(it) });
                report.recovered = report.recovered.or(earlier);
                Ok((state, report))
            };
            // Checksums choose the slot, so that a sound save is decompressed only once.
            let loaded = load(SaveFile::check);
            let damage = match &loaded {
                Ok((_, report)) => report.recovered.and_then(|it| it.damage),
                Err(Error::Damaged(damage)) => Some(*damage),
                Err(_) => None,
            };
            if damage != Some(Damage::Malformed(Part::Body)) {
                return loaded;
            }
            drop(loaded);
            load(SaveFile::check_fully)
        })
    }

    fn loading<T>(&self, load: impl FnOnce(&Files<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let mut play = self.turn.lock();
        let loaded = load(&Files::list(&*self.disk, self.limits)?)?;
        play.rescues.clear();
        Ok(loaded)
    }

    fn load_head<T: Record>(
        &self,
        files: &Files<'_>,
        slot: &str,
        rules: &impl Rules<T>,
    ) -> Result<(T, LoadReport), Error> {
        let Head { standing, read, damage } =
            files.head(slot, |file| self.read(file, rules, |_| Ok(())))?;
        let recovered =
            (standing != Standing::Current).then_some(Recovered { from: standing, damage });
        Ok(reported(slot, read, recovered))
    }

    fn read<T: Record>(
        &self,
        file: SaveFile,
        rules: &impl Rules<T>,
        repair: impl FnOnce(&mut T) -> Result<(), Fault>,
    ) -> Result<(Loaded<T>, Header), Error> {
        Ok((file.load_repaired(rules, repair)?, file.into_header()))
    }
}

fn reported<T: Record>(
    slot: &str,
    (loaded, header): (Loaded<T>, Header),
    recovered: Option<Recovered>,
) -> (T, LoadReport) {
    let steps = Migrated { from: loaded.stored_version, to: T::VERSION };
    let migrated = (steps.from < steps.to).then_some(steps);
    (loaded.state, LoadReport { slot: slot.to_owned(), header, migrated, recovered })
}
