//! Getting back the hours since the last save, when a bug has made the state unsaveable.

use savestone_schema::{SimulationStateRecord, StateRules};
use savestone_slots::{Error, LoadReport, Slots};

/// Loads the state that was last refused in `slot`, through the game's repairs, mildest first:
/// stale cursors are raised and, only if that is not enough, what was derived from events is given
/// up. History and goods are never touched.
///
/// # Errors
/// When there is no rescue file, or the repaired state is still invalid.
pub fn load_rescued(
    slots: &Slots<StateRules>,
    slot: &str,
) -> Result<(SimulationStateRecord, LoadReport), Error> {
    let load_after = |repair: fn(&mut SimulationStateRecord)| {
        slots.load_rescue(slot, |state: &mut SimulationStateRecord| {
            state.raise_cursors();
            repair(state);
            Ok(())
        })
    };
    match load_after(|_| {}) {
        Err(Error::Invalid(_)) => load_after(SimulationStateRecord::drop_derived_state),
        loaded => loaded,
    }
}
