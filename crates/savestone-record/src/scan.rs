//! Finding the ends of strings and values, sixteen bytes at a time.

use wide::u8x16;

/// The offset of the first byte from `at` on that a JSON string cannot hold as it is: a quote, a
/// backslash or a control code. The length of `bytes` if there is none.
#[inline]
pub(crate) fn plain_run(bytes: &[u8], mut at: usize) -> usize {
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let plain = plain_prefix(block);
        if plain < 16 {
            return at + plain;
        }
        at += 16;
    }
    while bytes.get(at).is_some_and(|&byte| !needs_escape(byte)) {
        at += 1;
    }
    at
}

/// How many bytes at the start of `block` a JSON string can hold as they are.
#[inline(always)]
pub(crate) fn plain_prefix(block: &[u8; 16]) -> usize {
    let block = u8x16::from_array(*block);
    let control = block.min(u8x16::splat(0x1f)).simd_eq(block).to_bitmask();
    (control | find(block, b'"') | find(block, b'\\') | 1 << 16).trailing_zeros() as usize
}

#[inline(always)]
pub(crate) const fn needs_escape(byte: u8) -> bool {
    byte < 0x20 || byte == b'"' || byte == b'\\'
}

/// The offset just past the string whose opening quote is at `at`.
#[inline]
pub(crate) fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at = plain_run(bytes, at + 1);
        match bytes.get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 1,
            _ => return None,
        }
    }
}

/// The offset just past the list or object that opens at `at`. It only matches brackets: whoever
/// reads the content checks it.
pub(crate) fn container_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let (mut depth, mut in_string) = (0_usize, false);
    loop {
        while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
            let block = u8x16::from_array(*block);
            if find(block, b'\\') != 0 {
                break;
            }
            // This makes each quote flip every bit from its own upwards. The bits that end up set
            // are those of the bytes inside strings.
            let mut strings = find(block, b'"');
            for shift in [1, 2, 4, 8] {
                strings ^= strings << shift;
            }
            strings ^= 0_u32.wrapping_sub(in_string.into());
            in_string = strings & 0x8000 != 0;
            // `[` and `]` differ from `{` and `}` only in bit five, so setting that bit finds both
            // kinds.
            let folded = block | u8x16::splat(0x20);
            let opening = find(folded, b'{');
            let mut brackets = (opening | find(folded, b'}')) & !strings;
            while brackets != 0 {
                let bit = brackets.trailing_zeros();
                depth = (depth + 2 * (opening >> bit & 1) as usize).checked_sub(1)?;
                if depth == 0 {
                    return Some(at + bit as usize + 1);
                }
                brackets &= brackets - 1;
            }
            at += 16;
        }
        // The block holds an escape, or the text ends within it, so it is read byte by byte.
        let stop = at + 16;
        while at < stop {
            match bytes.get(at)? {
                b'"' => in_string = !in_string,
                b'\\' if in_string => at += 1,
                b'{' | b'[' if !in_string => depth += 1,
                b'}' | b']' if !in_string => {
                    depth = depth.checked_sub(1)?;
                    if depth == 0 {
                        return Some(at + 1);
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }
}

/// One bit for each place where `block` holds `byte`.
#[inline(always)]
fn find(block: u8x16, byte: u8) -> u32 {
    block.simd_eq(u8x16::splat(byte)).to_bitmask()
}
