#![doc = include_str!("../README.md")]

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
// It needs no browser, so its tests run with all the others.
#[cfg(any(target_family = "wasm", test))]
mod mirror;

use savestone_slots::Error;

#[cfg(target_family = "wasm")]
use self::browser as system;
#[cfg(target_family = "wasm")]
pub use self::browser::{download, upload};
#[cfg(not(target_family = "wasm"))]
use self::desktop as system;
pub use self::system::Storage;

/// Opens the saves of `game`, to be given to `Slots::on` or `World::on`.
///
/// In a browser this locks them against other tabs, and reads them from IndexedDB into memory. Both
/// last until the page closes, so a second call gives the same saves at no cost. Anywhere else it
/// gives the system's usual [`save_folder`](savestone_slots::save_folder).
///
/// # Errors
/// - [`Error::Locked`]: the game is open in another tab. Call this again once that has closed.
/// - [`Error::Unreadable`]: the browser denies the page its storage, or the page is not on HTTPS.
/// - [`Error::BadName`]: `game` is not allowed as a slot's name.
pub async fn open(game: &str) -> Result<Storage, Error> {
    system::open(game).await
}

/// Runs an async game from a plain `main`, on any target.
///
/// In a browser this returns at once, and `game` starts a moment later. Anywhere else it returns
/// when `game` has ended.
pub fn run(game: impl Future<Output = ()> + 'static) {
    system::run(game);
}

/// Asks the browser never to clear this site's storage unless the player does, and says whether it
/// has agreed. The first save asks too, so call this only to learn the answer. Outside a browser it
/// is always `true`.
pub async fn persist() -> bool {
    system::persist().await
}
