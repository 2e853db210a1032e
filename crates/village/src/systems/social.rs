//! A gift earns trust, first from its receiver, then from the neighbour that they tell.

use savestone_schema::*;

use crate::content::GENEROSITY;
use crate::turn::Turn;

const TICKS_BEFORE_TELLING: u64 = 3;
/// For how long someone who has spoken has nothing more to say.
const QUIET_TICKS: u64 = 40;

pub(crate) fn run(turn: &mut Turn<'_>) {
    let now = turn.state.tick;
    let (mut learned, mut views) = (Vec::new(), Vec::new());

    for (event, giver, receiver) in gifts(turn, now) {
        let provenance = Provenance::Witnessed;
        let witness = |knower| KnowledgeRecord { event, knower, learned: now, provenance };
        learned.extend([giver, receiver].map(witness));
        views.push(RelationshipRecord { from: receiver, to: giver, trust: 2, cause: Some(event) });
    }
    for (event, giver, speaker) in gifts(turn, now.minus(TICKS_BEFORE_TELLING)) {
        if let Some(knower) = tell(turn, event, speaker, giver) {
            let provenance = Provenance::ToldBy(speaker);
            learned.push(KnowledgeRecord { event, knower, learned: now, provenance });
            views.push(RelationshipRecord {
                from: knower,
                to: giver,
                trust: 1,
                cause: Some(event),
            });
            views.push(RelationshipRecord { from: knower, to: speaker, trust: 1, cause: None });
        }
    }

    remember(&mut turn.state.knowledge, learned);
    merge(&mut turn.state.relationships, views);
}

/// The event, giver and receiver of each gift in a tick.
fn gifts(turn: &Turn<'_>, tick: Tick) -> Vec<(EventId, NpcId, NpcId)> {
    let parties = |gift: EconomicEventRecord| match (gift.actor, gift.destination) {
        (Actor::Npc(giver), Place::Npc(receiver)) => Some((gift.id, giver, receiver)),
        _ => None,
    };
    turn.events(EventKind::Given, tick).into_iter().filter_map(parties).collect()
}

/// Returns who listened.
fn tell(turn: &mut Turn<'_>, about: EventId, speaker: NpcId, giver: NpcId) -> Option<NpcId> {
    let listener = turn.neighbours(speaker).into_iter().flatten().find(|npc| *npc != giver)?;
    let state = &mut *turn.state;
    let (tick, acts) = (state.tick, &mut state.conversation_acts);
    let knows =
        |npc| state.knowledge.binary_search_by_key(&(about, npc), KnowledgeRecord::key).is_ok();
    let quiet = acts.iter().any(|act| act.speaker == speaker && act.tick.plus(QUIET_TICKS) > tick);
    if quiet || !knows(speaker) || knows(listener) {
        return None;
    }
    if acts.len() == MAX_CONVERSATION_ACTS {
        acts.remove(0);
    }
    let id = state.next_ids.conversation_act.issue();
    acts.push(ConversationActRecord { id, tick, speaker, listener, topic: GENEROSITY, about });
    Some(listener)
}

/// Only recent events are learned of, so only the end of the list needs sorting.
fn remember(knowledge: &mut Vec<KnowledgeRecord>, learned: Vec<KnowledgeRecord>) {
    let Some(lowest) = learned.iter().map(KnowledgeRecord::key).min() else { return };
    let unaffected = knowledge.partition_point(|known| known.key() < lowest);
    knowledge.extend(learned);
    knowledge[unaffected..].sort_by_key(KnowledgeRecord::key);
}

/// The sort is stable, so each change follows the relationship that it changes.
fn merge(relationships: &mut Vec<RelationshipRecord>, changes: Vec<RelationshipRecord>) {
    relationships.extend(changes);
    relationships.sort_by_key(|view| (view.from, view.to));
    relationships.dedup_by(|change, view| {
        let same = (change.from, change.to) == (view.from, view.to);
        if same {
            view.trust = view.trust.saturating_add(change.trust);
            view.cause = change.cause.or(view.cause);
        }
        same
    });
}
