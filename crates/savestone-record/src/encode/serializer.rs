//! serde's data model, as the encoder takes it.

use std::any::type_name;

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::list::List;
use super::map::{Map, Set};
use super::order::Order;
use super::structs::{Fields, Struct};
use super::{Encoder, Number};
use crate::binary::{ShapeKind, push_with_number, tag, zigzag};
use crate::{Fault, assumptions, hook};

/// The result of serializing a value. A number is returned unwritten, so that a list can gather its
/// numbers into a run. Any other value has been written, and gives `None`.
pub(super) type Unwritten = Result<Option<Number>, Fault>;

macro_rules! numbers {
    ($($method:ident: $type:ty, $tag:ident, $bits:expr;)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Unwritten {
            let width = const { size_of::<$type>().to_le_bytes()[0] };
            Ok(Some(Number { tag: tag::$tag, width, bits: $bits(value) }))
        }
    )*};
}

fn signed(value: impl Into<i64>) -> u64 {
    zigzag(value.into())
}

/// A sequence that was begun with `serialize_seq`. It may be a list or a hash set.
pub(crate) enum Sequence<'e> {
    List(List<'e>),
    Set(Set<'e>),
}

impl SerializeSeq for Sequence<'_> {
    type Ok = Option<Number>;
    type Error = Fault;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Fault> {
        match self {
            Self::List(list) => list.item(item),
            Self::Set(set) => set.item(item),
        }
    }

    #[inline]
    fn end(self) -> Unwritten {
        match self {
            Self::List(list) => list.finish(),
            Self::Set(set) => set.finish(),
        }
    }
}

impl<'e> Serializer for &'e mut Encoder {
    type Ok = Option<Number>;
    type Error = Fault;
    type SerializeSeq = Sequence<'e>;
    type SerializeTuple = List<'e>;
    type SerializeTupleStruct = List<'e>;
    type SerializeTupleVariant = List<'e>;
    type SerializeMap = Map<'e>;
    type SerializeStruct = Struct<'e>;
    type SerializeStructVariant = Fields<'e>;

    numbers! {
        serialize_u8: u8, UNSIGNED, u64::from;
        serialize_u16: u16, UNSIGNED, u64::from;
        serialize_u32: u32, UNSIGNED, u64::from;
        serialize_u64: u64, UNSIGNED, u64::from;
        serialize_i8: i8, SIGNED, signed;
        serialize_i16: i16, SIGNED, signed;
        serialize_i32: i32, SIGNED, signed;
        serialize_i64: i64, SIGNED, signed;
        serialize_f32: f32, F32, |value: f32| u64::from(value.to_bits());
        serialize_f64: f64, F64, f64::to_bits;
    }

    fn serialize_u128(self, value: u128) -> Unwritten {
        self.push(tag::U128, &value.to_le_bytes());
        Ok(None)
    }

    fn serialize_i128(self, value: i128) -> Unwritten {
        self.push(tag::I128, &value.to_le_bytes());
        Ok(None)
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Unwritten {
        self.out.tags.push(if value { tag::TRUE } else { tag::FALSE });
        Ok(None)
    }

    fn serialize_char(self, value: char) -> Unwritten {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Unwritten {
        match u8::try_from(value.len()) {
            Ok(len @ ..128) => {
                self.out.tags.push(tag::STRING);
                self.out.text.push(len);
                self.out.text.extend_from_slice(value.as_bytes());
            }
            _ => self.push_text(tag::LONG_STRING, value.as_bytes()),
        }
        Ok(None)
    }

    fn serialize_bytes(self, value: &[u8]) -> Unwritten {
        if std::mem::take(&mut self.state.verbatim) {
            self.push_text(tag::JSON, value);
        } else {
            push_with_number(&mut self.out.tags, tag::BYTES, value.len() as u64);
            self.out.data.extend_from_slice(value);
        }
        Ok(None)
    }

    #[inline]
    fn serialize_none(self) -> Unwritten {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Unwritten {
        self.out.tags.push(tag::SOME);
        self.value(value).map(|()| None)
    }

    #[inline]
    fn serialize_unit(self) -> Unwritten {
        self.out.tags.push(tag::NULL);
        Ok(None)
    }

    #[inline]
    fn serialize_unit_struct(self, _: &'static str) -> Unwritten {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, name: &'static str) -> Unwritten {
        self.variant(ShapeKind::UnitVariant, name).map(|()| None)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Unwritten {
        if name == hook::RECORD
            && let Some(record) = hook::take()
        {
            return self.record(record, value).map(|()| None);
        }
        if name == hook::OPAQUE || name == hook::OPAQUE_FIELD {
            (self.state.verbatim, self.state.wrote_field) = (true, name == hook::OPAQUE_FIELD);
        }
        self.value_unless_number(value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Unwritten {
        self.variant(ShapeKind::Variant, variant)?;
        self.value(value).map_err(|fault| fault.in_field(variant))?;
        self.ascend();
        Ok(None)
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Sequence<'e>, Fault> {
        match self.orders.of(self.state.type_name).list {
            Order::Kept => List::new(self, len.unwrap_or(0)).map(Sequence::List),
            Order::Sorted => Set::new(self, len.unwrap_or(0)).map(Sequence::Set),
        }
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Unwritten {
        let mut items = items.into_iter();
        let len = items.size_hint().0;
        if self.orders.of(type_name::<I>()).list == Order::Kept {
            return List::new(self, len)?.collect(items);
        }
        let mut set = Set::new(self, len)?;
        items.try_for_each(|item| set.item(&item))?;
        set.finish()
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<List<'e>, Fault> {
        List::new(self, len)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<List<'e>, Fault> {
        List::new(self, len)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<List<'e>, Fault> {
        List::in_variant(self, variant, len)
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Map<'e>, Fault> {
        let order = self.orders.of(self.state.type_name);
        match len {
            Some(len) => Map::new(self, order, len),
            None => Map::of_unknown_length(self, order),
        }
    }

    fn collect_map<K: Serialize, V: Serialize, I>(self, entries: I) -> Unwritten
    where
        I: IntoIterator<Item = (K, V)>,
    {
        let (order, mut entries) = (self.orders.of(type_name::<I>()), entries.into_iter());
        let mut map = Map::new(self, order, entries.size_hint().0)?;
        entries.try_for_each(|(key, value)| map.serialize_entry(&key, &value))?;
        SerializeMap::end(map)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Struct<'e>, Fault> {
        Ok(Struct {
            name,
            is_json_text: assumptions::is_json_text(name),
            fields: Fields::new(self)?,
        })
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Fields<'e>, Fault> {
        Fields::in_variant(self, variant)
    }
}
