//! Saved games that hold terrain in chunks as well as the entities.
//!
//! Such a saved game is a world of `savestone-region`, and the entities are one more of its chunks.
//! So one commit holds both, and publishing the slot makes both the saved game at once.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, LazyLock};

use bevy_ecs::prelude::*;
use savestone_record::{Fault, FaultKind, Record, Rules};
use savestone_region::{self as region, ChunkRules, InSlots, Key, Options};
use savestone_slots::__private::{Replacing, Target};
use savestone_slots::{Error, ExportedFile, LoadReport, Saved, Slots};
use savestone_store::versions::check_not_ahead;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::capture::Capture;
use crate::folder::{Bundles, SaveFolder};
use crate::registry::SavedTypes;
use crate::request::{SaveCall, SaveRequest, Source, Work};
use crate::stage::Staged;
use crate::storage::{Documents, Storage};
use crate::world_record::WorldRecord;

/// The running game's chunks. It has all the methods of [`savestone_region::World`], such as `get`,
/// `get_mut`, `put` and `unload`.
///
/// [`with_terrain`](crate::SavestonePlugin::with_terrain) adds it. Each load and each new game
/// replaces it, at the same moment as the entities. Always save through [`Saves`](crate::Saves):
/// the world's own `save_as` would leave the entities out.
#[derive(Resource, Debug)]
pub struct Terrain(region::World);

impl Deref for Terrain {
    type Target = region::World;

    fn deref(&self) -> &region::World {
        &self.0
    }
}

impl DerefMut for Terrain {
    fn deref_mut(&mut self) -> &mut region::World {
        &mut self.0
    }
}

/// Each saved game is a world.
pub(crate) struct Worlds {
    declare: Box<dyn Fn(Options<InSlots>) -> Options<InSlots> + Send + Sync>,
}

/// How this build opens its worlds.
#[derive(Resource)]
struct WorldOptions(Options<InSlots>);

impl Worlds {
    pub(crate) fn new(
        declare: impl Fn(Options<InSlots>) -> Options<InSlots> + Send + Sync + 'static,
    ) -> Self {
        Self { declare: Box::new(declare) }
    }
}

impl Storage for Worlds {
    fn open(&self, world: &mut World, folder: &mut SaveFolder) {
        let types = world.resource::<SavedTypes>().clone();
        let options = (self.declare)(region::World::in_slots(&folder.slots))
            .kind_with::<EntitiesChunk>(ChunkChecks(types.clone()))
            .with_part_versions(move || types.now().versions());
        world.insert_resource(Terrain(options.new_game()));
        folder.bundles = Some(Box::new(options.clone()));
        world.insert_resource(WorldOptions(options));
    }

    fn save(&self, world: &mut World, capture: Capture, request: SaveRequest) -> Work<Saved> {
        let SaveRequest { name, details, call } = request;
        let types = world.resource::<SavedTypes>().clone();
        let terrain = &mut world.resource_mut::<Terrain>().0;
        let added = terrain.revive(entities_key(), EntitiesChunk::of(capture));
        let save = terrain.save_later();
        // Only this save is to hold the entities. If it is refused, later commits still succeed.
        terrain.remove(&entities_key());
        Box::new(move |slots| {
            added?;
            let target = match call {
                SaveCall::Autosave => Target::Series(&name),
                SaveCall::Save if !holds_readable_document(slots, &name, &types) => {
                    Target::Slot(&name, Replacing::Understood)
                }
                SaveCall::Save | SaveCall::Overwrite => Target::Slot(&name, Replacing::Anything),
            };
            save(target, &details).map_err(as_without_terrain)
        })
    }

    fn load(&self, world: &World, source: Source) -> Work<(Staged, LoadReport)> {
        let options = world.resource::<WorldOptions>().0.clone();
        let types = world.resource::<SavedTypes>().clone();
        let load_document = Documents.load(world, source.clone());
        Box::new(move |slots| {
            let loaded = match &source {
                Source::Latest => options.load_latest(),
                Source::Slot(slot) => options.load(slot),
                Source::File(place) => options.load_from(&place.slot, place.standing),
            };
            let (terrain, mut staged, report) = match loaded.map_err(Error::from) {
                Ok((terrain, report)) => {
                    let staged = read_entities(&terrain, &types)?;
                    (terrain, staged, report)
                }
                // The save may date from before the game had terrain.
                Err(error @ (Error::NotFound | Error::WrongWorld(_))) => {
                    let (staged, report) = load_document(slots).map_err(|other| match other {
                        Error::NotFound | Error::WrongWorld(_) => error,
                        other => other,
                    })?;
                    (options.new_game(), staged, report)
                }
                Err(error) => return Err(error),
            };
            add_terrain(&mut staged, terrain);
            Ok((staged, report))
        })
    }

