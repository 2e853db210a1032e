//! Many villages, as the chunks of a world that is saved in a slot.

use std::fmt::Write as _;

use anyhow::{Context, Result};
use savestone_region::World;
use savestone_slots::{LoadReport, Slots};
use village::{Build, Region, VILLAGERS_PER_VILLAGE};

use super::args::{Args, DEFAULT_REGION_VILLAGERS, DEFAULT_SEED};
use super::old_world::take_over;
use super::session::{self, Wanted};
use super::size::check_region_size;

pub(super) fn play(args: &Args, told: &mut String) -> Result<()> {
    let build = Build::default();
    let slots = Slots::open(&args.dir).context("cannot open the folder")?;
    let slots = slots.with_build(env!("CARGO_PKG_VERSION"));
    let saved_games = Region::declare(&build, World::in_slots(&slots));

    let slot = take_over(args, &build, &saved_games, told)?;
    let loaded = session::load(args, slot, told, |wanted| match wanted {
        Wanted::Latest => saved_games.load(slot),
        Wanted::Rescued => Region::load_rescued(&saved_games, slot),
        Wanted::Side(fork) => saved_games.load_from(&fork.place.slot, fork.place.standing),
    })?;
    let (begun, unanswered) = match loaded {
        Some((world, report)) => (resume(args, &build, world, &report, told), report.forks),
        None => (start(args, &build, saved_games.new_game(), told), Vec::new()),
    };
    let mut region = begun.context("cannot play")?;
    let before = region.record()?.clone();
    region.play(args.ticks).context("cannot play")?;
    write!(told, "{}", region.account(before).context("cannot play")?)?;

    region.world().view().notices().iter().try_for_each(|notice| writeln!(told, "  {notice}"))?;
    session::save(args, &slots, &unanswered, told, || region.save_as(&args.slot).map(drop))?;
    let digest = region.world().view().digest();
    writeln!(told, "{} digest {digest}", region.record()?.tick)?;
    Ok(())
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
    world: World,
    report: &LoadReport,
    told: &mut String,
) -> Result<Region> {
    let outdated = world.outdated().len();
    let mut region = Region::resume(build, world);
    let record = region.record()?;
    check_region_size(record.locations.len() as u64, record.tick.plus(args.ticks).0)?;
    session::tell_loaded(args, report, record.tick, told)?;
    if outdated > 0 {
        writeln!(told, "  chunks of an earlier version, migrated as they are read: {outdated}")?;
    }
    if args.seed.is_some() || args.villagers.is_some() {
        writeln!(told, "  it keeps its own seed and villagers: a new game needs another --slot")?;
    }
    Ok(region)
}
