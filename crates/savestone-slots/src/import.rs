//! Plain JSON into a slot: a shipped game's old saves, and tools that have no Rust type at hand.

use std::fs;
use std::path::Path;

use savestone_disk::Folder;
use savestone_record::{Fault, FaultKind, Record, Rules, stored_version};
use savestone_store::__private::json_text;
use savestone_store::lineage::Ancestry;
use savestone_store::pack::FullLabel;
use savestone_store::{Document, Payload, pipeline};

use crate::replace::{Destination, Plan, Replacing};
use crate::slot::{Slot, StoredFile};
use crate::writing::Writing;
use crate::{
    Details, Error, Header, Limits, Role, SaveFile, Saved, Slots, Standing, last_stamp, name,
};

impl<R> Slots<R> {
    /// Takes the plain JSON save at `path` into the new slot `slot`, and returns its state. The
    /// original is kept. Having no tags, each record in it is at version 1, and steps up from
    /// there. It starts a playthrough, as [`new_game`](Self::new_game) does.
    ///
    /// `tidy` gets the text first, to remove fields that the game stopped using long ago, since an
    /// unknown field is refused. Pass `Ok` if there are none, or use `savestone_migrate::tidy`.
    ///
    /// # Errors
    /// [`Error::NameTaken`] if the slot has a save, even a damaged one, so adopting at every start
    /// undoes no progress. Only after the slot is deleted is the original adopted again.
    /// [`Error::NotFound`] if there is no such file. Otherwise those of a load, and then of a save.
    pub fn adopt<T: Record>(
        &self,
        slot: &str,
        path: impl AsRef<Path>,
        tidy: impl FnOnce(String) -> Result<String, Fault>,
    ) -> Result<T, Error>
    where
        R: Rules<T>,
    {
        name::check(slot)?;
        match self.file(slot) {
            Ok(_) | Err(Error::Damaged(_)) => {
                return Err(Error::NameTaken { existing: slot.to_owned() });
            }
            Err(Error::NotFound) => {}
            Err(error) => return Err(error),
        }
        let limits = &self.store.limits;
        let json = tidy(json_text(&read(path.as_ref(), limits)?)?.into_owned())?;
        let state = pipeline::load(limits.codec(), &Payload::Json(json), &*self.rules)?.state;
        self.new_game::<T>();
        self.create(slot, &state, &Details::default()).map(|_| state)
    }

    /// Saves any JSON in `slot`, with its keys in their order and unchecked by any type or rule. It
    /// keeps the kind, title, summary and thumbnail of the slot's save, which stays in its history.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the text is not JSON, and otherwise as [`save`](Self::save).
    pub fn import(&self, slot: &str, json: &str) -> Result<Saved, Error> {
        let store = self.in_order();
        store.check_name(slot)?;
        store.limits.check_save_bytes(json.len() as u64)?;
        let json = store.limits.codec().compact(json)?;
        store.limits.check_save_bytes(json.len() as u64)?;
        stored_version(&json)?;
        store.writing(|writing| {
            let model = match writing.listing.slot(slot)?.map(|it| it.head(StoredFile::open)) {
                Some(Ok(head)) => Some(head.read),
                None | Some(Err(Error::NotFound | Error::Damaged(_))) => None,
                Some(Err(error)) => return Err(error),
            };
            if model.as_ref().is_some_and(|it| it.header().world.is_some()) {
                return Err(Fault::new(
                    FaultKind::WrongScope,
                    "it is a world, and no one document",
                )
                .into());
            }
            writing.save_after(slot, &Payload::Json(json), model)
        })
    }

    /// Makes a copy of one file of the slot's [`history`](Self::history) its latest save. The save
    /// that it follows stays in the history, and so does a damaged one.
    ///
    /// # Errors
    /// When that file is missing or damaged, and otherwise as [`save`](Self::save).
    pub fn restore(&self, slot: &str, standing: Standing) -> Result<Saved, Error> {
        let store = self.in_order();
        store.check_name(slot)?;
        store.writing(|writing| {
            let file =
                writing.listing.slot(slot)?.ok_or(Error::NotFound)?.find(standing)?.open()?;
            writing.save_after(slot, &file.payload()?, Some(file))
        })
    }
}

impl Writing<'_> {
    /// Saves `payload` as the successor of `model`, with its kind and its details. The running
    /// game's playthrough has no part in this.
    fn save_after(
        &mut self,
        slot: &str,
        payload: &Payload,
        model: Option<SaveFile>,
    ) -> Result<Saved, Error> {
        let thumbnail = match model.as_ref().map(SaveFile::details) {
            None | Some(Err(Error::Damaged(_))) => Vec::new(),
            Some(details) => details?.thumbnail,
        };
        let model = model.map(SaveFile::into_header);
        let ancestry = match &model {
            Some(model) => self.ancestry_after(slot, model)?,
            None => Ancestry::default(),
        };
        let lineage = self.next_lineage(&ancestry)?;
        let world = model.as_ref().and_then(|it| it.world.as_ref());
        let world = world.map(|it| self.own_world_files(it)).transpose()?;
        let (kind, mut versions, title, summary) =
            model.map(|it| (it.kind, it.versions, it.title, it.summary)).unwrap_or_default();
        versions.insert(
            kind.clone().unwrap_or_default(),
            payload.stored_version(self.store.limits.codec())?,
        );
        let (build, damage_seen) =
            (self.store.build.to_string(), self.listing.damage_fingerprints());
        let label = FullLabel {
            role: Role::Save,
            lineage,
            kind,
            versions,
            build,
            slot: slot.to_owned(),
            damage_seen,
            world,
        };

        let empty = Slot::empty(slot);
        let stored = self.listing.slot(slot)?.unwrap_or(&empty);
        let plan = Plan::for_slot(self.store, &self.listing, stored, &label, Replacing::Anything)?;
        let destination = Destination::of(self.store, &stored.name)?;
        let staged = destination.stage(
            &Document::of(payload)?,
            &label,
            &Details { title, summary, thumbnail },
        )?;
        plan.carry_out(&destination, staged)?;
        last_stamp::write(&*self.store.disk, label.lineage.id);
        Ok(Saved::of(label))
    }

    /// The ancestry of a save that an import or a restore puts after `model`. No player is told of
    /// forks here, so it acknowledges only what the new save would otherwise push out: this
    /// writer's own side of a fork, and the slot's saves that came after `model`.
    fn ancestry_after(&self, slot: &str, model: &Header) -> Result<Ancestry, Error> {
        let (writer, kind, model) = (self.writer()?, model.kind.as_deref(), &model.lineage);
        let mut own = self.listing.lineages(kind);
        own.retain(|it| it.id.writer == writer);
        let mut ancestry = Ancestry::continuing(model, &own).loaded_from(model.id);
        let current = self.listing.slot(slot)?.and_then(|it| it.current()?.save_of_kind(kind));
        if let Some(later) = current.filter(|it| it.lineage.follows(model)) {
            ancestry.acknowledge(&later.lineage);
        }
        Ok(ancestry)
    }
}

fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>, Error> {
    limits.check_save_bytes(Folder::open_path(path).map_err(Error::opening)?.len())?;
    fs::read(path).map_err(Error::opening)
}
