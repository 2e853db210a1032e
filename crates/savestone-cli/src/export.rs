//! `savestone export`: a save's JSON.

use std::path::PathBuf;

use savestone_slots::Limits;

use crate::failure::{About, Failure, Status};
use crate::input::{parse, read_save};
use crate::output::Output;

/// Print a save's canonical JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone export saves/quicksave.sav > hero.json
  savestone export --pretty saves/quicksave.sav.bak | less")]
pub(crate) struct Args {
    /// Any save file, backups included
    file: PathBuf,
    /// Indent it, for reading and editing
    #[arg(long)]
    pretty: bool,
}

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let json = read_save(&args.file, limits)?;
    if args.pretty {
        parse(&json, limits)
            .about(&args.file)?
            .json()
            .pretty()
            .lines()
            .for_each(|line| out.line(line));
    } else {
        out.canonical(&json);
    }
    Ok(Status::Success)
}
