//! A serializer that writes nothing, and shows each declared id in a state to an observer.

use std::fmt::Display;

use serde::{Serialize, Serializer, ser};

use super::declare::{marked_kind, marking};
use super::error::Error;
use super::id::Id;

/// What a [`scan`] reports to.
pub(super) trait Observer {
    fn id(&mut self, kind: &'static str, id: Id<'_>);

    /// Called for each value in the state, with `walk` to go through the ids in it.
    #[inline(always)]
    fn value<T: ?Sized, R>(&mut self, walk: impl FnOnce(&mut Self) -> R) -> R {
        walk(self)
    }
}

pub(super) fn scan<T: Serialize + ?Sized>(
    state: &T,
    observer: &mut impl Observer,
) -> Result<(), Error> {
    marking(|| Scanner(observer).value(state))
}

struct Scanner<'a, O>(&'a mut O);

impl<O: Observer> Scanner<'_, O> {
    #[inline(always)]
    fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.0.value::<T, _>(|observer| value.serialize(Scanner(observer)))
    }
}

macro_rules! ignored {
    ($($method:ident($($type:ty),*);)*) => {$(
        #[inline(always)]
        fn $method(self, $(_: $type),*) -> Result<(), Error> {
            Ok(())
        }
    )*};
}

macro_rules! opened {
    ($($method:ident($($type:ty),*);)*) => {$(
        #[inline(always)]
        fn $method(self, $(_: $type),*) -> Result<Self, Error> {
            Ok(self)
        }
    )*};
}

impl<O: Observer> Serializer for Scanner<'_, O> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    ignored! {
        serialize_u8(u8); serialize_u16(u16); serialize_u32(u32); serialize_u64(u64);
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64);
        serialize_u128(u128); serialize_i128(i128); serialize_f32(f32); serialize_f64(f64);
        serialize_bool(bool); serialize_char(char); serialize_str(&str); serialize_bytes(&[u8]);
        serialize_none(); serialize_unit(); serialize_unit_struct(&'static str);
        serialize_unit_variant(&'static str, u32, &'static str);
    }

    opened! {
        serialize_seq(Option<usize>);
        serialize_tuple(usize);
        serialize_tuple_struct(&'static str, usize);
        serialize_tuple_variant(&'static str, u32, &'static str, usize);
        serialize_map(Option<usize>);
        serialize_struct(&'static str, usize);
        serialize_struct_variant(&'static str, u32, &'static str, usize);
    }

    #[inline(always)]
    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(mut self, value: &T) -> Result<(), Error> {
        self.value(value)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        match marked_kind(name) {
            Some(kind) => Id::read(value, |id| self.0.id(kind, id)),
            None => self.value(value),
        }
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        mut self,
        _: &'static str,
        _: u32,
        _: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        self.value(value)
    }
}

macro_rules! containers {
    ($($trait:ident { $($method:ident($($name:ty)?)),* })*) => {$(
        impl<O: Observer> ser::$trait for Scanner<'_, O> {
            type Ok = ();
            type Error = Error;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(
                    &mut self,
                    $(_: $name,)?
                    value: &T,
                ) -> Result<(), Error> {
                    self.value(value)
                }
            )*

            #[inline(always)]
            fn end(self) -> Result<(), Error> {
                Ok(())
            }
        }
    )*};
}

containers! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(&'static str) }
    SerializeStructVariant { serialize_field(&'static str) }
}
