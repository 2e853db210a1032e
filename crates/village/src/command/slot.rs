//! One game, saved whole in a slot.

use std::fmt::Write as _;

use anyhow::{Context, Result, bail};
use savestone_record::digest;
use savestone_schema::{SimulationStateRecord as State, StateRules};
use savestone_slots::{Details, Error, Fork, LoadReport, Migrated, Slots, Standing};
use village::{Account, Build, HOME, Simulation, load_rescued};

use super::args::{Args, DEFAULT_SEED, DEFAULT_VILLAGERS};
use super::fork::{Offer, Picked, tell_sides};
use super::size::check_size;

pub(super) fn play(args: &Args, told: &mut String) -> Result<()> {
    let (build, slot) = (Build::default(), args.slot.escape_debug());
    let slots = Slots::open(&args.dir).context("cannot open the folder")?;
    let slots = slots.with_rules(build.rules(HOME)).with_build(env!("CARGO_PKG_VERSION"));

    let (mut game, unanswered) = match load(args, &slots, told)? {
        Some((state, report)) => {
            let game = resume(args, &build, state, &report, told)?;
            (game, if args.side.is_none() { report.forks } else { Vec::new() })
        }
        None => (start(args, &build, told)?, Vec::new()),
    };
    let after = game.state().tick;
    game.play(args.ticks);
    write!(told, "{}", Account { simulation: &game, after })?;

    let state = game.state();
    // Any save ends the reports of a fork, so a player who has only looked must not make one.
    if args.ticks == 0 && !args.rescue && !unanswered.is_empty() {
        writeln!(told, "Nothing was played or saved, so the fork stays open.")?;
    } else {
        save(&slots, &args.slot, state)?;
        writeln!(told, "Saved `{slot}`.")?;
        tell_where_sides_are_kept(&slots, &unanswered, told)?;
    }
    writeln!(told, "{} digest {}", state.tick, digest(state)?)?;
    Ok(())
}

/// Loads the save that the options ask for, or gives `None` if a new game is to be started.
fn load(
    args: &Args,
    slots: &Slots<StateRules>,
    told: &mut String,
) -> Result<Option<(State, LoadReport)>> {
    let slot = args.slot.escape_debug();
    let loaded = if args.rescue { load_rescued(slots, &args.slot) } else { slots.load(&args.slot) };
    let (state, report) = match loaded {
        Err(Error::NotFound) if args.rescue => bail!("`{slot}` has no rescue file"),
        // Any other error may hide a save, which a new game would replace.
        Err(Error::NotFound) => return args.side.map_or(Ok(None), |side| Err(side.of_no_game())),
        loaded => loaded.with_context(|| format!("cannot load `{slot}`"))?,
    };

    tell_sides(&report.header.title, &Vec::from_iter(report.forks.iter().map(offer)), told)?;
    let Some(side) = args.side else { return Ok(Some((state, report))) };
    let picked = match side.among(&report.forks)? {
        Picked::Default => (state, report),
        Picked::Other(Fork { place, .. }) => slots
            .load_from(&place.slot, place.standing)
            .with_context(|| format!("cannot load side {side}, {place}"))?,
    };
    writeln!(told, "Picked side {side}.")?;
    Ok(Some(picked))
}

fn offer(fork: &Fork) -> Offer<'_> {
    Offer { title: &fork.title, place: fork.place.to_string(), cause: fork.cause }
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
    let how = if args.rescue { "Repaired the rescue file of" } else { "Loaded" };
    writeln!(told, "{how} `{}` at {}.", report.slot.escape_debug(), state.tick)?;
    if let Some(recovered) = report.recovered {
        writeln!(told, "  {recovered}")?;
    }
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

fn save(slots: &Slots<StateRules>, slot: &str, state: &State) -> Result<()> {
    let details = Details::titled(format!("{} villagers, {}", state.npcs.len(), state.tick));
    let name = slot.escape_debug();
    match slots.save_with(slot, state, &details) {
        Err(error @ Error::Refused { rescue: Some(_), .. }) => {
            bail!(
                "cannot save `{name}`: {error}\nIt is in a rescue file; --rescue tries to repair it."
            )
        }
        saved => saved.map(drop).with_context(|| format!("cannot save `{name}`")),
    }
}

/// Once the player has played on, `--side` no longer finds these forks, so this says what does.
fn tell_where_sides_are_kept(
    slots: &Slots<StateRules>,
    forks: &[Fork],
    told: &mut String,
) -> Result<()> {
    for (number, fork) in (2..).zip(forks) {
        // The save that has just been made may have moved the side to another file.
        let history = slots.history(&fork.place.slot)?;
        let kept = history.iter().find(|file| {
            file.header.as_ref().is_ok_and(|header| header.lineage.id == fork.lineage.id)
        });
        let Some(kept) = kept else { continue };
        let how = match kept.standing {
            Standing::Current => format!("use --slot {:?}", kept.slot),
            _ => format!("copy {:?} to other.sav and use --slot other", kept.file_name),
        };
        writeln!(told, "  playing on has picked side 1; to play side {number}, {how}")?;
    }
    Ok(())
}
