//! `savestone clock`: the persistent ids in clock definition files.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use savestone_clock::{ClockDefinition, Uuid, shared_persistent_ids};
use savestone_disk::{Disk, Folder};
use savestone_slots::Limits;
use serde::Serialize;

use crate::failure::{About, Failure, Status};
use crate::input::{is_json_file, read_text};
use crate::output::{Format, Output, Report};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Give each file a persistent id, unless it has one
    #[command(after_help = "Example:\n  savestone clock assign assets/clocks")]
    Assign(Files),
    /// Give a file a new persistent id, after copying it from another
    ///
    /// Saves that knew the clock by its old id will no longer find it.
    #[command(after_help = "Example:\n  savestone clock regenerate assets/clocks/festival.json")]
    Regenerate {
        /// A clock definition file
        file: PathBuf,
    },
    /// Fail if two files share an id, or a file has no id that survives renaming it
    #[command(after_help = "Example:\n  savestone clock check assets/clocks")]
    Check {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(clap::Args)]
pub(crate) struct Files {
    /// Clock definition files, or folders in which every .json file is one
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

pub(crate) fn run(command: &Command, limits: Limits, out: &mut Output) -> Result<Status, Failure> {
    match command {
        Command::Assign(files) => {
            for (path, mut definition) in files.read(limits)? {
                let is_new = definition.persistent_id().is_none();
                let id = definition.assign_persistent_id();
                if is_new {
                    write(&path, &definition)?;
                }
                out.line(format!(
                    "{}: {} {id}",
                    path.display(),
                    if is_new { "assigned" } else { "kept" }
                ));
            }
        }
        Command::Regenerate { file } => {
            let mut definition = read(file, limits)?;
            let old = definition.persistent_id().map(|id| format!(", replacing {id}"));
            let id = definition.regenerate_persistent_id();
            write(file, &definition)?;
            out.line(format!("{}: assigned {id}{}", file.display(), old.unwrap_or_default()));
        }
        Command::Check { files, format } => {
            let check = Check::of(&files.read(limits)?);
            out.report(&check, *format);
            return Ok(if check.passes() { Status::Success } else { Status::Invalid });
        }
    }
    Ok(Status::Success)
}

#[derive(Serialize)]
struct Check {
    clocks: usize,
    /// Files that are known only by their path.
    without_id: Vec<String>,
    shared_persistent_ids: BTreeMap<Uuid, Vec<String>>,
    shared_overrides: BTreeMap<String, Vec<String>>,
}

impl Check {
    fn of(files: &[(PathBuf, ClockDefinition)]) -> Self {
        let (mut without_id, mut uuids) = (Vec::new(), Vec::new());
        let mut overrides = BTreeMap::<String, Vec<String>>::new();
        for (path, definition) in files {
            let name = path.display().to_string();
            uuids.extend(definition.persistent_id().map(|uuid| (uuid, name.clone())));
            match (definition.id_override(), definition.persistent_id()) {
                (Some(id), _) => overrides.entry(id.to_owned()).or_default().push(name),
                (None, None) => without_id.push(name),
                (None, Some(_)) => {}
            }
        }
        overrides.retain(|_, names| names.len() > 1);
        let shared_persistent_ids = shared_persistent_ids(uuids);
        Self { clocks: files.len(), without_id, shared_persistent_ids, shared_overrides: overrides }
    }

    fn passes(&self) -> bool {
        self.without_id.is_empty()
            && self.shared_persistent_ids.is_empty()
            && self.shared_overrides.is_empty()
    }
}

impl Report for Check {
    fn print(&self, out: &mut Output) {
        for name in &self.without_id {
            out.line(format!("{name}: no persistent id; run `savestone clock assign` on it"));
        }
        for (id, names) in &self.shared_persistent_ids {
            let names = names.join(", ");
            out.line(format!(
                "{names}: all are {id}; run `savestone clock regenerate` on each copy"
            ));
        }
        for (id, names) in &self.shared_overrides {
            out.line(format!("{}: all have the `clock_id_override` \"{id}\"", names.join(", ")));
        }
        if self.passes() {
            out.line(format!("ok: {} checked, each with an id of its own", self.clocks));
        }
    }
}

impl Files {
    /// Reads them all before any is written, so that one bad file stops the whole command.
    fn read(&self, limits: Limits) -> Result<Vec<(PathBuf, ClockDefinition)>, Failure> {
        // Files are keyed by their real path, so that one which is named twice does not seem to
        // share its id with itself.
        let mut files = BTreeMap::new();
        for root in &self.paths {
            for entry in walkdir::WalkDir::new(root).follow_links(true) {
                let entry = entry.map_err(std::io::Error::from).about(root)?;
                let path = entry.path();
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                let is_wanted = entry.depth() == 0 || (is_json_file(path) && !is_hidden);
                if entry.file_type().is_file() && is_wanted {
                    files.insert(
                        path.canonicalize().about(path)?,
                        (path.to_owned(), read(path, limits)?),
                    );
                }
            }
        }
        if files.is_empty() {
            return Err(Failure::new(Status::WrongCall, "there is no .json file there"));
        }
        Ok(files.into_values().collect())
    }
}

fn read(path: &Path, limits: Limits) -> Result<ClockDefinition, Failure> {
    let definition = serde_json::from_str(&read_text(path, limits)?);
    definition.map_err(|error| Failure::new(Status::Invalid, error)).about(path)
}

/// Replaces the file in one step, keeping its permissions and any link that leads to it.
fn write(path: &Path, definition: &ClockDefinition) -> Result<(), Failure> {
    let replace = || {
        let target = path.canonicalize()?;
        let folder = target.parent().unwrap_or(&target);
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", serde_json::to_string_pretty(definition)?)?;
        file.as_file().set_permissions(fs::metadata(&target)?.permissions())?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Folder::new(folder).sync()
    };
    replace().about(path)
}
