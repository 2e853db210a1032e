//! `savestone import`: plain JSON into a save.

use std::path::PathBuf;

use savestone_slots::{Error, Limits};

use crate::failure::{About, Failure, Status};
use crate::input::{open_slot, read_text};
use crate::output::Output;

/// Turn plain JSON into a save
///
/// An existing save keeps its kind, title, summary and thumbnail, and its old state becomes the
/// backup. The game's own rules are checked only when the game loads it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone import hero.json saves/quicksave.sav
  savestone export a.sav | sed 's/\"gold\":0/\"gold\":500/' | savestone import - a.sav")]
pub(crate) struct Args {
    /// A JSON file in UTF-8 or UTF-16, or - for standard input
    #[arg(value_name = "IN.json")]
    input: PathBuf,
    /// The save to write
    #[arg(value_name = "OUT.sav")]
    save: PathBuf,
}

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let (slots, slot) = open_slot(&args.save, limits)?;
    match slots.import(slot, &read_text(&args.input, limits)?) {
        Err(Error::Invalid(fault)) => Err(fault).about(&args.input),
        result => result.about(&args.save),
    }?;
    out.line(format!("wrote {}", args.save.display()));
    Ok(Status::Success)
}
