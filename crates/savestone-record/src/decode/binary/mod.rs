//! The deserializer that reads the binary spelling straight into a game's types.
//!
//! It has no steps, no leniency and no faults of its own. A record at another version, and a value
//! whose reader is not a plain derive, is printed as JSON and handed to the JSON decoder. At any other
//! surprise it gives up, and the whole document is read as JSON. So both spellings load alike.

mod access;
mod run;
mod structs;
mod versioned;

use std::sync::Arc;

use bumpalo::Bump;
use serde::de::{Deserialize, Deserializer, Visitor};

use self::access::{Items, Key, Variant};
use self::structs::KnownTypes;
use super::{Decoder, forward};
use crate::binary::{Document, Reader, ShapeKind, Token, malformed, tag, unzigzag};
use crate::cursor::Cursor;
use crate::hook::{self, Records};
use crate::print::{Bounds, Template, print, templates_of};
use crate::{Fault, FaultKind};

/// In JSON a float or bytes may be an object, and so one level deeper than here.
const DEPTH_OF_FORMS: u32 = 1;

pub(crate) struct BinaryDecoder<'a> {
    reader: Reader<'a>,
    document: &'a Document<'a>,
    known_types: KnownTypes,
    /// How many more levels may be opened. A value uses at least as many levels here as in JSON. An
    /// error does not give its levels back, so the final count shows if a visitor has swallowed
    /// one.
    depth_left: u32,
    has_given_up: bool,
    /// The keys of the maps that are open, to find repeats.
    keys: Vec<Key<'a>>,
    json: Decoder<'a>,
    templates: Option<Vec<Arc<Template>>>,
    printed: Vec<u8>,
    /// How many more bytes of JSON may be printed. Names that are read as strings count too.
    json_bytes_left: u64,
}

impl<'a> BinaryDecoder<'a> {
    pub(crate) fn new(document: &'a Document<'a>, arena: &'a Bump, bounds: Bounds) -> Self {
        Self {
            reader: document.reader,
            document,
            known_types: KnownTypes::new(document),
            depth_left: bounds.max_depth.saturating_sub(DEPTH_OF_FORMS),
            has_given_up: bounds.max_depth < DEPTH_OF_FORMS,
            keys: Vec::new(),
            json: Decoder::new("", arena, bounds.max_depth, Records::Allowed),
            templates: None,
            printed: Vec::new(),
            json_bytes_left: bounds.max_bytes,
        }
    }

    /// Reads the whole document as one value. An error means only that it has to be read as JSON.
    pub(crate) fn whole<T: Deserialize<'a>>(&mut self) -> Result<T, Fault> {
        let depth = self.depth_left;
        let value = T::deserialize(&mut *self)?;
        let is_whole = self.reader.at == self.reader.end() && self.depth_left == depth;
        if is_whole && !self.has_given_up { Ok(value) } else { Err(self.give_up()) }
    }

    #[cold]
    fn give_up(&mut self) -> Fault {
        self.has_given_up = true;
        Fault::new(FaultKind::Shape, "the value is not as its type writes it")
    }

    #[inline(always)]
    fn expect<T>(&mut self, found: Option<T>) -> Result<T, Fault> {
        match found {
            Some(found) => Ok(found),
            None => Err(self.give_up()),
        }
    }

    #[inline(always)]
    fn descend(&mut self, levels: u32) -> Result<(), Fault> {
        self.depth_left = self.expect(self.depth_left.checked_sub(levels))?;
        Ok(())
    }

    /// Runs `read` on the JSON of the next value.
    #[inline(always)]
    fn through_json<T>(
        &mut self,
        read: impl FnOnce(&mut Decoder<'a>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.print_next()?;
        let value = read(&mut self.json);
        self.has_given_up |= value.is_err() || self.json.cursor.end().is_err();
        value
    }

    #[inline(never)]
    fn print_next(&mut self) -> Result<(), Fault> {
        // If the value is the root, giving up is cheaper: reading the whole document as JSON avoids
        // one copy of all the text.
        if self.reader.at.tags == 0 {
            return Err(self.give_up());
        }
        let json = self.try_to_print_next().ok();
        self.json.cursor = Cursor::new(self.expect(json)?);
        self.json.depth_left = self.depth_left;
        Ok(())
    }

    fn try_to_print_next(&mut self) -> Result<&'a str, Fault> {
        let templates = match &mut self.templates {
            Some(templates) => templates,
            none => none.insert(templates_of(self.document)?),
        };
        let bounds = Bounds { max_depth: self.depth_left, max_bytes: self.json_bytes_left };
        self.printed.clear();
        print(&mut self.reader, templates, bounds, &mut self.printed)?;
        self.json_bytes_left -= self.printed.len() as u64;
        Ok(self.json.arena.alloc_str(str::from_utf8(&self.printed).map_err(|_| malformed())?))
    }

    /// Reads an integer that is long, is near the end of the data, or was written by another type.
    #[inline(never)]
    fn other_integer<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        match self.next_token()? {
            Token::Signed(value) => visit_signed(value, visitor),
            Token::Unsigned(value) => visitor.visit_u64(value),
            _ => Err(self.give_up()),
        }
    }

    fn next_token(&mut self) -> Result<Token<'a>, Fault> {
        let token = self.reader.token();
        self.expect(token)
    }

    #[inline(always)]
    fn array_tagged<const N: usize>(&mut self, tag: u8) -> Result<[u8; N], Fault> {
        let bytes = if self.reader.eat(tag) { self.reader.array() } else { None };
        self.expect(bytes).copied()
    }

    /// The kind and the name of the variant whose tag comes next.
    #[inline]
    fn variant(&mut self) -> Option<(ShapeKind, &'a str)> {
        let tag = self.reader.tag()?;
        let Some(number) = tag.checked_sub(tag::FIRST_SHAPE) else { return self.rare_variant(tag) };
        self.document.variant(number.into())
    }

    /// A string is a unit variant too, since JSON does not tell them apart.
    #[inline(never)]
    fn rare_variant(&mut self, tag: u8) -> Option<(ShapeKind, &'a str)> {
        match tag {
            tag::STRING => Some((ShapeKind::UnitVariant, self.reader.string()?)),
            tag::LONG_STRING => Some((ShapeKind::UnitVariant, self.reader.long_string()?)),
            _ => self.document.variant(self.reader.shape(tag)?),
        }
    }

    #[inline(never)]
    fn unit_variant(&mut self) -> Option<&'a str> {
        let (_, name) = self.variant().filter(|(kind, _)| *kind == ShapeKind::UnitVariant)?;
        // One byte can stand for a long name, which its reader may copy.
        self.json_bytes_left = self.json_bytes_left.checked_sub(name.len() as u64)?;
        Some(name)
    }

    /// Accepts `count` only if at least that many tags are left. Each value takes a tag, so a
    /// higher count is forged, and could keep a reader busy for a very long time.
    #[inline(always)]
    fn believe(&mut self, count: Option<u64>) -> Result<usize, Fault> {
        let tags_left =
            if self.has_given_up { 0 } else { self.reader.end().tags - self.reader.at.tags };
        self.expect(
            count.and_then(|count| count.try_into().ok()).filter(|count| *count <= tags_left),
        )
    }

    #[inline]
    fn list<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        let count = if self.reader.eat(tag::LIST) { self.reader.number_after_tag() } else { None };
        let count = self.believe(count)?;
        Items::visit(self, count, visitor)
    }
}

