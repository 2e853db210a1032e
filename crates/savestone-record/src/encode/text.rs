//! The one spelling of each string and number.

use crate::{forms, scan};

const HEX: &[u8; 16] = b"0123456789abcdef";

#[inline]
pub(crate) fn string(out: &mut Vec<u8>, text: &str) {
    out.reserve(text.len() + 2);
    out.push(b'"');
    string_content(out, text);
    out.push(b'"');
}

/// A user's key and its colon. A leading `$` is doubled, since keys with one are ours.
#[inline(always)]
pub(crate) fn key(out: &mut Vec<u8>, key: &str) {
    out.reserve(key.len() + 4);
    out.extend_from_slice(if key.starts_with('$') { b"\"$" } else { b"\"" });
    string_content(out, key);
    out.extend_from_slice(b"\":");
}

#[inline(always)]
fn string_content(out: &mut Vec<u8>, text: &str) {
    // Without an early exit this compiles to vector code, and a field name's check to nothing.
    if text.bytes().fold(false, |found, byte| found | scan::needs_escape(byte)) {
        escaped(out, text.as_bytes());
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

fn escaped(out: &mut Vec<u8>, mut bytes: &[u8]) {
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

#[inline]
pub(crate) fn integer(out: &mut Vec<u8>, value: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

#[inline]
pub(crate) fn f64(out: &mut Vec<u8>, value: f64) {
    if value.is_finite() {
        out.extend_from_slice(ryu::Buffer::new().format_finite(value).as_bytes());
    } else {
        form(out, forms::FLOAT, &forms::float_name(value));
    }
}

/// An `f32` is spelled as the `f64` that its short text stands for, so that tools and serde's
/// buffering, which see only `f64`s, keep both its value and its text.
#[inline]
pub(super) fn f32(out: &mut Vec<u8>, value: f32) {
    if !value.is_finite() {
        return f64(out, forms::widen(value));
    }
    let mut buffer = ryu::Buffer::new();
    let short = buffer.format_finite(value);
    // In this range both widths are spelled alike, and rounding twice changes no value.
    if value == 0.0 || (1e-4..1e12).contains(&value.abs()) {
        return out.extend_from_slice(short.as_bytes());
    }
    #[expect(clippy::cast_possible_truncation, reason = "the rounding is what is being checked")]
    let wide = short.parse::<f64>().ok().filter(|&wide| wide as f32 == value);
    f64(out, wide.unwrap_or(value.into()));
}

/// `{"<key>":"<content>"}`, for content that needs no escape.
pub(super) fn form(out: &mut Vec<u8>, key: &str, content: &str) {
    for part in ["{\"", key, "\":\"", content, "\"}"] {
        out.extend_from_slice(part.as_bytes());
    }
}
