//! Lists and `$map` forms while they are being read.
//!
//! Each adds its part of the path to a fault as the fault is returned, so a save with no fault
//! spends no time on paths.

use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::Decoder;
use crate::cursor::Place;
use crate::path::Segment;
use crate::{Fault, FaultKind, forms};

impl<'a> Decoder<'a> {
    #[inline(never)]
    pub(super) fn list<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        self.cursor.expect(b'[')?;
        let value = self.nested(|decoder| {
            visitor.visit_seq(Items { decoder, place: Place::First, index: 0 })
        })?;
        if self.cursor.eat(b']') { Ok(value) } else { Err(self.unread(b']')) }
    }

    /// Reads a `$map` form.
    #[inline(never)]
    pub(super) fn pairs<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        self.in_form(|decoder| {
            decoder.cursor.expect(b'[')?;
            let value = decoder.nested(|decoder| {
                let mut pairs = Pairs { decoder, place: Place::First, keys: Vec::new() };
                let value = visitor.visit_map(&mut pairs)?;
                // Keys are compared by length first, which puts natural numbers in order of value.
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
        let value = self.decoder.nested(|decoder| seed.deserialize(decoder)).map_err(|fault| {
            let key = self.keys.last().copied().unwrap_or_default();
            fault.within(Segment::entry(key, self.keys.len().saturating_sub(1)))
        })?;
        self.decoder.cursor.expect(b']').map(|()| value)
    }
}
