//! The one spelling of each string and number.

use crate::{Fault, FaultKind, forms, scan};

const HEX: &[u8; 16] = b"0123456789abcdef";

#[inline]
pub(crate) fn string(out: &mut Vec<u8>, text: &[u8]) {
    out.reserve(text.len() + 2);
    out.push(b'"');
    string_content(out, text);
    out.push(b'"');
}

/// A user's key and its colon. A leading `$` is doubled, since keys with one are ours.
pub(crate) fn key(out: &mut Vec<u8>, key: &str) {
    out.reserve(key.len() + 4);
    out.extend_from_slice(if key.starts_with('$') { b"\"$" } else { b"\"" });
    string_content(out, key.as_bytes());
    out.extend_from_slice(b"\":");
}

/// Makes the string from `start` on a user's key, as [`key`] does.
#[inline]
pub(crate) fn escape_key(out: &mut Vec<u8>, start: usize) {
    if out[start..].starts_with(b"\"$") {
        out.insert(start + 1, b'$');
    }
}

/// Escapes the bytes of a string, or of any piece of one.
#[inline]
pub(crate) fn string_content(out: &mut Vec<u8>, mut bytes: &[u8]) {
    loop {
        let (plain, rest) = bytes.split_at(scan::plain_run(bytes, 0));
        out.extend_from_slice(plain);
        let Some((&byte, rest)) = rest.split_first() else { return };
        out.push(b'\\');
        match byte {
            b'"' | b'\\' => out.push(byte),
            0x08 => out.push(b'b'),
            0x0c => out.push(b'f'),
            b'\n' => out.push(b'n'),
            b'\r' => out.push(b'r'),
            b'\t' => out.push(b't'),
            _ => {
                let (high, low) = (HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]);
                out.extend_from_slice(&[b'u', b'0', b'0', high, low]);
            }
        }
        bytes = rest;
    }
}

pub(crate) fn integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// The three digits of each number below 1000, and how many of them are not leading zeros.
#[expect(clippy::cast_possible_truncation, reason = "each is one digit")]
static THREE_DIGITS: [[u8; 4]; 1000] = {
    let (mut table, mut n) = ([[0; 4]; 1000], 0);
    while n < 1000 {
        let len = 1 + (n > 9) as u8 + (n > 99) as u8;
        table[n] = [b'0' + (n / 100) as u8, b'0' + (n / 10 % 10) as u8, b'0' + (n % 10) as u8, len];
        n += 1;
    }
    table
};

/// The digits of a number below a million, and how many they are.
#[inline(always)]
fn few_digits(value: u64) -> Option<(u64, usize)> {
    let digits = |group: usize| u64::from(u32::from_le_bytes(THREE_DIGITS[group]));
    let (first, second, more) = match usize::try_from(value).ok()? {
        value @ ..1000 => (digits(value), 0, 0),
        value @ ..1_000_000 => (digits(value / 1000), digits(value % 1000) & 0xff_ffff, 3),
        _ => return None,
    };
    let len = usize::from(first.to_le_bytes()[3]);
    Some(((first & 0xff_ffff | second << 24) >> (8 * (3 - len)), len + more))
}

/// [`integer`], several times as quick for the small numbers that most of a state is.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn natural(out: &mut Vec<u8>, value: u64) {
    let Some((digits, len)) = few_digits(value) else { return integer(out, value) };
    let end = out.len() + len;
    // Copying all eight bytes and cutting back is quicker than a copy of varying length.
    out.extend_from_slice(&digits.to_le_bytes());
    out.truncate(end);
}

/// Writes each number of `WIDTH` bytes, which is at most two, with a comma behind it.
pub(crate) fn small_naturals<const WIDTH: usize>(out: &mut Vec<u8>, bytes: &[u8]) {
    const BATCH: usize = 256;
    let mut buffer = [0; 8 * BATCH];
    for batch in bytes.as_chunks::<WIDTH>().0.chunks(BATCH) {
        let mut end = 0;
        for number in batch {
            let value = number.iter().rfold(0, |value, byte| value << 8 | u64::from(*byte));
            let (digits, len) = few_digits(value).unwrap_or_default();
            buffer[end..end + 8]
                .copy_from_slice(&(digits | u64::from(b',') << (8 * len)).to_le_bytes());
            end += len + 1;
        }
        out.extend_from_slice(&buffer[..end]);
    }
}

#[inline]
pub(crate) fn f64(out: &mut Vec<u8>, value: f64) {
    if value.is_finite() {
        out.extend_from_slice(ryu::Buffer::new().format_finite(value).as_bytes());
    } else {
        form(out, forms::FLOAT, &forms::float_name(value));
    }
}

/// Writes an `f32`. Its text is the one that an `f64` with the same short digits would have. So
/// tools and serde's buffer, which know only `f64`, change neither its value nor its text.
#[inline]
pub(crate) fn f32(out: &mut Vec<u8>, value: f32) {
    if !value.is_finite() {
        return f64(out, forms::widen(value));
    }
    // In this range both widths are spelled alike, and rounding twice changes no value. zmij is quicker
    // than ryu, and has the same text here.
    if value == 0.0 || (1e-4..1e12).contains(&value.abs()) {
        return out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes());
    }
    let mut buffer = ryu::Buffer::new();
    let short = buffer.format_finite(value);
    #[expect(clippy::cast_possible_truncation, reason = "the rounding is what is being checked")]
    let wide = short.parse::<f64>().ok().filter(|&wide| wide as f32 == value);
    f64(out, wide.unwrap_or(value.into()));
}

/// `{"<key>":"<content>"}`, for content that needs no escape.
pub(crate) fn form(out: &mut Vec<u8>, key: &str, content: &str) {
    for part in ["{\"", key, "\":\"", content, "\"}"] {
        out.extend_from_slice(part.as_bytes());
    }
}

/// Closes a container, each of whose members has been written with a comma behind it.
#[inline(always)]
pub(crate) fn close(out: &mut Vec<u8>, bracket: u8) {
    match out.last_mut() {
        Some(last @ b',') => *last = bracket,
        _ => out.push(bracket),
    }
}

pub(crate) fn finish(out: Vec<u8>) -> Result<String, Fault> {
    String::from_utf8(out).map_err(|_| Fault::new(FaultKind::Syntax, "a string is not UTF-8"))
}

#[cfg(test)]
mod tests {
    /// Digests must not change with an update of either library.
    #[test]
    fn zmij_spells_a_float_as_ryu_does() {
        for value in (1e-4_f32.to_bits()..1e12_f32.to_bits()).step_by(9973).map(f32::from_bits) {
            let mut ours = Vec::new();
            super::f32(&mut ours, -value);
            assert_eq!(ours, ryu::Buffer::new().format_finite(-value).as_bytes());
        }
    }
}
