//! `savestone list`: the slots and worlds of a folder, or the chunks of a world.

use std::path::{Path, PathBuf};

use savestone_slots::{Damage, Error, Header, Part};
use serde::Serialize;

use crate::contents;
use crate::context::{Context, entries_of, stored_bytes};
use crate::failure::{About, Failure, Status};
use crate::form::{check_key, worlds_in};
use crate::header::HeaderView;
use crate::output::{Format, Output, Report, size};
use crate::source::Source;

/// List a folder's slots, newest first, from their headers alone, and its worlds, or a world's chunks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone list saves
  savestone list --files --json saves
  savestone list saves/world")]
pub(crate) struct Args {
    /// A folder of slots, or a saved game that is a world, a bundle, WORLD or WORLD@GENERATION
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
    /// The size of the files that hold a world. Saved games share most of theirs.
    world_bytes: Option<u64>,
    problem: Option<Failure>,
}

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    if let Some(source) = Source::at(&args.folder, context) {
        return contents::list(&source, context, args.format, out);
    }
    check_key(&args.folder, context)?;
    let (folder, slots) = (&args.folder, context.existing_slots(&args.folder)?);
    let mut rows: Vec<_> = if args.files {
        let all = slots.files().about(folder)?;
        all.into_iter().map(|it| Row::of_slot(folder, it.file_name, it.header)).collect()
    } else {
        let all = slots.list().about(folder)?;
        all.into_iter().map(|it| Row::of_slot(folder, it.slot, it.header)).collect()
    };
    rows.extend(
        worlds_in(folder, context).about(folder)?.iter().map(|it| Row::of_world(it, context)),
    );
    out.report(&Listing(rows), args.format);
    Ok(Status::Success)
}

impl Row {
    fn of_slot(folder: &Path, name: String, header: Result<Header, Error>) -> Self {
        let world = header.as_ref().ok().and_then(|header| header.world.as_ref());
        let row = Self::new(name, header.clone().map_err(Failure::from));
        match world.map(|world| stored_bytes(folder, world.file_names())).transpose() {
            Ok(world_bytes) => Self { world_bytes, ..row },
            Err(failure) => Self { problem: Some(failure), ..row },
        }
    }

    fn of_world(folder: &Path, context: &Context) -> Self {
        let header = || -> Result<Header, Failure> {
            let options = context.world(folder)?;
            let open = options.view()?.0.generation();
            let own = options.generations()?.into_iter().find(|it| Some(it.generation) == open);
            Ok(own.and_then(|it| it.header).ok_or(Error::from(Damage::Checksum(Part::Header)))?)
        };
        let files = entries_of(folder).unwrap_or_default().into_iter().filter(|it| it.is_file);
        let world_bytes =
            stored_bytes(folder, files.filter_map(|it| it.name.into_string().ok())).ok();
        let name = format!("{}/", folder.file_name().unwrap_or_default().display());
        Self { world_bytes, ..Self::new(name, header()) }
    }

    fn new(name: String, header: Result<Header, Failure>) -> Self {
        let (header, problem) = match header {
            Ok(header) => (Some(header.into()), None),
            Err(failure) => (None, Some(failure)),
        };
        Self { name, header, world_bytes: None, problem }
    }

    fn cells(&self) -> [String; 7] {
        let name = self.name.clone();
        let problem: String = self.problem.iter().map(|it| format!("({it})")).collect();
        let Some(header) = &self.header else {
            return [name, "-".into(), "-".into(), "-".into(), "-".into(), "-".into(), problem];
        };
        [
            name,
            header.lineage.saved_at_cell(),
            header.lineage.playthrough.clone(),
            header.lineage.writer.to_string(),
            header.root(),
            size(self.world_bytes.unwrap_or(header.file_bytes)),
            if problem.is_empty() {
                header.title.clone()
            } else {
                format!("{} {problem}", header.title)
            },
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
