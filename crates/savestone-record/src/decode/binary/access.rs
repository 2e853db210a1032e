//! Lists, maps and variants while they are being read from the binary spelling.

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::BinaryDecoder;
use crate::binary::{Position, ShapeKind, Token, tag};
use crate::{Fault, forms};

/// In JSON a `$map` form is an object, a list, and a list for each pair.
const DEPTH_OF_PAIRS: u32 = 3;

/// A list's items, or a struct's values in order.
pub(super) struct Items<'d, 'a> {
    decoder: &'d mut BinaryDecoder<'a>,
    left: usize,
}

impl<'d, 'a> Items<'d, 'a> {
    #[inline(always)]
    pub(super) fn visit<V: Visitor<'a>>(
        decoder: &'d mut BinaryDecoder<'a>,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        decoder.descend(1)?;
        let value = visitor.visit_seq(Items { decoder: &mut *decoder, left: count });
        decoder.depth_left += u32::from(value.is_ok());
        value
    }
}

/// Gives up on the binary spelling if the visitor has left items unread. The check is in `drop` so
/// that the visitor can own the count, which lets the compiler optimise it away for a struct.
impl Drop for Items<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.left > 0 {
            self.decoder.has_given_up = true;
        }
    }
}

impl<'a> SeqAccess<'a> for Items<'_, 'a> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.decoder).map(Some)
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'a> BinaryDecoder<'a> {
    pub(super) fn map<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        self.json.buffering_visitors.note(std::any::type_name::<V>());
        let mut entries = Entries::open(self)?;
        let value = visitor.visit_map(&mut entries)?;
        entries.close().map(|()| value)
    }
}

/// A map's key, in a form that ascends for sorted numbers and strings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Key<'a> {
    Unsigned(u64),
    String(&'a str),
    Other([&'a [u8]; 3]),
}

struct Entries<'d, 'a> {
    decoder: &'d mut BinaryDecoder<'a>,
    left: usize,
    levels: u32,
    first_key: usize,
}

impl<'d, 'a> Entries<'d, 'a> {
    fn open(decoder: &'d mut BinaryDecoder<'a>) -> Result<Self, Fault> {
        let (count, levels) = match decoder.reader.token() {
            Some(Token::Object(count)) => (count, 1),
            Some(Token::Pairs(count)) => (count, DEPTH_OF_PAIRS),
            _ => return Err(decoder.give_up()),
        };
        decoder.descend(levels)?;
        let left = decoder.believe(Some(count))?;
        Ok(Self { first_key: decoder.keys.len(), decoder, left, levels })
    }

    /// Notes the key that has just been read from `start` on.
    fn note_key(&mut self, start: Position) {
        let mut again = self.decoder.reader;
        again.at = start;
        self.decoder.keys.push(match again.token() {
            Some(Token::Unsigned(value)) => Key::Unsigned(value),
            Some(Token::String(text)) => Key::String(text),
            _ => Key::Other(self.decoder.reader.since(start)),
        });
    }

    fn close(self) -> Result<(), Fault> {
        let keys = self.decoder.keys.get(self.first_key..).unwrap_or_default();
        if self.left > 0 || forms::first_repeat(keys.iter()).is_some() {
            return Err(self.decoder.give_up());
        }
        self.decoder.keys.truncate(self.first_key);
        self.decoder.depth_left += self.levels;
        Ok(())
    }
}

impl<'a> MapAccess<'a> for Entries<'_, 'a> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        let start = self.decoder.reader.at;
        let key = seed.deserialize(&mut *self.decoder)?;
        self.note_key(start);
        Ok(Some(key))
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(&mut *self.decoder)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

pub(super) struct Variant<'d, 'a> {
    decoder: &'d mut BinaryDecoder<'a>,
    kind: ShapeKind,
    name: &'a str,
}

impl<'d, 'a> Variant<'d, 'a> {
    #[inline]
    pub(super) fn visit<V: Visitor<'a>>(
        decoder: &'d mut BinaryDecoder<'a>,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let variant = decoder.variant();
        let (kind, name) = decoder.expect(variant)?;
        decoder.descend(1)?;
        let value = visitor.visit_enum(Variant { decoder: &mut *decoder, kind, name });
        decoder.depth_left += u32::from(value.is_ok());
        value
    }

    #[inline(always)]
    fn content(self) -> Result<&'d mut BinaryDecoder<'a>, Fault> {
        if self.kind == ShapeKind::Variant { Ok(self.decoder) } else { Err(self.decoder.give_up()) }
    }
}

impl<'a> EnumAccess<'a> for Variant<'_, 'a> {
    type Error = Fault;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((seed.deserialize(BorrowedStrDeserializer::<Fault>::new(self.name))?, self))
    }
}

impl<'a> VariantAccess<'a> for Variant<'_, 'a> {
    type Error = Fault;

    #[inline]
    fn unit_variant(self) -> Result<(), Fault> {
        let is_unit = self.kind == ShapeKind::UnitVariant || self.decoder.reader.eat(tag::NULL);
        if is_unit { Ok(()) } else { Err(self.decoder.give_up()) }
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.content()?)
    }

    #[inline]
    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.content()?.list(visitor)
    }

    #[inline]
    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.content()?.fields("", fields, visitor)
    }
}
