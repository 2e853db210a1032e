//! An object's key, read as whatever type the map's keys have.

use std::str::FromStr;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{Deserializer, Error, Expected, Unexpected, Visitor};

use super::Decoder;
use crate::Fault;
use crate::body::Body;
use crate::cursor::{Cursor, parse_float};
use crate::hook::{self, Descriptor, Records};

/// The key of an object's member. Savestone writes only string keys in objects, but plain JSON
/// saves also hold numbers and booleans there, as in `"7"`.
pub(super) struct Key<'d, 'a> {
    text: &'a str,
    decoder: &'d mut Decoder<'a>,
}

impl<'a> Decoder<'a> {
    #[inline(always)]
    pub(super) fn key(&mut self, text: &'a str) -> Key<'_, 'a> {
        Key { text, decoder: self }
    }
}

impl<'a> Key<'_, 'a> {
    fn is_number(&self) -> bool {
        Cursor::new(self.text).number().is_ok_and(|(_, number)| number == self.text)
    }

    /// Reads a key that is a float. One float can be spelled in many ways, so its value is noted,
    /// and the object looks for repeated keys among those values.
    fn float<F: FromStr + Into<f64> + Copy>(self, expected: &dyn Expected) -> Result<F, Fault> {
        if self.decoder.is_exact() || !self.is_number() {
            return Err(Fault::invalid_type(Unexpected::Str(self.text), expected));
        }
        let key: F = parse_float(self.text)?;
        // Adding zero turns `-0.0` into `0.0`, so that the two count as one key.
        self.decoder.float_keys.push((key.into() + 0.0).to_bits());
        Ok(key)
    }

    /// A record that is a string key has no tag, so it is at version 1.
    fn record<V: Visitor<'a>>(self, record: &Descriptor, visitor: V) -> Result<V::Value, Fault> {
        if record.version == 1 {
            return visitor.visit_newtype_struct(self);
        }
        let Decoder { arena, depth_left, .. } = *self.decoder;
        let step_up = |json| {
            let mut cursor = Cursor::new(json);
            Body::read_record(&mut cursor, arena, depth_left, record, record.version)
        };
        let quoted = step_up(arena.alloc_str(&crate::encode(self.text)?));
        let json = match quoted {
            Err(_) if self.is_number() => step_up(self.text)?.json(),
            body => body?.json(),
        };
        let mut decoder = Decoder::new(json, arena, depth_left, Records::Allowed);
        if json.starts_with('"') {
            visitor.visit_newtype_struct(Self { text: decoder.name()?, ..self })
        } else {
            visitor.visit_newtype_struct(&mut decoder)
        }
    }
}

macro_rules! parsed {
    ($($method:ident => $visit:ident: $type:ty),*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            // An integer key must have its plain spelling, or `"07"` would silently replace `"7"`.
            match self.text.parse::<$type>().ok().filter(|key| key.to_string() == self.text) {
                Some(key) if !self.decoder.is_exact() => visitor.$visit(key),
                _ => Err(Fault::invalid_type(Unexpected::Str(self.text), &visitor)),
            }
        }
    )*};
}

impl<'a> Deserializer<'a> for Key<'_, 'a> {
    type Error = Fault;

    #[inline]
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_borrowed_str(self.text)
    }

    parsed!(deserialize_i8 => visit_i8: i8, deserialize_u8 => visit_u8: u8);
    parsed!(deserialize_i16 => visit_i16: i16, deserialize_u16 => visit_u16: u16);
    parsed!(deserialize_i32 => visit_i32: i32, deserialize_u32 => visit_u32: u32);
    parsed!(deserialize_i64 => visit_i64: i64, deserialize_u64 => visit_u64: u64);
    parsed!(deserialize_i128 => visit_i128: i128, deserialize_u128 => visit_u128: u128);
    parsed!(deserialize_bool => visit_bool: bool);

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        let key = self.float(&visitor)?;
        visitor.visit_f32(key)
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        let key = self.float(&visitor)?;
        visitor.visit_f64(key)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if name == hook::RECORD
            && let Some(record) = hook::take()
        {
            return self.record(record, visitor).map_err(|fault| fault.in_record(record.kind));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.text))
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}
