//! Edits to valid files, with the checksums made to hold again so that the fuzzer gets past them.

pub mod types;

use std::ops::Range;

use libfuzzer_sys::arbitrary::{self, Arbitrary};
use savestone_disk::{DiskFile, SimDisk};
use savestone_record::Digest;
use savestone_store::world_file::WorldFile;
use zstd::zstd_safe::find_frame_compressed_size;

/// A world's file names have the writer in place of the first bytes of the digest.
const WRITER_BYTES: usize = 4;

/// Bytes to write over one of a disk's files. `file` and `offset` wrap around.
#[derive(Arbitrary, Debug)]
pub struct Edit<'a> {
    file: u8,
    offset: u16,
    bytes: &'a [u8],
}

/// A copy of `disk` with these edits.
pub fn forge(disk: &SimDisk, edits: &[Edit<'_>]) -> SimDisk {
    let mut files = Vec::from_iter(disk.files().into_iter().filter(|(_, bytes)| !bytes.is_empty()));
    // A world's file comes after those that it names.
    files.sort_by_key(|(name, _)| {
        (name.get(..10).is_none(), name.get(..10).map(str::to_owned), name.ends_with(".gen"))
    });
    let (forged, mut renamed) = (SimDisk::new(), Vec::<(Digest, Digest)>::new());
    for (number, (name, whole)) in files.iter().enumerate() {
        // Parity would undo the edits, so it is made afresh.
        let pack_bytes = WorldFile::open(disk, name).map_or(whole.len(), |it| it.len() as usize);
        let good = &whole[..pack_bytes];
        let (mut name, mut bytes) = (name.clone(), good.to_vec());
        for (old, new) in &renamed {
            replace(
                good,
                &mut bytes,
                &old.to_bytes()[WRITER_BYTES..],
                &new.to_bytes()[WRITER_BYTES..],
            );
            replace(good, &mut bytes, in_a_name(*old).as_bytes(), in_a_name(*new).as_bytes());
        }
        for edit in edits.iter().filter(|edit| usize::from(edit.file) % files.len() == number) {
            let place = bytes.iter_mut().skip(usize::from(edit.offset) % good.len());
            place.zip(edit.bytes).for_each(|(old, new)| *old = *new);
        }
        if let Some(index) = frames(good).last() {
            mend_checksums(good, &mut bytes);
            // A world's file is named by the digest of its index.
            let [old, new] =
                [good, &bytes[..]].map(|it| Digest::of(&it[index.start + 8..index.end - 8]));
            name = name.replace(&in_a_name(old), &in_a_name(new));
            renamed.push((old, new));
        } else {
            let target = &bytes[..bytes.len() - " checksum\n".len()];
            bytes = [target, format!(" {:08x}\n", crc32fast::hash(target)).as_bytes()].concat();
        }
        let has_parity = pack_bytes < whole.len();
        forged.put(&name, if has_parity { WorldFile::with_parity(bytes) } else { bytes });
    }
    forged
}

fn in_a_name(digest: Digest) -> String {
    digest.to_string().split_off(2 * WRITER_BYTES)
}

/// Writes `new` into `bytes` wherever `good` has `old`.
fn replace(good: &[u8], bytes: &mut [u8], old: &[u8], new: &[u8]) {
    if old != new {
        for (at, _) in good.windows(old.len()).enumerate().filter(|(_, found)| *found == old) {
            bytes[at..at + new.len()].copy_from_slice(new);
        }
    }
}

fn mend_checksums(good: &[u8], bytes: &mut [u8]) {
    let is_skippable = |frame: &Range<usize>| good[frame.clone()][1..].starts_with(b"\x2a\x4d\x18");
    let (sealed, compressed): (Vec<_>, Vec<_>) = frames(good).partition(is_skippable);
    // An index holds the checksum of each compressed frame, wherever its layout puts that.
    for frame in compressed {
        let (old, new) = (crc(&good[frame.clone()]), crc(&bytes[frame]));
        replace(good, bytes, &old, &new);
    }
    for frame in sealed {
        let (covered, checksum) = bytes[frame].split_last_chunk_mut().unwrap();
        *checksum = crc(covered);
    }
}

fn frames(file: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let from = |start: usize| Some(start..start + find_frame_compressed_size(&file[start..]).ok()?);
    std::iter::successors(from(0), move |frame| from(frame.end))
}

fn crc(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}
