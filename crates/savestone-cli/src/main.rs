#![doc = include_str!("../README.md")]

mod bundle;
mod clock;
mod diff;
mod export;
mod failure;
mod header;
mod import;
mod input;
mod inspect;
mod lineage;
mod list;
mod output;
mod recover;
mod space;
mod verify;
mod world;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use savestone_slots::Limits;

use crate::failure::{Failure, Status};
use crate::output::{Output, complain};

/// The most that `--max-depth` takes. The library's threads, which check a world's chunks, have
/// the stack for it even without optimisation.
const DEEPEST: i64 = 2048;
/// Ample for every command at [`DEEPEST`]. A main thread may have as little as 1 MiB.
const STACK_BYTES: usize = 64 << 20;

const EXIT_CODES: &str = "\
Exit status:
  0  success
  1  damaged or invalid
  2  a wrong call
  3  a newer file format
  4  missing, unreadable or locked";

/// Reads, checks and repairs the saves of any game that uses Savestone
#[derive(Parser)]
#[command(name = "savestone", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Refuse a save whose JSON is longer than this
    #[arg(long, global = true, value_name = "BYTES", default_value_t = Limits::default().max_save_bytes)]
    max_save_bytes: u64,
    /// Refuse a world's chunk whose JSON is longer than this
    #[arg(long, global = true, value_name = "BYTES", default_value_t = Limits::default().max_chunk_bytes)]
    max_chunk_bytes: u64,
    /// Refuse JSON that is nested more deeply than this, up to 2048
    #[arg(long, global = true, value_name = "LEVELS", default_value_t = Limits::default().max_depth)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=DEEPEST))]
    max_depth: u32,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::Args),
    Inspect(inspect::Args),
    Verify(verify::Args),
    Diff(diff::Args),
    Export(export::Args),
    Import(import::Args),
    Recover(recover::Args),
    Bundle(bundle::Args),
    /// Import, export, read, roll back and tidy chunked worlds
    #[command(subcommand)]
    World(world::Command),
    /// Look after the persistent ids in clock definition files
    #[command(subcommand)]
    Clock(clock::Command),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(savestone completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let mut out = Output::new();
        let result = run(&cli, &mut out);
        out.finish().and(result)
    });
    let result = thread
        .map_err(Failure::from)
        .and_then(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    let status = result.unwrap_or_else(|failure| {
        complain(format_args!("savestone: {failure}"));
        failure.status
    });
    ExitCode::from(status as u8)
}

fn run(cli: &Cli, out: &mut Output) -> Result<Status, Failure> {
    let mut limits = Limits::default();
    limits.max_save_bytes = cli.max_save_bytes;
    limits.max_chunk_bytes = cli.max_chunk_bytes;
    limits.max_depth = cli.max_depth;
    match &cli.command {
        Command::List(args) => list::run(args, limits, out),
        Command::Inspect(args) => inspect::run(args, limits, out),
        Command::Verify(args) => verify::run(args, limits, out),
        Command::Diff(args) => diff::run(args, limits, out),
        Command::Export(args) => export::run(args, limits, out),
        Command::Import(args) => import::run(args, limits, out),
        Command::Recover(args) => recover::run(args, limits, out),
        Command::Bundle(args) => bundle::run(args, limits, out),
        Command::World(command) => world::run(command, limits, out),
        Command::Clock(command) => clock::run(command, limits, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "savestone", &mut script);
            out.verbatim(&String::from_utf8_lossy(&script));
            Ok(Status::Success)
        }
    }
}
