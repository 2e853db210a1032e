//! `savestone inspect`: a save's header, its versions, and what takes the space.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use savestone_record::Digest;
use savestone_slots::Error;
use savestone_store::__private::parallel;
use serde::Serialize;

use crate::contents;
use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::header::HeaderView;
use crate::output::{Format, Output, Report, complain, size};
use crate::source::Source;
use crate::space::{Usage, measure};

/// Show a save's header and lineage, its records' versions, and which paths take the space
///
/// Of a world, it shows the generation's lineage, the kinds of chunk and the largest chunks.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone inspect saves/quicksave.sav
  savestone inspect --top 50 --json saves/quicksave.sav
  savestone inspect saves/world")]
pub(crate) struct Args {
    /// Any save file, backups included, or a bundle, WORLD or WORLD@GENERATION
    file: PathBuf,
    /// How many of the largest paths to show
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Inspection {
    header: HeaderView,
    /// These are missing where the file is damaged.
    thumbnail_bytes: Option<usize>,
    state: Option<State>,
}

#[derive(Serialize)]
struct State {
    json_bytes: usize,
    digest: String,
    /// By path. A record at version 1 has no tag, and looks like any other value.
    versions: BTreeMap<String, BTreeSet<u32>>,
    largest: Vec<Usage>,
}

pub(crate) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    if let Some(source) = Source::at(&args.file, context) {
        return contents::inspect(&source, args.top, context, args.format, out);
    }
    let file = context.save(&args.file).about(&args.file)?;
    let thumbnail = file.details().map(|details| details.thumbnail.len());
    let state = file.json().and_then(|json| State::of(&json, args.top, context));

    // The header of a damaged save is still worth seeing.
    let mut status = Status::Success;
    let mut note = |failure: Failure| {
        complain(format_args!("savestone: {failure}"));
        status = failure.status;
    };
    let thumbnail_bytes = thumbnail.about(&args.file).map_err(&mut note).ok();
    let state = state.about(&args.file).map_err(&mut note).ok();
    out.report(
        &Inspection { header: file.into_header().into(), thumbnail_bytes, state },
        args.format,
    );
    Ok(status)
}

impl State {
    fn of(json: &str, top: usize, context: &Context) -> Result<Self, Error> {
        let digest = || Digest::of(json.as_bytes()).to_string();
        let (largest, digest) =
            parallel::join(json.len(), || measure(json, context.limits.max_depth), digest);
        let mut largest = largest?;
        let tagged = largest.iter().filter(|usage| !usage.versions.is_empty());
        let versions = tagged.map(|usage| (usage.path.clone(), usage.versions.clone())).collect();
        largest.truncate(top);
        Ok(Self { json_bytes: json.len(), digest, versions, largest })
    }
}

impl Report for Inspection {
    fn print(&self, out: &mut Output) {
        let (header, state) = (&self.header, self.state.as_ref());
        let facts = [
            ("root", Some(header.root())),
            ("versions", Some(header.versions())),
            ("role", Some(header.role.clone())),
            ("build", Some(header.build.clone())),
            ("title", Some(header.title.clone())),
            ("summary", header.summary.as_ref().map(ToString::to_string)),
            ("thumbnail", self.thumbnail_bytes.filter(|&it| it > 0).map(|it| size(it as u64))),
            ("file", Some(size(header.file_bytes))),
            ("spelling", (header.spelling != "json").then(|| header.spelling.to_owned())),
            ("json", state.map(|state| size(state.json_bytes as u64))),
            ("digest", state.map(|state| state.digest.clone())),
        ];
        out.facts(facts.into_iter().chain(header.lineage.facts()));
        let Some(state) = state else { return };

        let versions = state.versions.iter().map(|(path, versions)| {
            [Vec::from_iter(versions.iter().map(u32::to_string)).join(", "), path.clone()]
        });
        out.section(["version", "path"], versions);
        let largest = state.largest.iter().map(|usage| {
            let share = format!("{:.0}%", usage.bytes as f64 * 100.0 / state.json_bytes as f64);
            [size(usage.bytes as u64), share, usage.count.to_string(), usage.path.clone()]
        });
        out.section(["json", "share", "count", "path"], largest);
    }
}
