//! `savestone import`: plain JSON into a save, or a world into a saved game.

use std::path::PathBuf;

use savestone_region::{Error as WorldError, World};
use savestone_slots::Error;

use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::form::check_key;
use crate::input::read_text;
use crate::output::Output;
use crate::source::Source;

/// Turn plain JSON into a save, or a bundle or a world into a saved game
///
/// An existing save keeps its kind, title, summary and thumbnail, and its old state becomes the
/// backup. The game's own rules are checked only when the game loads it. A world needs a slot
/// that is free, and is itself left as it is.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone import hero.json saves/quicksave.sav
  savestone import bug-report.tar saves/report.sav
  savestone export a.sav | sed 's/\"gold\":0/\"gold\":500/' | savestone import - a.sav")]
pub(crate) struct Args {
    /// A JSON file in UTF-8 or UTF-16, - for standard input, a bundle, WORLD or WORLD@GENERATION
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The save to write
    #[arg(value_name = "OUT.sav")]
    save: PathBuf,
}

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let (slots, slot) = context.slot(&args.save)?;
    if let Some(source) = Source::at(&args.input, context) {
        match World::in_slots(&slots).import(slot, &source.view(context)?) {
            Err(WorldError::Store(Error::NameTaken { existing })) if existing == slot => {
                let message = "there is a save here already: import the world under another name";
                Err(Failure::new(Status::WrongCall, message)).about(&args.save)
            }
            result => result.about(&args.save),
        }?;
    } else {
        check_key(&args.input, context)?;
        match slots.import(slot, &read_text(&args.input, context.limits)?) {
            Err(Error::Invalid(fault)) => Err(fault).about(&args.input),
            result => result.about(&args.save),
        }?;
    }
    out.line(format!("wrote {}", args.save.display()));
    Ok(Status::Success)
}
