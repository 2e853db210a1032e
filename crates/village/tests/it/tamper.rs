//! Every invariant, broken once: refused at save, at load and at restore, with its kind and path.

use savestone_record::FaultKind::{self, *};
use savestone_record::Rules;
use savestone_schema::{EventKind::*, SimulationStateRecord as State, *};
use village::content::{GATHER, REST, WOOD};

use crate::{load_unchecked, played, refusal_at_save};

/// The fault's kind, its path with `#` for each number, and what to do to a valid state.
type Case = (FaultKind, &'static str, fn(&mut State));

const FUTURE: Tick = Tick(9999);
const ELSEWHERE: Scope = Scope::new("greenvale", "hills").unwrap();
const LASER: ItemId = ItemId::new("laser").unwrap();

#[test]
#[rustfmt::skip]
fn ids_and_cursors() {
    check("ids_and_cursors", &[
        (DuplicateId, "npcs[#].id", |s| s.npcs[5].id = NpcId(2)),
        (DuplicateId, "log.events[#].id", |s| s.log.events[9].id = EventId(1)),
        (DuplicateId, "relationships[#]", |s| s.relationships[1] = s.relationships[0].clone()),
        (DuplicateId, "player.stock[#]", |s| s.player.stock.0 = vec![Stack { item: WOOD, quantity: 1 }; 2]),
        (Invariant, "activity_facts[#]", |s| s.activity_facts.swap(3, 4)),
        (StaleCursor, "next_ids.village", |s| s.next_ids.village.0 -= 1),
        (StaleCursor, "next_ids.storage", |s| s.next_ids.storage.0 -= 1),
        (StaleCursor, "next_ids.resource", |s| s.next_ids.resource.0 -= 1),
        (StaleCursor, "next_ids.npc", |s| s.next_ids.npc.0 -= 1),
        (StaleCursor, "next_ids.animal", |s| s.next_ids.animal.0 -= 1),
        (StaleCursor, "next_ids.faction", |s| s.next_ids.faction.0 -= 1),
        (StaleCursor, "next_ids.combatant", |s| s.next_ids.combatant.0 = 1),
        (StaleCursor, "next_ids.event", |s| s.next_ids.event.0 -= 1),
        (StaleCursor, "next_ids.fact", |s| s.next_ids.fact.0 -= 1),
        (StaleCursor, "next_ids.situation", |s| s.next_ids.situation.0 -= 1),
        (StaleCursor, "next_ids.journal_entry", |s| s.next_ids.journal_entry.0 -= 1),
        (StaleCursor, "next_ids.commitment", |s| s.next_ids.commitment.0 -= 1),
        (StaleCursor, "next_ids.conversation_act", |s| s.next_ids.conversation_act.0 -= 1),
        (StaleCursor, "log.events[id=#].actor", |s| (s.combatants, s.next_ids.combatant.0) = (vec![], 1)),
    ]);
}

#[test]
#[rustfmt::skip]
fn references_and_definitions() {
    check("references_and_definitions", &[
        (DanglingReference, "npcs[id=#].home", |s| s.npcs[3].home.0 = 9),
        (DanglingReference, "npcs[id=#].village", |s| s.npcs[3].village.0 = 9),
        (DanglingReference, "npcs[id=#].workplace", |s| s.npcs[3].workplace.0 = 99),
        (DanglingReference, "villages[id=#].storage", |s| s.villages[0].storage.0 = 9),
        (DanglingReference, "storages[id=#].village", |s| s.storages[0].village.0 = 9),
        (DanglingReference, "resources[id=#].village", |s| s.resources[0].village.0 = 9),
        (DanglingReference, "animals[id=#].keeper", |s| s.animals[0].keeper.0 = 99),
        (DanglingReference, "animals[id=#].village", |s| s.animals[0].village.0 = 9),
        (DanglingReference, "combatants[id=#].faction", |s| s.combatants[0].faction.0 = 9),
        (DanglingReference, "combatants[id=#].village", |s| s.combatants[0].village.0 = 9),
        (Invariant, "npcs[id=#].home", |s| s.npcs[3].home.0 = 2),
        (Invariant, "villages[id=#].storage", |s| s.villages[0].storage.0 = 2),
        (Invariant, "animals[id=#].keeper", |s| s.animals[0].keeper.0 = 20),
        (Invariant, "combatants[id=#].health", |s| s.combatants[0].health = 0),
        (Invariant, "npcs[id=#].activity.target", |s| activity(s).target = Place::Player),
        (Invariant, "player.stock[#].quantity", |s| s.player.stock.0 = vec![Stack { item: WOOD, quantity: 0 }]),
        (Invariant, "ground_items[#].quantity", |s| s.ground_items[0].quantity = 0),
        (Invariant, "finite_liquids[#].tile", |s| s.finite_liquids[0].tile.y = 5),
        (DuplicateId, "finite_liquids[#]", |s| s.finite_liquids.insert(0, s.finite_liquids[0].clone())),
        (UnknownId, "storages[id=#].stock[#].item", |s| _ = s.storages[0].stock.add(LASER, 1)),
        (UnknownId, "resources[id=#].item", |s| s.resources[0].item = LASER),
        (UnknownId, "ground_items[#].item", |s| s.ground_items[0].item = LASER),
        (UnknownId, "log.events[id=#].item", |s| s.log.events[0].item = LASER),
        (UnknownId, "npcs[id=#].activity.action", |s| activity(s).action = ActionId::new("fly").unwrap()),
        (UnknownId, "animals[id=#].definition", |s| s.animals[0].definition = SpeciesId::new("yak").unwrap()),
        (UnknownId, "combatants[id=#].definition", |s| s.combatants[0].definition = EnemyId::new("orc").unwrap()),
        (UnknownId, "conversation_acts[id=#].topic", |s| s.conversation_acts[0].topic = TopicId::new("tax").unwrap()),
    ]);
}

#[test]
#[rustfmt::skip]
fn scope_and_time() {
    check("scope_and_time", &[
        (WrongScope, "world_id", |s| s.world_id = WorldId::new("mars").unwrap()),
        (WrongScope, "location_id", |s| s.location_id = ELSEWHERE.location_id),
        (Invariant, "world_id", |s| s.world_id = WorldId::new("").unwrap()),
        (WrongScope, "log.scope", |s| s.log.scope = ELSEWHERE),
        (WrongScope, "activity_facts[id=#].scope", |s| s.activity_facts[7].scope = ELSEWHERE),
        (FutureTick, "log.events[id=#].tick", |s| s.log.events[7].tick = FUTURE),
        (FutureTick, "activity_facts[id=#].tick", |s| s.activity_facts[7].tick = FUTURE),
        (FutureTick, "situations[id=#].opened", |s| s.situations[0].opened = FUTURE),
        (FutureTick, "situations[id=#].status", |s| s.situations[0].status = SituationStatus::Failed(FUTURE)),
        (FutureTick, "journal[id=#].tick", |s| s.journal[0].tick = FUTURE),
        (FutureTick, "conversation_acts[id=#].tick", |s| s.conversation_acts[0].tick = FUTURE),
        (Invariant, "log.events[id=#].tick", |s| s.log.events[50].tick = Tick(0)),
    ]);
}

#[test]
#[rustfmt::skip]
fn forged_events() {
    check("forged_events", &[
        (DanglingReference, "log.events[id=#].actor", |s| event(s, Gathered).actor = Actor::Npc(NpcId(99))),
        (DanglingReference, "log.events[id=#].source", |s| event(s, Stolen).source = Place::Storage(StorageId(9))),
        (Invariant, "log.events[id=#].actor", |s| event(s, Gathered).actor = Actor::Player),
        (Invariant, "log.events[id=#].actor", |s| event(s, Stolen).actor = Actor::Npc(NpcId(1))),
        (Invariant, "log.events[id=#].source", |s| event(s, Gathered).source = Place::Elsewhere),
        (Invariant, "log.events[id=#].source", |s| event(s, Gathered).source = Place::Resource(ResourceId(3))),
        (Invariant, "log.events[id=#].source", |s| event(s, Gathered).item = village::content::WATER),
        (Invariant, "log.events[id=#].source", |s| event(s, Consumed).source = Place::Storage(StorageId(2))),
        (Invariant, "log.events[id=#].source", |s| event(s, Delivered).source = Place::Elsewhere),
        (Invariant, "log.events[id=#].destination", |s| event(s, Gathered).destination = Place::Storage(StorageId(2))),
        (Invariant, "log.events[id=#].destination", |s| event(s, Consumed).destination = Place::Player),
        (Invariant, "log.events[id=#].destination", |s| event(s, Given).destination = Place::Npc(NpcId(20))),
        (Invariant, "log.events[id=#].destination", |s| event(s, Fed).destination = Place::Animal(AnimalId(3))),
        (Invariant, "log.events[id=#].destination", |s| event(s, Stolen).destination = Place::Player),
        (Invariant, "log.events[id=#].quantity", |s| event(s, Given).quantity = 0),
    ]);
}

#[test]
#[rustfmt::skip]
fn forged_facts() {
    check("forged_facts", &[
        (DanglingReference, "activity_facts[id=#].actor", |s| s.activity_facts[0].actor.0 = 99),
        (DanglingReference, "activity_facts[id=#].outcome.succeeded.effect", |s| *harvest(s).effect = Some(EventId(99_999))),
        (UnknownId, "activity_facts[id=#].outcome.succeeded.action", |s| *harvest(s).action = ActionId::new("fly").unwrap()),
        (Invariant, "activity_facts[id=#].outcome.succeeded.target", |s| *harvest(s).action = REST),
        (Invariant, "activity_facts[id=#].outcome.succeeded.cost", |s| *harvest(s).cost = Some(EventId(1))),
        (Invariant, "activity_facts[id=#].outcome.succeeded.effect", |s| *harvest(s).effect = None),
        (Invariant, "activity_facts[id=#].outcome.succeeded.effect", |s| harvest(s).actor.0 = 12),
        (Invariant, "activity_facts[id=#].outcome.succeeded.effect", |s| *harvest(s).target = Place::Resource(ResourceId(2))),
        (Invariant, "activity_facts[id=#].outcome.succeeded.effect", |s| repeat_harvest(s, 0)),
        (Invariant, "activity_facts[id=#].outcome.succeeded.effect", |s| repeat_harvest(s, 1)),
        (Invariant, "activity_facts[id=#].outcome.blocked.target", |s| s.activity_facts[0].outcome = Outcome::Blocked {
            action: GATHER, target: Place::Player, reason: BlockReason::Exhausted,
        }),
        (Invariant, "activity_facts[id=#].outcome", |s| s.activity_facts[1].outcome = Outcome::LegacyTaskBlocked("…".into())),
    ]);
}

#[test]
#[rustfmt::skip]
fn animal_reservations() {
    check("animal_reservations", &[
        (Invariant, "animals[id=#].last_fed", |s| reserved(s).last_fed = None),
        (Invariant, "animals[id=#].last_fed", |s| reserved(s).last_fed = Some(EventId(1))),
        (Invariant, "animals[id=#].reservation.by", |s| reservation(s).by.0 = 5),
        (Invariant, "animals[id=#].reservation", |s| reservation(s).since = Tick(1)),
        (FutureTick, "animals[id=#].reservation.since", |s| reservation(s).since = FUTURE),
        (Invariant, "npcs[id=#].activity.target", |s| reserved(s).reservation = None),
    ]);
}

#[test]
#[rustfmt::skip]
fn relationships_and_conversations() {
    check("relationships_and_conversations", &[
        (DanglingReference, "relationships[#].from", |s| s.relationships[0].from.0 = 0),
        (DanglingReference, "relationships[#].to", |s| s.relationships[0].to.0 = 0),
        (DanglingReference, "relationships[#].cause", |s| s.relationships[0].cause = Some(EventId(99_999))),
        (Invariant, "relationships[#].to", |s| s.relationships[0].to = s.relationships[0].from),
        (Invariant, "relationships[#].cause", |s| s.relationships[0].cause = Some(event(s, Gathered).id)),
        (Invariant, "relationships[#].cause", trust_for_an_unknown_gift),
        (DanglingReference, "conversation_acts[id=#].speaker", |s| s.conversation_acts[0].speaker.0 = 99),
        (DanglingReference, "conversation_acts[id=#].listener", |s| s.conversation_acts[0].listener.0 = 99),
        (Invariant, "conversation_acts[id=#].listener", |s| s.conversation_acts[0].listener = s.conversation_acts[0].speaker),
        (Invariant, "conversation_acts[id=#].about", |s| s.conversation_acts[0].about = event(s, Stolen).id),
        (Invariant, "conversation_acts[id=#].tick", |s| s.conversation_acts[0].tick = Tick(0)),
        (Limit, "conversation_acts", talk_too_much),
    ]);
}

#[test]
#[rustfmt::skip]
fn situations_commitments_and_journal() {
    check("situations_commitments_and_journal", &[
        (DanglingReference, "situations[id=#].storage", |s| s.situations[0].storage.0 = 9),
        (DanglingReference, "situations[id=#].cause", |s| s.situations[0].cause.0 = 99_999),
        (Invariant, "situations[id=#].cause", |s| s.situations[0].cause = event(s, Gathered).id),
        (Invariant, "situations[id=#].opened", |s| s.situations[0].opened = Tick(0)),
        (DanglingReference, "commitments[id=#].situation", |s| s.commitments[0].situation.0 = 99),
        (Invariant, "commitments[id=#].due", |s| s.commitments[0].due = Tick(0)),
        (Invariant, "commitments[id=#].status", |s| s.commitments[0].status = CommitmentStatus::Open),
        (Invariant, "commitments[id=#].status", |s| s.commitments[0].status = CommitmentStatus::Broken),
        (Invariant, "commitments[id=#].status.kept", |s| s.commitments[0].status = CommitmentStatus::Kept(EventId(1))),
        (DanglingReference, "journal[id=#].situation", |s| s.journal[0].situation.0 = 99),
        (DanglingReference, "journal[id=#].note.promised", |s| s.journal[0].note = JournalNote::Promised(CommitmentId(99))),
        (Invariant, "journal[id=#].note", |s| s.journal[0].note = JournalNote::Promised(CommitmentId(2))),
        (Invariant, "journal[id=#].note", |s| s.journal[0].note = JournalNote::Resolved),
        (Invariant, "journal[id=#].note", |s| s.journal[1].note = JournalNote::Failed),
    ]);
}

#[test]
#[rustfmt::skip]
fn knowledge_and_opportunities() {
    check_on("knowledge_and_opportunities", &[played().capture()], &[
        (DuplicateId, "knowledge[#]", |s| s.knowledge[1] = s.knowledge[0].clone()),
        (DanglingReference, "knowledge[#].event", |s| s.knowledge[0].event.0 = 0),
        (DanglingReference, "knowledge[#].knower", |s| s.knowledge[0].knower.0 = 0),
        (FutureTick, "knowledge[#].learned", |s| s.knowledge[0].learned = FUTURE),
        (Invariant, "knowledge[#].learned", |s| s.knowledge[0].learned = Tick(0)),
        (Invariant, "knowledge[#].provenance", |s| hearsay(s).provenance = Provenance::Witnessed),
        (Invariant, "knowledge[#].provenance", tell_a_witness),
        (Invariant, "knowledge[#].provenance", pass_on_hearsay),
        (StaleCursor, "next_ids.opportunity", |s| s.next_ids.opportunity.0 -= 1),
        (DanglingReference, "opportunities[id=#].village", |s| s.opportunities[0].village.0 = 9),
        (UnknownId, "opportunities[id=#].item", |s| s.opportunities[0].item = LASER),
        (FutureTick, "opportunities[id=#].opened", |s| s.opportunities[0].opened = FUTURE),
        (Invariant, "opportunities[id=#].status", |s| s.opportunities[0].status = OpportunityStatus::Met(Tick(0))),
    ]);
}

/// Each case must also be caught with no knowledge or opportunities to give it away.
#[track_caller]
fn check(name: &str, cases: &[Case]) {
    let mut bare = played().capture();
    bare.drop_derived_state();
    assert!(bare.knowledge.is_empty() && bare.opportunities.is_empty());
    check_on(name, &[played().capture(), bare], cases);
}

#[track_caller]
fn check_on(name: &str, valid_states: &[State], cases: &[Case]) {
    let mut live = played();
    live.play(1);
    let (before, mut wording) = (live.capture(), String::new());
    for (number, valid) in valid_states.iter().enumerate() {
        live.rules().validate(valid).unwrap();
        for (kind, path, tamper) in cases {
            let mut state = valid.clone();
            tamper(&mut state);
            let fault = live.restore(state.clone()).expect_err(path);
            assert_eq!(live.state(), &before, "a refused restore changed the game");
            assert_eq!(
                (fault.kind(), &*without_numbers(&fault.path().to_string())),
                (*kind, *path)
            );
            if number > 0 {
                continue;
            }

            assert_eq!(refusal_at_save(&state), fault);
            let at_load = load_unchecked(&state).unwrap_err();
            // A load lists all unknown ids instead of stopping at the first.
            assert!(
                at_load == fault || (at_load.kind(), *kind) == (UnknownId, UnknownId),
                "{at_load}"
            );
            wording += &format!("{fault}\n");
        }
    }
    insta::assert_snapshot!(name, wording);
}

fn without_numbers(path: &str) -> String {
    let parts = path.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty());
    Vec::from_iter(parts).join("#")
}

