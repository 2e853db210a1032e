//! Reed-Solomon parity after a pack, from which small damage anywhere in the file is undone.
//!
//! ```text
//! pack | magic: u32 | size: u32 | recovery shards | CRC-32 of each shard | pack length: u64 | CRC-32 | magic
//! ```
//!
//! The pack is cut into shards of one size, the last padded with zeros. The checksums say which
//! shards are damaged. The last CRC-32 covers the checksums and the length, from which all other
//! sizes follow.

use reed_solomon_simd::ReedSolomonEncoder;

/// One of the magic numbers that zstd skips.
const MAGIC: [u8; 4] = 0x184d_2a5e_u32.to_le_bytes();
const OPENING_BYTES: usize = 8;
/// The length of the pack, a checksum and the magic number end the file.
pub const FOOTER_BYTES: usize = 16;
/// From this size on, a pack outlasts the loss of a 4 KiB sector. With its parity, a smaller one
/// stays under 256 KB.
const LARGE_PACK_BYTES: usize = 240_000;
/// The codec works on blocks of this size.
const BLOCK_BYTES: usize = 64;
/// How much of a pack the encoder is given at once.
const STRIP_BYTES: usize = 512 << 10;

/// How a pack of some length is cut into shards.
#[derive(Clone, Copy)]
struct Shards {
    pack_bytes: usize,
    bytes: usize,
    original: usize,
    recovery: usize,
}

impl Shards {
    fn of(pack_bytes: usize) -> Self {
        // A sector touches at most three shards of 2 KiB, and the short last one can be a fourth.
        let (least_bytes, most_shards, recovery) =
            if pack_bytes < LARGE_PACK_BYTES { (BLOCK_BYTES, 32, 1) } else { (2048, 1024, 4) };
        let bytes = pack_bytes.div_ceil(most_shards).next_multiple_of(BLOCK_BYTES).max(least_bytes);
        Self { pack_bytes, bytes, original: pack_bytes.div_ceil(bytes), recovery }
    }

    fn checksum_bytes(self) -> usize {
        4 * (self.original + self.recovery)
    }

    fn parity_bytes(self) -> usize {
        OPENING_BYTES + self.recovery * self.bytes + self.checksum_bytes() + FOOTER_BYTES
    }
}

/// The parity that follows `pack` in its file. It is empty only for an empty pack.
pub fn of(pack: &[u8]) -> Vec<u8> {
    encode(pack).unwrap_or_default()
}

/// The length of [`of`].
pub fn bytes_for(pack_bytes: usize) -> usize {
    Shards::of(pack_bytes).parity_bytes()
}

fn encode(pack: &[u8]) -> Option<Vec<u8>> {
    let shards = Shards::of(pack.len());
    let recovery = recovery_shards(pack, shards)?;
    let mut table = Vec::with_capacity(shards.checksum_bytes() + 8);
    for shard in pack.chunks(shards.bytes).chain(recovery.chunks(shards.bytes)) {
        table.extend(crc32fast::hash(shard).to_le_bytes());
    }
    let mut parity = Vec::with_capacity(shards.parity_bytes());
    parity.extend(MAGIC);
    parity.extend(u32::try_from(shards.parity_bytes() - OPENING_BYTES).ok()?.to_le_bytes());
    parity.extend(recovery);
    table.extend((pack.len() as u64).to_le_bytes());
    parity.extend(&table);
    parity.extend(crc32fast::hash(&table).to_le_bytes());
    parity.extend(MAGIC);
    Some(parity)
}

/// The code treats each block of a shard on its own. So the shards are encoded a strip at a time,
/// which keeps the encoder's copy of them in the cache.
fn recovery_shards(pack: &[u8], shards: Shards) -> Option<Vec<u8>> {
    let (whole, rest) = pack.split_at(pack.len() - pack.len() % shards.bytes);
    let last = (!rest.is_empty()).then(|| padded(rest, shards));
    let mut recovery = vec![0; shards.recovery * shards.bytes];
    let width =
        (STRIP_BYTES / shards.original.max(1)).next_multiple_of(BLOCK_BYTES).min(shards.bytes);
    let mut encoder = ReedSolomonEncoder::new(shards.original, shards.recovery, width).ok()?;
    for start in (0..shards.bytes).step_by(width) {
        let strip = start..shards.bytes.min(start + width);
        encoder.reset(shards.original, shards.recovery, strip.len()).ok()?;
        for shard in whole.chunks(shards.bytes).chain(last.as_deref()) {
            encoder.add_original_shard(&shard[strip.clone()]).ok()?;
        }
        let encoded = encoder.encode().ok()?;
        for (shard, part) in recovery.chunks_mut(shards.bytes).zip(encoded.recovery_iter()) {
            shard[strip.clone()].copy_from_slice(part);
        }
    }
    Some(recovery)
}

