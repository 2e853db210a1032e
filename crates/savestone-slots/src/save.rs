//! Saving: the new file is durable and proved loadable before any stored one moves.

use savestone_record::{Fault, Record, Rules};
use savestone_store::pack::Label;
use savestone_store::{Document, parallel, pipeline};

use crate::change::{Change, Replacing, judge};
use crate::slots::Shelf;
use crate::{Details, Error, Header, Role, Slots};

/// A save that is durable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The slot, which for an autosave is a new one.
    pub slot: String,
    /// Its place among the saves of the folder.
    pub sequence: u64,
}

/// Where a state is to be saved.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Slot(&'a str, Replacing),
    Series(&'a str),
}

impl<R> Slots<R> {
    /// Saves `state` in `slot`. When this returns `Ok`, the save survives a power cut and will
    /// load. The slot's previous save becomes its backup.
    ///
    /// A name is 1 to 100 bytes in any script. One that some system would refuse or misread, such
    /// as `a/b`, `CON` or `x.`, is refused on all of them.
    ///
    /// # Errors
    /// Any [`Error`] but `NotDurable` leaves the slot's state as it was. Those to plan for:
    /// - [`Error::Unwritable`]: the disk is full or failing.
    /// - [`Error::Refused`]: the state breaks the rules, or would not load. It is kept in a rescue
    ///   file, for [`load_rescue`](Self::load_rescue).
    /// - [`Error::TooNew`]: a later build saved here. Ask the player, then
    ///   [`overwrite`](Self::overwrite).
    pub fn save<T: Record>(&self, slot: &str, state: &T) -> Result<Saved, Error>
    where
        R: Rules<T>,
    {
        self.save_with(slot, state, &Details::default())
    }

    /// [`save`](Self::save), with a title, summary or thumbnail for the load menu.
    ///
    /// # Errors
    /// As [`save`](Self::save).
    pub fn save_with<T: Record>(
        &self,
        slot: &str,
        state: &T,
        details: &Details,
    ) -> Result<Saved, Error>
    where
        R: Rules<T>,
    {
        self.in_order().save(
            Target::Slot(slot, Replacing::Understood),
            state,
            details,
            &*self.rules,
        )
    }

    /// [`save_with`](Self::save_with), even over a save from a later build or of another kind.
    /// That save stays in the slot's [`history`](Self::history).
    ///
    /// # Errors
    /// As [`save`](Self::save).
    pub fn overwrite<T: Record>(
        &self,
        slot: &str,
        state: &T,
        details: &Details,
    ) -> Result<Saved, Error>
    where
        R: Rules<T>,
    {
        self.in_order().save(Target::Slot(slot, Replacing::Anything), state, details, &*self.rules)
    }
}

impl Shelf {
    pub(crate) fn save<T: Record>(
        &self,
        target: Target<'_>,
        state: &T,
        details: &Details,
        rules: &impl Rules<T>,
    ) -> Result<Saved, Error> {
        let (Target::Slot(name, _) | Target::Series(name)) = target;
        crate::name::check(name)?;
        self.limits.admit_details(details)?;
        let codec = self.limits.codec();
        let json = codec.encode(state).map_err(|fault| Error::Refused { fault, rescue: None })?;
        self.limits.admit_save(json.len() as u64)?;

        let mut change = match target {
            Target::Slot(slot, _) => Change::begin(self, slot),
            Target::Series(_) => Change::of_folder(self),
        }?;
        let sequence = change.next_sequence(name);
        let (slot, role, replacing) = match target {
            Target::Slot(slot, replacing) => (slot.to_owned(), Role::Save, replacing),
            Target::Series(series) => {
                (change.autosave_slot(series, sequence)?, Role::Autosave, Replacing::Nothing)
            }
        };
        let (kind, version) = (Some(T::KIND), Some(T::VERSION));
        let label = Label { role, sequence, kind, version, build: &self.build };

        // The proof stays on this thread, where the game's types expect to be. Stored files are
        // decompressed beside it, where that costs no time.
        let files = &change.files;
        let judge = |stored: &Header| judge(stored, &label, details, self.check_parts);
        let pushed_out = || match target {
            Target::Series(series) => files.pushed_out(series, judge, self.autosaves_kept),
            Target::Slot(..) => Vec::new(),
        };
        let (proof, (prepared, pushed_out)) = parallel::join(
            json.len(),
            || pipeline::prove(codec, state, &json, rules),
            || {
                (
                    files.prepare(&slot, &label, details, &json, replacing, self.check_parts),
                    pushed_out(),
                )
            },
        );
        if let Err(fault) = proof {
            drop(prepared);
            return Err(change.refuse(name, fault, &label, details, &json));
        }
        change.publish(&slot, prepared?)?;
        for name in pushed_out {
            // The save has succeeded. What cannot be removed now is tried again next time, and so
            // is a removal that a power cut undoes.
            files.disk.remove(&name).ok();
        }
        Ok(Saved { slot, sequence })
    }
}

impl Change<'_> {
    /// Keeps a refused state in a rescue file, outside the rotation, and gives the error to return.
    fn refuse(
        &mut self,
        slot: &str,
        fault: Fault,
        label: &Label<'_>,
        details: &Details,
        json: &str,
    ) -> Error {
        let disk = self.files.disk;
        let earlier = self.play.rescues.get(slot).copied();
        let standing = earlier.or_else(|| self.files.unused(slot, crate::Standing::Rescue).next());
        let rescue = standing.and_then(|standing| {
            let (name, label) = (standing.file_name(slot), Label { role: Role::Rescue, ..*label });
            let staged = Document::compress(json).ok()?.stage(disk, &name, &label, details).ok()?;
            staged.publish().and_then(|()| disk.sync()).ok()?;
            self.play.rescues.insert(slot.to_owned(), standing);
            Some(name)
        });
        Error::Refused { fault, rescue }
    }
}
