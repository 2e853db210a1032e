//! `cargo xtask continuation`: a game that is saved and loaded plays on as one that never stopped.

use std::path::Path;

use anyhow::Context;
use savestone_testkit::{Fixtures, Run, Subject, WorldRun};
use village::{Region, Simulation};

use crate::fixtures;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The seed of the new game
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The length of the new game, which is saved at every tick
    #[arg(long, default_value_t = 150)]
    ticks: u64,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let name = format!("seed {}, saved at each of {} ticks", args.seed, args.ticks);
    check(&name, Run::<Simulation>::from_seed(args.seed).ticks(args.ticks).play_on(4))?;
    check_frozen(&fixtures::village(Path::new("")))?;

    let name = format!("a region of seed {}, committed at each of {} ticks", args.seed, args.ticks);
    check(&name, WorldRun::<Region>::from_seed(args.seed).ticks(args.ticks).play_on(2))?;
    check_frozen(&fixtures::region(Path::new("")))
}

fn check_frozen<G: Subject>(fixtures: &Fixtures<G>) -> anyhow::Result<()> {
    for save in fixtures.frozen_saves()? {
        let run = Run::<G>::from_save(&save).ticks(20).save_every(5).play_on(5);
        check(&save.display().to_string(), run)?;
    }
    Ok(())
}

fn check<G: Subject>(name: &str, run: Run<G>) -> anyhow::Result<()> {
    // The many runs here repeat the same play, so none needs extra games to expose chance.
    let run = run.other_games(1);
    let digest = run.check_continuation().with_context(|| name.to_owned())?;
    run.check_saving_changes_nothing().with_context(|| name.to_owned())?;
    println!("ok  {digest}  {name}");
    Ok(())
}