/// The length of the pack in a file of `file_bytes` that ends with `footer`, if the file is exactly
/// as long as that pack with its parity.
pub(crate) fn pack_bytes(footer: &[u8], file_bytes: u64) -> Option<u64> {
    let shards = Shards::of(claimed_pack_bytes(footer, file_bytes)?);
    let whole = (shards.pack_bytes + shards.parity_bytes()) as u64;
    (whole == file_bytes).then_some(shards.pack_bytes as u64)
}

/// Whether a file that ends with these bytes has parity.
pub fn is_footer(end: &[u8]) -> bool {
    end.ends_with(&MAGIC)
}

fn claimed_pack_bytes(end: &[u8], file_bytes: u64) -> Option<usize> {
    let footer = end.last_chunk::<FOOTER_BYTES>().filter(|footer| is_footer(*footer))?;
    // A claimed length of more than twice the file cannot come from small damage, so it is refused
    // before any memory is set aside for it.
    let claimed = Some(u64::from_le_bytes(*footer.first_chunk()?))
        .filter(|it| (1..=file_bytes.saturating_mul(2)).contains(it));
    claimed?.try_into().ok()
}

/// What checking a whole file against its parity finds.
#[derive(Debug, PartialEq, Eq)]
pub enum Checked {
    /// Every byte is as it was written, and the pack has this length.
    Intact(usize),
    /// The file is damaged, and this is its pack as it was written.
    Healed(Vec<u8>),
    /// Too many shards are damaged. The pack had this length.
    Lost(usize),
    /// The file does not end with intact checksums.
    NoParity,
}

/// Checks a whole file against its parity, and heals it if need be.
pub fn check(file: &[u8]) -> Checked {
    let Some((shards, checksums)) = checksums(file) else { return Checked::NoParity };
    let whole_bytes = shards.pack_bytes + shards.parity_bytes();
    // If bytes were cut out or added, the shards after that place are found by counting from the
    // end of the file.
    let find = |start: usize, len: usize, number: usize| {
        let from_the_end = (start + file.len()).checked_sub(whole_bytes);
        let places = [Some(start), from_the_end].into_iter().flatten();
        let mut candidates = places.filter_map(|start| file.get(start..start + len));
        candidates.find(|shard| crc32fast::hash(shard).to_le_bytes() == checksums[number])
    };
    let original = (0..shards.original).map(|number| {
        let start = number * shards.bytes;
        find(start, shards.bytes.min(shards.pack_bytes - start), number)
    });
    let recovery = (0..shards.recovery).map(|number| {
        let start = shards.pack_bytes + OPENING_BYTES + number * shards.bytes;
        find(start, shards.bytes, shards.original + number)
    });
    let (original, recovery): (Vec<_>, Vec<_>) = (original.collect(), recovery.collect());

    let size = ((shards.parity_bytes() - OPENING_BYTES) as u64).to_le_bytes();
    let is_opened =
        |parity: &[u8]| parity.starts_with(&MAGIC) && parity[MAGIC.len()..].starts_with(&size[..4]);
    if file.len() == whole_bytes
        && original.iter().chain(&recovery).all(Option::is_some)
        && is_opened(&file[shards.pack_bytes..])
    {
        return Checked::Intact(shards.pack_bytes);
    }
    restore(shards, &original, &recovery).map_or(Checked::Lost(shards.pack_bytes), Checked::Healed)
}

fn checksums(file: &[u8]) -> Option<(Shards, &[[u8; 4]])> {
    let shards = Shards::of(claimed_pack_bytes(file, file.len() as u64)?);
    let start = file.len().checked_sub(shards.checksum_bytes() + FOOTER_BYTES)?;
    let (table, crc) = file[start..file.len() - MAGIC.len()].split_last_chunk()?;
    (crc32fast::hash(table).to_le_bytes() == *crc).then_some((shards, table.as_chunks().0))
}

fn restore(
    shards: Shards,
    original: &[Option<&[u8]>],
    recovery: &[Option<&[u8]>],
) -> Option<Vec<u8>> {
    let intact = |found: &[Option<&[u8]>]| {
        let numbered = found.iter().enumerate();
        Vec::from_iter(
            numbered.filter_map(|(number, shard)| Some((number, padded((*shard)?, shards)))),
        )
    };
    let restored = reed_solomon_simd::decode(
        shards.original,
        shards.recovery,
        intact(original),
        intact(recovery),
    )
    .ok()?;
    let mut pack = Vec::with_capacity(shards.original * shards.bytes);
    for (number, shard) in original.iter().enumerate() {
        pack.extend_from_slice(shard.or(restored.get(&number).map(Vec::as_slice))?);
    }
    pack.truncate(shards.pack_bytes);
    Some(pack)
}

fn padded(shard: &[u8], shards: Shards) -> Vec<u8> {
    let mut padded = shard.to_vec();
    padded.resize(shards.bytes, 0);
    padded
}
