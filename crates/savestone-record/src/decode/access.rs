//! Lists, structs and maps while they are being read.
//!
//! Each adds its part of the path to a fault on the way out, so a good save pays nothing for paths.

use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{Decoder, NextObject, newer_tag};
use crate::body::Member;
use crate::cursor::{Cursor, Place};
use crate::path::Segment;
use crate::{Fault, FaultKind, forms};

/// What the keys of an object are to its reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keys {
    Fields(&'static [&'static str]),
    Entries,
    /// The reader has no type yet, so a version tag has to reach it too.
    Buffered,
}

impl<'a> Decoder<'a> {
    #[inline]
    pub(super) fn list<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        self.cursor.expect(b'[')?;
        let value = self.nested(|decoder| {
            visitor.visit_seq(Items { decoder, place: Place::First, index: 0 })
        })?;
        if self.cursor.eat(b']') { Ok(value) } else { Err(self.unread(b']')) }
    }

    #[inline]
    pub(super) fn fields<V: Visitor<'a>>(
        &mut self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.object(Keys::Fields(fields), visitor)
    }

    #[inline(always)]
    pub(super) fn object<V: Visitor<'a>>(
        &mut self,
        keys: Keys,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let start = self.cursor;
        let (source, place) = match std::mem::take(&mut self.next_object) {
            NextObject::AfterTag => (Source::Object, Place::Later),
            NextObject::Stepped => (Source::Stepped, Place::First),
            NextObject::AtCursor if self.cursor.form() == Some(forms::MAP) => {
                return self.pairs(visitor);
            }
            NextObject::AtCursor if self.cursor.eat(b'{') => (Source::Object, Place::First),
            // Some types write a tuple and read it back through a derived struct.
            NextObject::AtCursor
                if matches!(keys, Keys::Fields(_)) && self.cursor.peek() == b'[' =>
            {
                return self.list(visitor);
            }
            NextObject::AtCursor => return Err(self.mismatch(&visitor)),
        };
        let is_untagged = source == Source::Object && place == Place::First;
        let stepped = match source {
            Source::Stepped => std::mem::take(&mut self.stepped),
            Source::Object => Vec::new(),
        };
        let value = self.nested(|decoder| {
            let mut members = Members {
                decoder,
                source,
                stepped: &stepped,
                keys,
                place,
                key: "",
                count: 0,
                ascending: true,
                tagged: !is_untagged,
            };
            let value = visitor.visit_map(&mut members)?;
            members.finish(start, place).map(|()| value)
        });
        match value {
            // A later build's fields may come before its tag, if a tool has reordered them.
            Err(fault) if is_untagged && keys != Keys::Buffered => {
                Err(newer_tag(start).unwrap_or(fault))
            }
            value => value,
        }
    }

    /// Reads a `$map` form.
    #[inline(never)]
    fn pairs<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        self.in_form(|decoder| {
            decoder.cursor.expect(b'[')?;
            let value = decoder.nested(|decoder| {
                let mut pairs = Pairs { decoder, place: Place::First, keys: Vec::new() };
                let value = visitor.visit_map(&mut pairs)?;
                // By length first, which is the order of natural numbers.
                match forms::first_repeat(pairs.keys.iter().map(|key| (key.len(), *key))) {
                    Some(at) => {
                        Err(Fault::repeated_key().within(Segment::entry(pairs.keys[at], at)))
                    }
                    None => Ok(value),
                }
            })?;
            if decoder.cursor.eat(b']') { Ok(value) } else { Err(decoder.unread(b']')) }
        })
    }

    /// The fault for a container that goes on after its type has read all that it holds.
    #[cold]
    pub(super) fn unread(&mut self, closing: u8) -> Fault {
        let more = self.cursor.has_next(&mut Place::Later, closing);
        more.err().unwrap_or_else(|| Fault::new(FaultKind::Shape, "more items than the type holds"))
    }
}

struct Items<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    place: Place,
    index: usize,
}

impl<'a> SeqAccess<'a> for Items<'_, 'a> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if !self.decoder.cursor.has_next(&mut self.place, b']')? {
            return Ok(None);
        }
        let start = self.decoder.cursor;
        self.index += 1;
        match seed.deserialize(&mut *self.decoder) {
            Ok(item) => Ok(Some(item)),
            Err(fault) => Err(fault.within(start.item_segment(self.index - 1))),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Object,
    Stepped,
}

