//! Repairs for a state that was refused at save. A load never makes them unasked.

use savestone_record::check::{Identified, position};

use crate::{Actor, SimulationStateRecord};

impl SimulationStateRecord {
    /// Moves each cursor above every id in use, including those that only history recalls.
    pub fn raise_cursors(&mut self) {
        fn ids<T: Identified>(records: &[T]) -> impl Iterator<Item = u64> {
            records.iter().map(|record| record.id().into())
        }
        fn raise(cursor: &mut u32, used: impl Iterator<Item = u64>) {
            let needed = used.max().map_or(0, |id| u32::try_from(id + 1).unwrap_or(u32::MAX));
            *cursor = needed.max(*cursor);
        }

        let next = &mut self.next_ids;
        let thieves = self.log.events.iter().filter_map(|event| match event.actor {
            Actor::Combatant(id) => Some(id.into()),
            _ => None,
        });
        raise(&mut next.combatant.0, ids(&self.combatants).chain(thieves));
        raise(&mut next.village.0, ids(&self.villages));
        raise(&mut next.storage.0, ids(&self.storages));
        raise(&mut next.resource.0, ids(&self.resources));
        raise(&mut next.npc.0, ids(&self.npcs));
        raise(&mut next.animal.0, ids(&self.animals));
        raise(&mut next.faction.0, ids(&self.factions));
        raise(&mut next.event.0, ids(&self.log.events));
        raise(&mut next.fact.0, ids(&self.activity_facts));
        raise(&mut next.opportunity.0, ids(&self.opportunities));
        raise(&mut next.situation.0, ids(&self.situations));
        raise(&mut next.journal_entry.0, ids(&self.journal));
        raise(&mut next.commitment.0, ids(&self.commitments));
        raise(&mut next.conversation_act.0, ids(&self.conversation_acts));
    }

    /// Removes what the game derived from events and facts: knowledge, opportunities, and the
    /// causes of relationships that rest on hearsay. A valid state stays valid.
    pub fn drop_derived_state(&mut self) {
        self.knowledge.clear();
        self.opportunities.clear();
        let events = &self.log.events;
        for relationship in &mut self.relationships {
            let from = relationship.from;
            relationship.cause.take_if(|cause| {
                position(events, *cause).is_some_and(|at| !events[at].involves(from))
            });
        }
    }
}
