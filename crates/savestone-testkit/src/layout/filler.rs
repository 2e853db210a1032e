//! Makes up a small value of any type, to get past the earlier elements of a tuple.

use savestone_record::{Fault, hook};
use serde::de::value::{MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, VariantAccess, Visitor,
};

use super::probe::stop;

/// Tried in turn, for types that parse themselves from text.
const TEXTS: [&str; 4] = ["a", "00000000-0000-4000-8000-000000000000", "1", ""];

/// Each attempt makes up other text and other variants.
pub(super) const ATTEMPTS: usize = 3 * TEXTS.len();

/// Ends an attempt that has picked a recursive variant.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Filler {
    attempt: usize,
    depth: usize,
}

impl Filler {
    pub(super) fn new(attempt: usize) -> Self {
        Self { attempt, depth: 0 }
    }

    fn deeper(self) -> Result<Self, Fault> {
        if self.depth < MAX_DEPTH {
            Ok(Self { depth: self.depth + 1, ..self })
        } else {
            Err(stop())
        }
    }
}

impl IntoDeserializer<'_, Fault> for Filler {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! constants {
    ($($($method:ident)+ => $visit:ident($($value:expr)?);)*) => {$(
        constants!(@each $visit ($($value)?) $($method)+);
    )*};
    (@each $visit:ident $arguments:tt $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            visitor.$visit $arguments
        }
    )+};
}

impl<'de> Deserializer<'de> for Filler {
    type Error = Fault;

    // One rather than zero, for the sake of `NonZeroU32` and its kin.
    constants! {
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
            => visit_u8(1);
        deserialize_f32 deserialize_f64 => visit_f32(1.0);
        deserialize_bool => visit_bool(false);
        deserialize_char => visit_char('a');
        deserialize_bytes deserialize_byte_buf => visit_bytes(&[]);
        deserialize_option => visit_none();
        deserialize_unit deserialize_ignored_any => visit_unit();
        deserialize_seq => visit_seq(SeqDeserializer::new(std::iter::empty::<Self>()));
        deserialize_map => visit_map(MapDeserializer::new(std::iter::empty::<(Self, Self)>()));
    }

    serde::forward_to_deserialize_any! { str string identifier }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_str(TEXTS[self.attempt % TEXTS.len()])
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        hook::take();
        visitor.visit_newtype_struct(self.deeper()?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(self.deeper()?, len)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_tuple(len, visitor)
    }

    /// Gives a struct its values as a list. An object would not do, because `fields` includes
    /// aliases, and a struct refuses a field that comes under two names.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let name = variants.iter().cycle().nth(self.attempt / TEXTS.len()).ok_or_else(stop)?;
        visitor.visit_enum(Variant { name, data: self.deeper()? })
    }
}

struct Variant {
    name: &'static str,
    data: Filler,
}

impl<'de> EnumAccess<'de> for Variant {
    type Error = Fault;
    type Variant = Filler;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Filler), Fault> {
        Ok((seed.deserialize(StrDeserializer::<Fault>::new(self.name))?, self.data))
    }
}

impl<'de> VariantAccess<'de> for Filler {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
