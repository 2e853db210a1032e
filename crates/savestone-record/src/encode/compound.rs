//! Lists and structs while they are being written.

use serde::{Serialize, ser};

use super::Encoder;
use super::members::Open;
use super::order::Order;
use crate::canonicalise::Keys;
use crate::path::Segment;
use crate::{Fault, canonicalise};

/// An open container, and the variant whose object encloses it, if any.
pub(crate) struct Compound<'e> {
    encoder: &'e mut Encoder,
    open: Open,
    order: Order,
    variant: Option<&'static str>,
    count: usize,
}

impl<'e> Compound<'e> {
    #[inline(always)]
    pub(super) fn new(encoder: &'e mut Encoder, bracket: u8, order: Order) -> Result<Self, Fault> {
        let open = encoder.open_tagged(bracket)?;
        Ok(Self { encoder, open, order, variant: None, count: 0 })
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
            Order::Kept => self.encoder.close(b']'),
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
}

/// A struct, or one of the pseudo-structs by which serde_json passes JSON text to its own writer:
/// a `RawValue`, and a `Number` once any crate has switched on `arbitrary_precision`.
pub(crate) enum Struct<'e> {
    Fields(&'static str, Compound<'e>),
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
            Self::Fields(_, compound) => compound.field(name, value),
            Self::JsonText(encoder) => json_text(encoder, value),
        }
    }

    #[inline(always)]
    fn skip_field(&mut self, field: &'static str) -> Result<(), Fault> {
        if let Self::Fields(name, compound) = self
            && let Some(left_out) = &mut compound.encoder.left_out
            && !left_out.contains(&(name, field))
        {
            left_out.push((name, field));
        }
        Ok(())
    }

    #[inline(always)]
    fn end(self) -> Result<(), Fault> {
        match self {
            Self::Fields(_, compound) => compound.end_object(),
            Self::JsonText(_) => Ok(()),
        }
    }
}

#[cold]
fn json_text<T: Serialize + ?Sized>(encoder: &mut Encoder, text: &T) -> Result<(), Fault> {
    canonicalise::rewrite(&crate::decode::<String>(&crate::encode(text)?)?, encoder, Keys::Sorted)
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
