//! `savestone bundle`: a world as one file to send.

use std::fs::File;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use savestone_disk::{Disk, Folder};
use tempfile::NamedTempFile;

use crate::context::{Context, folder_of};
use crate::failure::{About, Failure, Status};
use crate::output::{Output, size};
use crate::source::Source;

/// How often the copy starts again because a running game has replaced a file under it.
const MAX_RETRIES: usize = 8;
const RETRY_PAUSE: Duration = Duration::from_millis(25);

/// Write a saved game or a world as one file that needs nothing else
///
/// It works while the game runs. The file appears whole or not at all, and never replaces another.
/// The commands that read a world read a bundle too, and `import` makes a saved game of it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone bundle saves/quicksave.sav bug-report.tar
  savestone bundle saves/world@41 before.tar")]
pub(crate) struct Args {
    /// A saved game that is a world, or WORLD, or WORLD@GENERATION
    world: PathBuf,
    /// The file to write
    #[arg(value_name = "OUT")]
    bundle: PathBuf,
    /// With --key-file, write a bundle that anyone can read, and not a sealed one
    #[arg(long)]
    plain: bool,
}

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let path = &args.bundle;
    if path.symlink_metadata().is_ok() {
        return Err(in_the_way()).about(path);
    }
    let mut staged = stage(args, context);
    for _ in 0..MAX_RETRIES {
        if staged.as_ref().is_err_and(|failure| failure.status == Status::Unreadable) {
            std::thread::sleep(RETRY_PAUSE);
            staged = stage(args, context);
        }
    }
    let published = staged?.persist_noclobber(path).map_err(|it| match it.error.kind() {
        ErrorKind::AlreadyExists => in_the_way(),
        _ => it.error.into(),
    });
    let bytes = published.about(path)?.metadata().about(path)?.len();
    Folder::new(folder_of(path)).sync().about(path)?;
    out.line(format!("wrote {} ({})", path.display(), size(bytes)));
    Ok(Status::Success)
}

/// Writes the bundle, durably, to a temporary file beside its destination.
fn stage(
    Args { world, bundle, plain }: &Args,
    context: &Context,
) -> Result<NamedTempFile, Failure> {
    let view = Source::named(world).view(context)?;
    // A file that is made this way has the user's usual permissions, and not only the owner's.
    let create = |path: &Path| File::create_new(path);
    let staged = tempfile::Builder::new().make_in(folder_of(bundle), create).about(bundle)?;
    match context.keys.first().filter(|_| !plain) {
        Some(key) => {
            let mut archive = Vec::new();
            view.bundle(&mut archive).about(world)?;
            key.seal(&archive)
                .and_then(|sealed| staged.as_file().write_all(&sealed))
                .about(bundle)?;
        }
        None => view.bundle(BufWriter::new(staged.as_file())).about(world)?,
    }
    staged.as_file().sync_all().about(bundle)?;
    Ok(staged)
}

fn in_the_way() -> Failure {
    Failure::new(Status::WrongCall, "this is in the way, so nothing was written: pick another name")
}
