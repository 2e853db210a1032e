//! Factions send raiders, who steal until the villagers wear them down.

use savestone_schema::*;

use crate::content::{BANDIT, GRAIN, WOLF};
use crate::turn::{Elapsed, Movement, Turn, find};

pub(crate) fn run(turn: &mut Turn<'_>, elapsed: Elapsed) {
    if elapsed.weather {
        for faction in 0..turn.state.factions.len() {
            stir(turn, faction);
        }
    }
    for mut raider in std::mem::take(&mut turn.state.combatants) {
        let Some(village) = find(&turn.state.villages, raider.village).cloned() else { continue };
        if turn.one_in(4) {
            steal(turn, &raider, village.storage);
        }
        raider.health = raider.health.saturating_sub(1);
        if raider.health > 0 {
            turn.state.combatants.push(raider);
        } else {
            let tile = Tile { y: 1, ..village.well };
            turn.state.ground_items.push(GroundItemRecord { tile, item: GRAIN, quantity: 2 });
        }
    }
}

fn stir(turn: &mut Turn<'_>, at: usize) {
    let anger = turn.roll(3);
    let target = turn.roll(turn.state.villages.len().try_into().unwrap_or(u32::MAX));
    let (definition, health) = if turn.one_in(2) { (WOLF, 12) } else { (BANDIT, 24) };

    let state = &mut *turn.state;
    let faction = &mut state.factions[at];
    faction.hostility = faction.hostility.saturating_add(anger);
    if faction.hostility >= turn.build.balance.raid_hostility
        && let Some(&VillageRecord { id: village, .. }) = state.villages.get(target as usize)
    {
        faction.hostility = 0;
        let id = state.next_ids.combatant.issue();
        state.combatants.push(CombatantRecord {
            id,
            faction: faction.id,
            definition,
            village,
            health,
        });
    }
}

fn steal(turn: &mut Turn<'_>, raider: &CombatantRecord, storage: StorageId) {
    let wanted = if raider.definition == BANDIT { 4 } else { 2 };
    let quantity = turn.stock(storage).map_or(0, |stock| stock.take(GRAIN, wanted));
    let (actor, kind) = (Actor::Combatant(raider.id), EventKind::Stolen);
    let route = [Place::Storage(storage), Place::Combatant(raider.id)];
    turn.log(Movement { actor, kind, item: GRAIN, quantity, route });
}
