//! Outside a browser the saves are in the system's usual folder.

use savestone_disk::{Disk, Folder};
use savestone_slots::{Error, save_folder};

/// The [`Disk`] that [`open`](crate::open) gives: IndexedDB in a browser, and a [`Folder`] anywhere
/// else. On both it is `Clone`, `Send` and `Sync`.
pub type Storage = Folder;

pub(crate) async fn open(game: &str) -> Result<Storage, Error> {
    let folder = Folder::new(save_folder(game)?);
    folder.list().map_err(Error::unreadable).map(|_| folder)
}

pub(crate) fn run(game: impl Future<Output = ()>) {
    pollster::block_on(game);
}

pub(crate) async fn persist() -> bool {
    true
}
