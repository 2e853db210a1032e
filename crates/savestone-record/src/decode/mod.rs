//! The deserializer that reads JSON into a game's types, with no tree in between.

mod access;
mod binary;
mod dropped;
mod key;
mod number;
mod object;
mod trial;
mod variant;
mod versioned;
mod whole_vec;
mod write_only;

use std::any::type_name;

use base64::Engine;
use bumpalo::Bump;
use serde::de::value::SeqDeserializer;
use serde::de::{Deserialize, Deserializer, Error, Expected, Unexpected, Visitor};

pub(crate) use self::binary::BinaryDecoder;
pub(crate) use self::dropped::encode_again_if_buffered;
use self::dropped::{BufferingVisitors, FieldsInUse};
use self::object::Keys;
use self::trial::Trial;
use self::variant::Variant;
use self::whole_vec::WholeVec;
use self::write_only::FieldId;
use self::write_only::WriteOnly;
use crate::body::Member;
use crate::context::Strictness;
use crate::cursor::Cursor;
use crate::hook::{self, Records};
use crate::{Fault, FaultKind, assumptions, forms};

pub(crate) struct Decoder<'a> {
    cursor: Cursor<'a>,
    /// Holds the text that steps write, so that it can be borrowed like the input.
    arena: &'a Bump,
    max_depth: u32,
    depth_left: u32,
    records: Records,
    next_object: NextObject,
    /// The fields of a record that has been through its steps, for [`NextObject::Stepped`].
    stepped: Vec<Member<'a>>,
    /// A value that was just skipped, which is how a derived struct treats an unknown field.
    skipped: Option<&'a str>,
    write_only: WriteOnly<'a>,
    fields_in_use: FieldsInUse,
    is_in_trial: bool,
    buffering_visitors: BufferingVisitors,
    strictness: Strictness,
    /// The bits of the float keys in the objects that are open. Repeats are found by these, because
    /// equal floats may be spelled differently.
    float_keys: Vec<u64>,
}

/// Where the next struct or map finds its members.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum NextObject {
    #[default]
    AtCursor,
    /// At the cursor, which is past the brace and the version tag.
    AfterTag,
    Stepped,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(json: &'a str, arena: &'a Bump, max_depth: u32, records: Records) -> Self {
        Self {
            cursor: Cursor::new(json),
            arena,
            max_depth,
            depth_left: max_depth,
            records,
            next_object: NextObject::AtCursor,
            stepped: Vec::new(),
            skipped: None,
            write_only: WriteOnly::default(),
            fields_in_use: FieldsInUse::default(),
            is_in_trial: false,
            buffering_visitors: BufferingVisitors::default(),
            strictness: Strictness::Lenient,
            float_keys: Vec::new(),
        }
    }

    pub(crate) fn with_strictness(self, strictness: Strictness) -> Self {
        Self { strictness, ..self }
    }

    fn is_exact(&self) -> bool {
        self.strictness == Strictness::Exact
    }

    /// Reads the whole text as one value.
    #[inline(never)]
    pub(crate) fn whole<T: Deserialize<'a>>(&mut self) -> Result<T, Fault> {
        let value = T::deserialize(&mut *self)?;
        self.cursor.end().map(|()| value)
    }

    /// Runs `read` one level further in.
    #[inline(always)]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or_else(Fault::too_deep)?;
        let value = read(self);
        self.depth_left += 1;
        value
    }

    /// Runs `read` on the content of the `$` form at the cursor.
    fn in_form<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        self.cursor.enter_form()?;
        let value = self.nested(read)?;
        self.cursor.expect(b'}').map(|()| value)
    }

    /// Reads a key or a name, which outlives the call even if it had escapes.
    #[inline]
    fn name(&mut self) -> Result<&'a str, Fault> {
        match self.cursor.plain_string() {
            Some(name) => Ok(name),
            None => self.escaped_name(),
        }
    }

    #[cold]
    fn escaped_name(&mut self) -> Result<&'a str, Fault> {
        Ok(self.arena.alloc_str(&self.cursor.escaped_string()?))
    }

    fn bytes(&mut self) -> Result<Vec<u8>, Fault> {
        let base64 = self.in_form(|decoder| decoder.cursor.string())?;
        let bytes = base64::prelude::BASE64_STANDARD.decode(&*base64);
        bytes.map_err(|_| Fault::new(FaultKind::Shape, "`$bytes` holds no valid base64"))
    }

    #[inline]
    fn sequence<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        if self.cursor.peek() == b'[' {
            self.list(visitor)
        } else if self.cursor.form() == Some(forms::BYTES) {
            SeqDeserializer::new(self.bytes()?.into_iter()).deserialize_any(visitor)
        } else {
            Err(self.mismatch(&visitor))
        }
    }

    /// The fault for a value at the cursor that is not what the type expects.
    #[cold]
    fn mismatch(&mut self, expected: &dyn Expected) -> Fault {
        if let Some(too_new) = newer_tag(self.cursor) {
            return too_new;
        }
        let found = match self.cursor.skip().map(str::as_bytes) {
            Err(syntax) => return syntax,
            Ok([b'"', ..]) => Unexpected::Str(""),
            Ok([b'[', ..]) => Unexpected::Seq,
            Ok([b'{', ..]) => Unexpected::Map,
            Ok(b"null") => Unexpected::Unit,
            Ok(word @ (b"true" | b"false")) => Unexpected::Bool(word == b"true"),
            Ok(_) => Unexpected::Other("a number"),
        };
        Fault::invalid_type(found, expected)
    }
}

