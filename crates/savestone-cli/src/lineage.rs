//! Where a save or a generation comes from, as the commands show it.

use std::fmt::{self, Display};
use std::str::FromStr;

use jiff::Timestamp;
use savestone_slots::{Lineage, Writer};
use serde::{Serialize, Serializer};

/// The name under which [`Writer::FORMAT_1`] is printed and accepted.
const FORMAT_1: &str = "format-1";

#[derive(Serialize)]
pub(crate) struct LineageView {
    pub(crate) playthrough: String,
    pub(crate) writer: WriterName,
    stamp: u64,
    depth: u64,
    /// A save in format 1 has no time.
    saved_at: Option<SavedAt>,
    follows: Vec<String>,
    loaded_from: Option<String>,
}

/// A writer as the user sees and types it: eight hex digits, or `format-1`.
#[derive(Clone, Copy)]
pub(crate) struct WriterName(pub(crate) Writer);

/// A time in UTC. It is RFC 3339 in both outputs, and people get only whole seconds.
struct SavedAt(Timestamp);

impl LineageView {
    /// The time for a table's cell.
    pub(crate) fn saved_at_cell(&self) -> String {
        self.saved_at.as_ref().map_or("-".into(), ToString::to_string)
    }

    pub(crate) fn facts(&self) -> [(&'static str, Option<String>); 7] {
        [
            ("playthrough", Some(self.playthrough.clone())),
            ("writer", Some(self.writer.to_string())),
            ("stamp", Some(self.stamp.to_string())),
            ("depth", Some(self.depth.to_string())),
            ("saved at", self.saved_at.as_ref().map(ToString::to_string)),
            ("follows", Some(self.follows.join(", "))),
            ("loaded from", self.loaded_from.clone()),
        ]
    }
}

impl From<&Lineage> for LineageView {
    fn from(lineage: &Lineage) -> Self {
        Self {
            playthrough: lineage.playthrough.to_string(),
            writer: WriterName(lineage.id.writer),
            stamp: lineage.id.stamp,
            depth: lineage.depth,
            // A time beyond the year 9999 has no date, and is shown as unknown.
            saved_at: lineage.saved_at().and_then(|time| time.try_into().ok()).map(SavedAt),
            follows: lineage.ancestors().iter().map(ToString::to_string).collect(),
            loaded_from: lineage.loaded_from.map(|id| id.to_string()),
        }
    }
}

impl Display for WriterName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == Writer::FORMAT_1 { f.write_str(FORMAT_1) } else { self.0.fmt(f) }
    }
}

impl FromStr for WriterName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let writer = if text == FORMAT_1 { Ok(Writer::FORMAT_1) } else { text.parse() };
        writer.map(Self).map_err(
            |_| "expected eight hex digits or `format-1`, as `savestone world log` shows them",
        )
    }
}

impl Serialize for WriterName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Display for SavedAt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0}", self.0)
    }
}

impl Serialize for SavedAt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.6}", self.0))
    }
}
