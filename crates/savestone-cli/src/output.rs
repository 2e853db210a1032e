//! Everything that the command prints passes through here, so that no save can drive a terminal.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};

use savestone_record::Json;
use serde::Serialize;
use serde_json::value::RawValue;
use unicode_width::UnicodeWidthStr;

use crate::failure::{Failure, Status};

/// As much as a pipe holds.
const BUFFER_BYTES: usize = 64 << 10;

/// Standard output.
///
/// When the reader goes away, the rest is dropped and the command carries on: work is never left
/// half done, and the exit status still tells what was found.
pub(crate) struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
    error: Option<io::Error>,
    /// Where each line is put together, kept so that a line needs no allocation.
    buffer: String,
}

/// The `--json` flag.
#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Format {
    /// Print JSON, for a script
    #[arg(long)]
    json: bool,
}

impl Format {
    pub(crate) fn is_json(self) -> bool {
        self.json
    }
}

/// A command's findings, for people or for scripts.
pub(crate) trait Report: Serialize {
    fn print(&self, out: &mut Output);
}

impl Output {
    pub(crate) fn new() -> Self {
        let stdout = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
        Self { stdout, error: None, buffer: String::new() }
    }

    pub(crate) fn line(&mut self, text: impl Display) {
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.clear();
        write!(buffer, "{text}").ok();
        self.verbatim(&printable(&buffer));
        self.verbatim("\n");
        self.buffer = buffer;
    }

    /// Prints rows with their columns lined up.
    pub(crate) fn table<const N: usize>(&mut self, rows: impl IntoIterator<Item = [String; N]>) {
        let rows = rows.into_iter().map(|row| row.map(|cell| printable(&cell).into_owned()));
        let rows = Vec::from_iter(rows);
        let widths: [usize; N] = std::array::from_fn(|column| {
            rows.iter().map(|row| row[column].width()).max().unwrap_or(0)
        });
        for row in &rows {
            let padded = |(cell, width): (&String, usize)| {
                format!("{cell}{}", " ".repeat(width - cell.width() + 2))
            };
            self.line(String::from_iter(row.iter().zip(widths).map(padded)).trim_end());
        }
    }

    /// Prints the facts that are known and not empty.
    pub(crate) fn facts<'a>(&mut self, facts: impl IntoIterator<Item = (&'a str, Option<String>)>) {
        self.table(facts.into_iter().filter_map(|(name, value)| {
            Some([name.to_owned(), value.filter(|value| !value.is_empty())?])
        }));
    }

    /// Prints a table after a blank line, unless it has no rows.
    pub(crate) fn section<const N: usize>(
        &mut self,
        titles: [&str; N],
        rows: impl ExactSizeIterator<Item = [String; N]>,
    ) {
        if rows.len() > 0 {
            self.line("");
            self.table([titles.map(String::from)].into_iter().chain(rows));
        }
    }

    pub(crate) fn report(&mut self, report: &impl Report, format: Format) {
        if !format.json {
            return report.print(self);
        }
        self.json(report);
        self.verbatim("\n");
    }

    /// Prints `value` as a part of a line of JSON.
    pub(crate) fn json(&mut self, value: &impl Serialize) {
        match serde_json::to_string(value) {
            Ok(json) => self.verbatim(&printable(&json)),
            Err(error) => self.error = Some(error.into()),
        }
    }

    /// Prints `json` indented, a piece at a time.
    pub(crate) fn pretty(&mut self, json: Json<'_>) {
        json.write_pretty(|piece| {
            if !has_byte(piece, |byte| may_need_escape(byte) & (byte != b'\n')) {
                return self.verbatim(piece);
            }
            for (index, line) in piece.split('\n').enumerate() {
                self.verbatim(if index > 0 { "\n" } else { "" });
                self.verbatim(&printable(line));
            }
        });
        self.verbatim("\n");
    }

    /// Prints canonical JSON: byte for byte into a file or pipe, and with escapes on a terminal.
    pub(crate) fn canonical(&mut self, json: &str) {
        if io::stdout().is_terminal() { self.line(json) } else { self.verbatim(json) }
    }

    /// Only for text that no save has a part in, or that goes to no terminal.
    pub(crate) fn verbatim(&mut self, text: &str) {
        if self.error.is_none() {
            self.error = self.stdout.write_all(text.as_bytes()).err();
        }
    }

    pub(crate) fn finish(mut self) -> Result<(), Failure> {
        match self.error.or_else(|| self.stdout.flush().err()) {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Failure::new(Status::Unreadable, format!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        }
    }
}

/// JSON from a save as part of a report, with every number exactly as it is stored.
pub(crate) fn raw(json: &str) -> Option<Box<RawValue>> {
    RawValue::from_string(json.to_owned()).ok()
}

/// A size for people, such as `12.9 MB`.
pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// Prints a line on standard error.
pub(crate) fn complain(text: impl Display) {
    // There is nowhere left to report a failure to.
    writeln!(io::stderr(), "{}", printable(&text.to_string())).ok();
}

/// Escapes control codes, and the marks that reorder a line, as JSON does. A line of JSON therefore
/// keeps its meaning.
fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !has_byte(text, may_need_escape) || !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// Whether `byte` could start a character that [`printable`] escapes.
fn may_need_escape(byte: u8) -> bool {
    (byte < 0x20) | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xe2)
}

/// Without an early exit this compiles to vector code.
fn has_byte(text: &str, is_wanted: impl Fn(u8) -> bool) -> bool {
    text.bytes().fold(false, |found, byte| found | is_wanted(byte))
}
