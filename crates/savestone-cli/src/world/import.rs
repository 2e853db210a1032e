//! `savestone world import`: a folder of JSON files into one generation.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indicatif::ProgressIterator;
use savestone_region::{Error, Key};
use walkdir::WalkDir;

use super::history::Commit;
use super::paths::{is_litter, key_of};
use crate::context::Context;
use crate::failure::{About, Failure, Status};
use crate::input::read_text;
use crate::output::{Format, Output};
use crate::source::{noting, options, progress_bar};

/// Make a world's chunks equal a folder's JSON files, in one new generation
///
/// Each file is a chunk, whatever its extension, keyed by its relative path. A chunk with no file is
/// removed. If any file is not JSON, nothing is committed. The game's own rules are checked only when
/// the game loads a chunk.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  savestone world import maps saves/world
  savestone world import --json edited saves/world")]
pub(crate) struct Args {
    /// A folder of JSON files, in UTF-8 or UTF-16
    folder: PathBuf,
    /// The world's folder, which is made if need be
    world: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: &Args, context: &Context, out: &mut Output) -> Result<Status, Failure> {
    let files = files(args)?;
    let mut texts = Vec::new();
    for (key, file) in files.iter().progress_with(progress_bar(files.len())) {
        texts.push((key.clone(), read_text(file, context.limits)?));
    }

    let opened = options(&args.world, context)?.open().about(&args.world)?;
    let mut world = noting(&args.world, opened);
    for stub in world.view().stubs().iter().filter(|it| !files.contains_key(&it.key)) {
        world.remove(&stub.key);
    }
    texts.into_iter().try_for_each(|(key, json)| world.import(key, json)).about(&args.folder)?;
    let committed = match world.commit() {
        Err(Error::Chunk { key, cause }) if files.contains_key(&key) => {
            Err(cause).about(&files[&key])
        }
        result => result.about(&args.world),
    }?;
    out.report(&Commit::from(committed), args.format);
    Ok(Status::Success)
}

/// The file of each chunk.
fn files(Args { folder, world, .. }: &Args) -> Result<BTreeMap<Key, PathBuf>, Failure> {
    if !folder.metadata().about(folder)?.is_dir() {
        return Err(Failure::new(Status::WrongCall, "this is not a folder")).about(folder);
    }
    let world = world.canonicalize().ok();
    let is_the_world = |path: &Path| world.is_some() && path.canonicalize().ok() == world;
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let mut files = BTreeMap::new();
    for entry in walk.filter_entry(|it| {
        !(it.file_name().to_str().is_some_and(is_litter)
            || it.file_type().is_dir() && is_the_world(it.path()))
    }) {
        let entry = entry.map_err(|error| Failure::new(Status::Unreadable, error))?;
        if entry.file_type().is_dir() {
            continue;
        }
        let key = key(folder, &entry).about(entry.path())?;
        if let Some(other) = files.insert(key, entry.path().to_owned()) {
            let message = format!("it stands for the same chunk as {}", other.display());
            return Err(Failure::new(Status::Invalid, message)).about(entry.path());
        }
    }
    if files.is_empty() {
        let message = "there are no files here, so every chunk would be removed";
        return Err(Failure::new(Status::WrongCall, message)).about(folder);
    }
    Ok(files)
}

fn key(folder: &Path, file: &walkdir::DirEntry) -> Result<Key, Failure> {
    if !file.file_type().is_file() {
        return Err(Failure::new(Status::Invalid, "this is not a regular file"));
    }
    let relative = file.path().strip_prefix(folder).unwrap_or(file.path());
    let names: Option<Vec<_>> = relative.iter().map(|name| name.to_str()).collect();
    let names = names.ok_or_else(|| Failure::new(Status::Invalid, "the name is not UTF-8"))?;
    Ok(key_of(&names.join("/"))?)
}