/// The first event of a kind, in the first village if it is a villager's.
fn event(state: &mut State, kind: EventKind) -> &mut EconomicEventRecord {
    let elsewhere = |event: &EconomicEventRecord| matches!(event.actor, Actor::Npc(NpcId(13..)));
    state.log.events.iter_mut().find(|event| event.kind == kind && !elsewhere(event)).unwrap()
}

fn activity(state: &mut State) -> &mut Activity {
    state.npcs[3].activity.as_mut().unwrap()
}

fn reserved(state: &mut State) -> &mut AnimalRecord {
    state.animals.iter_mut().find(|animal| animal.reservation.is_some()).unwrap()
}

fn reservation(state: &mut State) -> &mut Reservation {
    reserved(state).reservation.as_mut().unwrap()
}

fn hearsay(state: &mut State) -> &mut KnowledgeRecord {
    state.knowledge.iter_mut().find(|known| known.provenance != Provenance::Witnessed).unwrap()
}

struct Success<'a> {
    actor: &'a mut NpcId,
    action: &'a mut ActionId,
    target: &'a mut Place,
    cost: &'a mut Option<EventId>,
    effect: &'a mut Option<EventId>,
}

fn is_first_field_harvest(fact: &ActivityFactRecord) -> bool {
    matches!(fact.outcome, Outcome::Succeeded { target: Place::Resource(ResourceId(1)), .. })
}

