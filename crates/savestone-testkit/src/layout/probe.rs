//! Steers a type's `Deserialize` to one place inside it, and notes what it asks for there.
//!
//! A probe then stops with an error, so no value is ever finished. That is why a type which
//! validates itself, such as a UUID, needs no sample.

use std::any::type_name;
use std::cell::Cell;

use savestone_record::{Fault, FaultKind, hook};
use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::filler::{ATTEMPTS, Filler};

/// One move from a container to something inside it.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Inside,
    Field(&'static str),
    Variant(&'static str),
    Element(usize),
    Key,
    Value,
}

pub(super) struct Found {
    pub(super) shape: Shape,
    /// The name of the visitor's type, which stands for the type being read.
    pub(super) visitor: &'static str,
}

pub(super) enum Shape {
    Leaf(&'static str),
    Record { kind: &'static str, version: u32, oldest: u32 },
    Newtype,
    Option,
    List,
    Map,
    Tuple(usize),
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

/// What `T` reads at the end of `route`, unless no made-up values get past what comes before it.
pub(super) fn probe<T: DeserializeOwned>(route: &[Step]) -> Option<Found> {
    (0..ATTEMPTS).find_map(|attempt| {
        let found = Cell::new(None);
        T::deserialize(Probe { route, found: &found, filler: Filler::new(attempt) }).ok();
        found.take()
    })
}

#[derive(Clone, Copy)]
pub(super) struct Probe<'a> {
    route: &'a [Step],
    found: &'a Cell<Option<Found>>,
    filler: Filler,
}

/// A container with only the one thing in it that the route leads to.
struct Only<'a> {
    step: Step,
    rest: Probe<'a>,
}

pub(super) fn stop() -> Fault {
    Fault::new(FaultKind::Unsupported, "the layout is being traced")
}

impl<'a> Probe<'a> {
    /// Takes the next step, or notes `shape` if this is the end of the route.
    fn enter<V>(self, shape: Shape) -> Result<Only<'a>, Fault> {
        match self.route.split_first() {
            Some((&step, route)) => Ok(Only { step, rest: Self { route, ..self } }),
            None => {
                self.found.set(Some(Found { shape, visitor: type_name::<V>() }));
                Err(stop())
            }
        }
    }

    fn leaf<V, T>(self, word: &'static str) -> Result<T, Fault> {
        self.enter::<V>(Shape::Leaf(word)).and(Err(stop()))
    }
}

macro_rules! leaves {
    ($($method:ident $word:literal)*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Fault> {
            self.leaf::<V, _>($word)
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Fault;

    leaves! {
        deserialize_any "any" deserialize_ignored_any "any" deserialize_identifier "field name"
        deserialize_bool "bool" deserialize_char "char" deserialize_unit "unit"
        deserialize_u8 "u8" deserialize_u16 "u16" deserialize_u32 "u32" deserialize_u64 "u64"
        deserialize_i8 "i8" deserialize_i16 "i16" deserialize_i32 "i32" deserialize_i64 "i64"
        deserialize_u128 "u128" deserialize_i128 "i128" deserialize_f32 "f32" deserialize_f64 "f64"
        deserialize_str "string" deserialize_string "string"
        deserialize_bytes "bytes" deserialize_byte_buf "bytes"
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, _: V) -> Result<V::Value, Fault> {
        self.leaf::<V, _>("unit")
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self.enter::<V>(Shape::Option)?.rest)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let shape = match (name == hook::RECORD).then(hook::take).flatten() {
            Some(it) => Shape::Record { kind: it.kind, version: it.version, oldest: it.oldest },
            None => Shape::Newtype,
        };
        visitor.visit_newtype_struct(self.enter::<V>(shape)?.rest)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_seq(self.enter::<V>(Shape::List)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_seq(self.enter::<V>(Shape::Tuple(len))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_map(self.enter::<V>(Shape::Map)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_map(self.enter::<V>(Shape::Struct(fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(self.enter::<V>(Shape::Enum(variants))?)
    }
}

impl<'de> SeqAccess<'de> for Only<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        match &mut self.step {
            Step::Element(to_skip @ 1..) => {
                *to_skip -= 1;
                seed.deserialize(self.rest.filler).map(Some)
            }
            _ => seed.deserialize(self.rest).and(Err(stop())),
        }
    }
}

impl<'de> MapAccess<'de> for Only<'_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        match self.step {
            Step::Field(name) => seed.deserialize(StrDeserializer::new(name)).map(Some),
            Step::Value => seed.deserialize(self.rest.filler).map(Some),
            _ => seed.deserialize(self.rest).and(Err(stop())),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self.rest).and(Err(stop()))
    }

    /// Collections ask for a whole entry, and then the value can be reached without a key.
    fn next_entry_seed<K: DeserializeSeed<'de>, V: DeserializeSeed<'de>>(
        &mut self,
        key: K,
        value: V,
    ) -> Result<Option<(K::Value, V::Value)>, Fault> {
        match self.step {
            Step::Key => key.deserialize(self.rest).and(Err(stop())),
            _ => value.deserialize(self.rest).and(Err(stop())),
        }
    }
}

impl<'de, 'a> EnumAccess<'de> for Only<'a> {
    type Error = Fault;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Probe<'a>), Fault> {
        let Step::Variant(name) = self.step else { return Err(stop()) };
        Ok((seed.deserialize(StrDeserializer::<Fault>::new(name))?, self.rest))
    }
}

impl<'de> VariantAccess<'de> for Probe<'_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        self.leaf::<(), _>("no data")
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_struct("", fields, visitor)
    }
}
