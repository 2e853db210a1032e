//! `savestone recover`: the newest intact copy back in the place of a damaged save.

use std::path::{Path, PathBuf};

use savestone_slots::{Damage, Error, Limits, Part, SaveFile, Standing, Stored};
use serde::Serialize;

use crate::failure::{About, Failure, Status};
use crate::input::open_slot;
use crate::output::{Format, Output, Report};

/// Put the newest intact copy in the place of a damaged or missing save
///
/// Without --apply it only says what it would do. The damaged file is kept under another name. A
/// save of which only the header is damaged is rewritten from its spare header, and loses no
/// progress. A save that was deleted comes back from its backup.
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
    /// What is wrong with the save's header, if it is to be rewritten from its own state.
    header_damage: Option<String>,
    is_applied: bool,
}

#[derive(Serialize)]
struct Damaged {
    file: String,
    damage: String,
}

/// The condition of a file whose state is whole.
enum Condition {
    Intact,
    /// It loads only through the spare copy of its header.
    DamagedHeader(Damage),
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
        match examine(&path, limits) {
            Ok(condition) => {
                match (standing, condition) {
                    (Standing::Current, Condition::Intact) => {}
                    (Standing::Current, Condition::DamagedHeader(damage)) => {
                        recovery.header_damage = Some(damage.to_string());
                        recovery.source = Some(file_name);
                    }
                    _ => recovery.source = Some(file_name),
                }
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

/// Reads the whole state of the file at `path`, and then looks at its header.
fn examine(path: &Path, limits: Limits) -> Result<Condition, Error> {
    let file = SaveFile::open(path)?.with_limits(limits);
    file.json()?;
    match file.details() {
        // Rewriting the save would not bring back its thumbnail.
        Ok(_)
        | Err(Error::Damaged(
            Damage::Checksum(Part::Thumbnail) | Damage::Malformed(Part::Thumbnail),
        )) => Ok(Condition::Intact),
        Err(Error::Damaged(damage)) => Ok(Condition::DamagedHeader(damage)),
        Err(error) => Err(error),
    }
}

impl Report for Recovery {
    fn print(&self, out: &mut Output) {
        for Damaged { file, damage } in &self.damaged {
            out.line(format!("{file} is damaged, and is kept: {damage}"));
        }
        let Some(source) = &self.source else {
            return out.line("the save is intact, so there is nothing to recover");
        };
        let (done, planned) = match &self.header_damage {
            Some(damage) => {
                out.line(format!("{source} has a damaged header, and still loads: {damage}"));
                let how = "it from its spare header, without any thumbnail";
                (format!("rewrote {how}"), format!("would rewrite {how}"))
            }
            None => (
                format!("put back a copy of {source}"),
                format!("would put back a copy of {source}"),
            ),
        };
        if self.is_applied {
            out.line(done);
        } else {
            out.line(planned);
            out.line("nothing has changed: run this again with --apply");
        }
    }
}
