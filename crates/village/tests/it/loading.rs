//! What today's build makes of a state: balance, the ledger, liquids, scope and restoring.

use savestone_record::{FaultKind, Rules, encode};
use savestone_schema::{SimulationStateRecord as State, *};
use village::content::{GATHER, GRAIN, WATER, WOOD};
use village::{Balance, Build, HOME, Simulation};

use crate::{load_unchecked, played, resume};

const POND: Tile = Tile { x: 0, y: 0 };

fn item(name: &str) -> ItemId {
    ItemId::new(name).unwrap()
}

/// The state as a build with this balance loads it from a save of this version.
fn normalised(mut state: State, balance: Balance, version: u32) -> State {
    let rules = Build::new(balance).rules(HOME);
    rules.normalise(&mut state, version).unwrap();
    rules.validate(&state).unwrap();
    state
}

#[test]
fn a_restore_replaces_the_whole_game() {
    let (mut original, mut other) = (played(), Simulation::new(&Build::default(), HOME, 99, 3));
    other.play(7);
    let report = other.restore(original.capture()).unwrap();
    assert_eq!(report.restored.len(), 3);
    original.play(50);
    other.play(50);
    assert_eq!(other.state(), original.state());
}

#[test]
fn a_save_from_elsewhere_leaves_the_game_bit_for_bit_as_it_was() {
    for (world, location) in [("mars", "home"), ("greenvale", "hills")] {
        let scope = Scope::new(world, location).unwrap();
        let mut elsewhere = Simulation::new(&Build::default(), scope, 1, 24);
        elsewhere.play(30);

        let (mut live, mut undisturbed) = (played(), played());
        assert_eq!(load_unchecked(elsewhere.state()).unwrap_err().kind(), FaultKind::WrongScope);
        assert_eq!(live.restore(elsewhere.capture()).unwrap_err().kind(), FaultKind::WrongScope);
        live.play(20);
        undisturbed.play(20);
        assert_eq!(encode(live.state()), encode(undisturbed.state()));
    }
}

#[test]
fn a_changed_balance_applies_to_an_old_save() {
    let balance = Balance { harvest: 1, meal: 1, pond_capacity: 1, ..Balance::default() };
    let state = normalised(played().capture(), balance, 16);
    assert_eq!(state.log, played().state().log);
    assert_eq!(state.finite_liquids[0].charges, 1);

    let (mut game, _) = Simulation::from_state(&Build::new(balance), HOME, state).unwrap();
    game.play(60);
    let (before, after) = game.state().log.events.split_at(played().state().log.events.len());
    let largest_meal = |events: &[EconomicEventRecord]| {
        events.iter().filter(|event| event.kind == EventKind::Consumed).map(|e| e.quantity).max()
    };
    assert_eq!((largest_meal(before), largest_meal(after)), (Some(4), Some(1)));
}

#[test]
fn the_ledger_renames_merges_drops_and_keeps() {
    let stock = |stacks: &[(&str, u32)]| {
        Stock(stacks.iter().map(|&(name, quantity)| Stack { item: item(name), quantity }).collect())
    };
    let mut state = played().capture();
    state.player.stock = stock(&[
        ("charm", 1),
        ("corn", 2),
        ("kindling", 3),
        ("relic", 4),
        ("wheat", 5),
        ("wood", 6),
    ]);
    state.ground_items[0].item = item("charm");
    state.log.events.iter_mut().filter(|e| e.item == GRAIN).for_each(|e| e.item = item("corn"));
    for fact in &mut state.activity_facts {
        if let Outcome::Succeeded { action: action @ GATHER, .. } = &mut fact.outcome {
            *action = ActionId::new("harvest").unwrap();
        }
    }

    let mut expected = played().capture();
    expected.player.stock = stock(&[("grain", 7), ("relic", 4), ("wood", 9)]);
    expected.ground_items.remove(0);
    assert_eq!(load_unchecked(&state).unwrap(), expected);
}

#[test]
fn a_dropped_item_never_comes_back_for_the_next_load_to_remove() {
    let mut state = Simulation::new(&Build::default(), HOME, 1, 12).capture();
    state.resources[1].item = item("charm");
    let mut game = resume(state);
    game.play(60);
    assert!(load_unchecked(game.state()).unwrap() == game.capture());

    let mut state = game.capture();
    state.player.stock.add(item("charm"), 1);
    let fault = crate::refusal_at_save(&state);
    assert_eq!(fault.kind(), FaultKind::UnknownId);
    assert_eq!(fault.path().to_string(), "player.stock[0].item");
}

#[test]
fn stacks_too_large_to_merge_are_refused_rather_than_cut() {
    let mut state = played().capture();
    state.player.stock.add(WOOD, u32::MAX);
    state.player.stock.add(item("kindling"), 1);
    assert_eq!(load_unchecked(&state).unwrap_err().kind(), FaultKind::Limit);
}

#[test]
fn unknown_ids_are_refused_and_all_listed() {
    let mut state = played().capture();
    state.player.stock.add(item("laser"), 1);
    state.ground_items[0].item = item("jetpack");
    state.combatants[0].definition = EnemyId::new("robot").unwrap();
    insta::assert_snapshot!(load_unchecked(&state).unwrap_err(), @"this build does not define enemy `robot`, item `jetpack`, item `laser` (in record `simulation_state`)");
}

#[test]
fn old_ground_liquid_is_absorbed_and_clamped_to_todays_capacity() {
    let ground = |tile, item, quantity| GroundItemRecord { tile, item, quantity };
    let staying = vec![ground(POND, WOOD, 1), ground(Tile { x: 3, y: 2 }, WATER, 4)];
    let mut old = played().capture();
    old.finite_liquids.clear();
    old.ground_items = [&[ground(POND, WATER, 5)], &*staying, &[ground(POND, WATER, 7)]].concat();

    for (pond_capacity, charges) in [(20, 12), (9, 9)] {
        let state = normalised(old.clone(), Balance { pond_capacity, ..Balance::default() }, 14);
        assert_eq!(state.finite_liquids, [FiniteLiquidRecord { tile: POND, charges }]);
        assert_eq!(state.ground_items, staying);
        assert_eq!(load_unchecked(&load_unchecked(&state).unwrap()).unwrap(), state);
    }
    assert_eq!(normalised(old.clone(), Balance::default(), 15), old, "a newer spill stays a spill");
}

#[test]
fn a_pond_that_is_drunk_dry_has_no_record_and_stays_dry() {
    let drought = Build::new(Balance { rainfall: 0, ..Balance::default() });
    let mut game = Simulation::new(&drought, HOME, 1, 12);
    game.play(200);
    let mut state = game.capture();
    for _ in 0..3 {
        assert_eq!(state.finite_liquids, []);
        state = resume(load_unchecked(&state).unwrap()).capture();
    }
}

#[test]
fn a_liquid_outside_its_bounds_is_refused_at_save() {
    for charges in [0, 21] {
        let mut state = played().capture();
        state.finite_liquids[0].charges = charges;
        let fault = crate::refusal_at_save(&state);
        assert_eq!(fault.kind(), FaultKind::Invariant);
        assert_eq!(fault.path().to_string(), "finite_liquids[0].charges");
    }
}
