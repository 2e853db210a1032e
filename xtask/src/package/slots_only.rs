//! A new project's whole program, which has `savestone-slots`, `savestone-migrate` and serde.

use savestone_migrate::{Fields, StepResult, record};
use savestone_slots::Slots;
use serde::{Deserialize, Serialize};

#[record(kind = "hero", version = 2, steps = [add_gold])]
#[derive(Serialize, Deserialize)]
struct Hero {
    gold: u64,
}

fn add_gold(hero: &mut Fields) -> StepResult {
    hero.insert("gold", 0)
}

fn main() -> Result<(), savestone_slots::Error> {
    let slots = Slots::open("saves")?;
    slots.save("quicksave", &Hero { gold: 120 })?;
    let (hero, _) = slots.load::<Hero>("quicksave")?;
    assert_eq!(hero.gold, 120);
    Ok(())
}
