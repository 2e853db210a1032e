//! A map while it is being written.
//!
//! serde also writes a struct with a flattened field as a map, of unknown length. Its fields may be
//! sorted, but the entries of a map that is flattened into it have to keep their order.

use std::any::TypeId;

use serde::{Serialize, ser};

use super::Encoder;
use super::members::Open;
use super::order::Order;
use crate::cursor::Cursor;
use crate::path::Segment;
use crate::{Fault, forms};

/// What is known about a member of a map that may be a struct. The later, the surer it is a field.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Entry,
    /// Its key is a `str`, as a field's name is. A map written by hand may have such keys too.
    Named,
    Field,
}

pub(crate) struct Map<'e> {
    encoder: &'e mut Encoder,
    open: Open,
    order: Order,
    may_be_struct: bool,
    /// Whether this is a record's own object, or has values of several types, as no map has.
    is_struct: bool,
    /// Whether a record's version tag is among the keys.
    is_tagged: bool,
    value_type: Option<TypeId>,
    count: usize,
    /// Where the latest key starts.
    key_start: usize,
}

impl<'e> Map<'e> {
    #[inline]
    pub(super) fn new(encoder: &'e mut Encoder, order: Order) -> Result<Self, Fault> {
        let is_struct = encoder.record_start == Some(encoder.out.len());
        let open = encoder.open_tagged(b'{')?;
        Ok(Self {
            encoder,
            open,
            order,
            may_be_struct: false,
            is_struct,
            is_tagged: false,
            value_type: None,
            count: 0,
            key_start: 0,
        })
    }

    pub(super) fn of_unknown_length(encoder: &'e mut Encoder, order: Order) -> Result<Self, Fault> {
        Ok(Self { may_be_struct: true, ..Self::new(encoder, order)? })
    }

    #[cold]
    fn place_in_entry(&self, fault: Fault) -> Fault {
        let written = String::from_utf8_lossy(&self.encoder.out[self.key_start..]);
        let key = Cursor::new(&written).skip().unwrap_or_default();
        fault.within(Segment::entry(key, self.count))
    }
}

impl ser::SerializeMap for Map<'_> {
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
                (self.is_tagged, self.may_be_struct) = (true, true);
            }
        }
        self.encoder.note_written(&mut self.open, start);
        if typeid::of::<K>() == typeid::of::<str>() {
            self.encoder.set_role(Role::Named);
        }
        self.encoder.out.push(b':');
        Ok(())
    }

    #[inline]
    fn serialize_value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<(), Fault> {
        self.encoder.value(value).map_err(|fault| self.place_in_entry(fault))?;
        if std::mem::take(&mut self.encoder.wrote_field) {
            self.encoder.set_role(Role::Field);
        }
        if self.order == Order::Kept {
            let value_type = typeid::of::<V>();
            self.is_struct |= *self.value_type.get_or_insert(value_type) != value_type;
            // An internally tagged enum puts its tag before the members of a `Value`.
            self.may_be_struct |= value_type == typeid::of::<serde_json::Value>();
        }
        self.encoder.out.push(b',');
        self.count += 1;
        Ok(())
    }

    fn end(self) -> Result<(), Fault> {
        let Self { encoder, open, mut order, .. } = self;
        if order == Order::Kept && self.may_be_struct {
            let fields = if self.is_struct { Role::Named } else { Role::Field };
            if encoder.entries_ascend(&open, fields) {
                order = Order::Sorted;
            } else if self.is_tagged {
                // A tag cannot be among pairs, so the object itself has to hold the order.
                return encoder.close_object_in_order(&open);
            }
        }
        encoder.close_map(&open, order)
    }
}