/// The fault for a version above 1 on the value at `cursor`, whose type has no versions yet.
#[cold]
fn newer_tag(cursor: Cursor<'_>) -> Option<Fault> {
    let version = forms::parse_version(cursor.member(forms::VERSION).ok()??).ok()?;
    (version > 1).then(|| forms::unexpected_tag(version))
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
            self.$target(visitor)
        }
    )*};
}

use forward;

impl<'a> Deserializer<'a> for &mut Decoder<'a> {
    type Error = Fault;

    forward!(integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    forward!(integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    forward!(integer: deserialize_i128 deserialize_u128);
    forward!(float32: deserialize_f32);
    forward!(float64: deserialize_f64);
    forward!(deserialize_str: deserialize_char deserialize_string deserialize_identifier);

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.cursor.peek() {
            b'"' => self.deserialize_str(visitor),
            b'[' => self.list(visitor),
            b'n' => self.deserialize_unit(visitor),
            b't' | b'f' => self.deserialize_bool(visitor),
            b'{' => match self.cursor.form() {
                Some(forms::FLOAT) => self.float64(visitor),
                Some(forms::BYTES) => {
                    visitor.visit_borrowed_bytes(self.arena.alloc_slice_copy(&self.bytes()?))
                }
                Some(forms::SOME) => self.in_form(|decoder| visitor.visit_some(decoder)),
                _ if assumptions::is_derived_visitor(type_name::<V>()) => {
                    self.map(Keys::Variant, visitor)
                }
                _ => self.map(Keys::Buffered, visitor),
            },
            _ => self.any_number(visitor),
        }
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        let value = self.cursor.eat_word("true");
        if value || self.cursor.eat_word("false") {
            visitor.visit_bool(value)
        } else {
            Err(self.mismatch(&visitor))
        }
    }

    #[inline]
    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.cursor.plain_string() {
            Some(text) => visitor.visit_borrowed_str(text),
            None if self.cursor.peek() == b'"' => visitor.visit_borrowed_str(self.escaped_name()?),
            None => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_bytes<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_any(visitor)
    }

    fn deserialize_byte_buf<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.cursor.form() {
            Some(forms::BYTES) => visitor.visit_byte_buf(self.bytes()?),
            _ => self.deserialize_any(visitor),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.cursor.peek() == b'n' && self.cursor.eat_word("null") {
            visitor.visit_none()
        } else if self.cursor.form() == Some(forms::SOME) {
            self.in_form(|decoder| visitor.visit_some(decoder))
        } else {
            visitor.visit_some(self)
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.cursor.eat_word("null") {
            visitor.visit_unit()
        } else {
            Err(self.mismatch(&visitor))
        }
    }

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
            self.record(record, visitor).map_err(|fault| fault.in_record(record.kind))
        } else if name == hook::OPAQUE {
            let codec = crate::Codec::with_max_depth(self.depth_left);
            visitor.visit_string(codec.compact(self.cursor.skip()?)?)
        } else if name == hook::EXCERPT {
            visitor.visit_str(self.cursor.skip()?)
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        let (mut after, has_room) = (self.cursor, self.depth_left > 0);
        match whole_vec::read::<V>(|item| WholeVec::of_json(item, &mut after)) {
            Some(vec) if has_room => {
                self.cursor = after;
                Ok(vec)
            }
            _ => self.sequence(visitor),
        }
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Fault> {
        self.sequence(visitor)
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_tuple(len, visitor)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.map(Keys::Entries, visitor)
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

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.skipped = Some(self.cursor.skip()?);
        visitor.visit_unit()
    }
}
