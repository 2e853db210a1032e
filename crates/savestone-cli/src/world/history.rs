//! `savestone world rollback` and `compact`, and the report of every command that commits.

use std::path::PathBuf;

use savestone_region::Committed;
use serde::Serialize;

use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::output::{Format, Output, Report, size};
use crate::source::{Wanted, existing, noting};

/// Make a new generation with the content of an earlier one
///
/// The generation that is left stays in the rotation, so a rollback can be undone. In a world that
/// has forked, this also picks the side, and the other sides stay in the log.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  savestone diff saves/world saves/world@41
  savestone world rollback saves/world 41")]
pub(crate) struct Rollback {
    /// The world's folder
    world: PathBuf,
    /// The generation, by its number or its whole name
    generation: Wanted,
    #[command(flatten)]
    format: Format,
}

/// Rewrite a world as small as it can be
///
/// This gives up the earlier generations in the rotation, and with them the older copies of any
/// damaged chunk: run `savestone verify` first. Another writer's files stay until `world forget`.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  savestone verify saves/world && savestone world compact saves/world")]
pub(crate) struct Compact {
    /// The world's folder
    world: PathBuf,
    #[command(flatten)]
    format: Format,
}

/// What a command that writes has done.
#[derive(Serialize)]
pub(super) struct Commit {
    generation: Option<String>,
    written: usize,
    unchanged: usize,
    removed: usize,
    file_bytes: u64,
    is_pruning_paused: bool,
}

pub(super) fn roll_back(
    args: &Rollback,
    context: &Context,
    out: &mut Output,
) -> Result<Status, Failure> {
    let options = existing(&args.world, context)?;
    let target = args.generation.among(&options).about(&args.world)?;
    let mut world = noting(&args.world, options.open().about(&args.world)?);
    out.report(&Commit::from(world.roll_back(target).about(&args.world)?), args.format);
    Ok(Status::Success)
}

pub(super) fn compact(
    args: &Compact,
    context: &Context,
    out: &mut Output,
) -> Result<Status, Failure> {
    let opened = existing(&args.world, context)?.open().about(&args.world)?;
    let committed = noting(&args.world, opened).compact().about(&args.world)?;
    out.report(&Commit::from(committed), args.format);
    Ok(Status::Success)
}

impl Commit {
    /// Whether a new generation was written.
    pub(super) fn has_written(&self) -> bool {
        self.file_bytes > 0
    }
}

impl From<Committed> for Commit {
    fn from(committed: Committed) -> Self {
        let Committed { written, unchanged, removed, file_bytes, is_pruning_paused, .. } =
            committed;
        let generation = committed.generation.map(|it| it.to_string());
        Self { generation, written, unchanged, removed, file_bytes, is_pruning_paused }
    }
}

impl Report for Commit {
    fn print(&self, out: &mut Output) {
        let Self { written, unchanged, removed, .. } = self;
        match self.generation.as_ref().filter(|_| self.has_written()) {
            Some(name) => out.line(format!("wrote generation {name} ({})", size(self.file_bytes))),
            None => out.line("nothing has changed"),
        }
        if written + unchanged + removed > 0 {
            out.line(format!(
                "chunks: {written} written, {unchanged} unchanged, {removed} removed"
            ));
        }
        if self.is_pruning_paused {
            out.line("old files are kept, since a generation that may need them is missing or unreadable");
        }
    }
}
