//! The root record: everything that one location's save holds.

use savestone_clock::SavedClocks;
use savestone_migrate::{record, unchanged};
use serde::{Deserialize, Serialize};

use crate::{history, *};

/// The whole state of one location: primitives and ids, with no definitions and no presentation.
///
/// Lists of records with ids are in order of id. [`StateRules`] holds the invariants.
#[record(kind = "simulation_state", version = 16, steps = [
    history::split_storages,       // 2
    history::merge_trades,         // 3
    history::direct_relationships, // 4
    history::add_knowledge,        // 5
    unchanged,                     // 6: knowledge gains its provenance
    history::add_opportunities,    // 7
    unchanged,                     // 8: opportunities gain their lifecycle
    unchanged,                     // 9: animals gain a routine and a definition id
    unchanged,                     // 10: the player gains needs and health
    history::add_combat,           // 11
    unchanged,                     // 12: combatants gain a definition id
    history::add_situations,       // 13
    history::structure_facts,      // 14
    history::add_finite_liquids,   // 15
    history::add_scope,            // 16
])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SimulationStateRecord {
    /// The world that the state belongs to.
    pub world_id: WorldId,
    /// The location within that world.
    pub location_id: LocationId,
    /// The seed of the random generator.
    pub seed: u64,
    /// How many numbers have been drawn from it.
    pub random_position: u64,
    /// The last tick that was played.
    pub tick: Tick,
    /// The game's clocks.
    pub clocks: SavedClocks,
    /// The next id of each kind.
    pub next_ids: NextIds,
    /// The villages.
    pub villages: Vec<VillageRecord>,
    /// Where they keep their goods.
    pub storages: Vec<StorageRecord>,
    /// Where they get them.
    pub resources: Vec<ResourceRecord>,
    /// The villagers.
    pub npcs: Vec<NpcRecord>,
    /// Their livestock.
    pub animals: Vec<AnimalRecord>,
    /// The player.
    pub player: PlayerRecord,
    /// Those who send raiders.
    pub factions: Vec<FactionRecord>,
    /// The raiders that still stand.
    pub combatants: Vec<CombatantRecord>,
    /// What lies on the ground.
    pub ground_items: Vec<GroundItemRecord>,
    /// What is left in each pond, in order of tile.
    pub finite_liquids: Vec<FiniteLiquidRecord>,
    /// Every movement of goods.
    pub log: EventLogRecord,
    /// How each villager's activities ended.
    pub activity_facts: Vec<ActivityFactRecord>,
    /// Who trusts whom, in order of `from`, then `to`.
    pub relationships: Vec<RelationshipRecord>,
    /// Who knows of which event, in order of `event`, then `knower`.
    pub knowledge: Vec<KnowledgeRecord>,
    /// Shortages, past and present.
    pub opportunities: Vec<OpportunityRecord>,
    /// Troubles that the player can help with.
    pub situations: Vec<SituationRecord>,
    /// What the player has noted of them.
    pub journal: Vec<JournalEntryRecord>,
    /// What the player has promised.
    pub commitments: Vec<CommitmentRecord>,
    /// The last [`MAX_CONVERSATION_ACTS`] things said.
    pub conversation_acts: Vec<ConversationActRecord>,
}

impl SimulationStateRecord {
    /// A valid state at tick 0, with nothing in it but the player.
    pub fn new(scope: Scope, seed: u64, player: PlayerRecord) -> Self {
        Self {
            world_id: scope.world_id,
            location_id: scope.location_id,
            seed,
            random_position: 0,
            tick: Tick(0),
            clocks: SavedClocks::default(),
            next_ids: NextIds::default(),
            villages: Vec::new(),
            storages: Vec::new(),
            resources: Vec::new(),
            npcs: Vec::new(),
            animals: Vec::new(),
            player,
            factions: Vec::new(),
            combatants: Vec::new(),
            ground_items: Vec::new(),
            finite_liquids: Vec::new(),
            log: EventLogRecord { scope, events: Vec::new() },
            activity_facts: Vec::new(),
            relationships: Vec::new(),
            knowledge: Vec::new(),
            opportunities: Vec::new(),
            situations: Vec::new(),
            journal: Vec::new(),
            commitments: Vec::new(),
            conversation_acts: Vec::new(),
        }
    }

    /// The world and location that the state belongs to.
    pub fn scope(&self) -> Scope {
        Scope { world_id: self.world_id, location_id: self.location_id }
    }
}
