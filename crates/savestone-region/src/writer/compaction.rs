//! Moving the chunks that are still in use out of old files, so that those can go.

use std::cmp::Reverse;
use std::collections::btree_map::Entry as Slot;
use std::collections::{BTreeMap, BTreeSet};

use savestone_disk::DiskFile;
use savestone_store::__private::parallel;
use savestone_store::pack::Level;
use savestone_store::world_file::SharedFile;

use super::dictionary::Compressor;
use super::encode::{BATCH_CHUNKS, Encoded, Items, NewChunk, Uncompressed};
use crate::options::PART_BYTES;
use crate::state::{Entry, FileNo, Located};
use crate::stored::PackFile;
use crate::{Error, Progress, Spelling, StoreError, View};

/// From this many files on, small ones are merged. Together with the files that earlier generations
/// keep, a world then stays under 128.
const MAX_FILES: usize = 112;
/// Merging also waits for this many small files, so that a world of many full ones does not merge
/// at every commit.
const FEWEST_SMALL_FILES: usize = 32;
/// Files are grouped into classes of size. Merging this many of one class makes a file of a higher
/// one.
const WORTH_MERGING: usize = 8;
/// A world's files may take this many quarters of the bytes in use, so seven means 1.75 times. More
/// costs space, and less costs copying: at seven, a steady stream of changes is written about one
/// and a half times.
const MAX_QUARTERS: u64 = 7;
/// On a remote disk, chunks are moved only once their file has been fetched, unless the world has
/// reached this many files or `OVERDUE_QUARTERS` of the bytes in use.
const OVERDUE_FILES: usize = MAX_FILES + 8;
const OVERDUE_QUARTERS: u64 = 12;
const SLACK_BYTES: u64 = 256 << 10;
/// A commit moves up to this much or twice its own size, whichever is more.
const LEAST_BUDGET_BYTES: u64 = 4 << 20;

/// How much of each file is in use.
pub(super) type Usage = BTreeMap<FileNo, u64>;

/// Adds to `items` the entries that this commit moves, and takes them out of `usage`.
/// The `lasting` files stay for a saved game anyway, so they count as having no waste.
pub(super) fn add_moves(
    view: &View,
    lasting: &BTreeSet<SharedFile>,
    usage: &mut Usage,
    items: &mut Items,
) {
    let new_bytes: u64 = items.values().flatten().map(|chunk| chunk.stored.len() as u64).sum();
    let mut allowances = allowances(view, lasting, usage, new_bytes);
    // A commit does not wait for a remote file. It starts the fetch, and a later commit moves the
    // chunks.
    let is_overdue = !allowances.is_empty() && is_overdue(view, usage);
    allowances.retain(|number, _| {
        let pack = &view.state.files[number].file.handle;
        pack.read_ahead(0..pack.len()) || is_overdue
    });
    for (number, mut allowance) in allowances {
        // What cannot be read now stays where it is, and so does its file.
        let keys = view.state.files[&number].file.keys().unwrap_or_default();
        for key in keys {
            let in_use = view.state.entry(&key).filter(|entry| entry.file == number);
            let (Some(entry), Slot::Vacant(slot)) = (in_use, items.entry(key)) else { continue };
            let Ok(chunk) = as_stored(view, entry) else { break };
            slot.insert(chunk);
            usage.entry(number).and_modify(|bytes| *bytes -= entry.weight());
            allowance = allowance.saturating_sub(entry.weight());
            if allowance == 0 {
                break;
            }
        }
    }
}

/// Whether moves can be put off no longer, as when each run of a server makes only one commit.
fn is_overdue(view: &View, usage: &Usage) -> bool {
    let files = usage.iter().filter(|(_, live)| **live > 0);
    let files: Vec<_> =
        files.map(|(number, live)| (&view.state.files[number].file, *live)).collect();
    let stored: u64 = files.iter().map(|(file, _)| file.reference.bytes).sum();
    let in_use: u64 = files.iter().map(|(file, live)| share_of(file, *live)).sum();
    files.len() >= OVERDUE_FILES || stored > in_use * OVERDUE_QUARTERS / 4 + SLACK_BYTES
}

