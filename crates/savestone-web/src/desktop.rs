//! Outside a browser the saves are in the system's usual folder.

use savestone_disk::{Disk, Folder};
use savestone_slots::{Error, save_folder};

/// The [`Disk`] that [`open`](crate::open) gives: IndexedDB in a browser, and a [`Folder`] anywhere
/// else. On both it is `Clone`, `Send` and `Sync`.
pub type Storage = Folder;

pub(crate) async fn open(game: &str) -> Result<Storage, Error> {
    open_folder(game)
}

pub(crate) fn open_then(game: &str, start: impl FnOnce(Result<Storage, Error>)) {
    start(open_folder(game));
}

pub(crate) async fn persist() -> bool {
    true
}

fn open_folder(game: &str) -> Result<Folder, Error> {
    let folder = Folder::new(save_folder(game)?);
    folder.list().map_err(Error::unreadable).map(|_| folder)
}
