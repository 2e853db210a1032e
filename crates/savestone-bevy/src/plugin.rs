//! The plugin, and its settings.

use std::fmt;
use std::time::Duration;

use bevy_app::{App, FixedFirst, Plugin};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use parking_lot::Mutex;
#[cfg(feature = "worlds")]
use savestone_region::{InSlots, Options};
use savestone_slots::{Error, Slots};
use serde::{Deserialize, Serialize};

use crate::clocks::{self, Clocks, StartingStates};
use crate::frame::{self, Spreading};
use crate::ids;
use crate::kept::Kept;
use crate::opening::{self, Opening};
use crate::outcome::{LoadOutcome, SaveOutcome};
use crate::register::SaveApp;
use crate::registry::SavedTypes;
use crate::runner::Runner;
use crate::saves::Saves;
use crate::storage::{Documents, Storage};

/// Adds [`Saves`], [`Clocks`], [`Kept`] and the two outcome messages, and saves `ChildOf` and
/// `Disabled`. The [crate's page](crate) has an example.
pub struct SavestonePlugin {
    /// `Plugin::build` only borrows the plugin, and has to move these out.
    slots: Mutex<Option<SlotsSource>>,
    storage: Mutex<Option<Box<dyn Storage>>>,
    clock_schedule: InternedScheduleLabel,
    spreading: Spreading,
}

enum SlotsSource {
    Open(Box<Slots>),
    Later(Box<dyn FnOnce() -> Opening + Send>),
}

impl SavestonePlugin {
    /// Saves into `slots`, with their limits, build label and number of autosaves.
    pub fn new(slots: Slots) -> Self {
        Self::with_slots_from(SlotsSource::Open(Box::new(slots)))
    }

    /// Saves into slots that take time to open, as a browser's do. The future is polled once in
    /// each frame on the main thread, so it needs no executor and need not be `Send`.
    ///
    /// Requests wait until it has finished, and [`Saves::opened`] tells when that is. If it fails,
    /// so does every save and load.
    ///
    /// ```
    /// # use savestone_bevy::{Error, Saves, SavestonePlugin, Slots};
    /// # async fn open_my_slots() -> Result<Slots, Error> { Ok(Slots::on(savestone_disk::SimDisk::new())) }
    /// let mut app = bevy_app::App::new();
    /// app.add_plugins(SavestonePlugin::opening(|| async { open_my_slots().await }));
    /// while app.world().resource::<Saves>().opened().is_none() {
    ///     app.update();
    /// }
    /// ```
    pub fn opening<F>(open: impl FnOnce() -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<Slots, Error>> + 'static,
    {
        Self::with_slots_from(SlotsSource::Later(Box::new(|| Opening(Box::pin(open())))))
    }

    /// Ticks the [`Clocks`] once each time that `schedule` runs, instead of once each fixed step.
    #[must_use]
    pub fn with_clocks_in(self, schedule: impl ScheduleLabel) -> Self {
        Self { clock_schedule: schedule.intern(), ..self }
    }

    /// Spends about `budget` of each frame on replacing the world, instead of doing it in one
    /// frame.
    ///
    /// Until the world is whole, only `First` and [`LoadingScreen`](crate::LoadingScreen) run, and
    /// any schedule that is named by [`running_while_loading`](Self::running_while_loading). The
    /// other systems miss no message. They do miss `RemovedComponents` of the despawned world,
    /// which Bevy keeps for two frames only, so clean up after a despawn in an observer.
    #[must_use]
    pub fn with_load_budget(mut self, budget: Duration) -> Self {
        self.spreading.budget = Some(budget);
        self
    }

    /// Keeps one of the main schedules running while a load is spread over frames. Its systems then
    /// see half a world. A loading screen made with Bevy's UI needs `PostUpdate`, where that is
    /// laid out.
    #[must_use]
    pub fn running_while_loading(mut self, schedule: impl ScheduleLabel) -> Self {
        self.spreading.running.push(schedule.intern());
        self
    }

    /// Adds the [`Terrain`](crate::Terrain) resource, whose chunks are saved and loaded together
    /// with the entities. `declare` names the types of the chunks:
    /// `|world| world.kind::<Blocks>()`.
    #[cfg(feature = "worlds")]
    #[must_use]
    pub fn with_terrain(
        self,
        declare: impl Fn(Options<InSlots>) -> Options<InSlots> + Send + Sync + 'static,
    ) -> Self {
        *self.storage.lock() = Some(Box::new(crate::terrain::Worlds::new(declare)));
        self
    }

    fn with_slots_from(source: SlotsSource) -> Self {
        Self {
            slots: Mutex::new(Some(source)),
            storage: Mutex::new(None),
            clock_schedule: FixedFirst.intern(),
            spreading: Spreading::default(),
        }
    }
}

impl Plugin for SavestonePlugin {
    fn build(&self, app: &mut App) {
        let Some(source) = self.slots.lock().take() else { return };
        let world = app.world_mut();
        ids::start(world);
        let types = world.get_resource_or_init::<SavedTypes>().clone();
        let not_open = opening::unavailable("the saves are still being opened".to_owned());
        world.insert_resource(Saves::new(not_open, types));
        let mut runner = Runner::new(self.storage.lock().take().unwrap_or(Box::new(Documents)));
        match source {
            SlotsSource::Open(slots) => runner.open(world, Ok(*slots)),
            SlotsSource::Later(open) => world.insert_non_send(open()),
        }

        app.insert_resource(runner)
            .insert_resource(self.spreading.clone())
            .init_resource::<Clocks>()
            .init_resource::<StartingStates>()
            .init_resource::<Kept>()
            .add_message::<SaveOutcome>()
            .add_message::<LoadOutcome>()
            .save_relationship::<ChildOf>("bevy-children")
            .save_component_as::<Disabled, DisabledRecord>()
            .add_systems(self.clock_schedule, clocks::tick);
        frame::add_systems(app);
    }
}

impl fmt::Debug for SavestonePlugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavestonePlugin")
            .field("clock_schedule", &self.clock_schedule)
            .field("spreading", &self.spreading)
            .finish_non_exhaustive()
    }
}

#[savestone_migrate::record(kind = "bevy-disabled")]
#[derive(Serialize, Deserialize)]
struct DisabledRecord;

impl From<Disabled> for DisabledRecord {
    fn from(_: Disabled) -> Self {
        Self
    }
}

impl From<DisabledRecord> for Disabled {
    fn from(_: DisabledRecord) -> Self {
        Self
    }
}
