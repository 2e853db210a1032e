//! `savestone world rescues`: listing and discarding the changes that a game could not save.

use std::path::{Path, PathBuf};

use savestone_slots::{Standing, Stored};
use serde::Serialize;

use crate::context::{Context, entries_of};
use crate::failure::{About, Failure, Status};
use crate::form::Form;
use crate::lineage::LineageView;
use crate::output::{Format, Output, Report};
use crate::source::existing;

/// List the rescue files of a world or a folder of slots, or discard one
///
/// A rescue file holds changes that a game refused to save. It stays, with the files that it builds
/// on, until the game repairs it or it is discarded. `savestone export FILE` prints the changes.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone world rescues saves/world
  savestone world rescues saves --discard quicksave.sav.rescue-1")]
pub(crate) struct Args {
    /// A world's folder, or a folder of slots
    folder: PathBuf,
    /// Remove the rescue file of this name for good, and list the others
    #[arg(long, value_name = "FILE")]
    discard: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Rescues(Vec<Rescue>);

#[derive(Serialize)]
struct Rescue {
    file: String,
    /// None if the file cannot be read.
    lineage: Option<LineageView>,
}

pub(super) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let folder = &args.folder;
    let slots = context.existing_slots(folder)?;
    let mut in_slots = slots.files().about(folder)?;
    in_slots.retain(|it| matches!(it.standing, Standing::Rescue(_)));
    let mut names = Vec::from_iter(in_slots.iter().map(|it| it.file_name.clone()));
    if Form::of(folder, context).is_ok() {
        names.extend(in_world(folder).about(folder)?);
    }

    if let Some(name) = &args.discard {
        if names.extract_if(.., |it| it == name).count() == 0 {
            let message = format!("there is no rescue file `{name}` here");
            return Err(Failure::new(Status::Unreadable, message)).about(folder);
        }
        match in_slots.iter().find(|it| it.file_name == *name) {
            Some(Stored { slot, standing, .. }) => slots.discard(slot, *standing).about(folder)?,
            None => {
                let (mut world, _) = existing(folder, context)?.open().about(folder)?;
                world.discard_rescue(name).about(folder)?;
            }
        }
    }
    let rescues = names.into_iter().map(|file| {
        let opened = context.save(&folder.join(&file));
        Rescue { file, lineage: opened.ok().map(|it| LineageView::from(&it.header().lineage)) }
    });
    out.report(&Rescues(rescues.collect()), args.format);
    Ok(Status::Success)
}

/// `World::rescues` would need the lock, which a running game holds.
fn in_world(folder: &Path) -> Result<Vec<String>, Failure> {
    let names = entries_of(folder)?.into_iter().filter_map(|entry| entry.name.into_string().ok());
    Ok(names.filter(|name| name.ends_with(".rescue")).collect())
}

impl Report for Rescues {
    fn print(&self, out: &mut Output) {
        if self.0.is_empty() {
            return out.line("no rescue files");
        }
        let rows = self.0.iter().map(|Rescue { file, lineage }| match lineage {
            Some(it) => [file.clone(), it.saved_at_cell(), it.writer.to_string()],
            None => [file.clone(), "-".into(), "-".into()],
        });
        out.table([["file", "saved", "writer"].map(String::from)].into_iter().chain(rows));
    }
}
