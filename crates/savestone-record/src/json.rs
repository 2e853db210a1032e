//! A view of checked JSON text, for tools that have no Rust type at hand.

mod walk;

use std::borrow::Cow;

use crate::cursor::{Cursor, Place};
use crate::{Codec, Fault, forms, pretty};

/// JSON text that is known to be valid. Its parts are views too: nothing is copied, and no tree is
/// built. Keys appear as they are stored, so `$` forms show as the objects that they are.
///
/// ```
/// use savestone_record::Json;
///
/// let hero = Json::parse(r#"{"name":"Zoë","pets":[{"id":1}]}"#)?;
/// assert_eq!(hero.get("name").and_then(Json::as_str).unwrap(), "Zoë");
/// assert_eq!(hero.get("pets").and_then(Json::items).unwrap()[0].text(), r#"{"id":1}"#);
/// # Ok::<(), savestone_record::Fault>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// Checks `text`.
    ///
    /// # Errors
    /// As [`canonicalise`](crate::canonicalise()).
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        Self::parse_to_depth(text, Codec::DEFAULT_MAX_DEPTH)
    }

    /// As [`parse`](Self::parse), with another limit on nesting: see [`Codec::with_max_depth`].
    ///
    /// # Errors
    /// As [`parse`](Self::parse).
    #[doc(hidden)]
    pub fn parse_to_depth(text: &'a str, max_depth: u32) -> Result<Self, Fault> {
        Self::walk(text, max_depth, &mut (), (), |(), (), _, _| (), |(), (), _| ())
    }

    pub(crate) fn checked(text: &'a str) -> Self {
        Self(text)
    }

    /// The value's text.
    pub fn text(self) -> &'a str {
        self.0
    }

    /// An object's keys and values, in the order of the text.
    pub fn members(self) -> Option<Vec<(Cow<'a, str>, Self)>> {
        let mut members = Vec::new();
        let mut object = self.starting_with('{')?;
        let read = object.each_member(|key, cursor| {
            members.push((key, Self(cursor.skip()?)));
            Ok(())
        });
        read.ok().map(|()| members)
    }

    /// A list's items.
    pub fn items(self) -> Option<Vec<Self>> {
        self.each_item().map(Iterator::collect)
    }

    /// A list's items, each found only when it is asked for.
    pub(crate) fn each_item(self) -> Option<impl Iterator<Item = Self> + Clone> {
        let (mut cursor, mut place) = (self.starting_with('[')?, Place::First);
        cursor.eat(b'[');
        Some(std::iter::from_fn(move || {
            cursor.has_next(&mut place, b']').ok()?.then(|| cursor.skip().ok().map(Self))?
        }))
    }

    /// The value of an object's member.
    pub fn get(self, key: &str) -> Option<Self> {
        Cursor::new(self.0).member(key).ok()?.map(Self)
    }

    /// A string's content.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.starting_with('"')?.string().ok()
    }

    /// The same JSON for people to read: indented, with short values kept on one line. A long list
    /// of numbers has sixteen integers or eight floats to a line, so changing one changes one line.
    pub fn pretty(self) -> String {
        let mut text = String::new();
        self.write_pretty(|piece| text.push_str(piece));
        text
    }

    /// Hands [`pretty`](Self::pretty)'s text to `sink` in pieces, and never holds all of it.
    #[doc(hidden)]
    pub fn write_pretty(self, mut sink: impl FnMut(&str)) {
        pretty::write(self, &mut sink);
    }

    /// The keys and values of a `$map` form.
    pub(crate) fn pairs(self) -> Option<Vec<(Self, Self)>> {
        let mut cursor = Cursor::new(self.0);
        (cursor.form() == Some(forms::MAP)).then_some(())?;
        let mut pairs = Vec::new();
        let read = cursor.each_pair(|key, value| {
            pairs.push((Self(key), Self(value)));
            Ok(())
        });
        read.ok().map(|()| pairs)
    }

    /// Whether this is an object that does not stand for a map of pairs, a float or the like.
    pub(crate) fn is_plain_object(self) -> bool {
        self.starting_with('{').is_some_and(|cursor| !cursor.form().is_some_and(forms::is_form))
    }

    /// Whether this is a list or an object.
    pub(crate) fn has_parts(self) -> bool {
        self.0.starts_with(['[', '{'])
    }

    fn starting_with(self, first: char) -> Option<Cursor<'a>> {
        self.0.starts_with(first).then(|| Cursor::new(self.0))
    }
}
