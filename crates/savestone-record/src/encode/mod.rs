//! The serializer that writes canonical JSON, straight into one buffer.

mod compound;
mod map;
mod members;
mod order;
pub(crate) mod text;

use std::any::type_name;
use std::num::NonZeroU32;

use base64::Engine;
use serde::ser::{Error, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use self::compound::{Compound, Struct};
use self::map::Map;
use self::members::{Member, Open};
use self::order::{Order, Orders};
use crate::hook::{self, Descriptor, Layout, Records};
use crate::{Fault, assumptions, forms};

const TAG_START: &[u8] = b"{\"$v\":";
const SOME_START: &[u8] = b"{\"$some\":";

pub(crate) struct Encoder {
    pub(crate) out: Vec<u8>,
    members: Vec<Member>,
    scratch: Vec<u8>,
    orders: Orders,
    depth_left: u32,
    records: Records,
    /// The type of the value being written, for collections that do not pass themselves.
    type_name: &'static str,
    /// The version that the next object starts with.
    tag: Option<NonZeroU32>,
    /// Whether the next bytes are an `Opaque`'s JSON.
    verbatim: bool,
    /// Whether the map value just written is an `Opaque`'s member whose place does not matter.
    wrote_field: bool,
    /// Where the latest record that is a struct starts.
    record_start: Option<usize>,
    /// If asked for, the struct and the name of each field that `skip_serializing_if` left out.
    pub(crate) left_out: Option<Vec<(&'static str, &'static str)>>,
}

impl Encoder {
    pub(crate) fn new(max_depth: u32, records: Records) -> Self {
        Self {
            out: Vec::new(),
            members: Vec::new(),
            scratch: Vec::new(),
            orders: Orders::default(),
            depth_left: max_depth,
            records,
            type_name: "",
            tag: None,
            verbatim: false,
            wrote_field: false,
            record_start: None,
            left_out: None,
        }
    }

    #[inline(always)]
    pub(crate) fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        self.type_name = type_name::<T>();
        value.serialize(self)
    }

    pub(crate) fn into_text(self) -> Result<String, Fault> {
        String::from_utf8(self.out).map_err(Fault::custom)
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn write_tag(&mut self, version: NonZeroU32) {
        self.out.extend_from_slice(&TAG_START[1..]);
        text::integer(&mut self.out, version.get());
        self.out.push(b',');
    }

    /// Opens a container, and writes the version tag of the record that it is, if any.
    #[inline(always)]
    fn open_tagged(&mut self, bracket: u8) -> Result<Open, Fault> {
        let open = self.open(bracket)?;
        if let Some(version) = self.tag.take() {
            self.write_tag(version);
        }
        Ok(open)
    }

    #[inline(always)]
    fn open_variant(&mut self, variant: &str) -> Result<(), Fault> {
        let mut object = self.open(b'{')?;
        self.key(&mut object, variant);
        self.forget(&object);
        Ok(())
    }

    /// Encloses what was written from `start` on in an object that begins with `head`.
    #[cold]
    fn enclose(&mut self, start: usize, head: &[u8]) {
        self.out.splice(start..start, head.iter().copied());
        self.out.push(b'}');
    }

    #[inline(always)]
    fn record<T: Serialize + ?Sized>(
        &mut self,
        record: &Descriptor,
        body: &T,
    ) -> Result<(), Fault> {
        self.records.admit(record)?;
        let start = self.out.len();
        self.record_start = (record.layout == Layout::Inline).then_some(start);
        let tag = NonZeroU32::new(record.version).filter(|version| version.get() > 1);
        let wrapper = tag.filter(|_| record.layout == Layout::Wrapped);
        match wrapper {
            Some(version) => {
                self.open(b'{')?;
                self.write_tag(version);
                self.push("\"$\":");
            }
            None => self.tag = tag,
        }
        self.value(body).map_err(|fault| fault.in_record(record.kind))?;
        if wrapper.is_some() {
            self.close(b'}');
        } else if record.layout == Layout::Wrapped && self.out[start..].starts_with(TAG_START) {
            // Without a tag of its own, this record would take the inner one's for its own.
            self.enclose(start, b"{\"$v\":1,\"$\":");
        }
        Ok(())
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<(), Fault> {
            text::integer(&mut self.out, value);
            Ok(())
        }
    )*};
}

