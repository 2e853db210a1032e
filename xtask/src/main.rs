//! Repository tasks, run as `cargo xtask`.

mod bench;
mod bucket;
mod continuation;
mod crash;
mod fixtures;
mod lives;
mod package;
mod process;
mod web;
mod windows;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

/// Savestone's repository tasks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the golden snapshots, and freeze a save of a new version
    Fixtures(fixtures::Args),
    /// Check that a new game and every frozen save play on alike with and without saving
    Continuation(continuation::Args),
    /// Crash every storage operation at every step, and check that no save is lost
    Crash(crash::Args),
    /// Play seeded stories of players with several machines, and check that no save is lost
    Lives(lives::Args),
    /// Build the web example, and test it in headless Chromium
    Web(web::Args),
    /// Start an object store on loopback, and test buckets against it
    Bucket(bucket::Args),
    /// Run the tests that touch a disk on a Windows build, under Wine
    Windows(windows::Args),
    /// Package the crates, and try them in new projects outside the checkout
    Package(package::Args),
    /// Time Savestone beside its peers, and print the table of docs/performance.md
    Bench(bench::Args),
}

fn main() -> ExitCode {
    match run(&Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: &Task) -> anyhow::Result<()> {
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    match task {
        Task::Fixtures(args) => fixtures::run(args),
        Task::Continuation(args) => continuation::run(args),
        Task::Bench(args) => bench::run(args),
        Task::Crash(args) => crash::run(args),
        Task::Lives(args) => lives::run(args),
        Task::Package(args) => package::run(args),
        Task::Web(args) => web::run(args),
        Task::Bucket(args) => bucket::run(args),
        Task::Windows(args) => windows::run(args),
    }
}
