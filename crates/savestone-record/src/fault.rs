//! The first thing found wrong with a state, and where it is.

use std::fmt::{self, Display};

use serde::de::{Expected, Unexpected};

use crate::context;
use crate::path::{Path, Segment, is_identifier};

/// The first thing found wrong with a state: its kind, the record that owns it, and its path.
///
/// A fault is built where it is found and gains its path on the way out, innermost part first.
/// Savestone's own faults hold no file path and none of the player's text, so they are safe to
/// put in a bug report. Keep the messages of your own faults that way too.
///
/// ```
/// use savestone_record::{Fault, FaultKind};
///
/// let fault = Fault::new(FaultKind::DanglingReference, "no storage 9")
///     .in_field("home")
///     .in_record("npc")
///     .in_id(41)
///     .in_field("npcs");
/// assert_eq!(fault.to_string(), "npcs[id=41].home: no storage 9 (in record `npc`)");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(Box<Inner>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Inner {
    kind: FaultKind,
    record: Option<&'static str>,
    path: Path,
    message: String,
}

/// What sort of thing is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// The text is not JSON.
    Syntax,
    /// A value does not fit its type, or a field is missing.
    Shape,
    /// A field that the type does not have, and that the next save would erase.
    UnknownField,
    /// An object or map has the same key twice.
    RepeatedKey,
    /// A value cannot be written so that it would come back the same.
    Unsupported,
    /// A named limit of size, count or depth is passed.
    Limit,
    /// A record was written by a later build.
    TooNew,
    /// A record is older than the oldest version that this build accepts.
    TooOld,
    /// A migration step failed.
    Step,
    /// The state belongs to another world or location.
    WrongScope,
    /// Two records share an id.
    DuplicateId,
    /// A next-id cursor is at or below an id that has been used.
    StaleCursor,
    /// A reference names a record that is not in the state.
    DanglingReference,
    /// A content id has no definition in this build.
    UnknownId,
    /// Something is dated after the state's own time.
    FutureTick,
    /// Any other rule of the game is broken.
    Invariant,
}

impl Fault {
    /// A fault at the root of the state.
    #[cold]
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self(Box::new(Inner { kind, record: None, path: Path::default(), message: message.into() }))
    }

    /// Places the fault inside the field `name`.
    #[must_use]
    pub fn in_field(self, name: &str) -> Self {
        self.within(Segment::Field(name.to_owned()))
    }

    /// Places the fault inside the list item at `index`.
    #[must_use]
    pub fn in_index(self, index: usize) -> Self {
        self.within(Segment::Index(index))
    }

    /// Places the fault inside the list item with this id.
    #[must_use]
    pub fn in_id(self, id: impl Display) -> Self {
        self.within(Segment::Id(id.to_string()))
    }

    /// Names the record that owns the fault, unless one nested more deeply already does.
    #[must_use]
    pub fn in_record(mut self, kind: &'static str) -> Self {
        self.0.record.get_or_insert(kind);
        self
    }

    /// What sort of thing is wrong.
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// The kind of the innermost record that holds the fault.
    pub fn record(&self) -> Option<&'static str> {
        self.0.record
    }

    /// Where the fault is, from the root of the state.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What is wrong, without the path or the record.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    #[cold]
    pub(crate) fn within(mut self, segment: Segment) -> Self {
        self.0.path.prepend(segment);
        self
    }

    pub(crate) fn reworded(mut self, kind: FaultKind, message: String) -> Self {
        (self.0.kind, self.0.message) = (kind, message);
        self
    }

    pub(crate) fn unknown_field() -> Self {
        Self::new(FaultKind::UnknownField, "unknown field, which the next save would erase")
    }

    pub(crate) fn repeated_key() -> Self {
        Self::new(FaultKind::RepeatedKey, "the key appears twice")
    }

    #[cold]
    pub(crate) fn too_deep() -> Self {
        Self::new(FaultKind::Limit, "nested more deeply than the `max_depth` limit")
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        context::note_text_of(self.kind());
        if !self.path().is_root() {
            write!(f, "{}: ", self.path())?;
        }
        f.write_str(self.message())?;
        self.record().map_or(Ok(()), |kind| write!(f, " (in record `{kind}`)"))
    }
}

impl std::error::Error for Fault {}

impl serde::ser::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(FaultKind::Unsupported, message.to_string())
    }
}

/// These replace serde's own messages, which quote the value that they met. That value may be the
/// player's text.
impl serde::de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        let message = message.to_string();
        Self::new(context::take_kind_of_text().unwrap_or(FaultKind::Shape), message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Str(_) | Unexpected::Char(_) => Unexpected::Other("a string"),
            Unexpected::Seq => Unexpected::Other("a list"),
            Unexpected::Map => Unexpected::Other("an object"),
            Unexpected::Unit => Unexpected::Other("null"),
            other => other,
        };
        Self::custom(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        let name = if is_identifier(variant) { format!(" `{variant}`") } else { String::new() };
        Self::custom(format_args!("unknown variant{name}, expected one of {}", expected.join(", ")))
    }

    fn unknown_field(field: &str, _: &'static [&'static str]) -> Self {
        Self::unknown_field().in_field(field)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom("missing field").in_field(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::repeated_key().in_field(field)
    }
}
