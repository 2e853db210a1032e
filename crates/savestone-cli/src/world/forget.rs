//! `savestone world forget`: removing the files of another writer.

use std::path::PathBuf;

use savestone_region::{Error, StoreError};
use savestone_slots::Limits;
use serde::Serialize;

use super::history::Commit;
use super::open::{existing, noting};
use crate::failure::{About, Failure, Status};
use crate::lineage::WriterName;
use crate::output::{Format, Output, Report};

/// Remove every file of another writer, such as a machine that is no longer used
///
/// The generation that opens is kept. Any other progress of that writer is lost, its side of a fork
/// included, and a sync service carries the removal to the other machines.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone world forget saves/world 5f3a9c01
  savestone world forget saves/world format-1")]
pub(crate) struct Args {
    /// The world's folder
    world: PathBuf,
    /// A writer that `world log` shows, or format-1 for what Savestone 0.1.0 wrote
    writer: WriterName,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Forgetting {
    forgotten: WriterName,
    #[serde(flatten)]
    commit: Commit,
}

pub(super) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let opened = existing(&args.world, limits)?.open().about(&args.world)?;
    let (mut world, writer) = (noting(&args.world, opened), args.writer);
    let committed = world.forget_writer(writer.0).map_err(|error| match error {
        Error::Store(StoreError::NotFound) => Failure::new(
            Status::Unreadable,
            format!("the writer {writer} has no file here: `world log` shows the writers"),
        ),
        Error::Store(StoreError::BadName(_)) => Failure::new(
            Status::WrongCall,
            format!("{writer} is this folder's own writer, which cannot be forgotten"),
        ),
        error => error.into(),
    });
    let commit = committed.about(&args.world)?.into();
    out.report(&Forgetting { forgotten: writer, commit }, args.format);
    Ok(Status::Success)
}

impl Report for Forgetting {
    fn print(&self, out: &mut Output) {
        if self.commit.has_written() {
            self.commit.print(out);
        }
        out.line(format!("removed the files of the writer {}", self.forgotten));
    }
}
