//! The game itself: determinism, validity and conservation.

use savestone_record::Rules;
use savestone_schema::{EventKind, Place, SimulationStateRecord as State, Tick};
use village::content::GRAIN;
use village::{Account, Build, HOME, Simulation};

use crate::{played, resume};

#[test]
fn equal_seeds_give_equal_games_and_others_do_not() {
    let game = |seed| {
        let mut game = Simulation::new(&Build::default(), HOME, seed, 24);
        game.play(60);
        game.capture().log
    };
    assert_eq!(game(1), game(1));
    assert_ne!(game(1), game(2));
}

#[test]
fn every_tick_of_any_game_leaves_a_valid_state() {
    for (seed, villagers) in (0..).zip([0, 1, 2, 3, 12, 13, 25, 60]) {
        let mut game = Simulation::new(&Build::default(), HOME, seed, villagers);
        for _ in 0..400 {
            game.rules().validate(game.state()).unwrap();
            game.play(1);
        }
    }
}

#[test]
fn one_keeper_can_look_after_several_animals() {
    let mut state = Simulation::new(&Build::default(), HOME, 1, 12).capture();
    state.animals[1].keeper = state.animals[0].keeper;
    let mut game = resume(state);
    for _ in 0..400 {
        game.play(1);
        game.rules().validate(game.state()).unwrap();
    }
    assert!(game.state().animals.iter().all(|animal| animal.last_fed.is_some()));
}

#[test]
fn the_log_accounts_for_all_the_grain_in_storage() {
    let stored = |state: &State| -> i64 {
        state.storages.iter().map(|storage| i64::from(storage.stock.quantity(GRAIN))).sum()
    };
    let mut game = Simulation::new(&Build::default(), HOME, 3, 24);
    let start = stored(game.state());
    assert_eq!([game.export(GRAIN, 100), game.export(GRAIN, 1), game.import(GRAIN, 5)], [12, 0, 5]);
    game.play(200);

    let state = resume(game.capture()).capture();
    let in_storage = |place| i64::from(matches!(place, Place::Storage(_)));
    let moved = state.log.events.iter().filter(|event| event.item == GRAIN).map(|event| {
        i64::from(event.quantity) * (in_storage(event.destination) - in_storage(event.source))
    });
    assert_eq!(stored(&state), start + moved.sum::<i64>());
    assert_eq!(state.log.events[0].kind, EventKind::Exported);
}

#[test]
fn extreme_values_in_a_valid_save_never_overflow() {
    let mut state = played().capture();
    (state.tick, state.random_position) = (Tick(u64::MAX - 40), u64::MAX);
    state.next_ids.event.0 = u32::MAX - 10;
    state.player.needs.hunger = u32::MAX;
    state.player.health = u32::MAX;
    state.player.stock.add(GRAIN, u32::MAX);
    state.storages[0].stock.add(GRAIN, u32::MAX);
    state.resources[0].remaining = u32::MAX;
    state.npcs[0].needs.thirst = u32::MAX;
    state.animals[0].hunger = u32::MAX;
    state.factions[0].hostility = u32::MAX;
    state.relationships.iter_mut().for_each(|view| view.trust = i32::MAX);

    let mut game = resume(state);
    game.play(80);
    assert_eq!(game.state().tick, Tick(u64::MAX));
    assert!(game.rules().validate(game.state()).is_err(), "the event ids have run out");
}

#[test]
fn the_account_tells_what_happened() {
    insta::assert_snapshot!(Account { simulation: &played(), after: Tick(100) });
}
