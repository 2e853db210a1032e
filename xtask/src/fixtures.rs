//! `cargo xtask fixtures`: the village's frozen saves and golden snapshots.

use std::path::Path;

use savestone_testkit::Fixtures;
use village::{Build, Simulation};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write nothing, and fail if anything would change
    #[arg(long)]
    check: bool,
    /// Write nothing, and print Markdown for a pull request on what changed since this revision
    #[arg(long, value_name = "BASE", conflicts_with = "check")]
    report: Option<String>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let fixtures = village(Path::new(""));
    if let Some(base) = &args.report {
        print!("{}", fixtures.report(base)?);
        return Ok(());
    }
    if args.check {
        fixtures.check()?;
    } else {
        fixtures.regenerate()?.iter().for_each(|change| println!("{change}"));
    }
    println!("The fixtures are up to date.");
    Ok(())
}

/// The fixtures of the repository at `root`.
pub(crate) fn village(root: &Path) -> Fixtures<Simulation> {
    let build = Build::default();
    let content = build.definitions();
    // At this seed and tick every list has a record in it, so a new version's save is populated.
    let fixtures = Fixtures::new(root.join("fixtures/village")).seed(1634).ticks(146);
    fixtures.ledger(content.ledger.clone(), content.catalog())
}

#[test]
fn every_frozen_save_plays_on_to_its_snapshot() -> anyhow::Result<()> {
    Ok(village(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).check()?)
}
