//! Steers a type's `Deserialize` to one place inside it, and notes what it asks for there, or
//! whether it accepts a given value there.
//!
//! A probe then stops with an error, so no value around the place is ever finished. That is why a
//! type which validates itself, such as a UUID, needs no sample.

use std::any::type_name;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::mem::discriminant;
use std::panic::{AssertUnwindSafe, catch_unwind};

use savestone_record::hook::{self, Descriptor, SeedInput};
use savestone_record::{Fault, FaultKind};
use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::assumptions;
use super::filler::{ATTEMPTS, Filler};

/// One move from a container to something inside it.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Inside,
    Field(&'static str),
    Variant(&'static str),
    Element(usize),
    Key,
    Value,
}

/// A value that each type is known to accept, by the type's name.
pub(crate) type KnownValues = BTreeMap<&'static str, SeedInput>;

/// What to find out about a type.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub(crate) route: &'a [Step],
    /// Values that types are known to accept. They get the probe past the earlier elements of a
    /// tuple, where made-up values are refused.
    pub(crate) known: &'a KnownValues,
    /// A value to try at the end of the route, which then must not end with [`Step::Inside`].
    pub(crate) offer: Option<&'a SeedInput>,
}

/// What a probe has found out.
#[derive(Default)]
pub(crate) struct Answer {
    /// What the type asks for at the end of the route, if nothing was offered.
    pub(super) request: Option<Request>,
    /// The name of the visitor's type, which stands for the type being read.
    pub(super) visitor: &'static str,
    /// What the type made of the last field's or variant's name on the route.
    pub(super) identifier: Option<Identifier>,
    /// The name of the type that was offered a value.
    pub(crate) offered_to: Option<&'static str>,
    pub(crate) is_accepted: bool,
}

/// A field or variant as serde's derive numbers it. An alias has the number of what it stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Identifier {
    pub(super) type_name: &'static str,
    number: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Request {
    Leaf(&'static str),
    /// The type accepts a value of any form, and either keeps all of it or ignores all of it.
    Anything,
    Record(&'static Descriptor),
    Newtype,
    Option,
    List,
    Map,
    Tuple(usize),
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

/// Asks `question` of the type `T`. The answer is empty if the probe cannot reach the end of the
/// route, because something on the way refuses every value.
pub(crate) fn probe<T: DeserializeOwned>(question: Question<'_>) -> Answer {
    let attempt = |attempt| {
        let answer = Cell::default();
        let probe = Probe { question, answer: &answer, filler: Filler::new(attempt) };
        // A type that panics at a made-up value has refused it.
        catch_unwind(AssertUnwindSafe(|| probe.run::<_, ()>(PhantomData::<T>).ok())).ok();
        Some(answer.take()).filter(|it| it.request.is_some() || it.offered_to.is_some())
    };
    (0..ATTEMPTS).find_map(attempt).unwrap_or_default()
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    question: Question<'a>,
    answer: &'a Cell<Answer>,
    filler: Filler,
}

/// A pretend container, which holds only the one item that the route leads to.
struct Only<'a> {
    step: Step,
    rest: Probe<'a>,
}

pub(super) fn stop() -> Fault {
    Fault::new(FaultKind::Unsupported, "the layout is being traced")
}

impl<'a> Probe<'a> {
    fn note(self, change: impl FnOnce(&mut Answer)) {
        let mut answer = self.answer.take();
        change(&mut answer);
        self.answer.set(answer);
    }

    /// Takes the next step, or notes `request` if this is the end of the route.
    fn enter<V>(self, request: Request) -> Result<Only<'a>, Fault> {
        let Some((&step, route)) = self.question.route.split_first() else {
            self.note(|it| (it.request, it.visitor) = (Some(request), type_name::<V>()));
            return Err(stop());
        };
        Ok(Only { step, rest: Self { question: Question { route, ..self.question }, ..self } })
    }

    fn leaf<V, T>(self, word: &'static str) -> Result<T, Fault> {
        self.enter::<V>(Request::Leaf(word)).and(Err(stop()))
    }

    /// Follows the rest of the route into `seed`, or makes the offer if the route ends here.
    fn run<S: DeserializeSeed<'a>, T>(self, seed: S) -> Result<T, Fault> {
        let Question { route: [], offer: Some(offer), .. } = self.question else {
            return seed.deserialize(self).and(Err(stop()));
        };
        self.note(|it| it.offered_to = Some(type_name::<S::Value>()));
        offer.read(seed)?;
        self.note(|it| it.is_accepted = true);
        Err(stop())
    }

    /// Gives `seed` some value, to get past it.
    fn fill<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Fault> {
        match self.question.known.get(type_name::<S::Value>()) {
            Some(known) => known.read(seed),
            None => seed.deserialize(self.filler),
        }
    }

    fn identify<S: DeserializeSeed<'a>>(self, name: &str, seed: S) -> Result<S::Value, Fault> {
        let value = seed.deserialize(StrDeserializer::<Fault>::new(name))?;
        let mut hasher = DefaultHasher::new();
        discriminant(&value).hash(&mut hasher);
        let identifier = Identifier { type_name: type_name::<S::Value>(), number: hasher.finish() };
        self.note(|it| it.identifier = Some(identifier));
        Ok(value)
    }
}

