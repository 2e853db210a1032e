//! Many villages, saved in place as the chunks of a world.

use std::fmt::Write as _;

use anyhow::{Context, Result, ensure};
use savestone_region::{Error, Fork, Notice, OpenReport, Options, StoreError, World};
use village::{Build, Region, VILLAGERS_PER_VILLAGE};

use super::args::{Args, DEFAULT_REGION_VILLAGERS, DEFAULT_SEED};
use super::fork::{Offer, Picked, Side, tell_sides};
use super::size::check_region_size;

pub(super) fn play(args: &Args, told: &mut String) -> Result<()> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_ ".contains(letter);
    ensure!(
        !args.slot.is_empty() && args.slot.chars().all(is_plain),
        "a world's name is made of letters, digits, spaces, `-` and `_`"
    );
    let (build, name) = (Build::default(), format!("{}.world", args.slot));
    let cannot = |verb| format!("cannot {verb} `{name}`");
    let options = Region::declare(&build, World::at(args.dir.join(&name)));
    if let Some(side) = args.side {
        check_side_exists(&options, side).context(cannot("open"))?;
    }
    let (world, report) = options.open().context(cannot("open"))?;

    // Only an empty folder has no generation. A world that is damaged or incomplete is an error.
    let begun = match report.generation {
        Some(generation) => {
            writeln!(told, "Opened generation {}.", generation.sequence())?;
            resume(args, &build, world, &report, told)
        }
        None => start(args, &build, world, told),
    };
    let mut region = begun.context(cannot("play"))?;
    let before = region.record()?.clone();
    region.play(args.ticks).context(cannot("play"))?;
    write!(told, "{}", region.account(before).context(cannot("play"))?)?;

    let written = region.save().context(cannot("save"))?.written;
    let view = region.world().view();
    writeln!(told, "Saved `{name}`: wrote {written} of {} chunks.", view.stubs().len())?;
    writeln!(told, "{} digest {}", region.record()?.tick, view.digest())?;
    Ok(())
}

/// Opening a world for writing makes its folder and tidies it, so a wrong side is refused from a
/// read-only view.
fn check_side_exists(options: &Options, side: Side) -> Result<()> {
    match options.view() {
        Err(Error::Store(StoreError::NotFound)) => Err(side.of_no_game()),
        viewed => side.among(&viewed?.1.forks).map(drop),
    }
}

fn start(args: &Args, build: &Build, world: World, told: &mut String) -> Result<Region> {
    let seed = args.seed.unwrap_or(DEFAULT_SEED);
    let villagers = args.villagers.unwrap_or(DEFAULT_REGION_VILLAGERS);
    check_region_size(villagers.div_ceil(VILLAGERS_PER_VILLAGE).into(), args.ticks)?;
    writeln!(told, "Started a new region: {villagers} villagers, seed {seed}.")?;
    Ok(Region::found(build, world, seed, villagers)?)
}

fn resume(
    args: &Args,
    build: &Build,
    mut world: World,
    report: &OpenReport,
    told: &mut String,
) -> Result<Region> {
    tell_findings(&world, report, told)?;
    if let Some(side) = args.side {
        match side.among(&report.forks)? {
            Picked::Default => world.settle()?,
            Picked::Other(fork) => world.roll_back(fork.place)?,
        };
        writeln!(told, "Picked side {side}.")?;
    }
    if let outdated @ 1.. = world.outdated().len() {
        writeln!(told, "  chunks of an earlier version, migrated as they are read: {outdated}")?;
    }
    if args.seed.is_some() || args.villagers.is_some() {
        writeln!(told, "  it keeps its own seed and villagers: a new game needs another --slot")?;
    }
    let mut region = Region::resume(build, world);
    let record = region.record()?;
    check_region_size(record.locations.len() as u64, record.tick.plus(args.ticks).0)?;
    Ok(region)
}

fn tell_findings(world: &World, report: &OpenReport, told: &mut String) -> Result<()> {
    if let Some(recovered) = report.recovered {
        writeln!(told, "  {recovered}")?;
    }
    let is_listed_as_a_side =
        |notice: &Notice| report.forks.iter().any(|fork| *notice == Notice::Fork(fork.place));
    for notice in report.notices.iter().filter(|notice| !is_listed_as_a_side(notice)) {
        writeln!(told, "  {notice}")?;
    }
    let title = world.view().details()?.title;
    Ok(tell_sides(&title, &Vec::from_iter(report.forks.iter().map(offer)), told)?)
}

fn offer(fork: &Fork) -> Offer<'_> {
    let place = format!("generation {}", fork.place.sequence());
    Offer { title: &fork.title, place, cause: fork.cause }
}
