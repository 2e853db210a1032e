//! A folder of slots as one running world sees it.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use savestone_disk::{Disk, Memory};
use savestone_record::{Fault, FaultKind};
use savestone_store::__private::{Queue, read_indexes_ahead};
use savestone_store::Payload;
use savestone_store::Versions;
use savestone_store::versions::check_readable;
use savestone_store::world_file::{SharedFile, WorldReference};

use crate::load::{Found, Source};
use crate::replace::Replacing;
use crate::save::{Content, Target};
use crate::standing::Suffix;
use crate::store::{RunningGame, Store};
use crate::writing::Writing;
use crate::{
    Damage, Details, Error, Header, Limits, LoadReport, Role, SaveFile, Saved, Slots, Writer, name,
};

/// The root kind and version of every saved game that is a world.
pub(crate) const KIND: &str = "savestone-world";
const VERSION: u32 = 1;

/// A folder of slots, with the playthrough of one world that is saved there.
#[derive(Clone)]
pub struct WorldSlots {
    store: Store,
    queue: Queue,
}

/// What a commit has to know of the folder. It is to be held until the commit has written its
/// files.
#[derive(Debug)]
pub struct Survey {
    /// Whose files it writes.
    pub writer: Writer,
    /// The files that this writer has in the folder.
    pub own_files: BTreeSet<SharedFile>,
    /// The files that stay for a saved game whatever the world does, so that moving chunks out of
    /// them would only take more space.
    pub lasting: BTreeSet<SharedFile>,
    _under_way: Arc<()>,
}

impl WorldSlots {
    /// The folder of `slots`, with their settings and their background queue.
    pub fn of<R>(slots: &Slots<R>) -> Self {
        Self { store: slots.store.clone(), queue: slots.worker.queue().clone() }.new_game()
    }

    /// The same folder, for another playthrough.
    #[must_use]
    pub fn new_game(&self) -> Self {
        Self {
            store: Store { games: Arc::default(), ..self.store.clone() },
            queue: self.queue.clone(),
        }
    }

    /// The disk, its memory, the limits and the build label.
    pub fn settings(&self) -> (Arc<dyn Disk>, Memory, Limits, &str) {
        let Store { disk, memory, limits, build, .. } = &self.store;
        (disk.clone(), memory.clone(), *limits, build)
    }

    /// The queue that keeps the background work of the slots and their worlds in order.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// Checks that `header` is that of a world.
    ///
    /// # Errors
    /// When it is of another kind.
    pub fn reference(header: &Header) -> Result<&WorldReference, Error> {
        check_readable((header.kind.as_deref(), header.version), KIND, VERSION)?;
        let untyped = || Fault::new(FaultKind::WrongScope, "it holds a document, not a world");
        Ok(header.world.as_ref().ok_or_else(untyped)?)
    }

    /// Finds a saved game as [`Slots::load`] and its kin do, and gives the folder for the
    /// playthrough that goes on from it. `open` is tried on each candidate's file.
    ///
    /// # Errors
    /// As a load.
    pub fn load<Body>(
        &self,
        source: Source<'_>,
        open: impl Fn(&SaveFile) -> Result<Body, Error>,
    ) -> Result<(Self, Body, LoadReport), Error> {
        self.queue.wait();
        let read = |file: SaveFile| {
            let file = file.healed()?;
            if let Some(world) = &file.header().world {
                let names = world.files.iter().map(|it| it.name(world.owner));
                read_indexes_ahead(&*self.store.disk, names);
            }
            open(&file).map(|body| (file.into_header(), body))
        };
        let Found { body, file_name, report, ancestry } = self.store.find(source, KIND, read)?;
        if report.header.damage == Some(Damage::Healed) {
            self.store.session.lock().healed.insert(file_name.clone());
        }
        let mut rescues = HashMap::new();
        if report.header.role == Role::Rescue {
            rescues.insert(report.slot.clone(), file_name);
        }
        let game = self.new_game();
        game.store.games.lock().insert(KIND, RunningGame { ancestry, rescues });
        Ok((game, body, report))
    }

    /// Refuses a name or details that a save would, before anything is written for it.
    ///
    /// # Errors
    /// As a save.
    pub fn check_request(&self, target: Target<'_>, details: &Details) -> Result<(), Error> {
        self.store.check_request(target, details)
    }

