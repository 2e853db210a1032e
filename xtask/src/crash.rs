//! `cargo xtask crash`: no crash or I/O error, at any step, loses a save.

use anyhow::ensure;
use rayon::prelude::*;
use savestone_testkit::{Coverage, Scenario, Sweep};
use village::{Build, Region, Simulation};

const MIN_LONG_STATES: u64 = 100_000;
/// Two villages, for a caravan to travel between.
const VILLAGERS: u32 = village::VILLAGERS_PER_VILLAGE + 1;
const TICKS_PER_TURN: u64 = 3;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Cut the power in many more ways, put the village's chunks in the worlds, and add aged worlds
    #[arg(long)]
    long: bool,
    /// The seed of the power cuts. A failure comes back with the seed that it names
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Sweep only the scenarios whose name holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let chosen = || {
        let is_chosen = |it: &Scenario| args.only.iter().all(|text| it.name().contains(text));
        Vec::from_iter(scenarios(args).into_iter().filter(is_chosen))
    };
    let count = chosen().len();
    ensure!(count > 0, "no scenario has such a name");

    let sweep = if args.long { Sweep::long(args.seed) } else { Sweep::quick(args.seed) };
    let report = |scenario: &Scenario| {
        sweep.run(scenario).inspect(|covered| println!("ok  {}: {covered}", scenario.name()))
    };
    // A scenario cannot be sent to another thread, so each thread makes its own.
    let each = (0..count).into_par_iter().map_init(chosen, |all, number| report(&all[number]));
    let total: Coverage = each.sum::<Result<_, _>>()?;
    println!("Nothing was lost in {total}.");
    let is_enough = !args.long || args.only.is_some() || total.states >= MIN_LONG_STATES;
    ensure!(is_enough, "the long sweep must reach {MIN_LONG_STATES} distinct states");
    Ok(())
}

fn scenarios(args: &Args) -> Vec<Scenario> {
    let mut scenarios = Scenario::slots::<Simulation>(1);
    scenarios.push(Scenario::background_save::<Simulation>(1));
    scenarios.push(Scenario::upgrade::<Simulation>("fixtures/village/v01.sav"));
    // Without optimisation, the village's chunks take too long for every run of the tests.
    scenarios.extend(if args.long { village_world() } else { Scenario::world(|it| it, Ok) });
    scenarios.extend(Scenario::saved_worlds(|it| it, Ok));
    if args.long {
        scenarios.extend(Scenario::aged_world(|it| it, Ok));
    } else if args.only.is_none() {
        // These take the longest. A saved world's parts and the test kit's own tests stand in for them.
        let slow = ["commit in parts", "commit a dictionary", "drop old events"];
        scenarios.retain(|scenario| !slow.iter().any(|it| scenario.name().ends_with(it)));
    }
    scenarios
}

fn village_world() -> Vec<Scenario> {
    let build = Build::default();
    let declared = build.clone();
    Scenario::world(
        move |options| Region::declare(&declared, options),
        move |world| {
            let mut region = match world.view().generation() {
                None => Region::found(&build, world, 1, VILLAGERS)?,
                Some(_) => Region::resume(&build, world),
            };
            region.play(TICKS_PER_TURN)?;
            Ok(region.into_world())
        },
    )
}
