//! Saving: the new file is durable and proved loadable before any stored one moves.

use savestone_record::{Fault, Record, Rules};
use savestone_store::__private::{LateFailure, parallel};
use savestone_store::pack::FullLabel;
use savestone_store::world_file::WorldReference;
use savestone_store::{Document, Payload, Versions, pipeline};

use crate::replace::{Destination, Plan, Replacing};
use crate::slot::Slot;
use crate::standing::{Suffix, made_up_number};
use crate::store::Store;
use crate::writing::Writing;
use crate::{Details, Error, Playthrough, Role, Slots, last_stamp, name};

/// A save that is durable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saved {
    /// The slot. For an autosave it is a new one, unless nothing had to be written.
    pub slot: String,
    /// Its place among the saves of the folder: see [`Header::sequence`](crate::Header::sequence).
    pub sequence: u64,
    /// The game that it belongs to.
    pub playthrough: Playthrough,
}

/// Where a state is to be saved.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// In this slot.
    Slot(&'a str, Replacing),
    /// As the next autosave of this series.
    Series(&'a str),
}

/// A state that is ready to be stored.
pub(crate) struct Content<'a> {
    pub(crate) kind: &'static str,
    pub(crate) versions: Versions,
    pub(crate) payload: &'a Payload,
    pub(crate) world: Option<WorldReference>,
}

impl<R> Slots<R> {
    /// Saves `state` in `slot`. When this returns `Ok`, the save survives a power cut and will
    /// load. The slot's previous save becomes its backup. Saves that this one does not follow, such
    /// as another playthrough's, stay in the slot's [`history`](Self::history).
    ///
    /// A browser cannot wait for its storage, so there `Ok` means that the save is on its way.
    /// [`flush_async`](Self::flush_async) tells when it has arrived. If it fails instead, it is
    /// undone, and [`take_failure`](Self::take_failure) or the next save says so.
    ///
    /// A name is 1 to 100 bytes in any script. One that some system would refuse or misread, such
    /// as `a/b`, `CON` or `x.`, is refused on all of them.
    ///
    /// # Errors
    /// Any [`Error`] but `NotDurable` leaves the slot as it was. Those to plan for:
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

    /// [`save_with`](Self::save_with), only if the slot has no save yet, as for a name that the
    /// player has just typed.
    ///
    /// # Errors
    /// [`Error::NameTaken`] if it has one, even a damaged one. Otherwise as [`save`](Self::save).
    pub fn create<T: Record>(
        &self,
        slot: &str,
        state: &T,
        details: &Details,
    ) -> Result<Saved, Error>
    where
        R: Rules<T>,
    {
        self.in_order().save(Target::Slot(slot, Replacing::Nothing), state, details, &*self.rules)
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

    /// Starts another playthrough of `T`, so that the saves which come next push out none of the
    /// earlier ones. Call it when the player chooses "New game". A launch and a failed load start
    /// one too, and a load takes over that of the save.
    pub fn new_game<T: Record>(&self) {
        self.in_order().games.lock().remove(T::KIND);
    }
}

impl Store {
    pub(crate) fn save<T: Record>(
        &self,
        target: Target<'_>,
        state: &T,
        details: &Details,
        rules: &impl Rules<T>,
    ) -> Result<Saved, Error> {
        self.check_request(target, details)?;
        let codec = self.limits.codec();
        let payload = Payload::encode(codec, self.spelling, state)
            .map_err(|fault| Error::Refused { fault, rescue: None })?;
        self.limits.check_save_bytes(payload.bytes().len() as u64)?;
        let root = (T::KIND.to_owned(), T::VERSION);
        let versions = rules.part_versions(state).into_iter().chain([root]).collect();
        let prove = || pipeline::prove(codec, state, &payload, rules);
        let early_proof = parallel::is_in_the_games_pool().then(prove);
        let content = Content { kind: T::KIND, versions, payload: &payload, world: None };
        let saved = self.writing(|writing| {
            writing.save(target, content, details, || early_proof.unwrap_or_else(prove))
        })?;
        self.memory.get::<LateFailure>().report().map(|()| saved)
    }