    fn new_game(&self, world: &World, staged: &mut Staged) {
        add_terrain(staged, world.resource::<WorldOptions>().0.new_game());
    }
}

impl Bundles for Options<InSlots> {
    fn export(&self, slot: &str) -> Result<ExportedFile, Error> {
        self.export_file(slot).map_err(as_without_terrain)
    }

    fn import(&self, file: &ExportedFile) -> Result<Saved, Error> {
        self.import_file(file).map_err(as_without_terrain)
    }
}

fn entities_key() -> Key {
    Key::global(EntitiesChunk::KIND)
}

fn read_entities(terrain: &region::World, types: &SavedTypes) -> Result<Staged, Error> {
    let chunk =
        terrain.view().read::<EntitiesChunk>(&entities_key()).map_err(as_without_terrain)?;
    let record = chunk.and_then(|chunk| match chunk.into_inner().0 {
        Entities::Read(record) => Arc::into_inner(record),
        Entities::Captured(_) => None,
    });
    let message = "it holds terrain and no entities, so `Saves` did not write it";
    Ok(record.ok_or_else(|| Fault::new(FaultKind::Shape, message))?.into_staged(types)?)
}

/// Makes `terrain` the first resource that is restored, so that the others' defaults can use it.
fn add_terrain(staged: &mut Staged, mut terrain: region::World) {
    terrain.remove(&entities_key());
    staged.columns.resources.push_front(Box::new(|world, _| {
        if let Some(Terrain(old)) = world.remove_resource() {
            old.drop_in_background();
        }
        world.insert_resource(Terrain(terrain));
    }));
}

/// Whether `slot` holds a save from before the game had terrain, which a world may then replace.
fn holds_readable_document(slots: &Slots<SavedTypes>, slot: &str, types: &SavedTypes) -> bool {
    let mut versions = types.now().versions();
    versions.insert(WorldRecord::KIND.to_owned(), WorldRecord::VERSION);
    slots.file(slot).is_ok_and(|file| {
        file.header().kind.as_deref() == Some(WorldRecord::KIND)
            && check_not_ahead(&file.header().versions, &versions).is_ok()
    })
}

/// Gives trouble with the entities the same error that it has in a game without terrain.
fn as_without_terrain(error: region::Error) -> Error {
    match error {
        region::Error::Chunk { key, cause } if key == entities_key() => cause,
        region::Error::Refused { key, fault, rescue } if key == entities_key() => {
            Error::Refused { fault, rescue }
        }
        other => other.into(),
    }
}

/// The chunk that holds a [`WorldRecord`].
#[savestone_migrate::record(kind = "bevy-entities")]
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
struct EntitiesChunk(Entities);

#[derive(Clone)]
enum Entities {
    /// The capture is encoded at its first use, which is on the background thread.
    Captured(Arc<LazyLock<Encoded, Box<dyn FnOnce() -> Encoded + Send>>>),
    Read(Arc<WorldRecord>),
}

type Encoded = Result<WorldRecord, Fault>;

impl EntitiesChunk {
    fn of(capture: Capture) -> Self {
        Self(Entities::Captured(Arc::new(LazyLock::new(Box::new(|| WorldRecord::encode(capture))))))
    }
}

impl Entities {
    fn record(&self) -> Result<&WorldRecord, &Fault> {
        match self {
            Self::Captured(lazy) => LazyLock::force(lazy).as_ref(),
            Self::Read(record) => Ok(record),
        }
    }
}

impl Serialize for Entities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.record().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Entities {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        WorldRecord::deserialize(deserializer).map(|record| Self::Read(Arc::new(record)))
    }
}

/// Checks the chunk as a [`WorldRecord`] is checked in a slot of its own.
struct ChunkChecks(SavedTypes);

impl Rules<EntitiesChunk> for ChunkChecks {
    fn normalise(&self, chunk: &mut EntitiesChunk, _: u32) -> Result<(), Fault> {
        let Entities::Read(record) = &mut chunk.0 else { return Ok(()) };
        Arc::get_mut(record).map_or(Ok(()), |record| self.0.normalise(record, WorldRecord::VERSION))
    }

    fn validate(&self, chunk: &EntitiesChunk) -> Result<(), Fault> {
        self.0.validate(chunk.0.record().map_err(Fault::clone)?)
    }
}

impl ChunkRules<EntitiesChunk> for ChunkChecks {}
