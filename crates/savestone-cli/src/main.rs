#![doc = include_str!("../README.md")]

// The commands. Each uses only the two groups below, and never another command.
mod bundle;
mod clock;
mod diff;
mod export;
mod import;
mod inspect;
mod list;
mod recover;
mod textconv;
mod verify;
mod world;

// What several commands need to know about saves and worlds.
mod chunks;
mod contents;
mod form;
mod header;
mod lineage;
mod source;
mod space;
mod verdict;

// The way in and the way out.
mod context;
mod failure;
mod input;
mod output;
mod url;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use savestone_slots::Limits;

use crate::context::Context;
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
  4  missing, unreadable or locked, or the key is missing or wrong";

/// Reads, checks and repairs the saves of any game that uses Savestone
#[derive(Parser)]
#[command(name = "savestone", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Read and write sealed saves with the key in this file: 64 hex digits
    ///
    /// Repeat it to read saves that have older keys too. The first key seals what is written.
    #[arg(long, global = true, value_name = "FILE")]
    key_file: Vec<PathBuf>,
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
    Textconv(textconv::Args),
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
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        url::refuse_credentials(std::env::args_os())?;
        let (cli, mut out) = (Cli::parse(), Output::new());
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
    let keys = cli.key_file.iter().map(|path| input::read_key(path)).collect::<Result<_, _>>()?;
    let context = &Context { limits, keys };
    match &cli.command {
        Command::List(args) => list::run(args, context, out),
        Command::Inspect(args) => inspect::run(args, context, out),
        Command::Verify(args) => verify::run(args, context, out),
        Command::Diff(args) => diff::run(args, context, out),
        Command::Export(args) => export::run(args, context, out),
        Command::Import(args) => import::run(args, context, out),
        Command::Recover(args) => recover::run(args, context, out),
        Command::Bundle(args) => bundle::run(args, context, out),
        Command::Textconv(args) => textconv::run(args, context, out),
        Command::World(command) => world::run(command, context, out),
        Command::Clock(command) => clock::run(command, limits, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "savestone", &mut script);
            out.verbatim(&String::from_utf8_lossy(&script));
            Ok(Status::Success)
        }
    }
}
