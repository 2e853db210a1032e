//! Repairing the changes of a save that was refused.

use savestone_region::{Class, Error, InSlots, Key, Options, World};
use savestone_schema::regional::*;
use savestone_slots::LoadReport;

use super::Region;
use super::chunks::{REGION, SCHEDULER, location_key};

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
        let mut refused = Vec::new();
        loop {
            match saved_games.load_rescue(slot, |world| repair(world, &refused)) {
                Err(Error::Refused { key, .. })
                    if key.class() == Class::Location && !refused.contains(&key) =>
                {
                    refused.push(key);
                }
                loaded => return loaded,
            }
        }
    }
}

fn repair(world: &mut World, refused: &[Key]) -> Result<(), Error> {
    let jobs = &world.require::<SchedulerRecord>(&SCHEDULER)?.jobs;
    let last_caravan = jobs.iter().filter_map(|job| job.task.caravan()).map(|id| id.0).max();
    let region = world.require_mut::<RegionRecord>(&REGION)?;
    let next_caravan = last_caravan.map_or(0, |last| last.saturating_add(1));
    region.next_caravan.0 = region.next_caravan.0.max(next_caravan);

    for key in region.locations.clone().into_iter().map(location_key) {
        // The refused changes are loaded, and the other villages are as they were last saved.
        if world.loaded::<LocationRecord>(&key).is_some() {
            let state = &mut world.require_mut::<LocationRecord>(&key)?.state;
            state.raise_cursors();
            if refused.contains(&key) {
                state.drop_derived_state();
            }
        }
    }
    Ok(())
}
