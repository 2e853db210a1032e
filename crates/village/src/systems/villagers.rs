//! Villagers see to their needs, work, and share with the neighbours that they trust.

use std::collections::BTreeSet;

use savestone_schema::*;

use crate::content::{DRINK, EAT, FEED, GATHER, GRAIN, ITEMS, REST, SHARE, WOOD};
use crate::turn::{Elapsed, Movement, Turn, find, find_mut};

const MINUTES_PER_DAY: u64 = 24 * 60;
const DAWN_MINUTE: u64 = 5 * 60;

pub(crate) fn start_activities(turn: &mut Turn<'_>, elapsed: Elapsed) {
    for at in 0..turn.state.npcs.len() {
        let npc = &mut turn.state.npcs[at];
        grow(&mut npc.needs);
        if npc.activity.is_none() {
            let npc = npc.clone();
            let (action, target) = choose(turn, &npc, elapsed);
            let ticks = if matches!(action, GATHER | REST) { 5 + turn.roll(6) } else { 2 };
            let ends = turn.state.tick.plus(ticks.into());
            turn.state.npcs[at].activity = Some(Activity { action, target, ends });
        }
    }
}

pub(crate) fn finish_activities(turn: &mut Turn<'_>, short_of_grain: &BTreeSet<VillageId>) {
    let now = turn.state.tick;
    for at in 0..turn.state.npcs.len() {
        let npc = &mut turn.state.npcs[at];
        let Some(activity) = npc.activity.take_if(|activity| activity.ends <= now) else {
            continue;
        };
        let (Activity { action, target, .. }, npc) = (activity, npc.clone());
        let effort = if short_of_grain.contains(&npc.village) { 2 } else { 1 };
        let outcome = match (action, target) {
            (GATHER, Place::Resource(resource)) => match gather(turn, &npc, resource, effort) {
                None => Outcome::Blocked { action, target, reason: BlockReason::Exhausted },
                effect => Outcome::Succeeded { action, target, cost: None, effect },
            },
            (DRINK, Place::Tile(well)) => match draw_water(turn, well) {
                None => Outcome::Blocked { action, target, reason: BlockReason::Exhausted },
                Some(()) => Outcome::Succeeded { action, target, cost: None, effect: None },
            },
            (EAT | REST | SHARE | FEED, _) => match spend(turn, &npc, activity) {
                None => Outcome::Blocked { action, target, reason: BlockReason::NoStock },
                cost => Outcome::Succeeded { action, target, cost, effect: None },
            },
            // A save may hold an action that has since been retired.
            _ => continue,
        };
        relieve(&mut turn.state.npcs[at].needs, action, &outcome);
        let (id, scope) = (turn.state.next_ids.fact.issue(), turn.state.scope());
        let fact = ActivityFactRecord { id, tick: now, scope, actor: npc.id, outcome };
        turn.state.activity_facts.push(fact);
    }
    turn.state.finite_liquids.retain(|pond| pond.charges > 0);
}

pub(crate) fn grow(needs: &mut Needs) {
    needs.hunger = needs.hunger.saturating_add(2);
    needs.thirst = needs.thirst.saturating_add(1);
    needs.fatigue = needs.fatigue.saturating_add(1);
}

/// Someone who is blocked makes do, and tries again later.
fn relieve(needs: &mut Needs, action: ActionId, outcome: &Outcome) {
    let need = match action {
        EAT => &mut needs.hunger,
        DRINK => &mut needs.thirst,
        REST => &mut needs.fatigue,
        _ => return,
    };
    *need = if matches!(outcome, Outcome::Succeeded { .. }) { 0 } else { *need / 2 };
}

fn choose(turn: &mut Turn<'_>, npc: &NpcRecord, elapsed: Elapsed) -> (ActionId, Place) {
    let (urgent, home) = (turn.build.balance.urgent_need, Place::Storage(npc.home));
    let tired = if elapsed.minute % MINUTES_PER_DAY < DAWN_MINUTE { urgent / 2 } else { urgent };
    if npc.needs.thirst >= urgent
        && let Some(village) = find(&turn.state.villages, npc.village)
    {
        (DRINK, Place::Tile(village.well))
    } else if npc.needs.hunger >= urgent {
        (EAT, home)
    } else if npc.needs.fatigue >= tired {
        (REST, home)
    } else if let Some(friend) = friend_to_visit(turn, npc.id) {
        (SHARE, Place::Npc(friend))
    } else {
        (GATHER, Place::Resource(npc.workplace))
    }
}

fn friend_to_visit(turn: &mut Turn<'_>, npc: NpcId) -> Option<NpcId> {
    let [left, right] = turn.neighbours(npc);
    let friend = if turn.one_in(2) { left } else { right }?;
    let views = &turn.state.relationships;
    let view = views.binary_search_by_key(&(npc, friend), |view| (view.from, view.to));
    let trust = view.map_or(0, |at| views[at].trust.clamp(0, 5).cast_unsigned());
    (turn.roll(16) <= trust).then_some(friend)
}

fn gather(turn: &mut Turn<'_>, npc: &NpcRecord, id: ResourceId, effort: u32) -> Option<EventId> {
    let wanted = turn.build.balance.harvest.saturating_mul(effort);
    // A resource whose item has been retired yields nothing.
    let resource = find_mut(&mut turn.state.resources, id).filter(|it| ITEMS.contains(&it.item))?;
    let (item, home) = (resource.item, find_mut(&mut turn.state.storages, npc.home)?);
    let quantity = home.stock.add(item, wanted.min(resource.remaining));
    resource.remaining -= quantity;
    let route = [Place::Resource(id), Place::Storage(npc.home)];
    turn.log(Movement {
        actor: Actor::Npc(npc.id),
        kind: EventKind::Gathered,
        item,
        quantity,
        route,
    })
}

fn draw_water(turn: &mut Turn<'_>, well: Tile) -> Option<()> {
    let ponds = &mut turn.state.finite_liquids;
    let at = ponds.binary_search_by_key(&well, |pond| pond.tile).ok()?;
    ponds[at].charges = ponds[at].charges.checked_sub(1)?;
    Some(())
}

fn spend(turn: &mut Turn<'_>, npc: &NpcRecord, activity: Activity) -> Option<EventId> {
    let (kind, item, wanted, destination) = match activity.action {
        EAT => (EventKind::Consumed, GRAIN, turn.build.balance.meal, Place::Npc(npc.id)),
        REST => (EventKind::Consumed, WOOD, 1, Place::Npc(npc.id)),
        SHARE => (EventKind::Given, GRAIN, 1, activity.target),
        _ => (EventKind::Fed, GRAIN, 1, activity.target),
    };
    let quantity = turn.stock(npc.home)?.take(item, wanted);
    let route = [Place::Storage(npc.home), destination];
    turn.log(Movement { actor: Actor::Npc(npc.id), kind, item, quantity, route })
}
