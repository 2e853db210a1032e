//! The deserializer that turns a tree back into a state.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::{Error, Node};

impl<'de> Deserializer<'de> for &'de Node {
    type Error = Error;

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Node::Null => visitor.visit_unit(),
            Node::Some(content) => visitor.visit_some(&**content),
            Node::Bool(value) => visitor.visit_bool(*value),
            // Most visitors, and serde's buffer, take no integer of 128 bits.
            Node::Unsigned(number) => match u64::try_from(*number) {
                Ok(number) => visitor.visit_u64(number),
                Err(_) => visitor.visit_u128(*number),
            },
            Node::Signed(number) | Node::NumberId(number) => {
                match (u64::try_from(*number), i64::try_from(*number)) {
                    (Ok(number), _) => visitor.visit_u64(number),
                    (_, Ok(number)) => visitor.visit_i64(number),
                    _ => visitor.visit_i128(*number),
                }
            }
            Node::F32Bits(bits) => visitor.visit_f32(f32::from_bits(*bits)),
            Node::F64Bits(bits) => visitor.visit_f64(f64::from_bits(*bits)),
            Node::Text(text) => visitor.visit_borrowed_str(text),
            Node::TextId(text) => visitor.visit_borrowed_str(text),
            Node::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Node::List(items) => SeqDeserializer::new(items.iter()).deserialize_any(visitor),
            Node::Map(entries) => map(entries).deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Node::Null => visitor.visit_none(),
            Node::Some(content) => visitor.visit_some(&**content),
            content => visitor.visit_some(content),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self {
            Node::Text(variant) => visitor.visit_enum((**variant).into_deserializer()),
            Node::Map(entries) => visitor.visit_enum(MapAccessDeserializer::new(map(entries))),
            other => other.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }
}

fn map(
    entries: &[(Node, Node)],
) -> MapDeserializer<'_, impl Iterator<Item = (&Node, &Node)>, Error> {
    MapDeserializer::new(entries.iter().map(|(key, value)| (key, value)))
}

impl<'de> IntoDeserializer<'de, Error> for &'de Node {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
