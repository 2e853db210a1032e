//! One location in play: starting it, ticking it, capturing it and restoring it.

use savestone_clock::{ClockHost, ClockState, RestoreReport};
use savestone_record::{Fault, Rules};
use savestone_schema::{Actor, EventKind, ItemId, Place, Scope, SimulationStateRecord, StateRules};

use crate::turn::{Elapsed, Movement, Turn};
use crate::{Build, founding, systems};

/// The location of a game that has only one.
pub const HOME: Scope = Scope::new("greenvale", "home").unwrap();

/// One location in play. It shares nothing mutable with any other.
///
/// The systems work directly on the record that is saved, so there is no second copy of the state
/// for a new field to be forgotten in.
#[derive(Clone, Debug)]
pub struct Simulation {
    build: Build,
    clocks: ClockHost,
    state: SimulationStateRecord,
}

impl Simulation {
    /// A new game, with its villagers in villages of twelve. Equal arguments give equal games.
    pub fn new(build: &Build, scope: Scope, seed: u64, villagers: u32) -> Self {
        let state = founding::found(build, scope, seed, villagers);
        Self { build: build.clone(), clocks: ClockHost::clone(&build.clocks), state }
    }

    /// Continues the location `scope` from a loaded or captured state.
    ///
    /// # Errors
    /// When the state is another location's, or breaks an invariant.
    pub fn from_state(
        build: &Build,
        scope: Scope,
        state: SimulationStateRecord,
    ) -> Result<(Self, RestoreReport), Fault> {
        build.rules(scope).validate(&state)?;
        Ok(Self::around(build, state))
    }

    /// Plays in a valid state that something else owns, as a world owns its chunks.
    pub(crate) fn within<R>(
        build: &Build,
        state: &mut SimulationStateRecord,
        act: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let empty = SimulationStateRecord::new(state.scope(), 0, Default::default());
        let (mut simulation, _) = Self::around(build, std::mem::replace(state, empty));
        let result = act(&mut simulation);
        *state = simulation.state;
        result
    }

    fn around(build: &Build, mut state: SimulationStateRecord) -> (Self, RestoreReport) {
        // A clock that the state lacks starts as in a new game, whatever was being played before.
        let mut clocks = ClockHost::clone(&build.clocks);
        let report = clocks.restore(&state.clocks);
        state.clocks = clocks.save().0;
        (Self { build: build.clone(), clocks, state }, report)
    }

    /// Replaces the game in play. The new one is complete before anything is touched, and the
    /// last step is an assignment, which cannot fail.
    ///
    /// # Errors
    /// As [`from_state`](Self::from_state). The game in play is then exactly as it was.
    pub fn restore(&mut self, state: SimulationStateRecord) -> Result<RestoreReport, Fault> {
        let (restored, report) = Self::from_state(&self.build, self.state.scope(), state)?;
        *self = restored;
        Ok(report)
    }

    /// Everything there is to save.
    pub fn state(&self) -> &SimulationStateRecord {
        &self.state
    }

    /// A copy of the [`state`](Self::state), such as a background save needs.
    pub fn capture(&self) -> SimulationStateRecord {
        self.state.clone()
    }

    /// The rules for saving and loading this location.
    pub fn rules(&self) -> StateRules {
        self.build.rules(self.state.scope())
    }

    /// Plays some ticks. A tick's cost follows the number of villagers, not the length of history.
    pub fn play(&mut self, ticks: u64) {
        for _ in 0..ticks {
            let [_, weather, growth] = self.times();
            self.clocks.advance(1);
            let [minute, weather_now, growth_now] = self.times();
            let elapsed =
                Elapsed { minute, weather: weather_now > weather, growth: growth_now > growth };
            self.state.tick = self.state.tick.plus(1);
            systems::run(&mut Turn { state: &mut self.state, build: &self.build }, elapsed);
        }
        self.state.clocks = self.clocks.save().0;
    }

    /// A trader takes up to `quantity` from the first storage. Returns how many they got.
    pub fn export(&mut self, item: ItemId, quantity: u32) -> u32 {
        let Some(storage) = self.state.storages.first_mut() else { return 0 };
        let (taken, place) = (storage.stock.take(item, quantity), Place::Storage(storage.id));
        self.trade(EventKind::Exported, item, taken, [place, Place::Elsewhere])
    }

    /// A trader leaves goods in the first storage. Returns how many it had room for.
    pub fn import(&mut self, item: ItemId, quantity: u32) -> u32 {
        let Some(storage) = self.state.storages.first_mut() else { return 0 };
        let (added, place) = (storage.stock.add(item, quantity), Place::Storage(storage.id));
        self.trade(EventKind::Imported, item, added, [Place::Elsewhere, place])
    }

    /// The minutes since the first midnight, by the world's clock.
    pub fn minute(&self) -> u64 {
        self.times()[0]
    }

    fn trade(&mut self, kind: EventKind, item: ItemId, quantity: u32, route: [Place; 2]) -> u32 {
        let mut turn = Turn { state: &mut self.state, build: &self.build };
        turn.log(Movement { actor: Actor::Trader, kind, item, quantity, route });
        quantity
    }

    fn times(&self) -> [u64; 3] {
        self.build.clock_ids.each_ref().map(|id| self.clocks.get(id).map_or(0, ClockState::time))
    }
}

/// Here rather than with the other tests, because it must play states that a restore would refuse.
#[cfg(test)]
mod tests {
    use savestone_schema::SimulationStateRecord as State;

    use super::*;

    #[test]
    fn losing_any_kind_of_record_changes_how_the_game_goes_on() {
        type Loss = fn(&mut State);
        macro_rules! losses {
        ($($($list:ident).+),*) => {
            [$((stringify!($($list).+), (|state| state.$($list).+.clear()) as Loss)),*]
        };
    }
        let lists = losses![
            villages,
            storages,
            resources,
            npcs,
            animals,
            factions,
            combatants,
            ground_items,
            finite_liquids,
            log.events,
            activity_facts,
            relationships,
            knowledge,
            opportunities,
            situations,
            journal,
            commitments,
            conversation_acts
        ];
        let others: [(_, Loss); 3] = [
            ("player", |state| state.player = Default::default()),
            ("clocks", |state| state.clocks = Default::default()),
            ("random_position", |state| state.random_position = 0),
        ];
        let build = Build::default();
        // What happens next to goods and people, which no cleared list is itself a part of.
        let future = |state: State| {
            let (after, mut clocks) = (state.tick, ClockHost::clone(&build.clocks));
            clocks.restore(&state.clocks);
            let mut game = Simulation { build: build.clone(), clocks, state };
            game.play(80);
            let State { mut log, mut activity_facts, .. } = game.capture();
            log.events.retain(|event| event.tick > after);
            activity_facts.retain(|fact| fact.tick > after);
            (log, activity_facts)
        };
        for (name, lose) in lists.into_iter().chain(others) {
            let mut game = Simulation::new(&build, HOME, 1, 24);
            game.play(100);
            let matters = (0..200).any(|_| {
                game.play(1);
                let mut lossy = game.capture();
                lose(&mut lossy);
                future(lossy) != future(game.capture())
            });
            assert!(matters, "nothing depends on `{name}`");
        }
    }
}
