//! `savestone world forget`: removing the files of another writer.

use std::path::PathBuf;

use savestone_region::{Error, StoreError};
use serde::Serialize;

use super::history::Commit;
use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::form::Form;
use crate::lineage::WriterName;
use crate::output::{Format, Output, Report};
use crate::source::{existing, noting};

/// Remove every file of another writer, such as a machine that is no longer used
///
/// The generation that opens is kept. Any other progress of that writer is lost, its side of a fork
/// included, and a sync service carries the removal to the other machines. In a folder of slots
/// every saved game is kept, since its files are first copied.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone world forget saves/world 5f3a9c01
  savestone world forget saves/world format-1")]
pub(crate) struct Args {
    /// A world's folder, or a folder of slots
    world: PathBuf,
    /// A writer that `world log` or `list` shows, or format-1 for what Savestone 0.1.0 wrote
    writer: WriterName,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Forgetting {
    forgotten: WriterName,
    #[serde(flatten)]
    commit: Option<Commit>,
}

pub(super) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let (folder, writer) = (&args.world, args.writer);
    let slots = context.existing_slots(folder)?;
    let forgotten =
        if Form::of(folder, context).is_err() && !slots.files().about(folder)?.is_empty() {
            slots.forget_writer(writer.0).map(|()| None).map_err(Error::from)
        } else {
            let opened = existing(folder, context)?.open().about(folder)?;
            noting(folder, opened).forget_writer(writer.0).map(Some)
        };
    let committed = forgotten.map_err(|error| match error {
        Error::Store(StoreError::NotFound) => Failure::new(
            Status::Unreadable,
            format!(
                "the writer {writer} has no file here: `world log` and `list` show the writers"
            ),
        ),
        Error::Store(StoreError::BadName(_)) => Failure::new(
            Status::WrongCall,
            format!("{writer} is this folder's own writer, which cannot be forgotten"),
        ),
        error => error.into(),
    });
    let commit = committed.about(folder)?.map(Commit::from);
    out.report(&Forgetting { forgotten: writer, commit }, args.format);
    Ok(Status::Success)
}

impl Report for Forgetting {
    fn print(&self, out: &mut Output) {
        self.commit.iter().filter(|it| it.has_written()).for_each(|it| it.print(out));
        out.line(format!("removed the files of the writer {}", self.forgotten));
    }
}
