//! `savestone world log`: a world's generations, and the sides of its forks.

use std::path::PathBuf;

use savestone_region::{ForkCause, Generation, GenerationInfo, OpenReport};
use savestone_store::Versions;
use savestone_store::lineage::tips;
use serde::Serialize;

use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::header::HeaderView;
use crate::lineage::LineageView;
use crate::output::{Format, Output, Report};
use crate::source::{existing, noting};

/// List a world's complete generations, newest first
///
/// The column `side` marks the last generation of each side: `open` is the one that a game opens,
/// `fork` and `pasted` wait for somebody to pick a side, and `left` was not picked.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone world log saves/world
  savestone world log --json saves/world")]
pub(crate) struct Args {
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
    side: Option<Side>,
    lineage: LineageView,
    versions: Versions,
    header: Option<HeaderView>,
}

/// The side that a generation is the last of.
#[derive(Clone, Copy, Serialize)]
#[serde(into = "&str")]
enum Side {
    /// A game opens this generation.
    Open,
    /// It was played apart from the open side, and nobody has picked one.
    Fork,
    /// It is an older copy that was pasted in, and nobody has picked a side.
    Pasted,
    /// The game has gone on without it.
    Left,
}

pub(super) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let options = existing(&args.world, context)?;
    let all = options.generations().about(&args.world)?;
    // A world that does not open still has its generations listed, with no side marked.
    let viewed = options.view();
    let sides = viewed.as_ref().map_or(Vec::new(), |(_, report)| sides(&all, report));
    let entries = all.into_iter().map(|info| {
        let side = sides.iter().find(|(last, _)| *last == info.generation);
        Entry::new(info, side.map(|&(_, side)| side))
    });
    out.report(&Generations(entries.collect()), args.format);
    // A generation that is missing from the list is what a reader most needs to hear of.
    noting(&args.world, viewed.about(&args.world)?);
    Ok(Status::Success)
}

/// The last generation of each side. Where one is named twice, the first mention counts.
fn sides(all: &[GenerationInfo], report: &OpenReport) -> Vec<(Generation, Side)> {
    let Some(open) = all.iter().find(|it| Some(it.generation) == report.generation) else {
        return Vec::new();
    };
    let undecided = report.forks.iter().map(|fork| match fork.cause {
        ForkCause::PastedCopy => (fork.place, Side::Pasted),
        _ => (fork.place, Side::Fork),
    });
    let turned_from = all.iter().filter(|it| open.lineage.acknowledges(&it.lineage)).collect();
    let left = tips(turned_from, |it: &&GenerationInfo| &it.lineage);
    let left = left.into_iter().map(|it| (it.generation, Side::Left));
    [(open.generation, Side::Open)].into_iter().chain(undecided).chain(left).collect()
}

impl Entry {
    fn new(info: GenerationInfo, side: Option<Side>) -> Self {
        Self {
            generation: info.generation.to_string(),
            sequence: info.generation.sequence(),
            parent: info.parent.map(|it| it.to_string()),
            restored: info.restored.map(|it| it.to_string()),
            side,
            lineage: LineageView::from(&info.lineage),
            versions: info.versions,
            header: info.header.map(HeaderView::from),
        }
    }

    fn cells(&self) -> [String; 9] {
        let number = |name: &Option<String>| {
            let sequence = name.as_ref().and_then(|name| name.split_once('-'));
            sequence.map_or("-", |(digits, _)| digits.trim_start_matches('0')).to_owned()
        };
        let (build, title) = self.header.iter().map(|it| (&*it.build, &*it.title)).unzip();
        [
            self.sequence.to_string(),
            self.generation.clone(),
            self.side.map_or("-", Into::into).to_owned(),
            self.lineage.writer.to_string(),
            self.lineage.saved_at_cell(),
            number(&self.parent),
            number(&self.restored),
            build,
            title,
        ]
    }
}

impl From<Side> for &str {
    fn from(side: Side) -> Self {
        match side {
            Side::Open => "open",
            Side::Fork => "fork",
            Side::Pasted => "pasted",
            Side::Left => "left",
        }
    }
}

impl Report for Generations {
    fn print(&self, out: &mut Output) {
        let titles =
            ["number", "name", "side", "writer", "saved", "parent", "restores", "build", "title"];
        out.table([titles.map(String::from)].into_iter().chain(self.0.iter().map(Entry::cells)));
    }
}
