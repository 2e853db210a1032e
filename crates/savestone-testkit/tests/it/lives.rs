//! The sweep of lives passes, and tells a story when retention is broken.

use savestone_testkit::{Lives, Rule};

use crate::farm::{Farm, SOUND};

#[test]
fn a_teams_own_state_survives_some_lives() {
    let lived = Lives::seeds(0..10).in_slots::<Farm<SOUND>>().unwrap();
    assert!(lived.lives == 10 && lived.saves > 100 && lived.crashes > 0, "{lived}");
}

#[test]
fn a_failure_is_a_story_that_its_seed_tells_again() {
    let broken = Lives::seeds(0..50).leaving_out(Rule::LoadedFrom);
    let [first, second] =
        [(); 2].map(|()| broken.in_slots::<Farm<SOUND>>().unwrap_err().to_string());
    assert_eq!(first, second);
    assert!(first.contains(" makes save 0 in `"), "{first}");
    assert!(
        first.ends_with("is gone, though it is the save that this play was loaded from."),
        "{first}"
    );
}

/// In turn: two machines hold two copies of one save, a power cut undoes a killed save, a slot with
/// copies of one save is renamed, a save is renamed into a deleted slot's history, a file's name
/// outlasts the save whose stamp it holds, the newest save goes while the clock is behind (18848,
/// 19616 and 37385), and the player goes back to a side that was turned from.
#[test]
fn rare_lives_pass() {
    for seed in [4363, 6212, 8567, 12202, 14237, 18848, 19616, 28419, 37385] {
        Lives::seeds(seed..seed + 1).in_slots::<Farm<SOUND>>().unwrap();
    }
}
