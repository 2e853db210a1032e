//! `savestone recover`: the newest intact copy back in the place of a damaged save.

use std::path::PathBuf;

use savestone_slots::{Error, Limits, SaveFile, Standing, Stored};
use serde::Serialize;

use crate::failure::{About, Failure, Status};
use crate::input::open_slot;
use crate::output::{Format, Output, Report};

/// Put the newest intact copy in the place of a damaged or missing save
///
/// Without --apply it only says what it would do. No file is destroyed: the damaged one is set
/// aside under another name, and the copy stays where it is.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone recover saves/quicksave.sav
  savestone recover --apply saves/quicksave.sav")]
pub(crate) struct Args {
    /// The slot's own file, even if it is missing
    #[arg(value_name = "FILE.sav")]
    save: PathBuf,
    /// Do it
    #[arg(long)]
    apply: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Default, Serialize)]
struct Recovery {
    /// Newer files that were passed over, each with its damage.
    damaged: Vec<Damaged>,
    /// The copy to put back, unless the save is intact.
    source: Option<String>,
    is_applied: bool,
}

#[derive(Serialize)]
struct Damaged {
    file: String,
    damage: String,
}

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let (slots, slot) = open_slot(&args.save, limits)?;
    let mut candidates = slots.history(slot).about(&args.save)?;
    candidates.retain(|it| it.standing == Standing::Current || it.standing.is_fallback());
    // The slot's own file first, then the rest newest first, as a load tries them.
    candidates.sort_by_key(|it| it.standing != Standing::Current);

    let mut recovery = Recovery::default();
    for Stored { standing, file_name, .. } in candidates {
        let path = args.save.with_file_name(&file_name);
        match SaveFile::open(&path).and_then(|file| file.with_limits(limits).json()) {
            Ok(_) => {
                recovery.source = (standing != Standing::Current).then_some(file_name);
                if args.apply && recovery.source.is_some() {
                    slots.restore(slot, standing).about(&args.save)?;
                    recovery.is_applied = true;
                }
                out.report(&recovery, args.format);
                return Ok(Status::Success);
            }
            Err(Error::Damaged(damage)) => {
                recovery.damaged.push(Damaged { file: file_name, damage: damage.to_string() });
            }
            // A file that is only unreadable or too new may well hold the latest progress.
            Err(error) => return Err(error).about(&path),
        }
    }
    let failure = match recovery.damaged.first() {
        Some(it) => Failure::new(Status::Invalid, format!("{}, and no copy is intact", it.damage)),
        None => Error::NotFound.into(),
    };
    Err(failure).about(&args.save)
}

impl Report for Recovery {
    fn print(&self, out: &mut Output) {
        for Damaged { file, damage } in &self.damaged {
            out.line(format!("{file} is damaged, and is kept: {damage}"));
        }
        match &self.source {
            None => out.line("the save is intact, so there is nothing to recover"),
            Some(source) if self.is_applied => out.line(format!("put back a copy of {source}")),
            Some(source) => {
                out.line(format!("would put back a copy of {source}"));
                out.line("nothing has changed: run this again with --apply");
            }
        }
    }
}
