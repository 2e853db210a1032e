//! Everything that the command prints passes through here, so that no save can drive a terminal.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};

use serde::Serialize;
use serde_json::value::RawValue;
use unicode_width::UnicodeWidthStr;

use crate::failure::{Failure, Status};

/// Standard output.
///
/// When the reader goes away, the rest is dropped and the command carries on: work is never left
/// half done, and the exit status still tells what was found.
pub(crate) struct Output {
    stdout: BufWriter<StdoutLock<'static>>,
    error: Option<io::Error>,
}

/// The `--json` flag.
#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Format {
    /// Print JSON, for a script
    #[arg(long)]
    json: bool,
}

/// A command's findings, for people or for scripts.
pub(crate) trait Report: Serialize {
    fn print(&self, out: &mut Output);
}

impl Output {
    pub(crate) fn new() -> Self {
        Self { stdout: BufWriter::new(io::stdout().lock()), error: None }
    }

    pub(crate) fn line(&mut self, text: impl Display) {
        self.verbatim(&printable(&text.to_string()));
        self.verbatim("\n");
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
        match serde_json::to_string(report) {
            Ok(json) => self.line(json),
            Err(error) => self.error = Some(error.into()),
        }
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
    if !text.contains(is_unsafe) {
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
