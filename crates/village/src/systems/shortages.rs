//! A villager who finds no grain at home opens an opportunity, and the village works harder.

use std::collections::BTreeSet;

use savestone_schema::{OpportunityRecord, OpportunityStatus, Outcome, VillageId};

use crate::content::{EAT, GRAIN};
use crate::turn::{Turn, find, first_since};

const PATIENCE_TICKS: u64 = 20;
const ENOUGH_GRAIN: u32 = 10;

/// Returns the villages that are short of grain.
pub(crate) fn run(turn: &mut Turn<'_>) -> BTreeSet<VillageId> {
    let state = &mut *turn.state;
    let (now, mut short) = (state.tick, BTreeSet::new());

    let recent = first_since(&state.opportunities, now.minus(PATIENCE_TICKS), |each| each.opened);
    for opportunity in &mut state.opportunities[recent..] {
        if opportunity.status != OpportunityStatus::Open {
            continue;
        }
        let village = find(&state.villages, opportunity.village);
        let storage = village.and_then(|village| find(&state.storages, village.storage));
        if storage.is_some_and(|storage| storage.stock.quantity(opportunity.item) >= ENOUGH_GRAIN) {
            opportunity.status = OpportunityStatus::Met(now);
        } else if now >= opportunity.opened.plus(PATIENCE_TICKS) {
            opportunity.status = OpportunityStatus::Expired(now);
        } else {
            short.insert(opportunity.village);
        }
    }

    let last_tick = first_since(&state.activity_facts, now.minus(1), |fact| fact.tick);
    for fact in &state.activity_facts[last_tick..] {
        if let Outcome::Blocked { action: EAT, .. } = fact.outcome
            && let Some(npc) = find(&state.npcs, fact.actor)
            && short.insert(npc.village)
        {
            state.opportunities.push(OpportunityRecord {
                id: state.next_ids.opportunity.issue(),
                village: npc.village,
                item: GRAIN,
                opened: now,
                status: OpportunityStatus::Open,
            });
        }
    }
    short
}
