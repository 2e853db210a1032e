//! One game, saved whole in a slot.

use std::fmt::Write as _;

use anyhow::{Context, Result};
use savestone_record::digest;
use savestone_schema::SimulationStateRecord as State;
use savestone_slots::{Details, LoadReport, Migrated, Slots, Spelling};
use village::{Account, Build, HOME, Simulation, load_rescued};

use super::args::{Args, DEFAULT_SEED, DEFAULT_VILLAGERS};
use super::session::{self, Wanted};
use super::size::check_size;

pub(super) fn play(args: &Args, told: &mut String) -> Result<()> {
    let build = Build::default();
    let slots = Slots::open(&args.dir).context("cannot open the folder")?;
    let slots = slots.with_rules(build.rules(HOME)).with_build(env!("CARGO_PKG_VERSION"));
    let slots = if args.binary { slots.with_spelling(Spelling::Binary) } else { slots };

    let slot = args.source();
    let loaded = session::load(args, slot, told, |wanted| {
        Ok(match wanted {
            Wanted::Latest => slots.load(slot),
            Wanted::Rescued => load_rescued(&slots, slot),
            Wanted::Side(fork) => slots.load_from(&fork.place.slot, fork.place.standing),
        }?)
    })?;
    let (mut game, unanswered) = match loaded {
        Some((state, report)) => (resume(args, &build, state, &report, told)?, report.forks),
        None => (start(args, &build, told)?, Vec::new()),
    };
    let after = game.state().tick;
    game.play(args.ticks);
    write!(told, "{}", Account { simulation: &game, after })?;

    let state = game.state();
    let details = Details::titled(format!("{} villagers, {}", state.npcs.len(), state.tick));
    session::save(args, &slots, &unanswered, told, || {
        Ok(slots.save_with(&args.slot, state, &details).map(drop)?)
    })?;
    writeln!(told, "{} digest {}", state.tick, digest(state)?)?;
    Ok(())
}

fn start(args: &Args, build: &Build, told: &mut String) -> Result<Simulation> {
    let seed = args.seed.unwrap_or(DEFAULT_SEED);
    let villagers = args.villagers.unwrap_or(DEFAULT_VILLAGERS);
    check_size(villagers.into(), args.ticks)?;
    writeln!(told, "Started a new game: {villagers} villagers, seed {seed}.")?;
    Ok(Simulation::new(build, HOME, seed, villagers))
}

fn resume(
    args: &Args,
    build: &Build,
    state: State,
    report: &LoadReport,
    told: &mut String,
) -> Result<Simulation> {
    let villagers = state.npcs.len() as u64;
    check_size(villagers, state.tick.plus(args.ticks).0)?;
    session::tell_loaded(args, report, state.tick, told)?;
    if let Some(Migrated { from, to }) = report.migrated {
        writeln!(told, "  migrated it from version {from} to {to}")?;
    }
    if args.seed.is_some_and(|seed| seed != state.seed)
        || args.villagers.is_some_and(|asked| u64::from(asked) != villagers)
    {
        writeln!(
            told,
            "  it keeps its own seed and villagers: start a new game in another --slot"
        )?;
    }
    let (game, clocks) = Simulation::from_state(build, HOME, state)?;
    clocks.to_string().lines().try_for_each(|line| writeln!(told, "  {line}"))?;
    Ok(game)
}
