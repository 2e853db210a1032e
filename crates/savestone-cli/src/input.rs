//! From the paths on the command line to text, saves and slots.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use savestone_slots::{Limits, SaveFile, Slots};

use crate::failure::{About, Failure, Status};

/// The build label of whatever the command writes.
pub(crate) const BUILD: &str = concat!("savestone ", env!("CARGO_PKG_VERSION"));

/// The text of a JSON file, or of standard input for `-`.
pub(crate) fn read_text(path: &Path, limits: Limits) -> Result<String, Failure> {
    let read = || -> Result<String, Failure> {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            limits.check_save_bytes(file.metadata()?.len())?;
            Box::new(file)
        };
        let mut bytes = Vec::new();
        source.take(limits.max_save_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
        limits.check_save_bytes(bytes.len() as u64)?;
        Ok(savestone_store::json_text(&bytes)?.into_owned())
    };
    read().about(path)
}

pub(crate) fn is_json_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

pub(crate) fn open_save(path: &Path, limits: Limits) -> Result<SaveFile, Failure> {
    if path.is_dir() {
        return Err(Failure::new(Status::WrongCall, "this is a folder: name one save in it"));
    }
    Ok(SaveFile::open(path)?.with_limits(limits))
}

/// The JSON of exactly this file. No command but `recover` ever turns to a backup.
pub(crate) fn read_save(path: &Path, limits: Limits) -> Result<String, Failure> {
    open_save(path, limits).and_then(|file| Ok(file.json()?)).about(path)
}

/// The folder that holds the file at `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// The slots of a folder that exists.
pub(crate) fn open_folder(folder: &Path) -> Result<Slots, Failure> {
    if !folder.metadata().about(folder)?.is_dir() {
        return Err(Failure::new(Status::WrongCall, "this is not a folder")).about(folder);
    }
    Slots::open(folder).about(folder)
}

/// The slots around `folder/name.sav`, and that name.
pub(crate) fn open_slot(path: &Path, limits: Limits) -> Result<(Slots, &str), Failure> {
    let slot = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".sav"));
    let Some((folder, slot)) = path.parent().zip(slot) else {
        return Err(Failure::new(Status::WrongCall, "the name must end in `.sav`")).about(path);
    };
    let slots = Slots::open(folder).about(path)?.with_limits(limits);
    Ok((slots.with_build(BUILD), slot))
}
