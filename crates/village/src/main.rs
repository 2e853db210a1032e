//! The `village` command: load or start a game, play some ticks, save once.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use savestone_record::digest;
use savestone_region::{OpenReport, World};
use savestone_schema::StateRules;
use savestone_slots::{Details, Error, Limits, Migrated, Slots};
use village::{Account, Build, HOME, Region, Simulation, VILLAGERS_PER_VILLAGE, load_rescued};

const DEFAULT_SEED: u64 = 1;
const DEFAULT_VILLAGERS: u32 = 24;
const DEFAULT_REGION_VILLAGERS: u32 = 240;
/// A little more than history adds to a save's JSON for each person, the player too, and tick.
const BYTES_PER_VILLAGER_TICK: u64 = 70;
/// The same for founding a village, counted in ticks.
const FOUNDING_TICKS: u64 = 5;

/// Savestone's reference game. It continues the save in a folder, or starts one, plays on, and
/// saves. Its last line is `tick T digest HEX`, the same however the ticks are split between runs.
#[derive(Parser)]
#[command(version)]
struct Args {
    /// The folder of saves
    #[arg(long, default_value = "saves")]
    dir: PathBuf,
    /// The save to continue or start
    #[arg(long, default_value = "quicksave")]
    slot: String,
    /// The seed of a new game [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// The number of villagers in a new game [default: 24, or 240 with --regional]
    #[arg(long)]
    villagers: Option<u32>,
    /// How many more ticks to play
    #[arg(long, default_value_t = 100)]
    ticks: u64,
    /// Repair and continue the state that this slot last refused to save
    #[arg(long)]
    rescue: bool,
    /// Play many villages of twelve, with caravans between them, in the world DIR/SLOT.world
    #[arg(long, conflicts_with = "rescue")]
    regional: bool,
}

fn main() -> ExitCode {
    // Printing waits for the end, so that a closed pipe cannot come between playing and saving.
    let mut told = String::new();
    let args = Args::parse();
    let played = if args.regional { play_region(&args, &mut told) } else { play(&args, &mut told) };
    let printed = io::stdout().write_all(told.as_bytes()).or_else(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Ok(()),
        _ => Err(error.into()),
    });
    match played.and(printed) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn play(args: &Args, told: &mut String) -> Result<()> {
    let (build, slot) = (Build::default(), args.slot.escape_debug());
    let slots = Slots::open(&args.dir).context("cannot open the folder")?;
    let slots = slots.with_rules(build.rules(HOME)).with_build(env!("CARGO_PKG_VERSION"));

    let mut game = begin(args, &build, &slots, told)?;
    let after = game.state().tick;
    game.play(args.ticks);
    write!(told, "{}", Account { simulation: &game, after })?;

    let state = game.state();
    let details = Details::titled(format!("{} villagers, {}", state.npcs.len(), state.tick));
    match slots.save_with(&args.slot, state, &details) {
        Err(error @ Error::Refused { rescue: Some(_), .. }) => {
            bail!(
                "cannot save `{slot}`: {error}\nIt is in a rescue file; --rescue tries to repair it."
            )
        }
        saved => saved.with_context(|| format!("cannot save `{slot}`"))?,
    };
    writeln!(told, "Saved `{slot}`.\n{} digest {}", state.tick, digest(state)?)?;
    Ok(())
}

fn begin(
    args: &Args,
    build: &Build,
    slots: &Slots<StateRules>,
    told: &mut String,
) -> Result<Simulation> {
    let slot = args.slot.escape_debug();
    let loaded = if args.rescue { load_rescued(slots, &args.slot) } else { slots.load(&args.slot) };
    let (state, report) = match loaded {
        Err(Error::NotFound) if args.rescue => bail!("`{slot}` has no rescue file"),
        // Any other error may hide a save, which a new game would replace.
        Err(Error::NotFound) => {
            let seed = args.seed.unwrap_or(DEFAULT_SEED);
            let villagers = args.villagers.unwrap_or(DEFAULT_VILLAGERS);
            check_size(villagers.into(), args.ticks)?;
            writeln!(told, "Started a new game: {villagers} villagers, seed {seed}.")?;
            return Ok(Simulation::new(build, HOME, seed, villagers));
        }
        loaded => loaded.with_context(|| format!("cannot load `{slot}`"))?,
    };

    let villagers = state.npcs.len() as u64;
    check_size(villagers, state.tick.plus(args.ticks).0)?;
    let how = if args.rescue { "Repaired the rescue file of" } else { "Loaded" };
    writeln!(told, "{how} `{slot}` at {}.", state.tick)?;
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

fn play_region(args: &Args, told: &mut String) -> Result<()> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_ ".contains(letter);
    ensure!(
        !args.slot.is_empty() && args.slot.chars().all(is_plain),
        "a world's name is made of letters, digits, spaces, `-` and `_`"
    );
    let (build, name) = (Build::default(), format!("{}.world", args.slot));
    let opened = Region::declare(&build, World::at(args.dir.join(&name))).open();
    let (world, report) = opened.with_context(|| format!("cannot open `{name}`"))?;
    let cannot = |verb| format!("cannot {verb} `{name}`");

    let mut region = begin_region(args, &build, world, &report, told).context(cannot("play"))?;
    let before = region.record()?.clone();
    region.play(args.ticks).context(cannot("play"))?;
    write!(told, "{}", region.account(before).context(cannot("play"))?)?;

    let written = region.save().context(cannot("save"))?.written;
    let view = region.world().view();
    writeln!(told, "Saved `{name}`: wrote {written} of {} chunks.", view.stubs().len())?;
    writeln!(told, "{} digest {}", region.record()?.tick, view.digest())?;
    Ok(())
}

fn begin_region(
    args: &Args,
    build: &Build,
    world: World,
    report: &OpenReport,
    told: &mut String,
) -> Result<Region> {
    // Only an empty folder has no generation. A world that is damaged or incomplete is an error.
    let Some(generation) = report.generation else {
        let seed = args.seed.unwrap_or(DEFAULT_SEED);
        let villagers = args.villagers.unwrap_or(DEFAULT_REGION_VILLAGERS);
        check_region_size(villagers.div_ceil(VILLAGERS_PER_VILLAGE).into(), args.ticks)?;
        writeln!(told, "Started a new region: {villagers} villagers, seed {seed}.")?;
        return Ok(Region::found(build, world, seed, villagers)?);
    };

    writeln!(told, "Opened generation {}.", generation.sequence())?;
    report.notices.iter().try_for_each(|notice| writeln!(told, "  {notice}"))?;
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

/// A village has to fit in a chunk, and all that a run has visited in memory until it saves.
fn check_region_size(villages: u64, last_tick: u64) -> Result<()> {
    let (limits, people) = (Limits::default(), u64::from(VILLAGERS_PER_VILLAGE));
    check_history(limits.max_chunk_bytes, people, last_tick)?;
    check_size(villages * people, last_tick)
}

fn check_size(villagers: u64, last_tick: u64) -> Result<()> {
    check_history(Limits::default().max_save_bytes, villagers, last_tick)
}

/// The game keeps all its history, so this refuses at once what could only fail after a long wait.
fn check_history(max_bytes: u64, villagers: u64, last_tick: u64) -> Result<()> {
    let most = max_bytes / BYTES_PER_VILLAGER_TICK / (villagers + 1);
    ensure!(
        last_tick.saturating_add(FOUNDING_TICKS) <= most,
        "the history of {villagers} villagers would be too large to save by tick {last_tick}: \
         ask for fewer --ticks or --villagers"
    );
    Ok(())
}
