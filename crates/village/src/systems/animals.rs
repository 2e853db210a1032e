//! Animals graze until they are hungry, wait for their keeper, and rest once fed.

use savestone_schema::{Activity, EventKind, Place, Reservation, Routine};

use crate::content::{FEED, GOAT};
use crate::turn::{Turn, find, find_mut};

const FEEDING_TICKS: u64 = 3;
const DIGESTING_TICKS: u64 = 8;

pub(crate) fn run(turn: &mut Turn<'_>) {
    let now = turn.state.tick;
    for feeding in turn.events(EventKind::Fed, now) {
        if let Place::Animal(id) = feeding.destination
            && let Some(animal) = find_mut(&mut turn.state.animals, id)
        {
            (animal.hunger, animal.last_fed) = (0, Some(feeding.id));
            animal.routine = Routine::Resting(now.plus(DIGESTING_TICKS));
        }
    }

    let npcs = &mut turn.state.npcs;
    for animal in &mut turn.state.animals {
        let target = Place::Animal(animal.id);
        let aim = |npc| Some(find(npcs, npc)?.activity?.target);
        animal.reservation.take_if(|reservation| aim(reservation.by) != Some(target));
        match animal.routine {
            Routine::Resting(until) if until <= now => animal.routine = Routine::Grazing,
            Routine::Resting(_) => {}
            Routine::Grazing => {
                let appetite = if animal.definition == GOAT { 3 } else { 2 };
                animal.hunger = animal.hunger.saturating_add(appetite);
                if animal.hunger >= turn.build.balance.urgent_need {
                    animal.routine = Routine::Waiting;
                }
            }
            Routine::Waiting => {
                if let Some(keeper) = find_mut(npcs, animal.keeper)
                    && keeper.activity.is_none()
                    && animal.reservation.is_none()
                {
                    let ends = now.plus(FEEDING_TICKS);
                    keeper.activity = Some(Activity { action: FEED, target, ends });
                    animal.reservation = Some(Reservation { by: keeper.id, since: now });
                    // If there turns out to be no grain, it forages for a while before it asks again.
                    (animal.routine, animal.hunger) = (Routine::Grazing, animal.hunger / 2);
                }
            }
        }
    }
}
