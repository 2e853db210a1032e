//! `cargo xtask crash`: no crash or I/O error, at any step, loses a save.

use anyhow::ensure;
use savestone_testkit::{Coverage, Scenario, Sweep};
use village::Simulation;

const MIN_LONG_STATES: u64 = 100_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Cut the power in many more ways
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
    let mut scenarios = scenarios();
    scenarios.retain(|scenario| args.only.iter().all(|text| scenario.name().contains(text)));
    ensure!(!scenarios.is_empty(), "no scenario has such a name");

    let sweep = if args.long { Sweep::long(args.seed) } else { Sweep::quick(args.seed) };
    let report = |scenario: &Scenario| {
        sweep.run(scenario).inspect(|covered| println!("ok  {}: {covered}", scenario.name()))
    };
    let total: Coverage = scenarios.iter().map(report).sum::<Result<_, _>>()?;
    println!("Nothing was lost in {total}.");
    let is_enough = !args.long || args.only.is_some() || total.states >= MIN_LONG_STATES;
    ensure!(is_enough, "the long sweep must reach {MIN_LONG_STATES} distinct states");
    Ok(())
}

fn scenarios() -> Vec<Scenario> {
    let mut scenarios = Scenario::slots::<Simulation>(1);
    scenarios.push(Scenario::upgrade::<Simulation>("fixtures/village/v01.sav"));
    scenarios
}
