//! Savestone beside its peers, in one run, on the same data and with the same durability.

mod autosave;
mod chunks;
mod codec;
mod features;
mod memory;
mod mirror;
mod real;
mod saved_games;
mod slots;
mod stores;
mod table;
mod terrain;
mod timing;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use village::{Build, HOME, Simulation};

use crate::table::Table;

/// Savestone beside its peers
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    /// Fail if a target is missed
    #[arg(long)]
    check: bool,
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// The village states to use, in megabytes of JSON
    #[arg(long, value_delimiter = ',', default_value = "0.3,30,300")]
    sizes: Vec<f64>,
    /// How many commits of 1% each store takes
    #[arg(long, default_value_t = 1000)]
    commits: usize,
    /// A folder of folders, each a real game's world of JSON files at one save, in order of name
    #[arg(long, value_name = "FOLDER")]
    real: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Codec,
    Slots,
    Memory,
    Chunks,
    SavedGames,
    Autosave,
    Real,
    Features,
}

fn main() -> anyhow::Result<ExitCode> {
    if memory::run_as_probe()? {
        return Ok(ExitCode::SUCCESS);
    }
    let args = Args::parse();
    let wants = |part| args.only.is_empty() || args.only.contains(&part);
    let mut table = Table::begin();
    if wants(Part::Codec) {
        args.sizes.iter().try_for_each(|&size| codec::run(&mut table, size))?;
    }
    if wants(Part::Slots) {
        args.sizes.iter().try_for_each(|&size| slots::run(&mut table, size))?;
        slots::list(&mut table)?;
    }
    if wants(Part::Memory) {
        // Below that, the fixed cost of threads and compressors is all that would be measured.
        args.sizes
            .iter()
            .filter(|size| **size >= 10.0)
            .try_for_each(|&size| memory::run(&mut table, size))?;
    }
    if wants(Part::Chunks) {
        chunks::run(&mut table, args.commits)?;
    }
    if wants(Part::SavedGames) {
        saved_games::run(&mut table)?;
    }
    if wants(Part::Autosave) {
        autosave::run(&mut table)?;
    }
    if let Some(folder) = args.real.filter(|_| wants(Part::Real)) {
        real::run(&mut table, &folder)?;
    }
    if wants(Part::Features) {
        features::run(&args.sizes)?;
    }
    println!("\n{} of {} targets missed", table.missed, table.targets);
    Ok(if args.check && table.missed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// A played village whose state is about this many megabytes of JSON.
fn village_of(megabytes: f64) -> Simulation {
    const VILLAGERS_PER_MEGABYTE: f64 = 67.0;
    let mut game =
        Simulation::new(&Build::default(), HOME, 7, (megabytes * VILLAGERS_PER_MEGABYTE) as u32);
    game.play(255);
    game
}

/// A scratch folder on the disk that the build is on, since the system's own may be in memory.
fn scratch() -> std::io::Result<tempfile::TempDir> {
    tempfile::tempdir_in(std::env::current_exe()?.parent().unwrap_or(".".as_ref()))
}
