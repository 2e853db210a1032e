//! Lists, structs and maps while they are being written.

use serde::{Serialize, ser};

use super::Encoder;
use super::members::Open;
use super::order::Order;
use crate::cursor::Cursor;
use crate::path::Segment;
use crate::{Fault, canonicalise, forms};

/// An open container, and the variant whose object encloses it, if any.
pub(crate) struct Compound<'e> {
    encoder: &'e mut Encoder,
    open: Open,
    order: Order,
    variant: Option<&'static str>,
    count: usize,
    /// Where the latest map key starts.
    key_start: usize,
}

impl<'e> Compound<'e> {
    #[inline(always)]
    pub(super) fn new(encoder: &'e mut Encoder, bracket: u8, order: Order) -> Result<Self, Fault> {
        let open = encoder.open(bracket)?;
        if let Some(version) = encoder.tag.take() {
            encoder.write_tag(version);
        }
        Ok(Self { encoder, open, order, variant: None, count: 0, key_start: 0 })
    }

    #[inline(always)]
    pub(super) fn in_variant(
        encoder: &'e mut Encoder,
        variant: &'static str,
        bracket: u8,
    ) -> Result<Self, Fault> {
        encoder.open_variant(variant)?;
        Ok(Self { variant: Some(variant), ..Self::new(encoder, bracket, Order::Kept)? })
    }

    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Fault> {
        let start = self.encoder.out.len();
        if let Err(fault) = self.encoder.value(item) {
            return Err(self.place(fault, Segment::Index(self.count)));
        }
        if self.order == Order::Sorted {
            self.encoder.note_written(&mut self.open, start);
        }
        self.encoder.out.push(b',');
        self.count += 1;
        Ok(())
    }

    #[inline(always)]
    fn end_list(self) -> Result<(), Fault> {
        match self.order {
            Order::Sorted => self.encoder.close_set(&self.open),
            Order::Kept | Order::Unknown => self.encoder.close(b']'),
        }
        self.end_variant()
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Fault> {
        self.encoder.key(&mut self.open, name);
        if let Err(fault) = self.encoder.value(value) {
            return Err(self.place_in_field(fault, name));
        }
        self.encoder.out.push(b',');
        Ok(())
    }

    #[inline(always)]
    fn end_object(self) -> Result<(), Fault> {
        self.encoder.close_object(&self.open)?;
        self.end_variant()
    }

    #[inline(always)]
    fn end_variant(self) -> Result<(), Fault> {
        if self.variant.is_some() {
            self.encoder.close(b'}');
        }
        Ok(())
    }

    #[cold]
    fn place_in_field(&self, fault: Fault, name: &str) -> Fault {
        self.place(fault, Segment::Field(name.to_owned()))
    }

    #[cold]
    fn place(&self, fault: Fault, segment: Segment) -> Fault {
        self.variant.into_iter().fold(fault.within(segment), Fault::in_field)
    }

    #[cold]
    fn place_in_entry(&self, fault: Fault) -> Fault {
        let written = String::from_utf8_lossy(&self.encoder.out[self.key_start..]);
        let key = Cursor::new(&written).skip().unwrap_or_default();
        fault.within(Segment::entry(key, self.count))
    }
}

impl ser::SerializeMap for Compound<'_> {
    type Ok = ();
    type Error = Fault;

    #[inline]
    fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<(), Fault> {
        let start = self.encoder.out.len();
        self.key_start = start;
        self.encoder.value(key).map_err(|fault| fault.within(Segment::Entry(self.count)))?;
        let out = &mut self.encoder.out;
        if let Some(content) = out[start..].strip_prefix(b"\"") {
            if content.starts_with(b"$") {
                out.insert(start + 1, b'$');
            } else if let Some(b"$v\"" | b"$\"") =
                content.strip_prefix(forms::BUFFERED_PREFIX.as_bytes())
            {
                out.drain(start + 1..=start + forms::BUFFERED_PREFIX.len());
                // Only a record has a tag, and a record is an object whatever its fields' order.
                self.order = Order::Sorted;
            }
        }
        self.encoder.note_written(&mut self.open, start);
        self.encoder.out.push(b':');
        Ok(())
    }

    #[inline]
    fn serialize_value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<(), Fault> {
        // The order of a `serde_json::Value` depends on a feature that any crate can switch on.
        if self.order == Order::Unknown && typeid::of::<V>() == typeid::of::<serde_json::Value>() {
            self.order = Order::Sorted;
        }
        self.encoder.value(value).map_err(|fault| self.place_in_entry(fault))?;
        self.encoder.out.push(b',');
        self.count += 1;
        Ok(())
    }

    fn end(self) -> Result<(), Fault> {
        self.encoder.close_map(&self.open, self.order)
    }
}

/// A struct, or one of the pseudo-structs by which serde_json passes JSON text to its own writer:
/// a `RawValue`, and a `Number` once any crate has switched on `arbitrary_precision`.
pub(crate) enum Struct<'e> {
    Fields(Compound<'e>),
    JsonText(&'e mut Encoder),
}

impl ser::SerializeStruct for Struct<'_> {
    type Ok = ();
    type Error = Fault;

    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        match self {
            Self::Fields(compound) => compound.field(name, value),
            Self::JsonText(encoder) => json_text(encoder, value),
        }
    }

    #[inline(always)]
    fn end(self) -> Result<(), Fault> {
        match self {
            Self::Fields(compound) => compound.end_object(),
            Self::JsonText(_) => Ok(()),
        }
    }
}

#[cold]
fn json_text<T: Serialize + ?Sized>(encoder: &mut Encoder, text: &T) -> Result<(), Fault> {
    canonicalise::rewrite(&crate::decode::<String>(&crate::encode(text)?)?, encoder)
}

impl ser::SerializeStructVariant for Compound<'_> {
    type Ok = ();
    type Error = Fault;

    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        self.field(name, value)
    }

    #[inline(always)]
    fn end(self) -> Result<(), Fault> {
        self.end_object()
    }
}

macro_rules! lists {
    ($($list:ident::$add:ident),*) => {$(
        impl ser::$list for Compound<'_> {
            type Ok = ();
            type Error = Fault;

            #[inline(always)]
            fn $add<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Fault> {
                self.item(item)
            }

            #[inline(always)]
            fn end(self) -> Result<(), Fault> {
                self.end_list()
            }
        }
    )*};
}

lists!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);
