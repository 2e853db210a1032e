//! Times sealed saves against plain ones: `cargo run --release -p savestone-seal --example cost`.
//!
//! The two take turns, and each figure is a median. The files go to the system's temporary folder.

use std::error::Error;
use std::time::{Duration, Instant};

use savestone_disk::Disk;
use savestone_migrate::record;
use savestone_region::{Key, World};
use savestone_seal::{Folder, SealKey, Sealed};
use savestone_slots::{Slots, Spelling};
use serde::{Deserialize, Serialize};

type Timings = Vec<(&'static str, Duration)>;
type Outcome<T> = Result<T, Box<dyn Error>>;

#[record(kind = "soil")]
#[derive(Clone, Serialize, Deserialize)]
struct Soil(Vec<u32>);

#[derive(Clone, Copy, Debug)]
enum Case {
    Slot { numbers: usize },
    World { chunks: usize },
}

fn main() -> Outcome<()> {
    let cases = [
        (Case::Slot { numbers: 500 }, 101),
        (Case::Slot { numbers: 5_000_000 }, 11),
        (Case::World { chunks: 20 }, 101),
        (Case::World { chunks: 20_000 }, 7),
    ];
    for (case, rounds) in cases {
        let (mut plain, mut sealed, mut bytes) = (Vec::new(), Vec::new(), [0; 2]);
        for _ in 0..rounds {
            let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
            let [first, second] = folders.each_ref().map(Folder::new);
            plain.push(run(case, first.clone())?);
            sealed.push(run(case, Sealed::new(second.clone(), SealKey::new(&[7; 32])))?);
            bytes = [stored_bytes(&first)?, stored_bytes(&second)?];
        }
        println!("{case:?}: {} bytes plain, {} sealed", bytes[0], bytes[1]);
        for (step, (name, _)) in plain[0].iter().enumerate() {
            let (plain, sealed) = (median(&plain, step), median(&sealed, step));
            println!("  {name:<20} {plain:>10.2?} plain {sealed:>10.2?} sealed");
        }
    }
    Ok(())
}

fn run(case: Case, disk: impl Disk + Clone) -> Outcome<Timings> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut soil = |numbers| Soil((0..numbers).map(|_| random.u32(..60_000)).collect());
    let mut timings = Timings::new();
    match case {
        Case::Slot { numbers } => {
            let (slots, state) = (Slots::on(disk).with_spelling(Spelling::Binary), soil(numbers));
            time(&mut timings, "save", || slots.save("quick", &state))?;
            time(&mut timings, "load", || slots.load::<Soil>("quick"))?;
        }
        Case::World { chunks } => {
            let options = World::on(disk).kind::<Soil>();
            let mut keys = Vec::from_iter((0..chunks).map(|it| Key::location(it.to_string())));
            let (mut world, _) = options.open()?;
            keys.iter().try_for_each(|key| world.put(key.clone(), soil(500)))?;
            time(&mut timings, "commit all", || world.commit())?;
            world.put(keys[0].clone(), soil(500))?;
            time(&mut timings, "commit one chunk", || world.commit())?;
            drop(world);
            let (view, _) = time(&mut timings, "open", || options.view())?;
            fastrand::Rng::with_seed(2).shuffle(&mut keys);
            let read_all = || keys.iter().try_for_each(|key| view.read::<Soil>(key).map(drop));
            time(&mut timings, "read all, shuffled", read_all)?;
        }
    }
    Ok(timings)
}

fn time<T>(timings: &mut Timings, name: &'static str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    timings.push((name, start.elapsed()));
    result
}

fn median(rounds: &[Timings], step: usize) -> Duration {
    let mut times = Vec::from_iter(rounds.iter().map(|round| round[step].1));
    times.sort();
    times[times.len() / 2]
}

fn stored_bytes(folder: &Folder) -> Outcome<u64> {
    let files = folder.path().read_dir()?;
    files.map(|file| Ok(file?.metadata()?.len())).sum()
}
