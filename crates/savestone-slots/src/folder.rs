//! Where a system keeps a game's saves.

use std::io;
use std::path::PathBuf;

use crate::{Error, name};

/// The system's usual folder for the saves of `game`. It is made by the first save.
///
/// | system | folder |
/// | --- | --- |
/// | Windows | `%APPDATA%\<game>\saves` |
/// | macOS | `~/Library/Application Support/<game>/saves` |
/// | Linux | `$XDG_DATA_HOME/<game>/saves`, or `~/.local/share/<game>/saves` |
///
/// Android has no such folder. Give [`Slots::open`](crate::Slots::open) the app's own instead,
/// which is `AndroidApp::internal_data_path` or Java's `getFilesDir`. A browser has no folders at
/// all, and `savestone_web::open` opens the saves there.
///
/// ```
/// let folder = savestone_slots::save_folder("Lantern Keep")?;
/// assert!(folder.ends_with("Lantern Keep/saves"));
/// # Ok::<(), savestone_slots::Error>(())
/// ```
///
/// # Errors
/// When `game` is not allowed as a slot's name, or the user has no home folder.
pub fn save_folder(game: &str) -> Result<PathBuf, Error> {
    name::check(game)?;
    Ok(data_folder().map_err(Error::unwritable)?.join(game).join("saves"))
}

#[cfg(not(target_family = "wasm"))]
fn data_folder() -> io::Result<PathBuf> {
    let advice = "the user has no home folder: open the saves in a folder of the app's own";
    dirs::data_dir().ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, advice))
}

#[cfg(target_family = "wasm")]
fn data_folder() -> io::Result<PathBuf> {
    let advice = "a browser has no folders: open the saves with `savestone-web`";
    Err(io::Error::new(io::ErrorKind::Unsupported, advice))
}
