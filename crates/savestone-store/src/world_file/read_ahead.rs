//! Opening many files of a world on a distant disk in two round trips, however many they are.

use savestone_disk::{Disk, DiskFile};

use super::WorldFile;

/// A pack ends with the size of its index and a checksum. The size leaves out this many bytes too.
const CLOSING_BYTES: u64 = 8;

/// Starts to fetch what opening the files `names` will read: first the ends of all of them, and
/// then the indexes that those lead to. It reads nothing from a disk that has its files at hand.
pub fn read_indexes_ahead(disk: &dyn Disk, names: impl Iterator<Item = String>) {
    let distant: Vec<_> = names.filter(|name| !disk.read_ahead(name)).collect();
    for name in distant {
        // Whatever is wrong with a file is met again when it is opened for good.
        match WorldFile::open(disk, &name) {
            Ok(file) => _ = index_start(&file).map(|start| file.read_ahead(start..file.len())),
            // Each of the others could take as long to fail.
            Err(error) if error.is_out_of_reach() => return,
            Err(_) => {}
        }
    }
}

fn index_start(pack: &WorldFile) -> Option<u64> {
    let (closing, mut size) = (pack.len().checked_sub(CLOSING_BYTES)?, [0; 4]);
    pack.read_at(closing, &mut size).ok()?;
    closing.checked_sub(u32::from_le_bytes(size).into())
}
