//! Counting the `Entity` values that a record writes, to catch one that nothing has remapped.
//!
//! serde writes an `Entity` as a bare number, and only the type of a field or item shows what it
//! is.

// The error type must not be `Fault`, or a record would take this counter for the encoder.
use std::fmt::Error;

use bevy_ecs::entity::Entity;
use serde::{Serialize, Serializer, ser};

pub(crate) fn entities_in(record: &impl Serialize) -> usize {
    let mut counter = Counter(0);
    // A `Serialize` that fails here fails again when it is encoded, and is reported with its path.
    counter.visit(record).ok();
    counter.0
}

struct Counter(usize);

impl Counter {
    #[inline]
    fn visit<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let is_entity = [typeid::of::<Entity>(), typeid::of::<&Entity>()];
        self.0 += usize::from(is_entity.contains(&typeid::of::<T>()));
        value.serialize(self)
    }
}

/// Methods that have nothing to count.
macro_rules! pass {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<(), Error> {
            Ok(())
        }
    )*};
}

/// Methods that start a list or an object.
macro_rules! open {
    ($($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<Self, Error> {
            Ok(self)
        }
    )*};
}

/// Methods whose last argument is a value.
macro_rules! visit {
    ($receiver:ty: $($method:ident($($argument:ty),*))*) => {$(
        fn $method<T>(self: $receiver, $(_: $argument,)* value: &T) -> Result<(), Error>
        where
            T: Serialize + ?Sized,
        {
            self.visit(value)
        }
    )*};
}

macro_rules! compounds {
    ($($name:ident { $($methods:tt)* })*) => {$(
        impl ser::$name for &mut Counter {
            type Ok = ();
            type Error = Error;
            visit!(&mut Self: $($methods)*);
            pass!(end());
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut Counter {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    pass! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128) serialize_f32(f32) serialize_f64(f64)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(Name)
        serialize_unit_variant(Name, u32, Name)
    }
    open! {
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_tuple_struct(Name, usize) serialize_tuple_variant(Name, u32, Name, usize)
        serialize_struct(Name, usize) serialize_struct_variant(Name, u32, Name, usize)
    }
    visit! {
        Self: serialize_some() serialize_newtype_struct(Name)
        serialize_newtype_variant(Name, u32, Name)
    }
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
