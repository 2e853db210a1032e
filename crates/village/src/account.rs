//! A short account of a stretch of play, read from the state's own history.

use std::fmt::{self, Display};

use savestone_schema::{EventKind, Outcome, Provenance, Tick};

use crate::Simulation;
use crate::content::{GRAIN, WOOD};

/// Displays what has happened since a tick, and how things stand.
#[derive(Clone, Copy, Debug)]
pub struct Account<'a> {
    /// The game.
    pub simulation: &'a Simulation,
    /// The last tick that is not to be told of.
    pub after: Tick,
}

impl Display for Account<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (state, after) = (self.simulation.state(), self.after);
        let moved = |kind| -> u64 {
            let events = state.log.events.iter().filter(|e| e.tick > after && e.kind == kind);
            events.map(|event| u64::from(event.quantity)).sum()
        };
        let stored = |item| -> u64 {
            state.storages.iter().map(|storage| u64::from(storage.stock.quantity(item))).sum()
        };
        let facts = state.activity_facts.iter().filter(|fact| fact.tick > after);
        let done = facts.clone().filter(|f| matches!(f.outcome, Outcome::Succeeded { .. })).count();
        let blocked = facts.count() - done;
        let shortages = state.opportunities.iter().filter(|each| each.opened > after).count();
        let news = state.knowledge.iter().filter(|known| known.learned > after);
        let told = news.filter(|known| known.provenance != Provenance::Witnessed).count();
        let water: u64 = state.finite_liquids.iter().map(|pond| u64::from(pond.charges)).sum();
        let minute = self.simulation.minute();
        let (day, hour) = (minute / (24 * 60) + 1, minute / 60 % 24);

        writeln!(
            f,
            "Played from {after} to {}: day {day}, {hour:02}:{:02}.",
            state.tick,
            minute % 60
        )?;
        let (gathered, consumed) = (moved(EventKind::Gathered), moved(EventKind::Consumed));
        writeln!(f, "  work    tasks done {done}, blocked {blocked}, shortages {shortages}")?;
        writeln!(
            f,
            "  goods   gathered {gathered}, used {consumed}, fed to animals {}",
            moved(EventKind::Fed)
        )?;
        writeln!(f, "  people  gifts {}, tales told of them {told}", moved(EventKind::Given))?;
        let (stolen, delivered) = (moved(EventKind::Stolen), moved(EventKind::Delivered));
        writeln!(f, "  raids   grain stolen {stolen}, made good by the player {delivered}")?;
        let (people, grain, wood) = (state.npcs.len(), stored(GRAIN), stored(WOOD));
        writeln!(f, "  now     villagers {people}, grain {grain}, wood {wood}, water {water}")
    }
}