struct Members<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    source: Source,
    stepped: &'d [Member<'a>],
    keys: Keys,
    place: Place,
    /// The latest key.
    key: &'a str,
    count: usize,
    /// While a map's keys ascend, none can be a repeat.
    ascending: bool,
    tagged: bool,
}

impl<'a> Members<'_, 'a> {
    #[inline(always)]
    fn next_name(&mut self) -> Result<Option<&'a str>, Fault> {
        if self.source == Source::Stepped {
            return Ok(self.stepped.get(self.count).map(|member| member.name));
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

    /// Checks that all was read and nothing twice. A struct finds its own repeats.
    #[inline(always)]
    fn finish(&mut self, start: Cursor<'a>, place: Place) -> Result<(), Fault> {
        if self.source == Source::Stepped {
            return Ok(());
        }
        if !self.decoder.cursor.eat(b'}') {
            return Err(self.decoder.unread(b'}'));
        }
        if self.ascending { Ok(()) } else { find_repeat(start, place) }
    }

    #[cold]
    fn place(&self, fault: Fault) -> Fault {
        match self.keys {
            Keys::Fields(_) => fault.in_field(self.key),
            Keys::Entries | Keys::Buffered => {
                fault.within(Segment::entry(self.key, self.count - 1))
            }
        }
    }

    #[cold]
    fn check_skipped(&mut self) -> Result<(), Fault> {
        self.decoder.skipped = false;
        match self.keys {
            Keys::Fields(fields) if !fields.contains(&self.key) => Err(Fault::unknown_field()),
            _ => Ok(()),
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

impl<'a> MapAccess<'a> for Members<'_, 'a> {
    type Error = Fault;

    #[inline(always)]
    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some(key) = self.next_name()? else { return Ok(None) };
        let previous = std::mem::replace(&mut self.key, key);
        self.count += 1;
        if let Keys::Fields(_) = self.keys {
            return seed.deserialize(self.decoder.key(key)).map(Some);
        }
        self.ascending &= self.count == 1 || previous < key || previous == forms::BUFFERED_VERSION;
        seed.deserialize(self.decoder.key(key)).map(Some).map_err(|fault| self.place(fault))
    }

    #[inline(always)]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        // The cursor is not in use while a stepped record is read, and is put back after it.
        if let Some(member) = self.stepped.get(self.count.wrapping_sub(1)) {
            self.decoder.cursor = Cursor::new(member.json);
        }
        match seed.deserialize(&mut *self.decoder) {
            Ok(value) if !self.decoder.skipped => Ok(value),
            Ok(value) => self.check_skipped().map(|()| value).map_err(|fault| self.place(fault)),
            Err(fault) => Err(self.place(fault)),
        }
    }
}

struct Pairs<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    place: Place,
    keys: Vec<&'a str>,
}

impl<'a> MapAccess<'a> for Pairs<'_, 'a> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if !self.decoder.cursor.has_next(&mut self.place, b']')? {
            return Ok(None);
        }
        self.decoder.cursor.expect(b'[')?;
        self.decoder.cursor.peek();
        let start = self.decoder.cursor;
        let key = self.decoder.nested(|decoder| seed.deserialize(decoder));
        let key = key.map_err(|fault| fault.within(Segment::Entry(self.keys.len())))?;
        self.keys.push(self.decoder.cursor.since(start));
        Ok(Some(key))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.decoder.cursor.expect(b',')?;
        let value = match self.decoder.nested(|decoder| seed.deserialize(decoder)) {
            // A struct that is read from pairs skips only a field that it does not know.
            Ok(_) if std::mem::take(&mut self.decoder.skipped) => Err(Fault::unknown_field()),
            value => value,
        };
        let value = value.map_err(|fault| {
            let key = self.keys.last().copied().unwrap_or_default();
            fault.within(Segment::entry(key, self.keys.len().saturating_sub(1)))
        })?;
        self.decoder.cursor.expect(b']').map(|()| value)
    }
}
