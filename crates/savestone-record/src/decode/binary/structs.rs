//! A struct while it is being read. How a type reads a shape is worked out once for each document.

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, MapAccess, Visitor};

use super::BinaryDecoder;
use super::access::Items;
use crate::binary::{Document, ShapeKind};
use crate::{Fault, assumptions};

/// How one type reads one shape.
#[derive(Clone, Copy)]
enum Way<'a> {
    /// The shape has the type's fields in their order, so no name need be looked at.
    InOrder,
    /// Some fields are left out, reordered or under an alias.
    ByName(&'a [&'a str]),
    /// The struct has to be read as JSON, because only a derived visitor is sure to give the same
    /// result whatever the order of the fields.
    ThroughJson,
}

/// Identifies a struct's type, by the addresses of its visitor's name and of its list of fields.
#[derive(Clone, Copy)]
struct StructType {
    visitor: &'static str,
    fields: &'static [&'static str],
}

impl StructType {
    #[inline(always)]
    fn is(&self, other: Self) -> bool {
        std::ptr::eq(self.visitor, other.visitor) && std::ptr::eq(self.fields, other.fields)
    }
}

/// The types that have read the document's shapes so far.
pub(super) struct KnownTypes {
    /// For each shape, the latest type that was able to read it as [`Way::InOrder`].
    in_order: Vec<Option<StructType>>,
    /// Whether each type's visitor comes from serde's derive.
    derived: Vec<(StructType, bool)>,
}

impl KnownTypes {
    pub(super) fn new(document: &Document<'_>) -> Self {
        Self { in_order: vec![None; document.shapes.len()], derived: Vec::new() }
    }

    fn is_derived(&mut self, reader: StructType) -> bool {
        if let Some((_, known)) = self.derived.iter().find(|(it, _)| it.is(reader)) {
            return *known;
        }
        let is_derived = assumptions::is_derived_visitor(reader.visitor);
        self.derived.push((reader, is_derived));
        is_derived
    }
}

impl<'a> BinaryDecoder<'a> {
    #[inline]
    pub(super) fn fields<V: Visitor<'a>>(
        &mut self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.enter_struct(StructType { visitor: std::any::type_name::<V>(), fields }) {
            Way::InOrder => Items::visit(self, fields.len(), visitor),
            Way::ByName(names) => self.fields_by_name(names, visitor),
            Way::ThroughJson => self.through_json(|json| json.fields(name, fields, visitor)),
        }
    }

    /// Consumes the shape's tag, unless the struct has to be read through JSON.
    #[inline]
    fn enter_struct(&mut self, reader: StructType) -> Way<'a> {
        let start = self.reader.at.tags;
        let number = self.reader.tag().and_then(|tag| self.reader.shape(tag));
        match number.and_then(|number| self.known_types.in_order.get(number)) {
            Some(Some(known)) if known.is(reader) => Way::InOrder,
            _ => self.find_way(start, number, reader),
        }
    }

    #[inline(never)]
    fn find_way(&mut self, start: usize, number: Option<usize>, reader: StructType) -> Way<'a> {
        let document = self.document;
        let shape = number.and_then(|number| Some((number, document.shapes.get(number)?)));
        let Some((number, shape)) = shape.filter(|(_, shape)| {
            shape.kind == ShapeKind::Struct && self.known_types.is_derived(reader)
        }) else {
            self.reader.at.tags = start;
            return Way::ThroughJson;
        };
        if document.names_of(shape) != reader.fields {
            return Way::ByName(document.names_of(shape));
        }
        self.known_types.in_order[number] = Some(reader);
        Way::InOrder
    }

    #[inline(never)]
    fn fields_by_name<V: Visitor<'a>>(
        &mut self,
        names: &'a [&'a str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.descend(1)?;
        let value = visitor.visit_map(Named { decoder: &mut *self, names: names.iter() })?;
        self.depth_left += 1;
        Ok(value)
    }
}

/// Gives a struct's fields to a derived visitor by name. Nothing is checked here, because the
/// derive reads every field, and itself finds those that are missing or repeated.
struct Named<'d, 'a> {
    decoder: &'d mut BinaryDecoder<'a>,
    names: std::slice::Iter<'a, &'a str>,
}

impl<'a> MapAccess<'a> for Named<'_, 'a> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        match self.names.next() {
            Some(name) => seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some),
            None => Ok(None),
        }
    }

    #[inline(never)]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(&mut *self.decoder)
    }
}
