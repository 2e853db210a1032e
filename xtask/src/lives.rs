//! `cargo xtask lives`: no course of a player's life loses a save.

mod miner;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{bail, ensure};
use rayon::prelude::*;
use savestone_testkit::{Failure, Lived, Lives, Rule};
use village::{Region, Simulation};

use self::miner::{Mine, Miner};

/// The lives that one thread plays at a time.
const BATCH: u64 = 10;
/// Every rule that is left out has to be noticed within this many lives.
const LIVES_TO_NOTICE: u64 = 2000;
/// The rule for unreported forks matters in few lives. Starting just before one saves a minute.
const FIRST_LIFE_TO_NOTICE: u64 = 1100;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Play over 100,000 lives. Use a release build
    #[arg(long)]
    long: bool,
    /// The seed of the first life. A failure comes back with the seed that it names
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Play only the sweeps whose name holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

struct Sweep {
    name: &'static str,
    play: fn(&Lives) -> Result<Lived, Failure>,
    quick_lives: u64,
    long_lives: u64,
}

/// The smallest of games tells the most stories in a given time, and the village shows real types.
const SWEEPS: [Sweep; 6] = [
    Sweep { name: "slots", play: Lives::in_slots::<Miner>, quick_lives: 100, long_lives: 60_000 },
    Sweep { name: "a world", play: Lives::in_world::<Mine>, quick_lives: 100, long_lives: 40_000 },
    Sweep {
        name: "saved worlds",
        play: Lives::in_saved_worlds::<Mine>,
        quick_lives: 40,
        long_lives: 5000,
    },
    Sweep {
        name: "the village",
        play: Lives::in_slots::<Simulation>,
        quick_lives: 4,
        long_lives: 300,
    },
    Sweep { name: "the region", play: Lives::in_world::<Region>, quick_lives: 2, long_lives: 100 },
    Sweep {
        name: "the saved region",
        play: Lives::in_saved_worlds::<Region>,
        quick_lives: 2,
        long_lives: 100,
    },
];

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let is_chosen = |sweep: &&Sweep| args.only.iter().all(|text| sweep.name.contains(text));
    ensure!(SWEEPS.iter().any(|it| is_chosen(&it)), "no sweep has such a name");
    let mut all = Vec::new();
    for sweep in SWEEPS.iter().filter(is_chosen) {
        let count = if args.long { sweep.long_lives } else { sweep.quick_lives };
        let play = |seeds| {
            (sweep.play)(&Lives::seeds(seeds)).inspect_err(|failure| {
                // Only one story is told in the end, and a long run should not hide the others.
                if let Failure::Lost { seed, problem, .. } = failure {
                    eprintln!("{}, life {seed}: {problem}", sweep.name);
                }
            })
        };
        // Batches end in any order, and the story that is told is that of the lowest seed.
        let by_first_seed: BTreeMap<_, _> =
            batches(args.seed..args.seed + count).map(|it| (it.start, play(it))).collect();
        let lived: Lived = by_first_seed.into_values().sum::<Result<_, _>>()?;
        println!("ok  {}: {lived}", sweep.name);
        all.push(lived);
    }
    println!("Nothing was lost in {}.", all.into_iter().sum::<Lived>());
    if args.only.is_none() {
        Rule::ALL.into_iter().try_for_each(show_that_it_is_missed)
    } else {
        Ok(())
    }
}

fn show_that_it_is_missed(rule: Rule) -> anyhow::Result<()> {
    let failure = batches(FIRST_LIFE_TO_NOTICE..FIRST_LIFE_TO_NOTICE + LIVES_TO_NOTICE)
        .find_map_any(|seeds| Lives::seeds(seeds).leaving_out(rule).in_slots::<Miner>().err());
    let Some(Failure::Lost { seed, problem, .. }) = failure else {
        bail!("{LIVES_TO_NOTICE} lives do not notice that the rule {rule:?} is left out");
    };
    println!("ok  without {rule:?}, life {seed} fails: {problem}");
    Ok(())
}

fn batches(seeds: Range<u64>) -> impl ParallelIterator<Item = Range<u64>> {
    let size = BATCH.min((seeds.end - seeds.start).div_ceil(2));
    let starts =
        (0..(seeds.end - seeds.start).div_ceil(size)).map(move |it| seeds.start + it * size);
    starts.map(move |start| start..seeds.end.min(start + size)).par_bridge()
}
