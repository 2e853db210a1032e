//! The `village` command: load or start a game, play some ticks, save once.

mod command;

use std::io::{self, Write as _};
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // Printing waits for the end, so that a closed pipe cannot come between playing and saving.
    let mut told = String::new();
    let played = command::run(&command::Args::parse(), &mut told);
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
