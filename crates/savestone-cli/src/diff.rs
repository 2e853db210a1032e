//! `savestone diff`: where two states differ.

use std::path::{Path, PathBuf};

use savestone_record::{Difference, Opaque, diff};
use savestone_region::Key;
use savestone_slots::Limits;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::failure::{About, Failure, Status};
use crate::input::{is_json_file, parse, read_save, read_text};
use crate::output::{Format, Output, Report, raw};
use crate::world::{Source, as_one_document, changed_chunks};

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
    /// A save file, a .json file, a bundle, WORLD or WORLD@GENERATION
    before: PathBuf,
    /// The same, to compare it with
    after: PathBuf,
    #[command(flatten)]
    format: Format,
}

/// Each with its chunk, in a world.
struct Differences<'a>(Vec<(Option<&'a Key>, Difference<'a>)>);

pub(crate) fn run(args: &Args, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    let paths = [&args.before, &args.after];
    if paths.iter().any(|it| Source::at(it).is_some()) && !paths.iter().any(|it| is_json_file(it)) {
        let [before, after] = paths.map(|path| Source::named(path));
        let (mut changed, mut all) = (Vec::new(), Vec::new());
        for (key, sides) in changed_chunks([&before, &after], limits)? {
            let [before, after] =
                sides.map(|side| side.map(|json| parse(&json, limits)).transpose());
            changed.push((key, [before?, after?]));
        }
        for (key, sides) in &changed {
            let found = match sides.each_ref().map(|side| side.as_ref().map(Opaque::json)) {
                [Some(before), Some(after)] => diff(before, after),
                sides => {
                    let [before, after] = sides.map(|side| side.map(|json| json.text()));
                    vec![Difference { path: Default::default(), before, after }]
                }
            };
            all.extend(found.into_iter().map(|difference| (Some(key), difference)));
        }
        out.report(&Differences(all), args.format);
        return Ok(Status::Success);
    }
    let (before, after) = (read(&args.before, limits)?, read(&args.after, limits)?);
    let all = diff(before.json(), after.json()).into_iter().map(|difference| (None, difference));
    out.report(&Differences(all.collect()), args.format);
    Ok(Status::Success)
}

fn read(path: &Path, limits: Limits) -> Result<Opaque, Failure> {
    let json = match Source::at(path) {
        Some(source) => as_one_document(&source, limits),
        None if is_json_file(path) => read_text(path, limits),
        None => read_save(path, limits),
    };
    parse(&json?, limits).about(path)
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
