//! `savestone verify`: every checksum, and the JSON.

use std::path::{Path, PathBuf};

use savestone_record::Json;
use savestone_slots::{Standing, Stored};
use serde::Serialize;

use crate::context::{Context, Kind, kind_of};
use crate::failure::{About, Failure, Status};
use crate::form::worlds_in;
use crate::output::{Format, Output, Report};
use crate::source::Source;
use crate::verdict::Verdict;

/// Check the checksums and JSON of a save, a folder of slots or a world, changing nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone verify saves
  savestone verify saves/world
  savestone verify --json bug-report.sav")]
pub(crate) struct Args {
    /// A save file, a folder of slots, a bundle, WORLD or WORLD@GENERATION
    path: PathBuf,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Findings {
    status: Status,
    files: Vec<Checked>,
}

#[derive(Serialize)]
struct Checked {
    file: String,
    problem: Option<Failure>,
    /// A file that a game has already set aside is reported, but fails nothing.
    is_set_aside: bool,
    /// Whether the problem is damage that only a world's history suffers, which fails nothing.
    is_only_in_history: bool,
}

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let path = &args.path;
    if let Some(source) = Source::at(path, context) {
        let verdict = Verdict::of(&source, context)?;
        out.report(&verdict, args.format);
        return Ok(verdict.status);
    }
    let files = if matches!(kind_of(path), Ok(Kind::Folder)) {
        folder(path, context)?
    } else {
        vec![Checked::new(path, context)]
    };
    if files.is_empty() {
        return Err(Failure::new(Status::Unreadable, "there are no saves here")).about(path);
    }
    // Damage has the lowest code, and outranks what could not be checked.
    let counted = files.iter().filter(|it| !it.is_set_aside && !it.is_only_in_history);
    let problems = counted.filter_map(|it| it.problem.as_ref());
    let status = problems.map(|problem| problem.status).min().unwrap_or(Status::Success);
    out.report(&Findings { status, files }, args.format);
    Ok(status)
}

/// Checks each file of each slot, and each world that has a folder inside this one.
fn folder(folder: &Path, context: &Context) -> Result<Vec<Checked>, Failure> {
    let check = |Stored { file_name, standing, header, .. }| {
        let (path, is_world) = (folder.join(file_name), header.is_ok_and(|it| it.world.is_some()));
        let mut checked =
            if is_world { Checked::of_world(&path, context) } else { Checked::new(&path, context) };
        checked.is_set_aside = matches!(standing, Standing::SetAside(_));
        checked.is_only_in_history |=
            is_world && standing.is_fallback() && checked.problem.is_some();
        checked
    };
    let stored = context.existing_slots(folder)?.files().about(folder)?;
    let worlds = worlds_in(folder, context).about(folder)?;
    let worlds = worlds.iter().map(|world| Checked::of_world(world, context));
    Ok(stored.into_iter().map(check).chain(worlds).collect())
}

impl Checked {
    fn new(path: &Path, context: &Context) -> Self {
        let check = || -> Result<(), Failure> {
            let file = context.save(path)?;
            Json::parse_to_depth(&file.json()?, context.limits.max_depth)?;
            Ok(file.details().map(drop)?)
        };
        Self::with(path, check().err())
    }

    fn of_world(path: &Path, context: &Context) -> Self {
        let verdict = match Verdict::of(&Source::named(path), context) {
            Ok(verdict) => verdict,
            Err(failure) => return Self::with(path, Some(failure.without(path))),
        };
        match (verdict.summary(), verdict.history.into_iter().next()) {
            (None, Some(found)) => {
                Self { is_only_in_history: true, ..Self::with(path, Some(found.problem)) }
            }
            (problem, _) => Self::with(path, problem),
        }
    }

    fn with(path: &Path, problem: Option<Failure>) -> Self {
        let file = path.display().to_string();
        Self { file, problem, is_set_aside: false, is_only_in_history: false }
    }
}

impl Report for Findings {
    fn print(&self, out: &mut Output) {
        for Checked { file, problem, is_set_aside, is_only_in_history } in &self.files {
            match problem {
                None => out.line(format!("{file}: ok")),
                Some(problem) if *is_set_aside => out.line(format!("{file}: set aside; {problem}")),
                Some(problem) if *is_only_in_history => {
                    out.line(format!("{file}: only in history; {problem}"))
                }
                Some(problem) => out.line(format!("{file}: {problem}")),
            }
        }
    }
}
