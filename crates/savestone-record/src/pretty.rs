//! JSON laid out for a reviewer: small enough to read, with one change on one line.

use crate::cursor::{Cursor, Place};
use crate::{Fault, Json};

/// A list or object of up to this many bytes, white space aside, stays on one line.
const ONE_LINE_BYTES: usize = 80;

pub(crate) fn pretty(json: Json<'_>) -> String {
    let mut out = String::with_capacity(json.text().len() * 3 / 2);
    // The text has been checked, so there is no fault to meet.
    write(&mut out, &mut Cursor::new(json.text()), Some(0)).ok();
    out
}

/// Writes the value at `cursor`. `depth` is `None` within a value that stays on one line.
fn write(out: &mut String, cursor: &mut Cursor<'_>, depth: Option<usize>) -> Result<(), Fault> {
    let (opening, closing) = match cursor.peek() {
        b'{' => (b'{', b'}'),
        b'[' => (b'[', b']'),
        _ => return cursor.skip().map(|scalar| out.push_str(scalar)),
    };
    let depth = depth.filter(|_| !fits_one_line(*cursor));
    let inner = depth.map(|depth| depth + 1);
    cursor.expect(opening)?;
    out.push(opening.into());
    let (mut place, mut separator) = (Place::First, "");
    while cursor.has_next(&mut place, closing)? {
        out.push_str(separator);
        separator = if depth.is_some() { "," } else { ", " };
        new_line(out, inner);
        if opening == b'{' {
            out.extend([cursor.skip()?, ": "]);
            cursor.expect(b':')?;
        }
        write(out, cursor, inner)?;
    }
    new_line(out, depth);
    out.push(closing.into());
    cursor.expect(closing)
}

fn fits_one_line(mut cursor: Cursor<'_>) -> bool {
    let text = cursor.skip().unwrap_or_default();
    text.len() <= ONE_LINE_BYTES
        || text.bytes().filter(|byte| !byte.is_ascii_whitespace()).nth(ONE_LINE_BYTES).is_none()
}

fn new_line(out: &mut String, depth: Option<usize>) {
    if let Some(depth) = depth {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", depth));
    }
}
