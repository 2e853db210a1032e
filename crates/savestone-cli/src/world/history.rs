//! `savestone world log`, `rollback` and `compact`: a world's generations.

use std::collections::BTreeMap;
use std::path::PathBuf;

use savestone_region::{Committed, GenerationInfo};
use savestone_slots::Limits;
use serde::Serialize;

use super::open::{Wanted, existing, noting};
use crate::failure::{About, Failure, Status};
use crate::inspect::HeaderView;
use crate::output::{Format, Output, Report};
use crate::space::size;

/// List a world's complete generations, newest first
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone world log saves/world
  savestone world log --json saves/world")]
pub(crate) struct Log {
    /// The world's folder
    world: PathBuf,
    #[command(flatten)]
    format: Format,
}

/// Make a new generation with the content of an earlier one
///
/// The generation that is left stays in the rotation, so a rollback can be undone. In a world that
/// has forked, this also picks the side.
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
/// damaged chunk: run `savestone verify` first.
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

#[derive(Serialize)]
struct Generations(Vec<Entry>);

#[derive(Serialize)]
struct Entry {
    generation: String,
    sequence: u64,
    parent: Option<String>,
    restored: Option<String>,
    versions: BTreeMap<String, u32>,
    header: Option<HeaderView>,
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

pub(super) fn log(args: &Log, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let options = existing(&args.world, limits)?;
    let all = options.generations().about(&args.world)?;
    out.report(&Generations(all.into_iter().map(Entry::from).collect()), args.format);
    // A generation that is missing from the list is what a reader most needs to hear of.
    noting(&args.world, options.view().about(&args.world)?);
    Ok(Status::Success)
}

pub(super) fn roll_back(
    args: &Rollback,
    limits: Limits,
    out: &mut Output,
) -> Result<Status, Failure> {
    let options = existing(&args.world, limits)?;
    let target = args.generation.among(&options).about(&args.world)?;
    let mut world = noting(&args.world, options.open().about(&args.world)?);
    out.report(&Commit::from(world.roll_back(target).about(&args.world)?), args.format);
    Ok(Status::Success)
}

pub(super) fn compact(args: &Compact, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let opened = existing(&args.world, limits)?.open().about(&args.world)?;
    let committed = noting(&args.world, opened).compact().about(&args.world)?;
    out.report(&Commit::from(committed), args.format);
    Ok(Status::Success)
}

impl From<GenerationInfo> for Entry {
    fn from(info: GenerationInfo) -> Self {
        Self {
            generation: info.generation.to_string(),
            sequence: info.generation.sequence(),
            parent: info.parent.map(|it| it.to_string()),
            restored: info.restored.map(|it| it.to_string()),
            versions: info.versions,
            header: info.header.map(HeaderView::from),
        }
    }
}

impl Report for Generations {
    fn print(&self, out: &mut Output) {
        let number = |name: &Option<String>| {
            let sequence = name.as_ref().and_then(|name| name.split_once('-'));
            sequence.map_or("-", |(digits, _)| digits.trim_start_matches('0')).to_owned()
        };
        let rows = self.0.iter().map(|it| {
            let (build, title) = it.header.iter().map(|it| (&*it.build, &*it.title)).unzip();
            let (parent, restored) = (number(&it.parent), number(&it.restored));
            [it.sequence.to_string(), it.generation.clone(), parent, restored, build, title]
        });
        let titles = ["number", "name", "parent", "restores", "build", "title"].map(String::from);
        out.table([titles].into_iter().chain(rows));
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
        match self.generation.as_ref().filter(|_| self.file_bytes > 0) {
            Some(name) => out.line(format!("wrote generation {name} ({})", size(self.file_bytes))),
            None => out.line("nothing has changed"),
        }
        if written + unchanged + removed > 0 {
            out.line(format!(
                "chunks: {written} written, {unchanged} unchanged, {removed} removed"
            ));
        }
        if self.is_pruning_paused {
            out.line("old files are kept until `savestone world rollback` picks a generation");
        }
    }
}
