//! An object while it is being read, as a struct or as a map.
//!
//! The generic code here is compiled once for each field of each of a game's types, so as much work
//! as possible is done in functions that are not generic.

use std::any::TypeId;

use serde::de::{DeserializeSeed, Expected, MapAccess, Visitor};

use super::{Decoder, FieldId, NextObject, newer_tag};
use crate::body::{Body, Member};
use crate::cursor::{Cursor, Place};
use crate::path::Segment;
use crate::{Fault, FaultKind, assumptions, forms};

/// What the keys of an object are to its reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keys {
    /// A struct's name, and the fields that it reads.
    Fields(&'static str, &'static [&'static str]),
    /// The fields of an adjacently tagged variant, which does not list them.
    Variant,
    Entries,
    /// The reader has no type yet, so a version tag has to reach it too.
    Buffered,
}

impl<'a> Decoder<'a> {
    #[inline(never)]
    pub(super) fn fields<V: Visitor<'a>>(
        &mut self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        // Some types write a tuple and read it back through a derived struct.
        if self.next_object == NextObject::AtCursor && self.cursor.peek() == b'[' {
            return self.list(visitor);
        }
        self.object(Keys::Fields(name, fields), visitor)
    }

    #[inline]
    pub(super) fn map<V: Visitor<'a>>(
        &mut self,
        keys: Keys,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.buffering_visitors.note(std::any::type_name::<V>());
        if self.next_object == NextObject::AtCursor && self.cursor.form() == Some(forms::MAP) {
            return self.pairs(visitor);
        }
        self.object(keys, visitor)
    }

    #[inline]
    fn object<V: Visitor<'a>>(&mut self, keys: Keys, visitor: V) -> Result<V::Value, Fault> {
        let mut members = Members::new(self, keys, typeid::of::<V>);
        members.open(&visitor)?;
        match visitor.visit_map(&mut members) {
            Ok(value) => members.close().map(|()| value),
            Err(fault) => Err(members.fail(fault)),
        }
    }
}

struct Members<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    keys: Keys,
    visitor_type: fn() -> TypeId,
    source: NextObject,
    /// The members as separate pieces of text, for an object that is not read at the cursor.
    excerpts: Vec<Member<'a>>,
    /// Where the object starts, or where to go on after the excerpts.
    start: Cursor<'a>,
    place: Place,
    /// The latest key.
    key: &'a str,
    count: usize,
    /// Whether the keys have ascended so far. While they do, none can be a repeat.
    ascending: bool,
    tagged: bool,
    /// Where this object's keys start among the decoder's `float_keys`.
    first_float: usize,
}

impl<'d, 'a> Members<'d, 'a> {
    #[inline]
    fn new(decoder: &'d mut Decoder<'a>, keys: Keys, visitor_type: fn() -> TypeId) -> Self {
        let source = std::mem::take(&mut decoder.next_object);
        Self {
            start: decoder.cursor,
            first_float: decoder.float_keys.len(),
            decoder,
            keys,
            visitor_type,
            source,
            excerpts: Vec::new(),
            place: if source == NextObject::AfterTag { Place::Later } else { Place::First },
            key: "",
            count: 0,
            ascending: true,
            tagged: source != NextObject::AtCursor,
        }
    }

    fn open(&mut self, expected: &dyn Expected) -> Result<(), Fault> {
        let decoder = &mut *self.decoder;
        match self.source {
            NextObject::AfterTag => {}
            NextObject::Stepped => self.excerpts = std::mem::take(&mut decoder.stepped),
            // serde's buffering can turn a struct into pairs.
            NextObject::AtCursor if decoder.cursor.form() == Some(forms::MAP) => {
                let mut pairs = Body::of(decoder.cursor.skip()?, decoder.arena, decoder.depth_left);
                self.excerpts = std::mem::take(pairs.members()?);
                (self.source, self.start) = (NextObject::Stepped, decoder.cursor);
            }
            NextObject::AtCursor if decoder.cursor.eat(b'{') => {}
            NextObject::AtCursor => return Err(decoder.mismatch(expected)),
        }
        decoder.depth_left = decoder.depth_left.checked_sub(1).ok_or_else(Fault::too_deep)?;
        Ok(())
    }

