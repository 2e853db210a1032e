//! A place in a state, such as `npcs[id=41].home`.

use std::collections::VecDeque;
use std::fmt::{self, Display};

/// How much of a key or id a path shows.
const MAX_SHOWN_CHARS: usize = 64;

/// A place in a state. It prints as `npcs[id=41].home`, with control codes escaped.
///
/// | part | means |
/// | --- | --- |
/// | `.home`, `["odd name"]` | a field |
/// | `[3]` | the list item at that index |
/// | `[id=41]` | the list item with that `id` field |
/// | `[key=7]` | the map entry with that key |
/// | `[#3]` | the map entry at that position, where the key could be the player's text |
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(VecDeque<Segment>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Segment {
    Field(String),
    Index(usize),
    Id(String),
    Key(String),
    Entry(usize),
}

impl Path {
    /// Whether this is the state as a whole.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn prepend(&mut self, segment: Segment) {
        self.0.push_front(segment);
    }

    pub(crate) fn join(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }
}

impl Segment {
    /// Names a map entry by its key's JSON if that is an integer, and by position otherwise.
    pub(crate) fn entry(key: &str, position: usize) -> Self {
        match key.parse::<i128>() {
            Ok(_) => Self::Key(key.to_owned()),
            Err(_) => Self::Entry(position),
        }
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() {
            return f.write_str("(root)");
        }
        self.0.iter().enumerate().try_for_each(|(position, segment)| match segment {
            Segment::Field(name) if !is_identifier(name) => write!(f, "[\"{}\"]", Shown(name)),
            Segment::Field(name) if position == 0 => f.write_str(name),
            Segment::Field(name) => write!(f, ".{name}"),
            Segment::Index(index) => write!(f, "[{index}]"),
            Segment::Id(id) => write!(f, "[id={}]", Shown(id)),
            Segment::Key(key) => write!(f, "[key={}]", Shown(key)),
            Segment::Entry(position) => write!(f, "[#{position}]"),
        })
    }
}

/// Text from a save, shortened and with control codes escaped.
pub(crate) struct Shown<'a>(pub(crate) &'a str);

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chars = self.0.chars();
        chars.by_ref().take(MAX_SHOWN_CHARS).try_for_each(|c| match c {
            '"' | '\'' | '\\' => write!(f, "{c}"),
            _ => write!(f, "{}", c.escape_debug()),
        })?;
        chars.next().map_or(Ok(()), |_| f.write_str("…"))
    }
}

pub(crate) fn is_identifier(text: &str) -> bool {
    (1..=MAX_SHOWN_CHARS).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$-".contains(&byte))
}
