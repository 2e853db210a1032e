//! Loading, which never changes the folder.

use savestone_record::{Fault, Record, Rules};
use savestone_store::lineage::Ancestry;
use savestone_store::pipeline;

use crate::latest::Latest;
use crate::slot::{Head, Slot, StoredFile, is_of_kind};
use crate::standing::Suffix;
use crate::store::{RunningGame, Store};
use crate::{Error, Fork, Header, SaveFile, Slots, Standing};

/// What a load found. Tell the player when `recovered` is set, or there are `forks`.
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
    /// Progress that this save does not include, newest first. Each is reported until the player
    /// has played on and saved.
    pub forks: Vec<Fork>,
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
pub type Recovered = savestone_store::Recovered<Standing>;

/// Which save to read.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// The newest of any slot.
    Latest,
    /// The state of this slot.
    Slot(&'a str),
    /// This file of this slot.
    File(&'a str, Standing),
    /// The state that was last refused in this slot.
    LastRescue(&'a str),
}

/// A save that has passed its checksums, and has not been decoded.
pub(crate) struct Found<Body> {
    pub(crate) body: Body,
    pub(crate) file_name: String,
    pub(crate) report: LoadReport,
    pub(crate) ancestry: Ancestry,
}

impl<R> Slots<R> {
    /// Loads `slot`: checked, migrated, normalised and validated. If its latest save is damaged or
    /// was interrupted, the newest intact copy is loaded and the report says so.
    ///
    /// The saves of `T` that come next belong to this save's playthrough. After a failed load they
    /// start another, and so push out nothing that a later build might load.
    ///
    /// # Errors
    /// [`Error::NotFound`] only if nothing was ever saved here, or the slot was deleted. A save
    /// that is too new, invalid or unreadable is an error of its own, and never leads to an older
    /// copy. [`Error::NameTaken`] if the save is here under another spelling, such as `Slot` for
    /// `slot`.
    pub fn load<T: Record>(&self, slot: &str) -> Result<(T, LoadReport), Error>
    where
        R: Rules<T>,
    {
        self.in_order().load(Source::Slot(slot), &*self.rules, |_| Ok(()))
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
        self.in_order().load(Source::Latest, &*self.rules, |_| Ok(()))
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
        self.in_order().load(Source::File(slot, standing), &*self.rules, |_| Ok(()))
    }

    /// Loads the state that was last refused in `slot`. `repair` runs on it first, and the result
    /// is then normalised and validated like any other.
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
        self.in_order().load(Source::LastRescue(slot), &*self.rules, repair)
    }

    /// Reads `slot` as [`load`](Self::load) does, for a preview or a comparison. The running game
    /// stays in its own playthrough, whether or not this succeeds.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn peek<T: Record>(&self, slot: &str) -> Result<(T, LoadReport), Error>
    where
        R: Rules<T>,
    {
        let read = self.in_order().read(Source::Slot(slot), &*self.rules, |_| Ok(()));
        read.map(|(state, report, _)| (state, report))
    }
}

impl Store {
    pub(crate) fn load<T: Record>(
        &self,
        source: Source<'_>,
        rules: &impl Rules<T>,
        repair: impl FnOnce(&mut T) -> Result<(), Fault>,
    ) -> Result<(T, LoadReport), Error> {
        // The running game is forgotten first, so that a load which panics also starts another
        // playthrough.
        self.games.lock().remove(T::KIND);
        let (state, report, ancestry) = self.read(source, rules, repair)?;
        self.games.lock().insert(T::KIND, RunningGame { ancestry, ..RunningGame::default() });
        Ok((state, report))
    }

    /// Finds and decodes a save. The game's own code runs only once other threads may use the
    /// folder again.
    fn read<T: Record>(
        &self,
        source: Source<'_>,
        rules: &impl Rules<T>,
        repair: impl FnOnce(&mut T) -> Result<(), Fault>,
    ) -> Result<(T, LoadReport, Ancestry), Error> {
        let Found { body: payload, mut report, ancestry, .. } =
            self.find(source, T::KIND, SaveFile::into_payload_for::<T>)?;
        let decoded = pipeline::load_repaired(self.limits.codec(), &payload, rules, repair)?;
        let steps = Migrated { from: decoded.stored_version, to: T::VERSION };
        report.migrated = (steps.from < steps.to).then_some(steps);
        Ok((decoded.state, report, ancestry))
    }

    /// Finds the save of `kind` that `source` means. `read` gets its body from each file that is
    /// tried, and only its damage leads to another.
    pub(crate) fn find<Body>(
        &self,
        source: Source<'_>,
        kind: &str,
        read: impl Fn(SaveFile) -> Result<(Header, Body), Error>,
    ) -> Result<Found<Body>, Error> {
        if let Source::Slot(slot) | Source::File(slot, _) | Source::LastRescue(slot) = source {
            self.check_name(slot)?;
        }
        let read = |file: &StoredFile<'_>| read(file.open()?);
        self.reading(|listing| {
            let named = |name| listing.spelt(name).ok_or(Error::NotFound);
            let only = |file| read(file).map(|read| Head { file, read, damage: None });
            let (slot, head, recovered) = match source {
                Source::Latest => {
                    let Latest { slot, head, passed_over } =
                        listing.latest(|it| is_wanted(it, kind), read)?;
                    let earlier = passed_over.map(|it| Recovered::new(Standing::Current, Some(it)));
                    let recovered = recovery(slot, &head).or(earlier);
                    (slot, head, recovered)
                }
                Source::Slot(name) => {
                    let slot = listing.slot(name)?.ok_or(Error::NotFound)?;
                    let head = slot.head(read)?;
                    let recovered = recovery(slot, &head);
                    (slot, head, recovered)
                }
                Source::File(name, standing) => {
                    (named(name)?, only(named(name)?.find(standing)?)?, None)
                }
                Source::LastRescue(name) => (named(name)?, only(last_rescue(named(name)?)?)?, None),
            };
            let (header, body) = head.read;
            let (forks, ancestry) = listing.continuing(slot, &header, kind);
            let report = LoadReport {
                slot: listing.name_of(slot),
                header,
                migrated: None,
                recovered,
                forks,
            };
            Ok(Found { body, file_name: head.file.name.clone(), report, ancestry })
        })
    }
}

/// Whether the save can be loaded as a `kind`. One that was imported without a type passes for any
/// kind of document, but never for a world.
fn is_wanted(header: &Header, kind: &str) -> bool {
    is_of_kind(header, Some(kind)) && (header.world.is_some() || kind != crate::world_slots::KIND)
}

fn recovery<T>(slot: &Slot<'_>, head: &Head<'_, T>) -> Option<Recovered> {
    head.file.suffix.is_fallback().then(|| Recovered::new(slot.standing(head.file), head.damage))
}

/// The slot's newest rescue file. A damaged one is chosen only if there is no other. One that
/// cannot be read now may be the newest, so it is chosen, and the load gives its error.
fn last_rescue<'a>(slot: &'a Slot<'a>) -> Result<&'a StoredFile<'a>, Error> {
    let rescues = slot.files.iter().filter(|file| matches!(file.suffix, Suffix::Rescue(_)));
    let by_age = |file: &&StoredFile<'_>| match file.header() {
        Ok(header) => (1, Some(header.lineage.id)),
        Err(Error::Damaged(_)) => (0, None),
        Err(_) => (2, None),
    };
    rescues.max_by_key(by_age).ok_or(Error::NotFound)
}