    /// Checks that every member has been read, and that no key is repeated. A struct's visitor
    /// finds repeated fields by itself.
    fn close(&mut self) -> Result<(), Fault> {
        self.decoder.depth_left += 1;
        match self.source {
            NextObject::Stepped => self.decoder.cursor = self.start,
            _ if !self.decoder.cursor.eat(b'}') => return Err(self.decoder.unread(b'}')),
            _ if self.ascending => {}
            NextObject::AtCursor => find_repeat(self.start, Place::First)?,
            NextObject::AfterTag => find_repeat(self.start, Place::Later)?,
        }
        if self.decoder.float_keys.len() > self.first_float {
            return self.close_float_keys();
        }
        Ok(())
    }

    #[cold]
    fn close_float_keys(&mut self) -> Result<(), Fault> {
        let keys = self.decoder.float_keys.split_off(self.first_float);
        let repeat = forms::first_repeat(keys.iter());
        repeat.map_or(Ok(()), |at| Err(Fault::repeated_key().within(Segment::Entry(at))))
    }

    /// Makes an adjacently tagged enum's tag the first member. serde buffers content that comes
    /// before its tag, which loses 128-bit integers and hides unknown fields.
    #[inline(never)]
    fn put_tag_first(&mut self) -> Result<(), Fault> {
        let Keys::Fields(_, &[tag, _]) = self.keys else { return Ok(()) };
        if self.source != NextObject::Stepped {
            let mut ahead = self.decoder.cursor;
            if ahead.plain_string() == Some(tag) {
                return Ok(());
            }
            while let Some(name) = self.next_name()? {
                self.excerpts.push(Member { name, json: self.decoder.cursor.skip()? });
            }
            self.decoder.cursor.expect(b'}')?;
            (self.source, self.start) = (NextObject::Stepped, self.decoder.cursor);
        }
        self.excerpts.sort_by_key(|member| member.name != tag);
        Ok(())
    }

    #[cold]
    fn fail(&mut self, fault: Fault) -> Fault {
        self.decoder.depth_left += 1;
        // The object may come from a later build, and a tool may have moved its version tag behind
        // its fields. Then "too new" is the fault to report.
        let may_have_late_tag = self.source == NextObject::AtCursor && self.keys != Keys::Buffered;
        may_have_late_tag.then(|| newer_tag(self.start)).flatten().unwrap_or(fault)
    }

    /// Moves to the next value and sets `self.key`. Returns false at the end.
    fn advance(&mut self) -> Result<bool, Fault> {
        if matches!(self.keys, Keys::Fields(..)) && self.source != NextObject::Stepped {
            if let Some(key) = self.decoder.cursor.plain_key(&mut self.place) {
                (self.key, self.count) = (key, self.count + 1);
                return Ok(true);
            } else if self.decoder.cursor.rest().starts_with(b"}") {
                return Ok(false);
            }
        }
        self.advance_slowly()
    }

    #[inline(never)]
    fn advance_slowly(&mut self) -> Result<bool, Fault> {
        let Some(key) = self.next_name()? else { return Ok(false) };
        let previous = std::mem::replace(&mut self.key, key);
        self.count += 1;
        if !matches!(self.keys, Keys::Fields(..)) {
            self.ascending &=
                self.count == 1 || previous < key || previous == forms::BUFFERED_VERSION;
        }
        Ok(true)
    }

