//! `savestone diff`: where two states differ.

use std::path::{Path, PathBuf};

use savestone_record::{Difference, Json, canonicalise, diff};
use savestone_region::Key;
use savestone_slots::Limits;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::failure::{About, Failure, Status};
use crate::input::{is_json_file, read_save, read_text};
use crate::output::{Format, Output, Report, raw};
use crate::world::{Source, changed_chunks};

/// Show where two saves or generations differ, by path, matching list items by their id
///
/// Differences are not a failure: the exit status is 0 whenever both can be read.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone diff saves/quicksave.sav.bak saves/quicksave.sav
  savestone diff --json saves/quicksave.sav edited.json
  savestone diff saves/world@41 saves/world")]
pub(crate) struct Args {
    /// A save file, a .json file, WORLD or WORLD@GENERATION
    before: PathBuf,
    /// The same, to compare it with
    after: PathBuf,
    #[command(flatten)]
    format: Format,
}

/// Each with its chunk, in a world.
struct Differences<'a>(Vec<(Option<&'a Key>, Difference<'a>)>);

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    if let (Some(before), Some(after)) = (Source::at(&args.before), Source::at(&args.after)) {
        let (changed, mut all) = (changed_chunks([&before, &after], limits)?, Vec::new());
        for (key, [before, after]) in &changed {
            let found = match (before.as_deref(), after.as_deref()) {
                (Some(before), Some(after)) => diff(Json::parse(before)?, Json::parse(after)?),
                (before, after) => vec![Difference { path: Default::default(), before, after }],
            };
            all.extend(found.into_iter().map(|difference| (Some(key), difference)));
        }
        out.report(&Differences(all), args.format);
        return Ok(Status::Success);
    }
    let (before, after) = (read(&args.before, limits)?, read(&args.after, limits)?);
    let before = Json::parse(&before).about(&args.before)?;
    let after = Json::parse(&after).about(&args.after)?;
    let all = diff(before, after).into_iter().map(|difference| (None, difference));
    out.report(&Differences(all.collect()), args.format);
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
        for (chunk, difference) in &self.0 {
            match chunk {
                Some(key) => out.line(format!("`{key}` {difference}")),
                None => out.line(difference),
            }
        }
    }
}

impl Serialize for Differences<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        /// A side that lacks the path is left out, since `null` could be its value.
        #[derive(Serialize)]
        struct Item<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            chunk: Option<&'a Key>,
            path: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            before: Option<Box<RawValue>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            after: Option<Box<RawValue>>,
        }
        serializer.collect_seq(self.0.iter().map(|(chunk, it)| Item {
            chunk: *chunk,
            path: it.path.to_string(),
            before: it.before.and_then(raw),
            after: it.after.and_then(raw),
        }))
    }
}