/// How many bytes to move out of which files.
fn allowances(view: &View, lasting: &BTreeSet<SharedFile>, usage: &Usage, new_bytes: u64) -> Usage {
    let file_of = |number: &FileNo| &view.state.files[number].file;
    let mut files: Vec<_> =
        usage.iter().filter(|(_, live)| **live > 0).map(|(it, live)| (*it, *live)).collect();
    let mut budget = LEAST_BUDGET_BYTES.max(2 * new_bytes);
    let mut allowances = Usage::new();

    // Too many files: merge some of like size, so that a chunk is copied only a few times on its
    // way into a large file. The smallest go first, so that small commits stay cheap.
    let small: Vec<_> = files.iter().filter(|(_, live)| *live < PART_BYTES / 2).collect();
    if files.len() >= MAX_FILES && small.len() >= FEWEST_SMALL_FILES {
        let mut sizes = BTreeMap::<u32, Vec<(u64, FileNo)>>::new();
        for &(number, live) in small {
            sizes.entry(live.ilog2() / 2).or_default().push((live, number));
        }
        let groups = sizes.into_values().rev();
        let mut alike = groups.max_by_key(|it| it.len().min(WORTH_MERGING)).unwrap_or_default();
        alike.sort_unstable();
        for (live, number) in alike {
            if allowances.len() < 2 || live <= budget {
                budget = budget.saturating_sub(live);
                allowances.insert(number, live);
            }
        }
    }

    // Too much space: empty the files that are least in use. A file that has lost one of its two
    // indexes is emptied first.
    let bytes_in_use = |(number, live): &(FileNo, u64)| share_of(file_of(number), *live);
    let waste = |file: &(FileNo, u64)| match file_of(&file.0).reference {
        it if lasting.contains(&it.id.as_shared()) => 0,
        it => it.bytes - bytes_in_use(file),
    };
    let all_in_use = new_bytes + files.iter().map(bytes_in_use).sum::<u64>();
    let allowed_waste = all_in_use * (MAX_QUARTERS - 4) / 4 + SLACK_BYTES;
    files.retain(|(number, _)| !allowances.contains_key(number));
    let mut all_waste: u64 = files.iter().map(waste).sum();
    files.sort_by_cached_key(|file| {
        let pack = file_of(&file.0);
        (!pack.used_spare, Reverse((waste(file) << 16) / pack.reference.bytes.max(1)))
    });
    for file @ (number, live) in &files {
        if budget == 0 || (all_waste <= allowed_waste && !file_of(number).used_spare) {
            break;
        }
        allowances.insert(*number, budget.min(*live));
        budget = budget.saturating_sub(*live);
        all_waste -= waste(file);
    }
    allowances
}

/// The bytes of `file` that go with entries of this weight. Long keys and links make an index far
/// larger than the weights say, so what all entries take is shared out in proportion.
fn share_of(file: &PackFile, weight: u64) -> u64 {
    let share = u128::from(file.entry_bytes) * u128::from(weight) / u128::from(file.weight.max(1));
    u64::try_from(share).unwrap_or(u64::MAX).min(file.reference.bytes)
}

fn as_stored(view: &View, entry: &Entry) -> Result<Option<NewChunk>, StoreError> {
    view.state.locate_entry(entry).map(NewChunk::copy_of).transpose()
}

/// Every entry of the world, compressed again with a new dictionary.
pub(super) fn everything(view: &View) -> Result<Encoded, Error> {
    let mut compressor = Compressor { level: Level::Smallest, ..Compressor::current(&view.state) };
    let bytes = |spelling: &Spelling| view.state.content_bytes.spelled(*spelling);
    let commonest = std::cmp::max_by_key(Spelling::Json, Spelling::Binary, bytes);
    compressor.retrain(view, commonest, bytes(&commonest), [].into_iter())?;
    let mut entries: Vec<_> = view.state.entries().collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    let mut items = BTreeMap::new();
    // The level is slow, so progress is reported more often.
    for batch in entries.chunks(BATCH_CHUNKS / 8) {
        let work = batch
            .iter()
            .filter_map(|(_, it)| Some(it.chunk.as_ref()?.frame.content_bytes as usize))
            .sum();
        let again = parallel::map(work, batch.to_vec(), |(key, entry)| {
            (key, compressed_again(view, entry, &compressor))
        });
        for (key, chunk) in again {
            items.insert(key.clone(), chunk.map_err(|cause| Error::in_chunk(key, cause))?);
        }
        (view.options.on_progress)(Progress { done: items.len(), total: entries.len() });
    }
    Ok(Encoded { items, unchanged: 0, compressor })
}

fn compressed_again(
    view: &View,
    entry: &Entry,
    compressor: &Compressor,
) -> Result<Option<NewChunk>, StoreError> {
    let Some(located) = view.state.locate_entry(entry) else { return Ok(None) };
    let payload = match located.payload(&view.options.limits) {
        Ok(payload) => payload,
        Err(error) if error.is_out_of_reach() => return Err(error),
        Err(_) => return as_stored(view, entry),
    };
    let Located { chunk, profile, .. } = located;
    let (kind, links) = (profile.kind.clone(), chunk.links.clone());
    Uncompressed { payload, kind, version: profile.version, digest: chunk.digest, links }
        .compress(compressor)
        .map(Some)
}
