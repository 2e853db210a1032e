//! Builds the tree for lists, structs and tuples. A dropped item can be removed from a list, but
//! nothing can be removed from a struct or a tuple.

use foldhash::{HashSet, HashSetExt};
use serde::{Serialize, ser};

use super::place::Step;
use super::write::{Writer, Written};
use super::{Error, Node};

/// A list or a set.
pub(super) struct List<'w, 'a> {
    writer: &'w mut Writer<'a>,
    type_name: &'static str,
    changes_before: usize,
    position: usize,
    items: Vec<Node>,
}

impl<'w, 'a> List<'w, 'a> {
    pub(super) fn new(
        writer: &'w mut Writer<'a>,
        type_name: &'static str,
        len: Option<usize>,
    ) -> Self {
        let items = Vec::with_capacity(len.unwrap_or_default());
        Self { changes_before: writer.changes, writer, type_name, position: 0, items }
    }
}

impl ser::SerializeSeq for List<'_, '_> {
    type Ok = Written;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        match self.writer.value_at(Step::Item(self.position), item)? {
            Written::Node(node) => self.items.push(node),
            Written::Dropped(_) => {}
            Written::HoldsDropped(error) => return Err(error),
        }
        self.position += 1;
        Ok(())
    }

    fn end(mut self) -> Result<Written, Error> {
        if self.writer.changes > self.changes_before && is_set(self.type_name) {
            let mut seen = HashSet::new();
            self.items.retain(|member| seen.insert(member.clone()));
        }
        Ok(Written::Node(Node::List(self.items)))
    }
}

/// Whether the type's name says that it is a set. Two identical members of a set can become one
/// without any loss.
///
/// serde does not tell a set from a list. A set under another name is treated with more caution:
/// the load is refused if it merges members that hold more than ids. The test
/// `identical_members_of_a_set_become_one` pins the names.
fn is_set(type_name: &str) -> bool {
    type_name.split('<').next().is_some_and(|path| path.ends_with("Set"))
}

/// A struct, a tuple or an array, or a variant that is like one.
pub(super) struct Parts<'w, 'a, Part> {
    writer: &'w mut Writer<'a>,
    variant: Option<&'static str>,
    position: usize,
    parts: Vec<Part>,
    dropped: Option<Error>,
}

impl<'w, 'a, Part> Parts<'w, 'a, Part> {
    pub(super) fn new(writer: &'w mut Writer<'a>, variant: Option<&'static str>) -> Self {
        writer.place.steps.extend(variant.map(|name| Step::Field(name.into())));
        Self { writer, variant, position: 0, parts: Vec::new(), dropped: None }
    }

    fn write<T: Serialize + ?Sized>(
        &mut self,
        step: Step,
        value: &T,
        part: impl FnOnce(Node) -> Part,
    ) -> Result<(), Error> {
        self.position += 1;
        // Once one part is dropped, the whole is removed or refused, so the rest does not matter.
        if self.dropped.is_none() {
            match self.writer.value_at(step, value)? {
                Written::Node(node) => self.parts.push(part(node)),
                Written::Dropped(error) | Written::HoldsDropped(error) => {
                    self.dropped = Some(error);
                }
            }
        }
        Ok(())
    }

    fn finish(self, whole: fn(Vec<Part>) -> Node) -> Written {
        let mut node = whole(self.parts);
        if let Some(variant) = self.variant {
            self.writer.place.steps.pop();
            node = Node::Map(vec![(Node::name(variant), node)]);
        }
        self.dropped.map_or(Written::Node(node), Written::HoldsDropped)
    }
}

macro_rules! tuples {
    ($($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for Parts<'_, '_, Node> {
            type Ok = Written;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                self.write(Step::Element(self.position), value, |node| node)
            }

            fn end(self) -> Result<Written, Error> {
                Ok(self.finish(Node::List))
            }
        }
    )*};
}

tuples!(
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Parts<'_, '_, (Node, Node)> {
            type Ok = Written;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Result<(), Error> {
                self.write(Step::Field(name.into()), value, |node| (Node::name(name), node))
            }

            fn end(self) -> Result<Written, Error> {
                Ok(self.finish(Node::Map))
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);
