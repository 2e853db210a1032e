//! `savestone recover`: mending a damaged save, or putting the newest intact copy in its place.

mod report;
mod slot;
mod world;

use std::path::{Path, PathBuf};

use savestone_slots::Limits;

use self::report::Recovery;
use crate::failure::{About, Failure, Status};
use crate::output::{Format, Output};
use crate::world::{Form, Source, Verdict};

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Plan,
    Apply,
}

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let (path, step) = (&args.path, if args.apply { Step::Apply } else { Step::Plan });
    let recovery = match Form::of(path) {
        Ok(Form::Folder) => world::recover(path, step, limits)?,
        Ok(Form::Bundle) => bundle(path, limits)?,
        // An open slot file could not be replaced on every system.
        other => {
            drop(other);
            slot::recover(path, step, limits)?
        }
    };
    out.report(&recovery, args.format);
    Ok(Status::Success)
}

/// A bundle is never changed and has no history, so this can only say where its chunks are to be had.
fn bundle(path: &Path, limits: Limits) -> Result<Recovery, Failure> {
    let verdict = Verdict::of(&Source::named(path), limits)?;
    let Some(problem) = verdict.summary() else { return Ok(Recovery::default()) };
    let advice = match verdict.loss() {
        Some(_) => "`savestone world export` gets the other chunks",
        None => "`savestone bundle` writes a mended copy",
    };
    let message = format!("{problem}; a bundle is never changed, and {advice}");
    Err(Failure::new(problem.status, message)).about(path)
}

/// Fails if anything is still wrong with the world at `path`.
fn check_mended(path: &Path, limits: Limits) -> Result<(), Failure> {
    let Some(problem) = Verdict::of(&Source::named(path), limits)?.summary() else { return Ok(()) };
    let message = format!("no chunk is lost, but this could not be mended: {problem}");
    Err(Failure::new(problem.status, message)).about(path)
}
