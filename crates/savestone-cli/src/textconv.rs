//! `savestone textconv`: any `.sav` as text, for git.

use std::path::{Path, PathBuf};

use savestone_record::{Digest, Json};
use savestone_store::pack::read_range;

use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::output::Output;

/// Print a save as text for git, or one line that says why it cannot be shown
///
/// Git gives up at the first file for which its converter fails. So this succeeds for any file
/// that can be read, even one that is damaged, newer, sealed or another program's.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  git config diff.savestone.textconv \"savestone textconv\"")]
pub(crate) struct Args {
    /// Any file
    file: PathBuf,
}

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let (path, plain) = (&args.file, context.without_keys());
    // A history may begin before the game sealed its saves.
    let shown = show(path, context, out).or_else(|why| show(path, &plain, out).map_err(|_| why));
    if let Err(why) = shown {
        // The digest lets git see a change. The path is left out, since git makes up one each time.
        let (disk, name) = plain.file(path).about(path)?;
        let file = disk.open(name).about(path)?;
        let bytes = read_range(&*file, 0..file.len()).about(path)?;
        out.line(format!("not shown: {why} ({} bytes, {})", bytes.len(), Digest::of(&bytes)));
    }
    Ok(Status::Success)
}

/// Prints nothing unless it succeeds.
fn show(path: &Path, context: &Context, out: &mut Output) -> Result<(), Failure> {
    let save = context.save(path)?;
    out.pretty(Json::parse_to_depth(&save.json()?, context.limits.max_depth)?);
    // Git hands over this one file, so a saved game's chunks are out of reach.
    save.header().world.iter().flat_map(|world| world.file_names()).for_each(|name| out.line(name));
    Ok(())
}
