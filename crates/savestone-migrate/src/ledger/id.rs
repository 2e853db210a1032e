//! The string or the integer that a declared id is stored as.

use std::borrow::Cow;

use savestone_record::FaultKind;
use serde::ser::Impossible;
use serde::{Serialize, Serializer};

use super::error::Error;

/// One content id, without its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Id<'a> {
    Text(&'a str),
    Number(i128),
}

impl<'a> Id<'a> {
    /// Passes the id that `value` is stored as to `look`.
    #[inline(always)]
    pub(super) fn read<T: Serialize + ?Sized, R>(
        value: &T,
        look: impl FnOnce(Id<'_>) -> R,
    ) -> Result<R, Error> {
        value.serialize(Reader(look))
    }

    /// The id as the ledger and the catalog spell it.
    pub(super) fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
        }
    }
}

/// The number that `text` spells, if it is plain decimal: `7`, but not `07` or `+7`.
pub(super) fn parse_number(text: &str) -> Option<i128> {
    text.parse().ok().filter(|number: &i128| number.to_string() == text)
}

struct Reader<F>(F);

#[cold]
fn not_an_id() -> Error {
    Error::new(FaultKind::Unsupported, "a content id must be stored as one string or one integer")
}

macro_rules! numbers {
    ($($method:ident: $type:ty),*) => {$(
        #[inline(always)]
        fn $method(self, number: $type) -> Result<R, Error> {
            Ok((self.0)(Id::Number(number.into())))
        }
    )*};
}

macro_rules! refused {
    ($($method:ident($($type:ty),*) -> $ok:ty;)*) => {$(
        fn $method(self, $(_: $type),*) -> Result<$ok, Error> {
            Err(not_an_id())
        }
    )*};
}

impl<R, F: FnOnce(Id<'_>) -> R> Serializer for Reader<F> {
    type Ok = R;
    type Error = Error;
    type SerializeSeq = Impossible<R, Error>;
    type SerializeTuple = Impossible<R, Error>;
    type SerializeTupleStruct = Impossible<R, Error>;
    type SerializeTupleVariant = Impossible<R, Error>;
    type SerializeMap = Impossible<R, Error>;
    type SerializeStruct = Impossible<R, Error>;
    type SerializeStructVariant = Impossible<R, Error>;

    numbers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    numbers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);

    refused! {
        serialize_bool(bool) -> R;
        serialize_f32(f32) -> R;
        serialize_f64(f64) -> R;
        serialize_bytes(&[u8]) -> R;
        serialize_none() -> R;
        serialize_unit() -> R;
        serialize_unit_struct(&'static str) -> R;
        serialize_unit_variant(&'static str, u32, &'static str) -> R;
        serialize_seq(Option<usize>) -> Self::SerializeSeq;
        serialize_tuple(usize) -> Self::SerializeTuple;
        serialize_tuple_struct(&'static str, usize) -> Self::SerializeTupleStruct;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Self::SerializeTupleVariant;
        serialize_map(Option<usize>) -> Self::SerializeMap;
        serialize_struct(&'static str, usize) -> Self::SerializeStruct;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Self::SerializeStructVariant;
    }

    #[inline(always)]
    fn serialize_str(self, text: &str) -> Result<R, Error> {
        Ok((self.0)(Id::Text(text)))
    }

    fn serialize_char(self, letter: char) -> Result<R, Error> {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<R, Error> {
        value.serialize(self)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, _: &T) -> Result<R, Error> {
        Err(not_an_id())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Result<R, Error> {
        Err(not_an_id())
    }
}
