//! A run of numbers while it is being read.

use serde::de::{DeserializeSeed, Deserializer, SeqAccess, Visitor};

use super::{BinaryDecoder, visit_signed};
use crate::binary::{Run, Token, malformed};
use crate::decode::whole_vec::{self, WholeVec};
use crate::{Fault, hook};

impl<'a> BinaryDecoder<'a> {
    /// Reads a run whose tag has just been consumed.
    #[inline(never)]
    pub(super) fn run<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        let run = self.reader.run();
        let run = self.expect(run)?;
        self.descend(1)?;
        let value = match whole_vec::read::<V>(|item| WholeVec::of_run(item, run)) {
            Some(vec) => Ok(vec),
            None => visitor.visit_seq(Numbers { run, has_given_up: &mut self.has_given_up }),
        };
        self.depth_left += u32::from(value.is_ok());
        value
    }
}

struct Numbers<'r, 'a> {
    run: Run<'a>,
    has_given_up: &'r mut bool,
}

impl Drop for Numbers<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.has_given_up |= !self.run.bytes.is_empty();
    }
}

impl<'a> SeqAccess<'a> for Numbers<'_, 'a> {
    type Error = Fault;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        match self.run.next() {
            Some(number) => {
                seed.deserialize(RunItem { number, has_given_up: self.has_given_up }).map(Some)
            }
            None => Ok(None),
        }
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.run.len())
    }
}

/// One number of a run. It reads only as the kind of number that it is.
struct RunItem<'r> {
    number: Token<'static>,
    has_given_up: &'r mut bool,
}

impl RunItem<'_> {
    #[inline(always)]
    fn give_up<T>(self) -> Result<T, Fault> {
        *self.has_given_up = true;
        Err(malformed())
    }
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.number {
                Token::Unsigned(value) => visitor.visit_u64(value),
                Token::Signed(value) => visit_signed(value, visitor),
                _ => self.give_up(),
            }
        }
    )*};
}

impl<'a> Deserializer<'a> for RunItem<'_> {
    type Error = Fault;

    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);

    #[inline(always)]
    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if let Token::F32(value) = self.number { visitor.visit_f32(value) } else { self.give_up() }
    }

    #[inline(always)]
    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if let Token::F64(value) = self.number { visitor.visit_f64(value) } else { self.give_up() }
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if [hook::RECORD, hook::OPAQUE, hook::EXCERPT].contains(&name) {
            hook::take();
            return self.give_up();
        }
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Fault> {
        self.give_up()
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i128 u128 char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct
        map struct enum identifier ignored_any
    }
}
