//! A game server whose world lives in a bucket. Start it twice: the second waits, and plays on from
//! the first one's last commit as soon as that stops, however it stops.
//!
//! ```sh
//! cargo run -p savestone-bucket --example world_server -- s3://my-bucket/worlds/42 1000
//! ```

use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use savestone_bucket::Bucket;
use savestone_migrate::record;
use savestone_region::{Error, Key, StoreError, World};
use serde::{Deserialize, Serialize};

/// Short, so that a hand-over is quick to watch. The default suits a real server better.
const LEASE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(250);
const MAX_POLLS: u32 = 2400;
const TOWNS: u64 = 16;
const GOLD_EACH: u64 = 1000;

#[record(kind = "calendar")]
#[derive(Serialize, Deserialize, Clone)]
struct Calendar {
    tick: u64,
}

#[record(kind = "town")]
#[derive(Serialize, Deserialize, Clone)]
struct Town {
    gold: u64,
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let result = match &arguments[..] {
        [url, ticks] if let Ok(ticks) = ticks.parse() => serve(url, ticks),
        _ => Err("usage: world_server URL TICKS".into()),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn serve(url: &str, ticks: u64) -> Result<(), Box<dyn std::error::Error>> {
    let mut world = wait_for_the_world(Bucket::open(url)?.with_lease(LEASE))?;
    let calendar = Key::location("calendar");
    if !world.contains(&calendar) {
        world.put(calendar.clone(), Calendar { tick: 0 })?;
        (0..TOWNS).try_for_each(|town| world.put(Key::location(town), Town { gold: GOLD_EACH }))?;
    }
    let gold_of = |town| world.require::<Town>(&Key::location(town)).map(|it| it.gold);
    let gold = (0..TOWNS).map(gold_of).sum::<Result<u64, _>>()?;
    let first = world.require::<Calendar>(&calendar)?.tick;
    println!("took over at tick {first} with {gold} gold");

    for tick in (first + 1..).take(ticks.try_into()?) {
        world.require_mut::<Calendar>(&calendar)?.tick = tick;
        trade(&mut world, tick)?;
        // After `LockLost` another server has the world, and this one has to stop.
        world.commit()?;
        println!("committed tick {tick}");
    }
    Ok(())
}

fn wait_for_the_world(bucket: Bucket) -> Result<World, Error> {
    let options = World::on(bucket).kind::<Calendar>().kind::<Town>();
    for poll in 0..MAX_POLLS {
        match options.open() {
            Err(Error::Store(StoreError::Locked)) if poll == 0 => println!("waiting for the world"),
            Err(Error::Store(StoreError::Locked)) => thread::sleep(POLL),
            opened => return opened.map(|(world, _report)| world),
        }
    }
    Err(StoreError::Locked.into())
}

/// Moves gold between two chunks. A commit that was only half stored would change the total.
fn trade(world: &mut World, tick: u64) -> Result<(), Error> {
    let buyer = world.require_mut::<Town>(&Key::location(tick % TOWNS))?;
    let price = buyer.gold / 10;
    buyer.gold -= price;
    world.require_mut::<Town>(&Key::location((tick * 7 + 3) % TOWNS))?.gold += price;
    Ok(())
}
