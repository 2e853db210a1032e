//! The sweep's own chunks: a caravan that carries one sword between two towns.

use savestone_migrate::{record, unchanged};
use savestone_region::{ChunkRules, Error, Fault, Key, Links, Options, Rules, View, World};
use serde::{Deserialize, Serialize};

use crate::Outcome;

const TOWNS: [&str; 2] = ["east", "west"];

#[record(kind = "savestone-sweep-town")]
#[derive(Clone, Serialize, Deserialize)]
struct Town {
    day: u64,
    /// What the caravan carries, if it is here.
    caravan: Option<Vec<u64>>,
}

/// A chunk as an earlier build wrote it.
#[record(kind = "savestone-sweep-relic")]
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OldRelic {}

#[record(kind = "savestone-sweep-relic", version = 2, steps = [unchanged])]
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Relic {}

struct OneOfEachSword;

impl Rules<Town> for OneOfEachSword {}

impl ChunkRules<Town> for OneOfEachSword {
    fn links(&self, _: &Key, town: &Town, links: &mut Links) -> Result<(), Fault> {
        links.owns("savestone-sweep-sword", town.caravan.iter().flatten().copied());
        Ok(())
    }
}

pub(super) fn declare(options: Options) -> Options {
    options.kind_with::<Town>(OneOfEachSword).kind::<Relic>()
}

/// A key that stays clear of the game's.
pub(super) fn key(name: impl std::fmt::Display) -> Key {
    Key::global(format_args!("savestone-sweep/{name}"))
}

/// Moves the caravan to the other town.
pub(super) fn travel(world: &mut World) -> Result<(), Error> {
    let mut day = 0;
    for name in TOWNS {
        day = world.get::<Town>(&key(name))?.map_or(0, |town| town.day + 1);
    }
    TOWNS.into_iter().zip(0..).try_for_each(|(name, place)| {
        world.put(key(name), Town { day, caravan: (day % 2 == place).then(|| vec![1]) })
    })
}

/// Hands in one of the two towns again, as it is.
pub(super) fn touch_one_town(world: &mut World) -> Result<(), Error> {
    world.get_mut::<Town>(&key(TOWNS[0])).map(drop)
}

/// Puts the caravan in both towns, which no commit accepts.
pub(super) fn duplicate(world: &mut World) -> Result<(), Error> {
    TOWNS.into_iter().try_for_each(|it| world.put(key(it), Town { day: 0, caravan: Some(vec![1]) }))
}

/// Fails unless there is one caravan with one sword, and both towns are of the same day.
pub(super) fn count(view: &View) -> Outcome {
    let town = |name| -> Outcome<Town> {
        Ok(view.read::<Town>(&key(name))?.ok_or("a town is missing")?.into_inner())
    };
    let (east, west) = (town(TOWNS[0])?, town(TOWNS[1])?);
    let caravans = Vec::from_iter(east.caravan.iter().chain(&west.caravan));
    if east.day != west.day || caravans != [&[1]] {
        let days = (east.day, west.day);
        return Err(format!("towns of the days {days:?} hold the caravans {caravans:?}").into());
    }
    Ok(())
}