    /// Saves the game whose files are `world`, as [`Slots::save`] and its kin do. Its rescue files
    /// are needless from then on, and go.
    ///
    /// # Errors
    /// As a save, and [`Error::Missing`] if one of the files is not there.
    pub fn save(
        &self,
        target: Target<'_>,
        world: WorldReference,
        versions: Versions,
        details: &Details,
    ) -> Result<Saved, Error> {
        let saved = self.store.writing(|writing| {
            let is_there =
                |file: &&SharedFile| writing.listing.world_files.contains(&(**file, world.owner));
            if let Some(file) = world.files.iter().find(|file| !is_there(file)) {
                return Err(Error::Missing { file: file.name(world.owner) });
            }
            let json = Payload::Json(format!(r#"{{"world":{{"files":{}}}}}"#, world.files.len()));
            let saved =
                writing.save(target, content(world, versions, &json), details, || Ok(()))?;
            for name in self.take_rescues() {
                self.store.disk.remove(&name).ok();
            }
            Ok(saved)
        })?;
        self.queue.late_failure().report().map(|()| saved)
    }

    /// Keeps `json`, the changes to `world` that were refused for `fault`, in a rescue file of
    /// `slot`, and gives that file's name.
    pub fn rescue(
        &self,
        slot: &str,
        world: WorldReference,
        versions: Versions,
        json: &str,
        fault: Fault,
    ) -> Option<String> {
        let json = &Payload::Json(json.to_owned());
        let (target, content) =
            (Target::Slot(slot, Replacing::Anything), content(world, versions, json));
        match self
            .store
            .writing(|writing| writing.save(target, content, &Details::default(), || Err(fault)))
        {
            Err(Error::Refused { rescue, .. }) => rescue,
            _ => None,
        }
    }

    /// The name of a slot that has no file, for a save that has arrived in the file `file_name`.
    ///
    /// # Errors
    /// When the folder cannot be read.
    pub fn free_slot(&self, file_name: &str) -> Result<String, Error> {
        self.queue.wait();
        self.store.reading(|listing| Ok(listing.free_slot(file_name, Role::Save)))
    }

    /// The series of an autosave, and any other slot itself.
    pub fn series_or_slot(slot: &str) -> &str {
        name::of_autosave(slot).map_or(slot, |(series, _)| series)
    }

    /// The rescue file that this game has in `slot`.
    pub fn rescue_of(&self, slot: &str) -> Option<String> {
        self.store.games.lock().get(KIND)?.rescues.get(slot).cloned()
    }

    /// Forgets this game's rescue files, so that they are neither replaced nor removed.
    pub fn take_rescues(&self) -> Vec<String> {
        self.store.games.lock().entry(KIND).or_default().rescues.drain().map(|it| it.1).collect()
    }

    /// Looks at the folder before a commit, and mends the slots that were healed as they were
    /// loaded.
    ///
    /// # Errors
    /// When it is locked or cannot be read.
    pub fn survey(&self) -> Result<Survey, Error> {
        let mut writing = Writing::begin(&self.store)?;
        writing.mend_healed_slots();
        // Autosaves, and slots that have been saved over before, are likely to be replaced soon. So
        // their files do not count as lasting.
        let kept =
            writing.listing.slots.values().filter(|slot| slot.file(Suffix::Backup).is_none());
        let headers = kept.flat_map(|slot| &slot.files).filter_map(|file| file.header().ok());
        let worlds =
            headers.filter(|it| it.role != Role::Autosave).filter_map(|it| it.world.as_ref());
        let lasting = worlds.flat_map(|world| &world.files).copied().collect();
        let writer = writing.writer()?;
        let own_files = writing.listing.world_files_of(writer);
        Ok(Survey { writer, own_files, lasting, _under_way: writing.session.commits.clone() })
    }

    /// Notes that the world has no more use for these files of its own.
    pub fn release(&self, files: impl IntoIterator<Item = SharedFile>) {
        self.store.session.lock().released.extend(files);
    }

    /// Removes the released files that no saved game needs. If that fails, a later call tries
    /// again.
    pub fn collect(&self) {
        if !self.store.session.lock().released.is_empty() {
            Writing::begin(&self.store).and_then(|mut it| it.collect_world_files(None)).ok();
        }
    }
}

fn content(world: WorldReference, mut versions: Versions, payload: &Payload) -> Content<'_> {
    versions.insert(KIND.to_owned(), VERSION);
    Content { kind: KIND, versions, payload, world: Some(world) }
}

impl fmt::Debug for WorldSlots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldSlots").field("disk", &self.store.disk).finish_non_exhaustive()
    }
}
