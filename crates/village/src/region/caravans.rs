//! A caravan's life: it musters, loads, travels, unloads and at last disbands.
//!
//! Each job changes several chunks. A commit takes all of them or none, so no crash can lose or
//! double a caravan or its goods.

use std::ops::Range;

use savestone_region::Error;
use savestone_schema::regional::*;
use savestone_schema::{CaravanId, LocationId, Stack, Stock};

use super::Region;
use super::chunks::{SCHEDULER, caravan_key, location_key};
use crate::content::{GRAIN, WOOD};
use crate::turn::roll;

const JOURNEYS: Range<u32> = 2..6;
const STAY_TICKS: Range<u32> = 3..9;
const ROAD_TICKS: Range<u32> = 6..20;
/// How much of each item a caravan asks for.
const LOAD: Range<u32> = 2..7;

impl Region {
    pub(super) fn run(&mut self, JobRecord { location, task, .. }: JobRecord) -> Result<(), Error> {
        match task {
            Task::Muster => self.muster(location),
            Task::Arrive(caravan) => self.arrive(caravan, location),
            Task::Depart(caravan) => self.depart(caravan, location),
        }
    }

    fn muster(&mut self, location: LocationId) -> Result<(), Error> {
        let journeys_left = self.roll(JOURNEYS)?;
        let region = self.record_mut()?;
        let id = region.next_caravan.issue();
        let caravan = CaravanRecord {
            world_id: region.world_id,
            id,
            whereabouts: Whereabouts::BoundFor(location),
            stock: Stock::default(),
            journeys_left,
            first_segment: region.open_segment,
        };
        self.world.put(caravan_key(id), caravan)?;
        self.log(id, location, Deed::Mustered)?;
        self.arrive(id, location)
    }

    fn arrive(&mut self, id: CaravanId, location: LocationId) -> Result<(), Error> {
        self.caravan(id)?.whereabouts = Whereabouts::At(location);
        let guests = self.guests(location)?;
        guests.insert(guests.partition_point(|other| *other < id), id);

        for Stack { item, quantity } in self.caravan(id)?.stock.0.clone() {
            let quantity = self.in_village(location, |village| village.import(item, quantity))?;
            self.caravan(id)?.stock.take(item, quantity);
            let delivered = &mut self.record_mut()?.goods_delivered;
            *delivered = delivered.saturating_add(quantity.into());
            self.log(id, location, Deed::Unloaded(Stack { item, quantity }))?;
        }
        self.schedule(STAY_TICKS, location, Task::Depart(id))
    }

    fn depart(&mut self, id: CaravanId, location: LocationId) -> Result<(), Error> {
        self.guests(location)?.retain(|other| *other != id);
        let next = self.any_location()?;
        let caravan = self.caravan(id)?;
        if caravan.journeys_left == 0 && caravan.stock.0.is_empty() {
            self.world.remove(&caravan_key(id));
            self.log(id, location, Deed::Disbanded)?;
            return self.schedule(ROAD_TICKS, next, Task::Muster);
        }
        caravan.journeys_left = caravan.journeys_left.saturating_sub(1);
        caravan.whereabouts = Whereabouts::BoundFor(next);

        for item in [GRAIN, WOOD] {
            let wanted = self.roll(LOAD)?.saturating_sub(self.caravan(id)?.stock.quantity(item));
            let quantity = self.in_village(location, |village| village.export(item, wanted))?;
            self.caravan(id)?.stock.add(item, quantity);
            self.log(id, location, Deed::Loaded(Stack { item, quantity }))?;
        }
        self.schedule(ROAD_TICKS, next, Task::Arrive(id))
    }

    fn schedule(
        &mut self,
        wait: Range<u32>,
        location: LocationId,
        task: Task,
    ) -> Result<(), Error> {
        let due = self.now()?.plus(self.roll(wait)?.into());
        let scheduler = self.world.require_mut::<SchedulerRecord>(&SCHEDULER)?;
        scheduler.schedule(JobRecord { due, location, task });
        Ok(())
    }

    fn caravan(&mut self, id: CaravanId) -> Result<&mut CaravanRecord, Error> {
        self.world.require_mut(&caravan_key(id))
    }

    fn guests(&mut self, location: LocationId) -> Result<&mut Vec<CaravanId>, Error> {
        Ok(&mut self.world.require_mut::<LocationRecord>(&location_key(location))?.caravans)
    }

    fn any_location(&mut self) -> Result<LocationId, Error> {
        let count = self.record()?.locations.len().try_into().unwrap_or(u32::MAX);
        let index = self.roll(0..count)?;
        // The region's rules see to it that there is a location.
        Ok(self.record()?.locations[index as usize])
    }

    fn roll(&mut self, Range { start, end }: Range<u32>) -> Result<u32, Error> {
        let region = self.record_mut()?;
        Ok(start + roll(region.seed, &mut region.random_position, end - start))
    }
}
