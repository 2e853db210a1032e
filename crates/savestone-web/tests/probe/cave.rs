//! A small world, which a browser and a desktop have to dig alike.

use std::ops::Range;

use savestone_migrate::record;
use savestone_region::{Error, Key, World};

const CAVERNS: u32 = 300;

#[record(kind = "cavern")]
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Cavern {
    rock: Vec<u32>,
    depth: f64,
}

/// Each day changes fifty caverns, by what they already hold.
pub(crate) fn dig(world: &mut World, days: Range<u32>) -> Result<(), Error> {
    for number in days.start * 50..days.end * 50 {
        let key = Key::location(number * 7 % CAVERNS);
        if !world.contains(&key) {
            world.put(key.clone(), Cavern { rock: vec![number; 200], depth: 0.1 })?;
        }
        let cavern = world.require_mut::<Cavern>(&key)?;
        let mut random = number;
        for rock in &mut cavern.rock {
            random = (random ^ *rock).wrapping_mul(747_796_405).wrapping_add(1);
            *rock = random >> 20;
        }
        cavern.depth = cavern.depth * 1.1 + f64::from(number) / 3.0;
        world.unload(&key);
    }
    Ok(())
}
