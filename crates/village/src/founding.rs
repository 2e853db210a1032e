//! The state of a new game.

use savestone_schema::*;

use crate::Build;
use crate::build::POND_SPACING;
use crate::content::{GRAIN, SPECIES, WOOD};
use crate::systems::player::FULL_HEALTH;
use crate::turn::Turn;

/// The people in each village but the last, which has the rest.
pub const VILLAGERS_PER_VILLAGE: u32 = 12;
const VILLAGES_PER_FACTION: u32 = 4;

pub(crate) fn found(
    build: &Build,
    scope: Scope,
    seed: u64,
    villagers: u32,
) -> SimulationStateRecord {
    let mut player = PlayerRecord { health: FULL_HEALTH, ..PlayerRecord::default() };
    player.stock.add(GRAIN, 6);
    let mut state = SimulationStateRecord::new(scope, seed, player);
    state.clocks = build.clocks.save().0;

    let mut turn = Turn { state: &mut state, build };
    for number in 0..villagers.div_ceil(VILLAGERS_PER_VILLAGE) {
        let people = (villagers - number * VILLAGERS_PER_VILLAGE).min(VILLAGERS_PER_VILLAGE);
        found_village(&mut turn, Tile { x: number * POND_SPACING, y: 0 }, people);
        if number.is_multiple_of(VILLAGES_PER_FACTION) {
            let id = turn.state.next_ids.faction.issue();
            turn.state.factions.push(FactionRecord { id, hostility: 0 });
        }
    }
    state.finite_liquids.retain(|pond| pond.charges > 0);
    state
}

fn found_village(turn: &mut Turn<'_>, well: Tile, people: u32) {
    let (state, balance) = (&mut *turn.state, turn.build.balance);
    let (village, home) = (state.next_ids.village.issue(), state.next_ids.storage.issue());
    state.villages.push(VillageRecord { id: village, storage: home, well });
    state.finite_liquids.push(FiniteLiquidRecord { tile: well, charges: balance.pond_capacity });

    let mut stock = Stock::default();
    let [field, grove] = [GRAIN, WOOD].map(|item| {
        stock.add(item, people);
        let id = state.next_ids.resource.issue();
        state.resources.push(ResourceRecord { id, village, item, remaining: people });
        id
    });
    state.storages.push(StorageRecord { id: home, village, stock });

    let mut herd = SPECIES.into_iter();
    for number in 1..=people {
        let [hunger, thirst, fatigue] = [(); 3].map(|()| turn.roll(balance.urgent_need));
        let (state, needs) = (&mut *turn.state, Needs { hunger, thirst, fatigue });
        let id = state.next_ids.npc.issue();
        let workplace = if number.is_multiple_of(6) { grove } else { field };
        state.npcs.push(NpcRecord { id, village, home, workplace, needs, activity: None });
        state.animals.extend(herd.next().map(|definition| AnimalRecord {
            id: state.next_ids.animal.issue(),
            village,
            keeper: id,
            definition,
            hunger,
            routine: Routine::Grazing,
            reservation: None,
            last_fed: None,
        }));
    }
}