impl<'e> Serializer for &'e mut Encoder {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Compound<'e>;
    type SerializeTuple = Compound<'e>;
    type SerializeTupleStruct = Compound<'e>;
    type SerializeTupleVariant = Compound<'e>;
    type SerializeMap = Map<'e>;
    type SerializeStruct = Struct<'e>;
    type SerializeStructVariant = Compound<'e>;

    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    integers!(serialize_i128: i128, serialize_u128: u128);

    #[inline]
    fn serialize_bool(self, value: bool) -> Result<(), Fault> {
        self.push(if value { "true" } else { "false" });
        Ok(())
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Result<(), Fault> {
        text::f32(&mut self.out, value);
        Ok(())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Result<(), Fault> {
        text::f64(&mut self.out, value);
        Ok(())
    }

    fn serialize_char(self, value: char) -> Result<(), Fault> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<(), Fault> {
        text::string(&mut self.out, value);
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Fault> {
        if std::mem::take(&mut self.verbatim) {
            self.out.extend_from_slice(value);
        } else {
            text::form(
                &mut self.out,
                forms::BYTES,
                &base64::prelude::BASE64_STANDARD.encode(value),
            );
        }
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result<(), Fault> {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Fault> {
        let start = self.out.len();
        self.value(value)?;
        let written = &self.out[start..];
        if written == b"null" || written.starts_with(SOME_START) {
            self.enclose(start, SOME_START);
        }
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), Fault> {
        self.push("null");
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: &'static str) -> Result<(), Fault> {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
    ) -> Result<(), Fault> {
        self.serialize_str(name)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        if name == hook::RECORD
            && let Some(record) = hook::take()
        {
            return self.record(record, value);
        }
        if name == hook::OPAQUE || name == hook::OPAQUE_FIELD {
            (self.verbatim, self.wrote_field) = (true, name == hook::OPAQUE_FIELD);
        }
        self.value(value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        self.open_variant(variant)?;
        self.value(value).map_err(|fault| fault.in_field(variant))?;
        self.close(b'}');
        Ok(())
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'e>, Fault> {
        let order = self.orders.of(self.type_name).list;
        Compound::new(self, b'[', order)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<(), Fault> {
        let order = self.orders.of(type_name::<I>()).list;
        let mut list = Compound::new(self, b'[', order)?;
        items.into_iter().try_for_each(|item| list.serialize_element(&item))?;
        SerializeSeq::end(list)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Compound<'e>, Fault> {
        Compound::new(self, b'[', Order::Kept)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<Compound<'e>, Fault> {
        self.serialize_tuple(len)
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'e>, Fault> {
        Compound::in_variant(self, variant, b'[')
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Map<'e>, Fault> {
        let order = self.orders.of(self.type_name).map;
        if len.is_none() { Map::of_unknown_length(self, order) } else { Map::new(self, order) }
    }

    fn collect_map<K: Serialize, V: Serialize, I>(self, entries: I) -> Result<(), Fault>
    where
        I: IntoIterator<Item = (K, V)>,
    {
        let order = self.orders.of(type_name::<I>()).map;
        let mut map = Map::new(self, order)?;
        entries.into_iter().try_for_each(|(key, value)| map.serialize_entry(&key, &value))?;
        SerializeMap::end(map)
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Struct<'e>, Fault> {
        if assumptions::is_json_text(name) {
            return Ok(Struct::JsonText(self));
        }
        Compound::new(self, b'{', Order::Kept).map(|fields| Struct::Fields(name, fields))
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Compound<'e>, Fault> {
        Compound::in_variant(self, variant, b'{')
    }
}
