//! Animals, and the agreement between their reservations and their feed events.

use savestone_migrate::{Fields, StepResult, record};
use savestone_record::Fault;
use savestone_record::check::{ensure, not_future};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::{AnimalId, EventId, NpcId, NpcRecord, Place, SpeciesId, Tick, VillageId};

/// A head of livestock.
#[record(kind = "animal", version = 2, steps = [add_routine_and_definition])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnimalRecord {
    /// Its id.
    pub id: AnimalId,
    /// Where it lives.
    pub village: VillageId,
    /// Who looks after it.
    pub keeper: NpcId,
    /// What it is.
    pub definition: SpeciesId,
    /// Its lack of food.
    pub hunger: u32,
    /// What it is doing.
    pub routine: Routine,
    /// Who is on the way to feed it. The feeding ends the reservation.
    pub reservation: Option<Reservation>,
    /// Its latest feed event.
    pub last_fed: Option<EventId>,
}

/// Where an animal is in its day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Routine {
    /// Growing hungry.
    Grazing,
    /// Waiting to be fed.
    Waiting,
    /// Digesting, until this tick.
    Resting(Tick),
}

/// A villager's claim to feed an animal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reservation {
    /// The villager, whose activity is aimed at the animal.
    pub by: NpcId,
    /// When they set out.
    pub since: Tick,
}

/// Species were a closed enum, and nobody fed animals yet.
fn add_routine_and_definition(animal: &mut Fields) -> StepResult {
    #[derive(Deserialize)]
    enum Species {
        Goat,
        Chicken,
    }

    let definition = match animal.take("species")? {
        Species::Goat => "goat",
        Species::Chicken => "hen",
    };
    animal.insert("definition", definition)?;
    animal.insert("routine", "grazing")?;
    animal.insert("reservation", ())?;
    animal.insert("last_fed", ())
}

pub(crate) fn check(cx: &Context<'_>) -> Result<(), Fault> {
    cx.animals.each(|animal| {
        cx.defined("definition", animal.definition)?;
        cx.villages.require("village", animal.village)?;
        let keeper = cx.npcs.require("keeper", animal.keeper)?;
        ensure("keeper", keeper.village == animal.village, "lives in another village")
    })
}

pub(crate) fn check_feeding(cx: &Context<'_>) -> Result<(), Fault> {
    let mut feedings = vec![None; cx.animals.records().len()];
    for event in cx.events.records() {
        if let Place::Animal(id) = event.destination
            && let Some(position) = cx.animals.position(id)
        {
            feedings[position] = Some(event);
        }
    }

    let mut feedings = feedings.into_iter();
    cx.animals.each(|animal| {
        let feeding = feedings.next().flatten();
        let agrees = animal.last_fed == feeding.map(|event| event.id);
        ensure("last_fed", agrees, "is not the animal's latest feed event")?;

        let Some(Reservation { by, since }) = animal.reservation else { return Ok(()) };
        let feeder = cx.npcs.require("reservation.by", by)?;
        ensure("reservation.by", tended(feeder) == Some(animal.id), "is not feeding this animal")?;
        not_future("reservation.since", since, cx.state.tick)?;
        let unspent = feeding.is_none_or(|event| event.tick <= since);
        ensure("reservation", unspent, "has outlived a feed event")
    })?;

    cx.npcs.each(|npc| {
        let Some(id) = tended(npc) else { return Ok(()) };
        let reservation = cx.animals.require("activity.target", id)?.reservation;
        let reserved = reservation.is_some_and(|reservation| reservation.by == npc.id);
        ensure("activity.target", reserved, "is an animal that this villager has not reserved")
    })
}

fn tended(npc: &NpcRecord) -> Option<AnimalId> {
    match npc.activity?.target {
        Place::Animal(id) => Some(id),
        _ => None,
    }
}