    pub(crate) fn check_request(&self, target: Target<'_>, details: &Details) -> Result<(), Error> {
        match target {
            Target::Slot(slot, _) => self.check_name(slot),
            Target::Series(series) => name::check(series),
        }?;
        self.limits.check_details(details)
    }
}

impl Writing<'_> {
    /// Stores `content` as the running game's next save, unless `prove` finds a fault in it.
    pub(crate) fn save(
        &mut self,
        target: Target<'_>,
        content: Content<'_>,
        details: &Details,
        prove: impl FnOnce() -> Result<(), Fault>,
    ) -> Result<Saved, Error> {
        let (store, Content { kind: root, versions, payload, world }) = (self.store, content);
        let ancestry = store.games.lock().entry(root).or_default().ancestry.clone();
        self.check_not_overtaken(&ancestry)?;
        let lineage = self.next_lineage(&ancestry)?;
        let listing = &self.listing;
        let (role, slot, stored) = match target {
            Target::Slot(slot, _) => (Role::Save, slot.to_owned(), listing.slot(slot)?),
            Target::Series(series) => {
                (Role::Autosave, name::for_autosave(series, lineage.id), None)
            }
        };
        let (kind, build) = (Some(root.to_owned()), store.build.to_string());
        let damage_seen = listing.damage_fingerprints();
        let mut label =
            FullLabel { role, lineage, kind, versions, build, slot, damage_seen, world };
        let empty = Slot::empty(&label.slot);
        let stored = stored.unwrap_or(&empty);
        let destination = Destination::of(store, &stored.name)?;

        let unchanged = match target {
            Target::Series(series) => {
                listing.unchanged_autosave(series, &ancestry, &label, payload)
            }
            Target::Slot(..) => None,
        };
        if let Some(last) = &unchanged {
            if last.shows(details) {
                // That autosave may be in place without being durable yet.
                return store.disk.sync().map(|()| last.saved()).map_err(Error::not_durable);
            }
            // The state has not changed, so the depth stays. Otherwise an idle game would in time
            // overtake the playthrough's deepest save.
            label.lineage.depth = last.lineage.depth;
        }
        let plan = || match target {
            Target::Slot(_, replacing) => Plan::for_slot(store, listing, stored, &label, replacing),
            Target::Series(series) => Ok(Plan::removing(match &unchanged {
                Some(last) => vec![last.file_name.clone()],
                None => listing.pushed_out(store, series, &label),
            })),
        };
        // Proving runs the game's code, so it stays on this thread. Meanwhile another thread writes
        // the new file, and makes the plan, which reads the stored files, while the disk is busy.
        let work = payload.work_bytes();
        let prepare = || {
            let document = Document::of(payload)?;
            let stage = || destination.stage(&document, &label, details);
            let (staged, plan) = parallel::join(work, stage, plan);
            Ok::<_, Error>((plan?, staged?))
        };
        let (proof, prepared) = parallel::join(work, prove, prepare);
        if let Err(fault) = proof {
            drop(prepared);
            let (Target::Slot(name, _) | Target::Series(name)) = target;
            return Err(self.refuse(root, name, fault, label, details, payload));
        }
        let (plan, staged) = prepared?;
        let published = plan.carry_out(&destination, staged);
        if let Ok(()) | Err(Error::NotDurable(_)) = published {
            let mut next = ancestry;
            next.advance(&label.lineage);
            if unchanged.is_some_and(|last| label.lineage.loaded_from == Some(last.lineage.id)) {
                // The state that this play was loaded from is now in the new file.
                next = next.loaded_from(label.lineage.id);
            }
            store.games.lock().entry(root).or_default().ancestry = next;
            last_stamp::write(&*store.disk, label.lineage.id);
        }
        published.map(|()| Saved::of(label))
    }

    /// Keeps a refused state in a rescue file, outside the rotation, and gives the error to return.
    fn refuse(
        &self,
        kind: &'static str,
        slot: &str,
        fault: Fault,
        label: FullLabel,
        details: &Details,
        payload: &Payload,
    ) -> Error {
        let (disk, mut games) = (&*self.store.disk, self.store.games.lock());
        let rescues = &mut games.entry(kind).or_default().rescues;
        let new_name = || Suffix::Rescue(made_up_number(label.lineage.id, slot)).file_name(slot);
        let name = rescues.get(slot).cloned().unwrap_or_else(new_name);
        let label = FullLabel { role: Role::Rescue, ..label };
        let write = || {
            let staged = Document::of(payload).ok()?.stage(disk, &name, &label, details).ok()?;
            staged.publish().and_then(|()| disk.sync()).ok()
        };
        let rescue = write().map(|()| name);
        rescues.extend(rescue.clone().map(|name| (slot.to_owned(), name)));
        Error::Refused { fault, rescue }
    }
}

impl Saved {
    pub(crate) fn of(label: FullLabel) -> Self {
        let FullLabel { slot, lineage, .. } = label;
        Self { slot, sequence: lineage.id.stamp, playthrough: lineage.playthrough }
    }
}