macro_rules! leaves {
    ($($method:ident $word:literal)*) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Fault> {
            self.leaf::<V, _>($word)
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'de> {
    type Error = Fault;

    leaves! {
        deserialize_identifier "field name"
        deserialize_bool "bool" deserialize_char "char" deserialize_unit "unit"
        deserialize_u8 "u8" deserialize_u16 "u16" deserialize_u32 "u32" deserialize_u64 "u64"
        deserialize_i8 "i8" deserialize_i16 "i16" deserialize_i32 "i32" deserialize_i64 "i64"
        deserialize_u128 "u128" deserialize_i128 "i128" deserialize_f32 "f32" deserialize_f64 "f64"
        deserialize_str "string" deserialize_string "string"
        deserialize_bytes "bytes" deserialize_byte_buf "bytes"
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match assumptions::is_json_value(type_name::<V::Value>()) {
            true => self.deserialize_ignored_any(visitor),
            false => self.leaf::<V, _>("any"),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Fault> {
        self.enter::<V>(Request::Anything).and(Err(stop()))
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, _: V) -> Result<V::Value, Fault> {
        self.leaf::<V, _>("unit")
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self.enter::<V>(Request::Option)?.rest)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match (name == hook::RECORD).then(hook::take).flatten() {
            // When a record's visitor gets `visit_some`, it reads the record through the mirror
            // that does not buffer. That lets the probe see inside tagged enums and flattened
            // fields.
            Some(record) => visitor.visit_some(self.enter::<V>(Request::Record(record))?.rest),
            None if name == hook::OPAQUE => self.deserialize_ignored_any(visitor),
            None => visitor.visit_newtype_struct(self.enter::<V>(Request::Newtype)?.rest),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_seq(self.enter::<V>(Request::List)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_seq(self.enter::<V>(Request::Tuple(len))?)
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
        visitor.visit_map(self.enter::<V>(Request::Map)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_map(self.enter::<V>(Request::Struct(fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(self.enter::<V>(Request::Enum(variants))?)
    }
}

impl<'de> SeqAccess<'de> for Only<'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        match &mut self.step {
            Step::Element(to_skip @ 1..) => {
                *to_skip -= 1;
                self.rest.fill(seed).map(Some)
            }
            _ => self.rest.run(seed),
        }
    }
}

impl<'de> MapAccess<'de> for Only<'de> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        match self.step {
            Step::Field(name) => self.rest.identify(name, seed).map(Some),
            Step::Value => self.rest.fill(seed).map(Some),
            _ => self.rest.run(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.rest.run(seed)
    }

    /// Collections ask for a whole entry, and then the value can be reached without a key.
    fn next_entry_seed<K: DeserializeSeed<'de>, V: DeserializeSeed<'de>>(
        &mut self,
        key: K,
        value: V,
    ) -> Result<Option<(K::Value, V::Value)>, Fault> {
        match self.step {
            Step::Key => self.rest.run(key),
            _ => self.rest.run(value),
        }
    }
}

impl<'de> EnumAccess<'de> for Only<'de> {
    type Error = Fault;
    type Variant = Probe<'de>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Probe<'de>), Fault> {
        let Step::Variant(name) = self.step else { return Err(stop()) };
        Ok((self.rest.identify(name, seed)?, self.rest))
    }
}

impl<'de> VariantAccess<'de> for Probe<'de> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        self.leaf::<(), _>("no data")
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Fault> {
        self.run(seed)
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
