//! `savestone list`: the slots of a folder, or the chunks of a world.

use std::path::PathBuf;

use savestone_slots::{Error, Header, Limits};
use serde::Serialize;

use crate::failure::{About, Failure, Status};
use crate::header::HeaderView;
use crate::input::open_folder;
use crate::output::{Format, Output, Report};
use crate::space::size;
use crate::world::{self, Source};

/// List a folder's slots, newest first, from their headers alone, or a world's chunks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone list saves
  savestone list --files --json saves
  savestone list saves/world")]
pub(crate) struct Args {
    /// A folder of slots, or WORLD, or WORLD@GENERATION
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// List every file of each slot: backups, other kept saves and rescued states too
    #[arg(long)]
    files: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Listing(Vec<Row>);

#[derive(Serialize)]
struct Row {
    name: String,
    header: Option<HeaderView>,
    problem: Option<Failure>,
}

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    if let Some(source) = Source::at(&args.folder) {
        return world::list(&source, limits, args.format, out);
    }
    let slots = open_folder(&args.folder)?;
    let rows = if args.files {
        slots
            .files()
            .map(|all| all.into_iter().map(|it| Row::new(it.file_name, it.header)).collect())
    } else {
        slots.list().map(|all| all.into_iter().map(|it| Row::new(it.slot, it.header)).collect())
    };
    out.report(&Listing(rows.about(&args.folder)?), args.format);
    Ok(Status::Success)
}

impl Row {
    fn new(name: String, header: Result<Header, Error>) -> Self {
        match header {
            Ok(header) => Self { name, header: Some(header.into()), problem: None },
            Err(error) => Self { name, header: None, problem: Some(error.into()) },
        }
    }

    fn cells(&self) -> [String; 7] {
        let name = self.name.clone();
        let Some(header) = &self.header else {
            let problem = self.problem.iter().map(|it| format!("({it})")).collect();
            return [name, "-".into(), "-".into(), "-".into(), "-".into(), "-".into(), problem];
        };
        [
            name,
            header.lineage.saved_at_cell(),
            header.lineage.playthrough.clone(),
            header.lineage.writer.to_string(),
            header.root(),
            size(header.file_bytes),
            header.title.clone(),
        ]
    }
}

impl Report for Listing {
    fn print(&self, out: &mut Output) {
        if self.0.is_empty() {
            return out.line("no saves");
        }
        let titles =
            ["name", "saved", "playthrough", "writer", "root", "size", "title"].map(String::from);
        out.table([titles].into_iter().chain(self.0.iter().map(Row::cells)));
    }
}
