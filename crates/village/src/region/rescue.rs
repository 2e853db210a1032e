//! Repairing the changes of a save that was refused.

use savestone_region::{Class, Error, InSlots, Key, Options, World};
use savestone_schema::SimulationStateRecord as State;
use savestone_schema::regional::*;
use savestone_slots::LoadReport;

use super::Region;
use super::chunks::{REGION, SCHEDULER};

type Repair = fn(&mut State);

/// What is tried on a village that is refused, mildest first.
const REPAIRS: [Repair; 2] = [State::raise_cursors, State::drop_derived_state];

impl Region {
    /// Loads the changes that were last refused in `slot`, with the repairs of
    /// [`load_rescued`](crate::load_rescued). Only a village that is still refused once its cursors
    /// are raised gives up what it has derived from events.
    ///
    /// # Errors
    /// When there is no rescue file, or the repaired world is still invalid.
    pub fn load_rescued(
        saved_games: &Options<InSlots>,
        slot: &str,
    ) -> Result<(World, LoadReport), Error> {
        let mut villages = Vec::new();
        loop {
            let loaded = saved_games.load_rescue(slot, |world| repair(world, &villages));
            let Err(Error::Refused { key, .. }) = &loaded else { return loaded };
            let tried = villages.iter().filter(|(village, _)| village == key).count();
            match REPAIRS.get(tried).filter(|_| key.class() == Class::Location) {
                Some(&next) => villages.push((key.clone(), next)),
                None => return loaded,
            }
        }
    }
}

/// Raises the cursor of the caravans, and runs each repair on its village.
fn repair(world: &mut World, villages: &[(Key, Repair)]) -> Result<(), Error> {
    let jobs = &world.require::<SchedulerRecord>(&SCHEDULER)?.jobs;
    let last_caravan = jobs.iter().filter_map(|job| job.task.caravan()).map(|id| id.0).max();
    let region = world.require_mut::<RegionRecord>(&REGION)?;
    let next_caravan = last_caravan.map_or(0, |last| last.saturating_add(1));
    region.next_caravan.0 = region.next_caravan.0.max(next_caravan);

    for (key, repair) in villages {
        repair(&mut world.require_mut::<LocationRecord>(key)?.state);
    }
    Ok(())
}
