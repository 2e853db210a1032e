//! A state that is refused at save can still be repaired and played on.

use savestone_disk::SimDisk;
use savestone_record::FaultKind;
use savestone_schema::{NextIds, SimulationStateRecord as State, Tick};
use savestone_slots::Error;
use village::load_rescued;

use crate::{played, slots};

/// Saves a game, plays on into a bug, and tries the rescue. Also gives the state before the bug.
fn rescue(bug: fn(&mut State)) -> (State, Result<State, Error>) {
    let (slots, mut game) = (slots(SimDisk::new()), played());
    slots.save("slot", game.state()).unwrap();
    game.play(40);
    let mut broken = game.capture();
    bug(&mut broken);

    assert!(matches!(slots.save("slot", &broken), Err(Error::Refused { rescue: Some(_), .. })));
    assert_eq!(slots.load::<State>("slot").unwrap().0, played().capture());
    (game.capture(), load_rescued(&slots, "slot").map(|(state, _)| state))
}

#[test]
fn stale_cursors_are_raised_and_nothing_is_lost() {
    let (sound, rescued) = rescue(|state| state.next_ids = NextIds::default());
    assert_eq!(rescued.unwrap(), sound);
}

#[test]
fn broken_knowledge_is_given_up_and_history_is_kept() {
    let (mut sound, rescued) = rescue(|state| state.knowledge[0].learned = Tick(9999));
    sound.drop_derived_state();
    assert_eq!(rescued.unwrap(), sound);
}

#[test]
fn a_repaired_state_is_still_validated() {
    let (_, rescued) = rescue(|state| state.npcs[0].home.0 = 9);
    assert_eq!(rescued.unwrap_err().fault().unwrap().kind(), FaultKind::DanglingReference);
}
