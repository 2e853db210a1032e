//! `savestone world export`: each chunk as a JSON file.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use indicatif::ProgressIterator;
use savestone_record::Json;
use savestone_region::{Error, Key, StoreError, View};
use serde::Serialize;

use super::paths::Claims;
use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::output::{Format, Output, Report};
use crate::source::{Source, existing, progress_bar};

/// Write each of a world's chunks to a JSON file, at the relative path that is its key
///
/// No file is ever replaced: if one is in the way with other content, nothing is written. A chunk
/// that is damaged, or can have no file of its own, is named, and the others are still written.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone world export saves/world maps
  savestone world export --generation 41 --pretty saves/world before
  savestone world export --salvage saves/world remains")]
pub(crate) struct Args {
    #[command(flatten)]
    source: Source,
    /// The folder to write to, which is made if need be
    folder: PathBuf,
    /// Take the newest intact copy of each chunk from any file. This mixes generations
    #[arg(long, conflicts_with = "generation")]
    salvage: bool,
    /// Indent the files, for reading and editing
    #[arg(long)]
    pretty: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Exported {
    /// None after a salvage.
    generation: Option<String>,
    files: usize,
    /// The chunks of which a salvage found only an older copy.
    older: Vec<Key>,
    left_out: Vec<LeftOut>,
}

#[derive(Serialize)]
struct LeftOut {
    key: Key,
    problem: Failure,
}

pub(super) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let world = &args.source.world;
    let view = if args.salvage {
        existing(world, context)?.salvage().about(world)?
    } else {
        args.source.view(context)?
    };
    let (mut claims, mut planned, mut left_out) = (Claims::default(), Vec::new(), Vec::new());
    let (mut files, mut older) = (0, Vec::new());
    for key in view.stubs().into_iter().map(|stub| stub.key) {
        match claims.claim(&key) {
            Err(why) => left_out.push(LeftOut { key, problem: Failure::new(Status::Invalid, why) }),
            Ok(path) if is_free(&args.folder, &path)? => planned.push((key, path)),
            Ok(path) => {
                let file = args.folder.join(path);
                let text = args.text(&view, &key, context, &mut older).about(world)?;
                if fs::read(&file).about(&file)? != text.as_bytes() {
                    return Err(in_the_way()).about(&file);
                }
                files += 1;
            }
        }
    }
    if args.salvage && files + planned.len() + left_out.len() == 0 {
        return Err(Failure::new(Status::Invalid, "no chunk could be found")).about(world);
    }

    fs::create_dir_all(&args.folder).about(&args.folder)?;
    let bar = progress_bar(planned.len());
    for (key, path) in planned.into_iter().progress_with(bar) {
        match args.text(&view, &key, context, &mut older) {
            Ok(text) => {
                let file = args.folder.join(path);
                write_new(&file, &text).about(&file)?;
                files += 1;
            }
            Err(problem) => left_out.push(LeftOut { key, problem }),
        }
    }
    let status = left_out.iter().map(|it| it.problem.status).min().unwrap_or(Status::Success);
    let generation = view.generation().map(|it| it.to_string());
    out.report(&Exported { generation, files, older, left_out }, args.format);
    Ok(status)
}

impl Args {
    /// The content of a chunk's file.
    fn text(
        &self,
        view: &View,
        key: &Key,
        context: &Context,
        older: &mut Vec<Key>,
    ) -> Result<String, Failure> {
        let json = match view.json(key) {
            Err(Error::Chunk { cause: cause @ StoreError::Damaged(_), .. }) if self.salvage => {
                let (json, _) = view.older_json(key)?.ok_or(cause)?;
                older.push(key.clone());
                json
            }
            Err(Error::Chunk { cause, .. }) => return Err(cause.into()),
            json => json?.ok_or(StoreError::NotFound)?,
        };
        Ok(if self.pretty {
            Json::parse_to_depth(&json, context.limits.max_depth)?.pretty()
        } else {
            json
        })
    }
}

/// Whether nothing is at `path` yet. Anything on the way to it but a plain folder, and anything at it
/// but a plain file, is a failure: a link could lead out of `folder`.
fn is_free(folder: &Path, path: &str) -> Result<bool, Failure> {
    let (mut place, mut names) = (folder.to_owned(), path.split('/').peekable());
    while let Some(name) = names.next() {
        place.push(name);
        let kind = match place.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(true),
            found => found.about(&place)?.file_type(),
        };
        let is_plain = if names.peek().is_some() { kind.is_dir() } else { kind.is_file() };
        if !is_plain {
            return Err(in_the_way()).about(&place);
        }
    }
    Ok(false)
}

fn in_the_way() -> Failure {
    let message = "this is in the way, so nothing was written: export into an empty folder";
    Failure::new(Status::WrongCall, message)
}

fn write_new(file: &Path, text: &str) -> std::io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    let written = File::create_new(file)?.write_all(text.as_bytes());
    // Half a chunk would be in the way of the next try.
    written.inspect_err(|_| drop(fs::remove_file(file)))
}

impl Report for Exported {
    fn print(&self, out: &mut Output) {
        self.older.iter().for_each(|key| out.line(format!("took an older copy of `{key}`")));
        for LeftOut { key, problem } in &self.left_out {
            out.line(format!("left out `{key}`: {problem}"));
        }
        out.line(match &self.generation {
            Some(generation) => format!("files of generation {generation}: {}", self.files),
            None => format!("files salvaged, from any generation: {}", self.files),
        });
    }
}
