//! `savestone verify`: every checksum, and the JSON.

use std::path::{Path, PathBuf};

use savestone_slots::{Limits, Standing};
use serde::Serialize;

use crate::failure::{About, Failure, Status};
use crate::input::{open_folder, open_save, parse};
use crate::output::{Format, Output, Report};
use crate::world::{self, Source};

/// Check the checksums and JSON of a save, a folder of slots or a world, changing nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone verify saves
  savestone verify saves/world
  savestone verify --json bug-report.sav")]
pub(crate) struct Args {
    /// A save file, a folder of slots, WORLD or WORLD@GENERATION
    path: PathBuf,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Verdict {
    status: Status,
    files: Vec<Checked>,
}

#[derive(Serialize)]
struct Checked {
    file: String,
    problem: Option<Failure>,
    /// A file that a game has already set aside is reported, but fails nothing.
    is_set_aside: bool,
}

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let path = &args.path;
    if let Some(source) = Source::at(path) {
        return world::verify(&source, limits, args.format, out);
    }
    let files = if path.is_dir() { slots(path, limits)? } else { vec![Checked::new(path, limits)] };
    if files.is_empty() {
        return Err(Failure::new(Status::Unreadable, "there are no saves here")).about(path);
    }
    // Damage has the lowest code, and outranks what could not be checked.
    let problems = files.iter().filter(|it| !it.is_set_aside).filter_map(|it| it.problem.as_ref());
    let status = problems.map(|problem| problem.status).min().unwrap_or(Status::Success);
    out.report(&Verdict { status, files }, args.format);
    Ok(status)
}

fn slots(folder: &Path, limits: Limits) -> Result<Vec<Checked>, Failure> {
    let stored = open_folder(folder)?.files().about(folder)?;
    let check = |stored: savestone_slots::Stored| Checked {
        is_set_aside: matches!(stored.standing, Standing::SetAside(_)),
        ..Checked::new(&folder.join(stored.file_name), limits)
    };
    Ok(stored.into_iter().map(check).collect())
}

impl Checked {
    fn new(path: &Path, limits: Limits) -> Self {
        let check = || -> Result<(), Failure> {
            let file = open_save(path, limits)?;
            parse(&file.json()?, limits)?;
            Ok(file.details().map(drop)?)
        };
        Self { file: path.display().to_string(), problem: check().err(), is_set_aside: false }
    }
}

impl Report for Verdict {
    fn print(&self, out: &mut Output) {
        for Checked { file, problem, is_set_aside } in &self.files {
            match problem {
                None => out.line(format!("{file}: ok")),
                Some(problem) if *is_set_aside => out.line(format!("{file}: set aside; {problem}")),
                Some(problem) => out.line(format!("{file}: {problem}")),
            }
        }
    }
}
