//! Numbers of one to nine bytes. The trailing zeros of the first byte count the bytes after it, so
//! that neither writing nor reading loops over them.

/// How many bits of a number fit in eight bytes.
const SHORT_BITS: u32 = 56;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn push(out: &mut Vec<u8>, value: u64) {
    if value >> SHORT_BITS != 0 {
        return push_long(out, value);
    }
    let more = (value | 1).ilog2() / 7;
    let end = out.len() + 1 + more as usize;
    // Copying all eight bytes and cutting back is quicker than a copy of varying length.
    out.extend_from_slice(&((value << 1 | 1) << more).to_le_bytes());
    out.truncate(end);
}

/// The byte of a number that takes only one.
#[inline(always)]
pub(crate) fn one_byte(value: u64) -> Option<u8> {
    u8::try_from(value).ok().filter(|byte| *byte < 128).map(|byte| byte << 1 | 1)
}

#[inline(never)]
fn push_long(out: &mut Vec<u8>, value: u64) {
    out.push(0);
    out.extend_from_slice(&value.to_le_bytes());
}

/// Reads the number at `at`, and moves `at` past it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn read(bytes: &[u8], at: &mut usize) -> Option<u64> {
    read_short(bytes, at).or_else(|| {
        let (value, len) = read_long_or_last(bytes.get(*at..)?)?;
        *at += len;
        Some(value)
    })
}

/// [`read`], unless the number has nine bytes or fewer than eight are left.
#[inline(always)]
pub(crate) fn read_short(bytes: &[u8], at: &mut usize) -> Option<u64> {
    let word = bytes.get(*at..at.wrapping_add(8))?.first_chunk::<8>().filter(|it| it[0] != 0)?;
    let (value, len) = unpack(*word);
    *at += len;
    Some(value)
}

#[inline(always)]
fn unpack(word: [u8; 8]) -> (u64, usize) {
    let word = u64::from_le_bytes(word);
    let len = word.trailing_zeros() % 8 + 1;
    (word << (64 - 8 * len) >> (64 - 7 * len), len as usize)
}

#[inline(never)]
fn read_long_or_last(rest: &[u8]) -> Option<(u64, usize)> {
    if let (0, long) = rest.split_first()? {
        return Some((u64::from_le_bytes(*long.first_chunk()?), 9));
    }
    let word = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
    Some(unpack(word)).filter(|(_, len)| *len <= rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_comes_back_and_a_cut_one_is_refused() {
        for value in (0..64).flat_map(|bit| [(1_u64 << bit) - 1, 1 << bit]).chain([u64::MAX]) {
            let mut bytes = Vec::new();
            push(&mut bytes, value);
            let len = bytes.len();
            assert_eq!(len, ((value | 1).ilog2() as usize / 7 + 1).min(9));
            assert_eq!(read(&bytes[..len - 1], &mut 0), None);
            for padding in [0, 8] {
                bytes.resize(len + padding, 0xff);
                let mut at = 0;
                assert_eq!((read(&bytes, &mut at), at), (Some(value), len));
            }
        }
    }
}
