//! The plugin, and where in a frame its work runs.

use bevy_app::{App, First, FixedFirst, Last, MainScheduleOrder, Plugin};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use parking_lot::Mutex;
use savestone_clock::ClockHost;
use savestone_slots::Slots;
use serde::{Deserialize, Serialize};

use crate::{Kept, LoadOutcome, SaveApp, SaveOutcome, SavedTypes, Saves, autosave, ids, saves};

/// Adds [`Saves`], [`Clocks`], [`Kept`] and the two outcome messages, and saves `ChildOf` and
/// `Disabled`. The [crate's page](crate) has an example.
#[derive(Debug)]
pub struct SavestonePlugin {
    /// `Plugin::build` only borrows the plugin, and has to move these out.
    slots: Mutex<Option<Slots>>,
    clock_schedule: InternedScheduleLabel,
}

impl SavestonePlugin {
    /// Saves into `slots`, with their limits, build label and number of autosaves.
    pub fn new(slots: Slots) -> Self {
        Self { slots: Mutex::new(Some(slots)), clock_schedule: FixedFirst.intern() }
    }

    /// Ticks the [`Clocks`] once each time that `schedule` runs, instead of once each fixed step.
    #[must_use]
    pub fn with_clocks_in(self, schedule: impl ScheduleLabel) -> Self {
        Self { clock_schedule: schedule.intern(), ..self }
    }
}

/// The game's clocks, which tick once each fixed step and are saved with the world.
///
/// Bind them while the app is built: `app.world_mut().resource_mut::<Clocks>().0.bind(clock)`.
#[derive(Resource, Debug, Default)]
pub struct Clocks(pub ClockHost);

/// After `First`, so that a whole frame of systems sees a loaded world before it is drawn.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct FrameStart;

/// After `Last`, so that every command is applied and any system's `AppExit` is seen.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct FrameEnd;

impl Plugin for SavestonePlugin {
    fn build(&self, app: &mut App) {
        let Some(slots) = self.slots.lock().take() else { return };
        let world = app.world_mut();
        let types = world.get_resource_or_init::<SavedTypes>().clone();
        ids::start(world);
        let mut order = world.resource_mut::<MainScheduleOrder>();
        order.insert_after(First, FrameStart);
        order.insert_after(Last, FrameEnd);

        app.insert_resource(Saves::new(slots, types))
            .init_resource::<Clocks>()
            .init_resource::<Kept>()
            .add_message::<SaveOutcome>()
            .add_message::<LoadOutcome>()
            .save_relationship::<ChildOf>("bevy-children")
            .save_component_as::<Disabled, DisabledRecord>()
            .add_systems(self.clock_schedule, |mut clocks: ResMut<Clocks>| clocks.0.advance(1))
            .add_systems(FrameStart, saves::settle_finished)
            .add_systems(FrameEnd, (autosave::ask_when_due, saves::end_frame).chain());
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