/// JSON does not tell whether a type was signed, so only a negative number is visited as one.
#[inline(always)]
fn visit_signed<'a, V: Visitor<'a>>(value: i64, visitor: V) -> Result<V::Value, Fault> {
    match u64::try_from(value) {
        Ok(natural) => visitor.visit_u64(natural),
        Err(_) => visitor.visit_i64(value),
    }
}

macro_rules! unsigned {
    ($($method:ident)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.reader.short_number_tagged(tag::UNSIGNED) {
                Some(natural) => visitor.visit_u64(natural),
                None => self.other_integer(visitor),
            }
        }
    )*};
}

macro_rules! signed {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            match self.reader.short_number_tagged(tag::SIGNED).map(unzigzag) {
                Some(value) => visit_signed(value, visitor),
                None => self.other_integer(visitor),
            }
        }
    )*};
}

macro_rules! through_json {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            self.through_json(|json| json.$method(visitor))
        }
    )*};
}

impl<'a> Deserializer<'a> for &mut BinaryDecoder<'a> {
    type Error = Fault;

    unsigned!(deserialize_u16 deserialize_u32 deserialize_u64);
    signed!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    through_json!(deserialize_any deserialize_i128 deserialize_u128);
    forward!(deserialize_str: deserialize_char deserialize_string deserialize_identifier);
    forward!(deserialize_bytes: deserialize_byte_buf);

    #[inline]
    fn deserialize_u8<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.reader.peek() != Some(tag::BYTE) {
            return self.other_integer(visitor);
        }
        visitor.visit_u64(u8::from_le_bytes(self.array_tagged(tag::BYTE)?).into())
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_f32(f32::from_le_bytes(self.array_tagged(tag::F32)?))
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_f64(f64::from_le_bytes(self.array_tagged(tag::F64)?))
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.reader.tag() {
            Some(tag @ (tag::FALSE | tag::TRUE)) => visitor.visit_bool(tag == tag::TRUE),
            _ => Err(self.give_up()),
        }
    }

    #[inline]
    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        let string =
            if self.reader.eat(tag::STRING) { self.reader.string() } else { self.unit_variant() };
        visitor.visit_borrowed_str(self.expect(string)?)
    }

    fn deserialize_bytes<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        let start = self.reader.at;
        if let Some(Token::Bytes(bytes)) = self.reader.token() {
            return visitor.visit_borrowed_bytes(bytes);
        }
        self.reader.at = start;
        self.deserialize_any(visitor)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.reader.tag() {
            Some(tag::NULL) => visitor.visit_none(),
            Some(tag::SOME) => {
                self.descend(1)?;
                let value = visitor.visit_some(&mut *self)?;
                self.depth_left += 1;
                Ok(value)
            }
            _ => Err(self.give_up()),
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.reader.eat(tag::NULL) { visitor.visit_unit() } else { Err(self.give_up()) }
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_unit(visitor)
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if name == hook::RECORD
            && let Some(record) = hook::take()
        {
            self.record(record, visitor)
        } else if name == hook::OPAQUE || name == hook::EXCERPT {
            self.through_json(|json| json.deserialize_newtype_struct(name, visitor))
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.reader.eat(tag::RUN) { self.run(visitor) } else { self.list(visitor) }
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.list(visitor)
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.list(visitor)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.map(visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.fields(name, fields, visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        Variant::visit(self, visitor)
    }

    /// serde calls this for an unknown field, and for one that the type writes and never reads.
    /// Only the JSON decoder can tell the two apart.
    fn deserialize_ignored_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Fault> {
        Err(self.give_up())
    }
}
