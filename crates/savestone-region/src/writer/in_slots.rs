//! A world whose saved games are slots. A commit only writes files, and a save then names them.

use std::collections::BTreeMap;
use std::sync::Arc;

use savestone_disk::__private::barrier;
use savestone_record::Fault;
use savestone_slots::__private::{Target, WorldSlots};
use savestone_slots::Saved;
use savestone_store::Versions;
use savestone_store::world_file::WorldReference;

use super::draft::Draft;
use super::history::Succession;
use super::{Change, Committer, Home, Shared, Surroundings, Ticket, Work, rescue};
use crate::scan::Listing;
use crate::state::{State, raised};
use crate::stored::{FileId, Owner};
use crate::{Details, Error, Key, StoreError, View, Writer};

/// The slot that gets the rescue file of a game which has been neither loaded nor saved.
const UNNAMED_SLOT: &str = "unsaved";

pub(crate) struct InSlots {
    slots: WorldSlots,
    /// Whose files the latest commit wrote.
    writer: Option<Writer>,
    /// The slot or series that was last loaded or saved, which gets any rescue file.
    slot: String,
    /// The rescue file that is being repaired. A repair may be wrong, so it never replaces the
    /// file.
    under_repair: Option<String>,
}

impl InSlots {
    pub(crate) fn new(slots: WorldSlots, loaded: Option<&str>) -> Self {
        let slot = loaded.map_or(UNNAMED_SLOT, WorldSlots::series_or_slot).to_owned();
        Self { slots, writer: None, slot, under_repair: None }
    }

    pub(crate) fn repairing(self) -> Self {
        Self { under_repair: self.slots.rescue_of(&self.slot), ..self }
    }

    pub(super) fn end_repair(&mut self) {
        self.under_repair = None;
    }

    /// Stops using the rescue file, and leaves it in the folder. The pending changes have been
    /// discarded, so it is their only copy.
    pub(super) fn leave_rescue(&mut self) {
        self.slots.take_rescues();
        self.end_repair();
    }

    pub(super) fn look_around(&mut self) -> Result<Surroundings, StoreError> {
        let survey = self.slots.survey()?;
        self.writer = Some(survey.writer);
        let owner = Owner { writer: survey.writer, is_in_slots: true };
        Ok(Surroundings { listing: Listing::default(), owner, survey: Some(survey) })
    }

    /// Notes that the world has no more use for `files`.
    pub(super) fn release(&self, files: impl Iterator<Item = FileId>) {
        let own = files.filter(|file| Some(file.stem().writer()) == self.writer);
        self.slots.release(own.map(FileId::as_shared));
    }

    pub(super) fn collect(&self) {
        self.slots.collect();
    }

    /// Ends the game at `state`, and removes the files that it has committed and that no saved game
    /// needs.
    pub(super) fn leave(&self, state: Arc<State>) {
        self.release(state.packs().map(|file| file.reference.id));
        drop(state);
        self.collect();
    }
}

impl Shared {
    /// Commits the changes up to `ticket`, and saves the world as it then is.
    pub(crate) fn save(
        &self,
        ticket: Ticket,
        target: Target<'_>,
        details: &Details,
    ) -> Result<Saved, Error> {
        let slots = {
            let Home::InSlots(home) = &mut self.committer.lock().home else {
                return Err(Error::OpenedOtherwise("in_slots"));
            };
            home.slots.check_request(target, details)?;
            let (Target::Slot(name, _) | Target::Series(name)) = target;
            name.clone_into(&mut home.slot);
            home.slots.clone()
        };
        self.prepare(Work::Changes, ticket)?.store()?;
        let (world, versions) = self.committer.lock().durable_reference(self)?;
        let saved = slots.save(target, world, versions, details)?;
        self.set_details(details);
        Ok(saved)
    }

    pub(super) fn set_details(&self, details: &Details) {
        Arc::make_mut(&mut self.state.write()).details = Some(Arc::new(details.clone()));
    }
}

impl Committer {
    /// The files and versions that a slot records for the open generation, whose files are this
    /// writer's own. They are made durable first.
    fn durable_reference(&mut self, shared: &Shared) -> Result<(WorldReference, Versions), Error> {
        let view = shared.view();
        let owner = view.generation().ok_or(StoreError::NotFound)?.writer();
        // The world's files must be durable before the slot that names them is.
        barrier(&*view.options.disk).map_err(StoreError::unwritable)?;
        Ok(view.reference(owner))
    }

    /// Keeps `changes` in a rescue file of the game's slot, and gives that file's name.
    pub(super) fn rescue_in_slots(
        &mut self,
        shared: &Shared,
        changes: &BTreeMap<Key, Change>,
        fault: &Fault,
    ) -> Option<String> {
        let Home::InSlots(home) = &self.home else { return None };
        if home.under_repair.is_some() {
            return home.under_repair.clone();
        }
        let (slots, slot, base) = (home.slots.clone(), home.slot.clone(), shared.view());
        let json = rescue::to_json(&base.options, changes).ok()?;
        let around = self.look_around(shared).ok()?;
        if around.lacks_a_file_of(&base) {
            let draft = Draft::like(&base, Succession::Commit).ok()?;
            self.publish(shared, around, base, draft).ok()?;
        }
        let (world, versions) = self.durable_reference(shared).ok()?;
        slots.rescue(&slot, world, versions, &json, fault.clone())
    }
}

impl View {
    /// This generation in the files of `owner`, and the versions that it takes to play on from it.
    fn reference(&self, owner: Writer) -> (WorldReference, Versions) {
        let files = self.state.packs().map(|file| file.reference.id.as_shared()).collect();
        let versions = raised(self.state.manifest.versions.clone(), self.options.kinds.versions());
        (WorldReference { owner, files }, versions)
    }

    /// Copies this generation's files into the folder of `slots`, and saves it there.
    pub(crate) fn copy_into(&self, slots: &WorldSlots, target: Target<'_>) -> Result<Saved, Error> {
        self.generation().ok_or(StoreError::NotFound)?;
        let (details, (disk, ..)) = (self.details()?, slots.settings());
        slots.check_request(target, &details)?;
        let survey = slots.survey()?;
        let (world, versions) = self.reference(survey.writer);
        let versions = raised(versions, self.state.versions_of_a_copy());
        let files = world.files.clone();
        let copy = || {
            for (pack, file) in self.state.packs().zip(&files) {
                if !survey.own_files.contains(file) {
                    let (name, bytes) = (file.name(survey.writer), pack.handle.to_bytes()?);
                    let staged = savestone_disk::stage(&*disk, &name, &[&bytes]);
                    staged.and_then(|it| it.publish()).map_err(StoreError::unwritable)?;
                }
            }
            barrier(&*disk).map_err(StoreError::unwritable)?;
            slots.save(target, world, versions, &details)
        };
        Ok(copy().inspect_err(|_| {
            slots.release(files);
            slots.collect();
        })?)
    }
}