fn harvest(state: &mut State) -> Success<'_> {
    let fact = state.activity_facts.iter_mut().find(|fact| is_first_field_harvest(fact)).unwrap();
    let Outcome::Succeeded { action, target, cost, effect } = &mut fact.outcome else { panic!() };
    Success { actor: &mut fact.actor, action, target, cost, effect }
}

/// A second fact claims a harvest's event.
fn repeat_harvest(state: &mut State, ticks_later: u64) {
    let at = state.activity_facts.iter().position(is_first_field_harvest).unwrap();
    let (id, original) = (state.activity_facts[at + 1].id, state.activity_facts[at].clone());
    let tick = original.tick.plus(ticks_later);
    state.activity_facts[at + 1] = ActivityFactRecord { id, tick, ..original };
}

fn trust_for_an_unknown_gift(state: &mut State) {
    let &mut EconomicEventRecord { id, actor: Actor::Npc(to), .. } = event(state, Given) else {
        panic!()
    };
    state.relationships =
        vec![RelationshipRecord { from: NpcId(20), to, trust: 1, cause: Some(id) }];
}

fn tell_a_witness(state: &mut State) {
    let witness =
        state.knowledge.iter_mut().find(|known| known.provenance == Provenance::Witnessed);
    let witness = witness.unwrap();
    witness.provenance = Provenance::ToldBy(witness.knower);
}

fn pass_on_hearsay(state: &mut State) {
    let heard = hearsay(state).clone();
    let provenance = Provenance::ToldBy(heard.knower);
    let knower = NpcId(if heard.knower.0 > 12 { 1 } else { 20 });
    state.knowledge.push(KnowledgeRecord { knower, provenance, ..heard });
    state.knowledge.sort_by_key(KnowledgeRecord::key);
}

fn talk_too_much(state: &mut State) {
    while state.conversation_acts.len() <= MAX_CONVERSATION_ACTS {
        let (id, last) = (state.next_ids.conversation_act.issue(), state.conversation_acts.last());
        state.conversation_acts.push(ConversationActRecord { id, ..last.unwrap().clone() });
    }
}
