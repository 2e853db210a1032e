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
/// Android has no such folder. Give [`Slots::open`](crate::Slots::open) the app's own instead, which is
/// `AndroidApp::internal_data_path` or Java's `getFilesDir`.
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
    let advice = "the user has no home folder: open the saves in a folder of the app's own";
    let no_home = || io::Error::new(io::ErrorKind::NotFound, advice);
    Ok(dirs::data_dir().ok_or_else(no_home).map_err(Error::unwritable)?.join(game).join("saves"))
}
