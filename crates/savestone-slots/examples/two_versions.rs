//! Saves a hero as the first release did, and loads it as the second does.

use savestone_migrate::{Fields, StepResult, record};
use savestone_slots::Slots;
use serde::{Deserialize, Serialize};

#[record(kind = "hero")]
#[derive(Serialize, Deserialize)]
struct FirstRelease {
    name: String,
}

#[record(kind = "hero", version = 2, steps = [add_gold])]
#[derive(Serialize, Deserialize, Debug)]
struct Hero {
    name: String,
    gold: u64,
}

fn add_gold(hero: &mut Fields) -> StepResult {
    hero.insert("gold", 10)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let slots = Slots::open(&folder)?;
    slots.save("quicksave", &FirstRelease { name: "Zoë".into() })?;

    let (hero, report) = slots.load::<Hero>("quicksave")?;
    println!("{hero:?}, {:?}", report.migrated);
    slots.save("quicksave", &hero)?;
    for stored in slots.history("quicksave")? {
        println!("{}: version {:?}", stored.file_name, stored.header?.version);
    }
    Ok(())
}
