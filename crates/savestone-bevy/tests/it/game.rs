//! A small game, and the way to drive it.

use bevy_app::App;
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use savestone_bevy::{
    Error, LoadOutcome, Loaded, Persistent, SaveApp, SaveOutcome, Saves, SavestonePlugin, Slots,
    WorldRecord,
};
use savestone_disk::SimDisk;
use savestone_migrate::record;
use savestone_slots::Saved;
use serde::{Deserialize, Serialize};

#[record(kind = "tag")]
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[require(Persistent)]
pub(crate) struct Tag(pub(crate) u32);

#[record(kind = "target")]
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target(#[entities] pub(crate) Entity);

#[record(kind = "stunned")]
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub(crate) struct Stunned(pub(crate) u32);

#[record(kind = "shield")]
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shield(pub(crate) u32);

#[record(kind = "guard")]
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Shield)]
pub(crate) struct Guard;

#[record(kind = "grudges")]
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(map_entities)]
pub(crate) struct Grudges(pub(crate) EntityHashMap<u32>);

impl MapEntities for Grudges {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0 = self.0.drain().map(|(entity, size)| (mapper.get_mapped(entity), size)).collect();
    }
}

#[record(kind = "party")]
#[derive(Resource, MapEntities, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(map_entities)]
pub(crate) struct Party {
    pub(crate) gold: u64,
    #[entities]
    pub(crate) members: Vec<Entity>,
}

/// An app with the plugin, and no type of its own.
pub(crate) fn bare(disk: &SimDisk) -> App {
    let mut app = App::new();
    app.add_plugins(SavestonePlugin::new(Slots::on(disk.clone())));
    app
}

pub(crate) fn game(disk: &SimDisk) -> App {
    game_with(SavestonePlugin::new(Slots::on(disk.clone())))
}

pub(crate) fn game_with(plugin: SavestonePlugin) -> App {
    let mut app = App::new();
    app.add_plugins(plugin);
    app.save_component::<Tag>().save_component::<Target>().save_component::<Grudges>();
    app.save_resource::<Party>();
    app
}

pub(crate) trait Drive {
    fn app(&mut self) -> &mut App;

    fn saves(&mut self) -> &mut Saves {
        self.app().world_mut().resource_mut::<Saves>().into_inner()
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app().world_mut().spawn(bundle).id()
    }

    /// Runs frames until every request is answered, and gives the answers of one type.
    fn answers<M: Message>(&mut self) -> Vec<M> {
        let mut answers = Vec::new();
        for frame in 0.. {
            if !self.saves().is_busy() {
                break;
            }
            assert!(frame < 10_000, "the requests never end");
            self.saves().slots();
            self.app().update();
            answers.extend(self.app().world_mut().resource_mut::<Messages<M>>().drain());
        }
        answers
    }

    fn saved(&mut self) -> Result<Saved, Error> {
        self.answers::<SaveOutcome>().pop().unwrap().result
    }

    fn save(&mut self) -> Result<Saved, Error> {
        self.saves().save("slot");
        self.saved()
    }

    fn load(&mut self) -> Result<Loaded, Error> {
        self.saves().load("slot");
        self.answers::<LoadOutcome>().pop().unwrap().result
    }

    fn new_game(&mut self) {
        self.saves().new_game();
        self.answers::<SaveOutcome>();
    }

    /// The names of the slots, newest first.
    fn listed(&mut self) -> Vec<String> {
        self.saves().slots().list().unwrap().into_iter().map(|it| it.slot).collect()
    }

    fn json(&mut self) -> String {
        savestone_record::encode(&WorldRecord::capture(self.app().world_mut()).unwrap()).unwrap()
    }

    /// Every `C`, in the order of a query.
    fn all<C: Component + Clone>(&mut self) -> Vec<C> {
        let world = self.app().world_mut();
        world.query::<&C>().iter(world).cloned().collect()
    }

    fn tagged(&mut self, tag: u32) -> Entity {
        let world = self.app().world_mut();
        world.query::<(Entity, &Tag)>().iter(world).find(|it| it.1.0 == tag).unwrap().0
    }

    fn get<C: Component>(&mut self, tag: u32) -> Option<&C> {
        let entity = self.tagged(tag);
        self.app().world().get(entity)
    }
}

impl Drive for App {
    fn app(&mut self) -> &mut App {
        self
    }
}

/// Saves `app`, and loads that in a new one whose entities are numbered otherwise.
pub(crate) fn restarted(app: &mut App, mut next: App) -> (App, Loaded) {
    app.save().unwrap();
    next.world_mut().spawn_batch([(); 37]);
    let loaded = next.load().unwrap();
    (next, loaded)
}
