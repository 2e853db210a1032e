//! `savestone diff`: where two states differ.

use std::path::{Path, PathBuf};

use savestone_record::{Difference, Json};
use savestone_region::Key;
use savestone_store::__private::parallel;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::chunks::{as_one_document, changed_chunks};
use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::input::{is_json_file, read_text};
use crate::output::{Format, Output, raw};
use crate::source::Source;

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

/// What is compared: two whole states, or the two sides of a chunk, of which one may be absent.
type Pair<'a> = (Option<&'a Key>, [Option<Json<'a>>; 2]);

/// A difference in `--json`. A side that lacks the path is left out, since `null` could be its value.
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

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let check = |json| Json::parse_to_depth(json, context.limits.max_depth);
    let paths = [&args.before, &args.after];
    if paths.iter().any(|it| Source::at(it, context).is_some())
        && !paths.iter().any(|it| is_json_file(it))
    {
        let [before, after] = paths.map(|path| Source::named(path));
        let (changed, mut pairs) = (changed_chunks([&before, &after], context)?, Vec::new());
        for (key, sides) in &changed {
            let [before, after] = sides.each_ref().map(|side| side.as_deref().map(check));
            pairs.push((Some(key), [before.transpose()?, after.transpose()?]));
        }
        print(&pairs, args.format, out);
        return Ok(Status::Success);
    }
    let (mut before, mut after) = (String::new(), String::new());
    // The sizes are not known until both are read, and a thread costs little beside a process.
    let (before, after) = parallel::join(
        usize::MAX,
        || read(&args.before, context, &mut before),
        || read(&args.after, context, &mut after),
    );
    print(&[(None, [Some(before?), Some(after?)])], args.format, out);
    Ok(Status::Success)
}

/// Reads the state at `path` into `text`, and checks it.
fn read<'a>(path: &Path, context: &Context, text: &'a mut String) -> Result<Json<'a>, Failure> {
    *text = match Source::at(path, context) {
        Some(source) => as_one_document(&source, context)?,
        // Values are compared as text, so a file that a person wrote is spelled as a save is.
        None if is_json_file(path) => {
            context.limits.codec().compact(&read_text(path, context.limits)?).about(path)?
        }
        None => context.json(path)?,
    };
    Json::parse_to_depth(text, context.limits.max_depth).about(path)
}

/// Prints each difference as it is found, since there may be many millions.
fn print(pairs: &[Pair<'_>], format: Format, out: &mut Output) {
    if !format.is_json() {
        return each_difference(pairs, |chunk, difference| match chunk {
            Some(key) => out.line(format_args!("`{key}` {difference}")),
            None => out.line(difference),
        });
    }
    out.verbatim("[");
    let mut separator = "";
    each_difference(pairs, |chunk, Difference { path, before, after }| {
        out.verbatim(std::mem::replace(&mut separator, ","));
        let (before, after) = (before.and_then(raw), after.and_then(raw));
        out.json(&Item { chunk, path: path.to_string(), before, after });
    });
    out.verbatim("]\n");
}

fn each_difference<'a>(pairs: &[Pair<'a>], mut found: impl FnMut(Option<&'a Key>, Difference<'a>)) {
    for &(chunk, sides) in pairs {
        if let [Some(before), Some(after)] = sides {
            before.each_difference(after, |difference| found(chunk, difference));
        } else {
            let [before, after] = sides.map(|side| side.map(Json::text));
            found(chunk, Difference { path: Default::default(), before, after });
        }
    }
}
