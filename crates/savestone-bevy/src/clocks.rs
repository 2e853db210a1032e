//! The game's clocks, and the state in which each of them starts a game.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use savestone_clock::{Clock, ClockHost, ClockId, ClockState, RestoreReport, SavedClocks};

/// The game's clocks, which tick once each fixed step and are saved with the world.
///
/// Bind them while the app is built: `app.world_mut().resource_mut::<Clocks>().0.bind(clock)`. A
/// new game puts each clock back as it was bound, and so does loading a save that does not have it.
#[derive(Resource, Debug, Default)]
pub struct Clocks(pub ClockHost);

/// The state of each clock before its first tick.
#[derive(Resource, Default)]
pub(crate) struct StartingStates {
    by_id: BTreeMap<ClockId, ClockState>,
    /// The saved states that no clock took at the last load.
    unclaimed: Vec<ClockState>,
}

impl StartingStates {
    fn note_new(&mut self, host: &ClockHost) {
        for clock in host.clocks() {
            // A clock that is bound after a load takes its saved state, which is no starting one.
            let is_saved = self.unclaimed.contains(&clock.state);
            let start = if is_saved { ClockState::new(clock.state.rate()) } else { clock.state };
            self.by_id.entry(clock.id()).or_insert(start);
        }
    }
}

pub(crate) fn tick(mut clocks: ResMut<Clocks>) {
    clocks.0.advance(1);
}

/// Runs in every frame, so it only counts the clocks unless one has come or gone.
pub(crate) fn note_starting_states(
    clocks: Res<Clocks>,
    mut starting: ResMut<StartingStates>,
    mut last_count: Local<usize>,
) {
    let count = clocks.0.clocks().count();
    if std::mem::replace(&mut *last_count, count) != count {
        starting.note_new(&clocks.0);
    }
}

/// Gives each clock its saved state, or else its starting one.
pub(crate) fn restore(world: &mut World, saved: &SavedClocks) -> RestoreReport {
    world.resource_scope(|world, mut starting: Mut<StartingStates>| {
        let host = &mut world.resource_mut::<Clocks>().0;
        starting.note_new(host);
        for id in Vec::from_iter(host.clocks().map(Clock::id)) {
            if let (Some(state), Some(&start)) = (host.get_mut(&id), starting.by_id.get(&id)) {
                *state = start;
            }
        }
        let report = host.restore(saved);
        starting.unclaimed = host.kept().map(|entry| entry.state).collect();
        report
    })
}
