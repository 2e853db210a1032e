//! How long a binary document's JSON can be, told without printing it.

use crate::binary::{Document, Token, malformed, tag};
use crate::{Fault, scan};

/// The most JSON that one byte of a string can become, as in `\u0001`.
const TEXT_PER_STRING_BYTE: u64 = 6;
/// The length of the longest finite float, `-2.2250738585072014e-308`.
const FINITE_FLOAT_TEXT: u64 = 24;
/// The length of `{"$float":"nan:7ff8000000000001"}` and a comma. No other tag prints more, apart
/// from its names and its data.
const LONGEST_TEXT: u64 = 34;
/// The most JSON that one byte of data can become. The worst case is an `f32` in a run, whose four
/// bytes can print as [`LONGEST_TEXT`].
const TEXT_PER_DATA_BYTE: u64 = LONGEST_TEXT.div_ceil(4);

/// An upper bound on the length of the document's JSON. A quick, loose bound is returned if it is
/// at most `enough`. Otherwise the tags are walked to find a closer one.
pub(crate) fn json_bytes_at_most(document: &Document<'_>, enough: u64) -> Result<u64, Fault> {
    let longest_name =
        document.names.iter().map(|name| escaped_bytes_at_most(name)).max().unwrap_or(0);
    // A value has a tag, and prints at most two names: its field's and its variant's.
    let per_tag = 2 * longest_name + 2 * LONGEST_TEXT;
    let end = document.reader.end();
    let rough = (end.tags as u64).saturating_mul(per_tag).saturating_add(
        end.data as u64 * TEXT_PER_DATA_BYTE + end.text as u64 * TEXT_PER_STRING_BYTE,
    );
    if rough <= enough {
        return Ok(rough);
    }
    let templates = super::templates_of(document)?;
    let shapes = Vec::from_iter(templates.iter().map(|template| template.text_bytes()));
    let (mut reader, mut bytes) = (document.reader, 0_u64);
    while reader.peek().is_some() {
        let text = match reader.token().ok_or_else(malformed)? {
            Token::Null | Token::Bool(_) | Token::VersionKey | Token::BodyKey => 5,
            Token::Unsigned(value) => digits(value),
            Token::Signed(value) => 1 + digits(value.unsigned_abs()),
            Token::U128(_) | Token::I128(_) => 40,
            Token::F32(value) if value.is_finite() => FINITE_FLOAT_TEXT,
            Token::F64(value) if value.is_finite() => FINITE_FLOAT_TEXT,
            Token::F32(_) | Token::F64(_) => LONGEST_TEXT,
            Token::String(text) => 2 + text.len() as u64 * TEXT_PER_STRING_BYTE,
            Token::Bytes(bytes) => 17 + bytes.len() as u64 * 4 / 3,
            Token::Json(json) => json.len() as u64,
            Token::Some => 10,
            Token::Version(_, version) => 12 + digits(version),
            Token::List(count) => count.saturating_add(2),
            Token::Object(count) | Token::Pairs(count) => {
                count.saturating_mul(4).saturating_add(11)
            }
            Token::Run(run) if matches!(run.tag, tag::F32 | tag::F64) => {
                2 + run.len() as u64 * LONGEST_TEXT
            }
            Token::Run(run) => 2 + run.len() as u64 * (3 * u64::from(run.width) + 2),
            Token::Shape(number) => *shapes.get(number).ok_or_else(malformed)?,
        };
        bytes = bytes.saturating_add(text);
    }
    Ok(bytes)
}

fn escaped_bytes_at_most(name: &str) -> u64 {
    name.bytes().map(|byte| if scan::needs_escape(byte) { TEXT_PER_STRING_BYTE } else { 1 }).sum()
}

/// An upper bound on the number of decimal digits in `value`.
fn digits(value: u64) -> u64 {
    u64::from((value | 1).ilog2() / 3 + 1)
}
