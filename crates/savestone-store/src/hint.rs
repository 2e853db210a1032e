//! Small files that are not worth a sync. Each is a value in postcard, and its CRC-32.

use savestone_disk::Disk;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::pack::read_range;

/// Far above any that we write.
const MAX_BYTES: u64 = 64 << 20;

/// The hint `name`, unless it is missing, damaged or sealed with another key.
///
/// # Errors
/// When it is there and cannot be read.
pub fn read<T: DeserializeOwned>(disk: &dyn Disk, name: &str) -> Result<Option<T>, Error> {
    let file = disk.open(name).map_err(Error::opening);
    let bytes = match file.and_then(|it| read_range(&*it, 0..it.len().min(MAX_BYTES))) {
        Err(Error::NotFound | Error::Damaged(_) | Error::WrongKey) => return Ok(None),
        bytes => bytes?,
    };
    let intact =
        bytes.split_last_chunk().filter(|(it, crc)| crc32fast::hash(it).to_le_bytes() == **crc);
    Ok(intact.and_then(|(value, _)| postcard::from_bytes(value).ok()))
}

/// Writes the hint `name`, if that can be done.
pub fn write(disk: &dyn Disk, name: &str, value: &impl Serialize) {
    if let Ok(mut bytes) = postcard::to_stdvec(value) {
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        disk.write_hint(name, &bytes).ok();
    }
}
