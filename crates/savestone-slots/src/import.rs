//! Plain JSON into a slot: a shipped game's old saves, and tools that have no Rust type at hand.

use std::path::Path;
use std::{fs, io};

use savestone_disk::Folder;
use savestone_record::{Fault, Record, Rules, stored_version};
use savestone_store::pack::Label;
use savestone_store::{json_text, pipeline};

use crate::change::{Change, Replacing};
use crate::save::Target;
use crate::slots::Shelf;
use crate::{Details, Error, Limits, Role, SaveFile, Saved, Slots, Standing, name};

impl<R> Slots<R> {
    /// Takes the plain JSON save at `path` into the new slot `slot`, and returns its state. The
    /// original is kept. Having no tags, each record in it is at version 1, and steps up from there.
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
        let limits = &self.shelf.limits;
        let json = tidy(json_text(&read(path.as_ref(), limits)?)?.into_owned())?;
        let state = pipeline::load(limits.codec(), &json, &*self.rules)?.state;
        let target = Target::Slot(slot, Replacing::Nothing);
        self.in_order().save(target, &state, &Details::default(), &*self.rules).map(|_| state)
    }

    /// Saves any JSON in `slot`, in its canonical form and unchecked by any type or rule. It keeps
    /// the kind, title, summary and thumbnail of the slot's save, which stays in its history.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the text is not JSON, and otherwise as [`save`](Self::save).
    pub fn import(&self, slot: &str, json: &str) -> Result<Saved, Error> {
        name::check(slot)?;
        let shelf = self.in_order();
        shelf.limits.admit_save(json.len() as u64)?;
        let json = shelf.limits.codec().canonicalise(json)?;
        shelf.limits.admit_save(json.len() as u64)?;
        stored_version(&json)?;
        let change = Change::begin(shelf, slot)?;
        let model = match change.files.head(slot, Ok) {
            Ok(head) => Some(head.read),
            Err(Error::NotFound | Error::Damaged(_)) => None,
            Err(error) => return Err(error),
        };
        shelf.save_like(&change, slot, &json, model, Replacing::Anything)
    }

    /// Makes a copy of one file of the slot's [`history`](Self::history) its latest save. The save
    /// that it follows stays in the history, and so does a damaged one.
    ///
    /// # Errors
    /// When that file is missing or damaged, and otherwise as [`save`](Self::save).
    pub fn restore(&self, slot: &str, standing: Standing) -> Result<Saved, Error> {
        name::check(slot)?;
        let shelf = self.in_order();
        let change = Change::begin(shelf, slot)?;
        let file = change.files.open(slot, standing)?;
        let replacing = match standing {
            Standing::Backup => Replacing::AnythingButTheBackup,
            _ => Replacing::Anything,
        };
        shelf.save_like(&change, slot, &file.json()?, Some(file), replacing)
    }
}

impl Shelf {
    /// Saves `json` with the kind and the details of `model`.
    fn save_like(
        &self,
        change: &Change<'_>,
        slot: &str,
        json: &str,
        model: Option<SaveFile>,
        replacing: Replacing,
    ) -> Result<Saved, Error> {
        let thumbnail = match model.as_ref().map(SaveFile::details) {
            None | Some(Err(Error::Damaged(_))) => Vec::new(),
            Some(details) => details?.thumbnail,
        };
        let (kind, title, summary) = model
            .map(SaveFile::into_header)
            .map(|header| (header.kind, header.title, header.summary))
            .unwrap_or_default();
        let sequence = change.next_sequence(slot);
        let (kind, version) = (kind.as_deref(), Some(stored_version(json)?));
        let label = Label { role: Role::Save, sequence, kind, version, build: &self.build };
        let details = Details { title, summary, thumbnail };
        let prepared =
            change.files.prepare(slot, &label, &details, json, replacing, self.check_parts)?;
        change.publish(slot, prepared).map(|()| Saved { slot: slot.to_owned(), sequence })
    }
}

fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>, Error> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::NotFound,
        _ => Error::Unreadable(error),
    };
    limits.admit_save(Folder::open_path(path).map_err(unreadable)?.len())?;
    fs::read(path).map_err(unreadable)
}
