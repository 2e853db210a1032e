//! The sweep's own chunks, which change at each turn whatever the game does, and have two versions.

use fastrand::Rng;
use savestone_migrate::{record, unchanged};
use savestone_record::Digest;
use savestone_region::{Error, Key, Options, View, World};
use serde::{Deserialize, Serialize};

use crate::Outcome;

/// Each turn writes one page, so that a generation needs the files of several earlier ones.
const PAGES: u8 = 4;

#[record(kind = "savestone-life-page")]
#[derive(Clone, Serialize, Deserialize)]
struct FirstPage(u64);

#[record(kind = "savestone-life-page", version = 2, steps = [unchanged])]
#[derive(Clone, Serialize, Deserialize)]
struct SecondPage(u64);

pub(in crate::lives) fn declare(options: Options, version: u32) -> Options {
    if version == 1 { options.kind::<FirstPage>() } else { options.kind::<SecondPage>() }
}

pub(in crate::lives) fn write(
    world: &mut World,
    version: u32,
    random: &mut Rng,
) -> Result<(), Error> {
    let key = Key::global(format_args!("savestone-life/{}", random.u8(..PAGES)));
    // Each page is read first, since a value from before a rollback is refused.
    if version == 1 {
        world.get::<FirstPage>(&key)?;
        world.put(key, FirstPage(random.u64(..)))
    } else {
        world.get::<SecondPage>(&key)?;
        world.put(key, SecondPage(random.u64(..)))
    }
}

/// The digest of a world all of whose chunks can be read.
pub(in crate::lives) fn digest(view: &View) -> Outcome<Digest> {
    view.stubs().iter().try_for_each(|stub| view.json(&stub.key).map(drop))?;
    Ok(view.digest())
}