    #[inline(always)]
    fn next_name(&mut self) -> Result<Option<&'a str>, Fault> {
        if self.source == NextObject::Stepped {
            let Some(member) = self.excerpts.get(self.count) else { return Ok(None) };
            self.decoder.cursor = Cursor::new(member.json);
            return Ok(Some(member.name));
        }
        if !self.decoder.cursor.has_next(&mut self.place, b'}')? {
            return Ok(None);
        }
        let name = self.decoder.name()?;
        self.decoder.cursor.expect(b':')?;
        if name.starts_with('$') { self.dollar_name(name) } else { Ok(Some(name)) }
    }

    #[cold]
    fn dollar_name(&mut self, name: &'a str) -> Result<Option<&'a str>, Fault> {
        match name {
            forms::VERSION if self.tagged => Err(Fault::repeated_key().in_field(name)),
            forms::VERSION => {
                self.tagged = true;
                if self.keys == Keys::Buffered {
                    return Ok(Some(forms::BUFFERED_VERSION));
                }
                match forms::parse_version(self.decoder.cursor.skip()?)? {
                    1 => self.next_name(),
                    version => Err(forms::unexpected_tag(version)),
                }
            }
            forms::BODY if self.tagged && self.keys == Keys::Buffered => {
                Ok(Some(forms::BUFFERED_BODY))
            }
            _ if forms::is_form(name) => {
                Err(Fault::new(FaultKind::Shape, format!("expected an object, found `{name}`")))
            }
            _ => Ok(Some(forms::unescape_key(name))),
        }
    }

    /// Adds the key to a fault's path, except in a struct, whose fault for an unknown field already
    /// names that field.
    #[cold]
    fn place_key(&self, fault: Fault) -> Fault {
        if let Keys::Fields(..) | Keys::Variant = self.keys { fault } else { self.place(fault) }
    }

    #[cold]
    fn place(&self, fault: Fault) -> Fault {
        match self.keys {
            Keys::Fields(..) | Keys::Variant => fault.in_field(self.key),
            Keys::Entries | Keys::Buffered => {
                fault.within(Segment::entry(self.key, self.count - 1))
            }
        }
    }

    #[cold]
    fn check_skipped(&mut self) -> Result<(), Fault> {
        let value = self.decoder.skipped.take().unwrap_or_default();
        let (name, fields) = match self.keys {
            Keys::Fields(name, fields) if !fields.contains(&self.key) => (name, fields),
            Keys::Variant => ("", &[][..]),
            _ => return Ok(()),
        };
        let field = FieldId { visitor: (self.visitor_type)(), name, fields, key: self.key.into() };
        if self.decoder.is_write_only(field, value) {
            Ok(())
        } else {
            Err(self.place(Fault::unknown_field()))
        }
    }
}

/// Reads the keys of an object a second time. `cursor` is at its brace, or after its tag.
#[inline(never)]
fn find_repeat(mut cursor: Cursor<'_>, mut place: Place) -> Result<(), Fault> {
    let mut keys = Vec::new();
    if place == Place::First {
        cursor.expect(b'{')?;
    }
    while cursor.has_next(&mut place, b'}')? {
        keys.push(cursor.string()?);
        cursor.expect(b':')?;
        cursor.skip()?;
    }
    let users = keys.iter().filter(|key| *key != forms::VERSION);
    match forms::first_repeat(users.clone().map(|key| forms::unescape_key(key))) {
        Some(at) => {
            let key = users.clone().nth(at).map_or("", |key| key);
            Err(Fault::repeated_key().within(Segment::entry(key, at)))
        }
        None => Ok(()),
    }
}

impl<'a> MapAccess<'a> for &mut Members<'_, 'a> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if assumptions::reads_tag_or_content::<S>() && self.count == 0 {
            self.put_tag_first()?;
        }
        if !self.advance()? {
            return Ok(None);
        }
        match seed.deserialize(self.decoder.key(self.key)) {
            Ok(key) => Ok(Some(key)),
            Err(fault) => Err(self.place_key(fault)),
        }
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        match seed.deserialize(&mut *self.decoder) {
            Ok(value) if self.decoder.skipped.is_none() => Ok(value),
            Ok(value) => self.check_skipped().map(|()| value),
            Err(fault) => Err(self.place(fault)),
        }
    }
}
