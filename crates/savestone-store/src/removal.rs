//! Removing files without waiting for the system to free their space.

use savestone_disk::Disk;

use crate::parallel;

/// How many files are held open during their removal. Together with a world's own files, this
/// leaves the game about half of the 256 that macOS lets a process have open.
const MAX_HELD_OPEN: usize = 8;

/// Removes files that nothing needs. One that cannot be removed, as while a scanner holds it,
/// stays.
pub fn remove_all(disk: &dyn Disk, names: &[String]) {
    freeing_elsewhere(disk, names, || names.iter().for_each(|name| drop(disk.remove(name))));
}

/// Runs `remove`, which removes or replaces the files `names`, without waiting for their space.
///
/// Unix frees a file's blocks when it is last closed, which can take longer than a small save. So
/// some of the files are held open meanwhile, and closed on another thread.
pub fn freeing_elsewhere(disk: &dyn Disk, names: &[String], remove: impl FnOnce()) {
    let held = names.iter().take(if cfg!(unix) { MAX_HELD_OPEN } else { 0 });
    let held: Vec<_> = held.filter_map(|name| disk.open(name).ok()).collect();
    remove();
    if !held.is_empty() {
        parallel::drop_elsewhere(held);
    }
}
