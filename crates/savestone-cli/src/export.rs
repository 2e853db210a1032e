//! `savestone export`: a save's JSON.

use std::path::PathBuf;

use savestone_record::Json;
use savestone_slots::Role;

use crate::chunks::as_one_document;
use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::form::Form;
use crate::output::Output;
use crate::source::Source;

/// Print a save's canonical JSON
///
/// A world is printed as one object, which has each chunk under its key.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone export saves/quicksave.sav > hero.json
  savestone export --pretty saves/quicksave.sav.bak | less")]
pub(crate) struct Args {
    /// Any save file, backups included, or a bundle, WORLD or WORLD@GENERATION
    file: PathBuf,
    /// Indent it, for reading and editing
    #[arg(long)]
    pretty: bool,
}

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    // The rescue file of a world holds the refused changes, which are what is wanted of it.
    let is_rescue = matches!(Form::of(&args.file, context), Ok(Form::SavedGame(file)) if file.header().role == Role::Rescue);
    let json = match Source::at(&args.file, context).filter(|_| !is_rescue) {
        Some(source) => as_one_document(&source, context)?,
        None => context.json(&args.file)?,
    };
    if args.pretty {
        out.pretty(Json::parse_to_depth(&json, context.limits.max_depth).about(&args.file)?);
    } else {
        out.canonical(&json);
    }
    Ok(Status::Success)
}
