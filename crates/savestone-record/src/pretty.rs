//! JSON laid out for a reviewer: small enough to read, with one change on one line.

use crate::Json;

/// A list or object of up to this many bytes, white space aside, stays on one line.
const ONE_LINE_BYTES: usize = 80;

pub(crate) fn pretty(json: Json<'_>) -> String {
    let mut out = String::with_capacity(json.text().len() * 3 / 2);
    write(&mut out, json, 0);
    out
}

fn write(out: &mut String, json: Json<'_>, depth: usize) {
    let mut visible = json.text().bytes().filter(|byte| !byte.is_ascii_whitespace());
    let one_line = visible.nth(ONE_LINE_BYTES).is_none();
    let (brackets, parts): (_, Vec<_>) = if let Some(members) = json.members() {
        (['{', '}'], members.into_iter().map(|(key, value)| (Some(key), value)).collect())
    } else if let Some(items) = json.items() {
        (['[', ']'], items.into_iter().map(|item| (None, item)).collect())
    } else {
        return out.push_str(json.text());
    };
    out.push(brackets[0]);
    for (position, (key, value)) in parts.into_iter().enumerate() {
        if position > 0 {
            out.push_str(if one_line { ", " } else { "," });
        }
        if !one_line {
            new_line(out, depth + 1);
        }
        if let Some(key) = key {
            out.push_str(&serde_json::Value::from(key).to_string());
            out.push_str(": ");
        }
        write(out, value, depth + 1);
    }
    if !one_line {
        new_line(out, depth);
    }
    out.push(brackets[1]);
}

fn new_line(out: &mut String, depth: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n("  ", depth));
}
