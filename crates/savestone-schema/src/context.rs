//! A state under validation, with its lists indexed, and the checks that several families share.

use savestone_record::Fault;
use savestone_record::check::{Identified, Table, ensure, not_future};

use crate::definitions::DefinedId;
use crate::*;

pub(crate) struct Context<'a> {
    pub(crate) state: &'a SimulationStateRecord,
    pub(crate) definitions: &'a Definitions,
    pub(crate) villages: Table<'a, VillageRecord>,
    pub(crate) storages: Table<'a, StorageRecord>,
    pub(crate) resources: Table<'a, ResourceRecord>,
    pub(crate) npcs: Table<'a, NpcRecord>,
    pub(crate) animals: Table<'a, AnimalRecord>,
    pub(crate) factions: Table<'a, FactionRecord>,
    pub(crate) combatants: Table<'a, CombatantRecord>,
    pub(crate) events: Table<'a, EconomicEventRecord>,
    pub(crate) facts: Table<'a, ActivityFactRecord>,
    pub(crate) opportunities: Table<'a, OpportunityRecord>,
    pub(crate) situations: Table<'a, SituationRecord>,
    pub(crate) journal: Table<'a, JournalEntryRecord>,
    pub(crate) commitments: Table<'a, CommitmentRecord>,
    pub(crate) conversation_acts: Table<'a, ConversationActRecord>,
}

impl<'a> Context<'a> {
    /// Checks that each list's ids are unique, ascending and below its cursor.
    pub(crate) fn new(
        state: &'a SimulationStateRecord,
        definitions: &'a Definitions,
    ) -> Result<Self, Fault> {
        macro_rules! table {
            ($($list:ident).+, $cursor:ident) => {{
                let cursor = concat!("next_ids.", stringify!($cursor));
                table(stringify!($($list).+), &state.$($list).+, cursor, state.next_ids.$cursor)?
            }};
        }
        Ok(Self {
            state,
            definitions,
            villages: table!(villages, village),
            storages: table!(storages, storage),
            resources: table!(resources, resource),
            npcs: table!(npcs, npc),
            animals: table!(animals, animal),
            factions: table!(factions, faction),
            combatants: table!(combatants, combatant),
            events: table!(log.events, event),
            facts: table!(activity_facts, fact),
            opportunities: table!(opportunities, opportunity),
            situations: table!(situations, situation),
            journal: table!(journal, journal_entry),
            commitments: table!(commitments, commitment),
            conversation_acts: table!(conversation_acts, conversation_act),
        })
    }

    #[inline]
    pub(crate) fn defined(&self, field: &str, id: impl DefinedId) -> Result<(), Fault> {
        self.definitions.defined(field, id)
    }

    /// The tick is neither in the future nor before `earliest`.
    #[inline]
    pub(crate) fn since(&self, field: &str, tick: Tick, earliest: Tick) -> Result<(), Fault> {
        not_future(field, tick, self.state.tick)?;
        ensure(field, tick >= earliest, "is dated before what it follows")
    }

    /// Checks each record of a history, whose ticks in `field` must also run forwards.
    #[inline]
    pub(crate) fn chronicle<T: Identified>(
        &self,
        table: &Table<'a, T>,
        (field, tick): (&str, impl Fn(&T) -> Tick),
        mut check: impl FnMut(&'a T) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut latest = Tick(0);
        table.each(|record| {
            self.since(field, tick(record), latest)?;
            latest = tick(record);
            check(record)
        })
    }

    /// The place is of this kind for this villager.
    #[inline]
    pub(crate) fn reachable(
        &self,
        field: &str,
        npc: &NpcRecord,
        kind: PlaceKind,
        place: Place,
    ) -> Result<(), Fault> {
        let reachable = match (kind, place) {
            (PlaceKind::Home, Place::Storage(id)) => {
                id == npc.home || self.storages.require(field, id).map(|_| false)?
            }
            (PlaceKind::Resource, Place::Resource(id)) => {
                self.resources.require(field, id)?.village == npc.village
            }
            (PlaceKind::Neighbour, Place::Npc(id)) => {
                self.npcs.require(field, id)?.village == npc.village && id != npc.id
            }
            (PlaceKind::Animal, Place::Animal(id)) => {
                self.animals.require(field, id)?.village == npc.village
            }
            (PlaceKind::Well, Place::Tile(tile)) => {
                self.villages.require(field, npc.village)?.well == tile
            }
            _ => false,
        };
        ensure(field, reachable, "is not a place that this villager can use for this")
    }

    /// The action may be aimed at the target. Returns its contract, unless it is retired.
    #[inline]
    pub(crate) fn aimed(
        &self,
        npc: &NpcRecord,
        action: ActionId,
        target: Place,
    ) -> Result<Option<&'a ActionContract>, Fault> {
        let contract = self.definitions.contract(action);
        match contract {
            Some(contract) => self.reachable("target", npc, contract.target, target)?,
            None => self.definitions.retired("action", action.key())?,
        }
        Ok(contract)
    }
}

fn table<'a, T: Identified>(
    field: &'static str,
    records: &'a [T],
    cursor_field: &str,
    cursor: T::Id,
) -> Result<Table<'a, T>, Fault> {
    let table = Table::ordered(field, records)?;
    table.below_cursor(cursor_field, cursor)?;
    Ok(table)
}
