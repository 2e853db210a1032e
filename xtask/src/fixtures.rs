//! `cargo xtask fixtures`: the village's frozen saves and worlds, and their golden snapshots.

use std::path::Path;

use anyhow::Context;
use savestone_testkit::{Fixtures, Subject, WorldFixtures};
use village::{Build, Region, Simulation};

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
    run_on(args, "Slots", &village(Path::new("")))?;
    run_on(args, "Worlds", &region(Path::new("")))
}

fn run_on(args: &Args, title: &str, fixtures: &Fixtures<impl Subject>) -> anyhow::Result<()> {
    if let Some(base) = &args.report {
        println!("# {title}\n\n{}", fixtures.report(base)?);
        return Ok(());
    }
    if args.check {
        fixtures.check().with_context(|| title.to_owned())?;
    } else {
        let changes = fixtures.regenerate().with_context(|| title.to_owned())?;
        changes.iter().for_each(|change| println!("{title}: {change}"));
    }
    println!("{title}: the fixtures are up to date.");
    Ok(())
}

/// The fixtures of the repository at `root`.
pub(crate) fn village(root: &Path) -> Fixtures<Simulation> {
    let build = Build::default();
    let content = build.definitions();
    // At this seed and tick every list has a record in it, so a new version's save is populated.
    let fixtures = Fixtures::new(root.join("fixtures/village")).seed(1634).ticks(146);
    fixtures.content_ids(content.ledger.clone())
}

/// The same for the regional game. Its content ids are the village's, and are checked there.
pub(crate) fn region(root: &Path) -> WorldFixtures<Region> {
    // By this tick caravans have disbanded and an event segment is sealed.
    Fixtures::new(root.join("fixtures/region")).ticks(120)
}

#[test]
fn every_frozen_world_plays_on_to_its_snapshot() -> anyhow::Result<()> {
    Ok(region(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).check()?)
}

#[test]
fn every_frozen_save_plays_on_to_its_snapshot() -> anyhow::Result<()> {
    Ok(village(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).check()?)
}
