//! The player, who plays themselves: they get by, fight raiders, and make good what was stolen.

use std::collections::BTreeSet;

use savestone_schema::*;

use super::villagers;
use crate::content::{GRAIN, WATER};
use crate::turn::{Movement, Turn, find_mut, first_since};

pub(crate) const FULL_HEALTH: u32 = 100;
const SITUATION_TICKS: u64 = 24;
const TRAVEL_TICKS: u64 = 6;
const SCAVENGING_TICKS: u64 = 30;
/// For how long after a journal entry the player promises nothing.
const RESPITE_TICKS: u64 = 10;
const RELIEF_GRAIN: u32 = 10;

pub(crate) fn run(turn: &mut Turn<'_>) {
    get_by(turn);
    fight(turn.state);
    settle_commitment(turn);
    update_situations(turn);
    promise(turn.state);
}

fn get_by(turn: &mut Turn<'_>) {
    let foraged = turn.one_in(20);
    let (urgent, state) = (turn.build.balance.urgent_need, &mut *turn.state);
    let PlayerRecord { stock, needs, health } = &mut state.player;
    stock.add(GRAIN, foraged.into());
    if state.tick.0.is_multiple_of(SCAVENGING_TICKS)
        && let Some(at) = state.ground_items.iter().rposition(|ground| ground.item != WATER)
    {
        let found = state.ground_items.remove(at);
        stock.add(found.item, found.quantity);
    }

    villagers::grow(needs);
    if needs.hunger >= urgent && stock.take(GRAIN, 1) > 0 {
        *needs = Needs::default();
    }
    let fed = needs.hunger < urgent;
    *health =
        if fed { health.saturating_add(1).min(FULL_HEALTH) } else { health.saturating_sub(1) };
}

/// The last blow is left to the villagers, who know where the loot should fall.
fn fight(state: &mut SimulationStateRecord) {
    if state.player.health > FULL_HEALTH / 2
        && let Some(raider) = state.combatants.first_mut()
    {
        raider.health = raider.health.saturating_sub(1).max(1);
        state.player.health -= 6;
    }
}

fn settle_commitment(turn: &mut Turn<'_>) -> Option<()> {
    let now = turn.state.tick;
    let is_due =
        |last: &&CommitmentRecord| last.status == CommitmentStatus::Open && last.due <= now;
    let id = turn.state.commitments.last().filter(is_due)?.situation;
    let storage = find_mut(&mut turn.state.situations, id)?.storage;

    let offered = turn.state.player.stock.quantity(GRAIN).min(RELIEF_GRAIN);
    let quantity = turn.stock(storage)?.add(GRAIN, offered);
    turn.state.player.stock.take(GRAIN, quantity);
    let (kind, route) = (EventKind::Delivered, [Place::Player, Place::Storage(storage)]);
    let delivery = turn.log(Movement { actor: Actor::Player, kind, item: GRAIN, quantity, route });

    let (commitment, situation, note) = match delivery {
        Some(event) => {
            (CommitmentStatus::Kept(event), SituationStatus::Resolved(now), JournalNote::Resolved)
        }
        None => (CommitmentStatus::Broken, SituationStatus::Failed(now), JournalNote::Failed),
    };
    turn.state.commitments.last_mut()?.status = commitment;
    find_mut(&mut turn.state.situations, id)?.status = situation;
    write(turn.state, id, note);
    Some(())
}

fn update_situations(turn: &mut Turn<'_>) {
    let thefts = turn.events(EventKind::Stolen, turn.state.tick);
    let state = &mut *turn.state;
    let (now, mut robbed) = (state.tick, BTreeSet::new());

    let promised = state.commitments.last().map(|commitment| commitment.situation);
    let recent = first_since(&state.situations, now.minus(SITUATION_TICKS), |each| each.opened);
    for situation in &mut state.situations[recent..] {
        if situation.status != SituationStatus::Active {
            continue;
        }
        if now >= situation.opened.plus(SITUATION_TICKS) && promised != Some(situation.id) {
            situation.status = SituationStatus::Failed(now);
        } else {
            robbed.insert(situation.storage);
        }
    }

    for theft in thefts {
        if let Place::Storage(storage) = theft.source
            && robbed.insert(storage)
        {
            let (id, status) = (state.next_ids.situation.issue(), SituationStatus::Active);
            state.situations.push(SituationRecord {
                id,
                storage,
                cause: theft.id,
                opened: now,
                status,
            });
        }
    }
}

fn promise(state: &mut SimulationStateRecord) {
    let now = state.tick;
    let busy = state.commitments.last().is_some_and(|last| last.status == CommitmentStatus::Open);
    let resting = state.journal.last().is_some_and(|last| last.tick.plus(RESPITE_TICKS) > now);
    if let Some(&SituationRecord { id: situation, status, .. }) = state.situations.last()
        && status == SituationStatus::Active
        && !busy
        && !resting
    {
        let (id, due) = (state.next_ids.commitment.issue(), now.plus(TRAVEL_TICKS));
        state.commitments.push(CommitmentRecord {
            id,
            situation,
            due,
            status: CommitmentStatus::Open,
        });
        write(state, situation, JournalNote::Promised(id));
    }
}

fn write(state: &mut SimulationStateRecord, situation: SituationId, note: JournalNote) {
    let id = state.next_ids.journal_entry.issue();
    state.journal.push(JournalEntryRecord { id, tick: state.tick, situation, note });
}
