//! An enum's variant while it is being read.

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, EnumAccess, VariantAccess, Visitor};

use super::Decoder;
use crate::{Fault, forms};

/// A variant with content: `{"Name":…}`.
pub(super) struct Variant<'d, 'a> {
    decoder: &'d mut Decoder<'a>,
    name: &'a str,
}

impl<'d, 'a> Variant<'d, 'a> {
    #[inline]
    pub(super) fn visit<V: Visitor<'a>>(
        decoder: &'d mut Decoder<'a>,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if decoder.cursor.peek() == b'"' {
            return visitor.visit_enum(BorrowedStrDeserializer::new(decoder.name()?));
        }
        let start = decoder.cursor;
        if !decoder.cursor.eat(b'{') || decoder.cursor.peek() == b'}' {
            decoder.cursor = start;
            return Err(decoder.mismatch(&visitor));
        }
        let name = decoder.name()?;
        decoder.cursor.expect(b':')?;
        let value = match name {
            // A version tag is refused here. If the enum saw it, `#[serde(other)]` would take it
            // for a variant.
            forms::VERSION | forms::BODY if start.member(forms::VERSION)?.is_some() => {
                decoder.cursor = start;
                return Err(decoder.mismatch(&visitor));
            }
            _ => decoder.nested(|decoder| {
                visitor.visit_enum(Variant { decoder, name: forms::unescape_key(name) })
            })?,
        };
        if decoder.cursor.eat(b'}') { Ok(value) } else { Err(decoder.unread(b'}')) }
    }
}

impl<'a> EnumAccess<'a> for Variant<'_, 'a> {
    type Error = Fault;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), Fault> {
        Ok((seed.deserialize(self.decoder.key(self.name))?, self))
    }
}

impl<'a> VariantAccess<'a> for Variant<'_, 'a> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        <()>::deserialize(self.decoder).map_err(|fault| fault.in_field(self.name))
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.decoder).map_err(|fault| fault.in_field(self.name))
    }

    #[inline]
    fn tuple_variant<V: Visitor<'a>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        self.decoder.deserialize_tuple(len, visitor).map_err(|fault| fault.in_field(self.name))
    }

    #[inline]
    fn struct_variant<V: Visitor<'a>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.decoder.fields("", fields, visitor).map_err(|fault| fault.in_field(self.name))
    }
}
