//! `savestone diff`: where two states differ.

use std::path::{Path, PathBuf};

use savestone_record::{Difference, Json, canonicalise, diff};
use savestone_slots::Limits;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::failure::{About, Failure, Status};
use crate::input::{is_json_file, read_save, read_text};
use crate::output::{Format, Output, Report, raw};

/// Show where two saves differ, by path, matching list items by their id
///
/// Differences are not a failure: the exit status is 0 whenever both can be read.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone diff saves/quicksave.sav.bak saves/quicksave.sav
  savestone diff --json saves/quicksave.sav edited.json")]
pub(crate) struct Args {
    /// A save file, or a .json file
    before: PathBuf,
    /// The same, to compare it with
    after: PathBuf,
    #[command(flatten)]
    format: Format,
}

struct Differences<'a>(Vec<Difference<'a>>);

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let (before, after) = (read(&args.before, limits)?, read(&args.after, limits)?);
    let before = Json::parse(&before).about(&args.before)?;
    let after = Json::parse(&after).about(&args.after)?;
    out.report(&Differences(diff(before, after)), args.format);
    Ok(Status::Success)
}

fn read(path: &Path, limits: Limits) -> Result<String, Failure> {
    if is_json_file(path) {
        canonicalise(&read_text(path, limits)?).about(path)
    } else {
        read_save(path, limits)
    }
}

impl Report for Differences<'_> {
    fn print(&self, out: &mut Output) {
        self.0.iter().for_each(|difference| out.line(difference));
    }
}

impl Serialize for Differences<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        /// A side that lacks the path is left out, since `null` could be its value.
        #[derive(Serialize)]
        struct Item {
            path: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            before: Option<Box<RawValue>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            after: Option<Box<RawValue>>,
        }
        serializer.collect_seq(self.0.iter().map(|it| Item {
            path: it.path.to_string(),
            before: it.before.and_then(raw),
            after: it.after.and_then(raw),
        }))
    }
}
