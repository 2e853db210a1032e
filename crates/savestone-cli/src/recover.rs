//! `savestone recover`: mending a damaged save, or putting the newest intact copy in its place.

mod repair;
mod report;
mod slot;
mod world;

use std::path::{Path, PathBuf};

use self::repair::Step;
use self::report::Recovery;
use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::form::Form;
use crate::output::{Format, Output};
use crate::source::Source;
use crate::verdict::Verdict;

/// Mend a damaged save or world, or put the newest intact copy in its place
///
/// Without --apply it only says what it would do. The damaged file is kept under another name. A
/// save of which only the header is damaged is rewritten from its spare header, and loses no
/// progress. A save that was deleted comes back from its backup. A world is mended from its parity,
/// and goes back to an earlier save or generation only if it has lost a chunk or a file.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone recover saves/quicksave.sav
  savestone recover --apply saves/quicksave.sav
  savestone recover --apply saves/world")]
pub(crate) struct Args {
    /// The slot's own FILE.sav, even if it is missing, or a world's folder
    path: PathBuf,
    /// Do it
    #[arg(long)]
    apply: bool,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let (path, step) = (&args.path, if args.apply { Step::Apply } else { Step::Plan });
    let recovery = match Form::of(path, context) {
        Ok(Form::Folder) => world::recover(path, step, context)?,
        Ok(Form::Bundle) => bundle(path, context)?,
        // An open slot file could not be replaced on every system.
        other => {
            drop(other);
            slot::recover(path, step, context)?
        }
    };
    out.report(&recovery, args.format);
    Ok(Status::Success)
}

/// A bundle is never changed and has no history, so this can only say where its chunks are to be had.
fn bundle(path: &Path, context: &Context) -> Result<Recovery, Failure> {
    let verdict = Verdict::of(&Source::named(path), context)?;
    let Some(problem) = verdict.summary() else { return Ok(Recovery::default()) };
    let advice = match verdict.loss() {
        Some(_) => "`savestone world export` gets the other chunks",
        None => "`savestone bundle` writes a mended copy",
    };
    let message = format!("{problem}; a bundle is never changed, and {advice}");
    Err(Failure::new(problem.status, message)).about(path)
}
