//! The serializer that builds a tree, and changes or drops each id on the way.

use std::any::type_name;

use savestone_record::FaultKind;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::containers::{List, Parts};
use super::map::Map;
use super::place::Step;
use super::{Error, Holders, Id, Node, Place};
use crate::ledger::declare::{marked_kind, marking};
use crate::ledger::id::parse_number;

/// Decides about each id in a state.
pub(in crate::ledger) trait Editor {
    fn edit(&mut self, kind: &'static str, id: Id<'_>, place: &Place) -> Result<Edit<'_>, Error>;
}

pub(in crate::ledger) enum Edit<'a> {
    Keep,
    Write(&'a str),
    Drop,
}

/// What became of one value.
pub(super) enum Written {
    Node(Node),
    /// The value is dropped, so the list item, map entry or option that holds it is removed. The
    /// error is reported if the value is in none of those.
    Dropped(Error),
    /// The value holds a dropped id beside other data. It is removed only if the game has allowed
    /// that with `drop_whole`, and otherwise the error is reported.
    HoldsDropped(Error),
}

pub(super) struct Writer<'a> {
    pub(super) holders: &'a Holders,
    editor: &'a mut dyn Editor,
    pub(super) place: Place,
    /// The name of the type being written. It is the only way to recognise a set that calls
    /// `serialize_seq`, which does not pass the set itself.
    type_name: &'static str,
    /// How many ids have been changed or dropped so far.
    pub(super) changes: usize,
    /// While a map key is written, the ids that it had before they were changed.
    pub(super) old_ids_of_key: Option<Vec<String>>,
}

pub(super) fn tree<T: Serialize + ?Sized>(
    state: &T,
    holders: &Holders,
    editor: &mut dyn Editor,
) -> Result<Node, Error> {
    let place = Place::default();
    let mut writer =
        Writer { holders, editor, place, type_name: "", changes: 0, old_ids_of_key: None };
    match marking(|| writer.value(state))? {
        Written::Node(node) => Ok(node),
        Written::Dropped(error) | Written::HoldsDropped(error) => Err(error),
    }
}

impl Writer<'_> {
    pub(super) fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<Written, Error> {
        let type_id = typeid::of::<T>();
        self.type_name = type_name::<T>();
        let kept_outside = self.place.keeps_dropped;
        self.place.keeps_dropped |= self.holders.keeping_dropped.contains(type_id);
        let written = value.serialize(&mut *self)?;
        self.place.keeps_dropped = kept_outside;
        Ok(match written {
            Written::HoldsDropped(error) if self.holders.dropped_whole.contains(type_id) => {
                Written::Dropped(error)
            }
            written => written,
        })
    }

    pub(super) fn value_at<T: Serialize + ?Sized>(
        &mut self,
        step: Step,
        value: &T,
    ) -> Result<Written, Error> {
        self.place.steps.push(step);
        let written = self.value(value);
        self.place.steps.pop();
        written
    }

    fn id(&mut self, kind: &'static str, id: Id<'_>) -> Result<Written, Error> {
        let refusal = |problem: &str| {
            let message = format!("{kind} `{}` {problem}", id.text().escape_debug());
            self.place.error(FaultKind::UnknownId, message)
        };
        let written = match (self.editor.edit(kind, id, &self.place)?, id) {
            (Edit::Keep, Id::Text(text)) => return Ok(Written::Node(Node::TextId(text.into()))),
            (Edit::Keep, Id::Number(number)) => return Ok(Written::Node(Node::NumberId(number))),
            (Edit::Write(new), Id::Text(_)) => Written::Node(Node::TextId(new.into())),
            (Edit::Write(new), Id::Number(_)) => match parse_number(new) {
                Some(number) => Written::Node(Node::NumberId(number)),
                None => return Err(refusal("is a number, and the ledger leads to a word")),
            },
            (Edit::Drop, _) => Written::Dropped(refusal(
                "is dropped, but it is no list item, map entry or option that could be \
                     removed: `replace` it in the ledger, or name the type that holds it in \
                     `drop_whole` or `keep_dropped_in`",
            )),
        };
        self.changes += 1;
        if let Some(old_ids) = &mut self.old_ids_of_key {
            old_ids.push(format!("{kind} `{}`", id.text().escape_debug()));
        }
        Ok(written)
    }
}

macro_rules! leaves {
    ($($method:ident($($value:tt: $type:ty),*) => $node:expr;)*) => {$(
        fn $method(self, $($value: $type),*) -> Result<Written, Error> {
            Ok(Written::Node($node))
        }
    )*};
}

impl<'w, 'a> Serializer for &'w mut Writer<'a> {
    type Ok = Written;
    type Error = Error;
    type SerializeSeq = List<'w, 'a>;
    type SerializeTuple = Parts<'w, 'a, Node>;
    type SerializeTupleStruct = Parts<'w, 'a, Node>;
    type SerializeTupleVariant = Parts<'w, 'a, Node>;
    type SerializeMap = Map<'w, 'a>;
    type SerializeStruct = Parts<'w, 'a, (Node, Node)>;
    type SerializeStructVariant = Parts<'w, 'a, (Node, Node)>;

    leaves! {
        serialize_bool(value: bool) => Node::Bool(value);
        serialize_u8(value: u8) => Node::Unsigned(value.into());
        serialize_u16(value: u16) => Node::Unsigned(value.into());
        serialize_u32(value: u32) => Node::Unsigned(value.into());
        serialize_u64(value: u64) => Node::Unsigned(value.into());
        serialize_u128(value: u128) => Node::Unsigned(value);
        serialize_i8(value: i8) => Node::Signed(value.into());
        serialize_i16(value: i16) => Node::Signed(value.into());
        serialize_i32(value: i32) => Node::Signed(value.into());
        serialize_i64(value: i64) => Node::Signed(value.into());
        serialize_i128(value: i128) => Node::Signed(value);
        serialize_f32(value: f32) => Node::F32Bits(value.to_bits());
        serialize_f64(value: f64) => Node::F64Bits(value.to_bits());
        serialize_char(value: char) => Node::Text(value.to_string().into());
        serialize_str(value: &str) => Node::Text(value.to_owned().into());
        serialize_bytes(value: &[u8]) => Node::Bytes(value.into());
        serialize_none() => Node::Null;
        serialize_unit() => Node::Null;
        serialize_unit_struct(_: &'static str) => Node::Null;
        serialize_unit_variant(_: &'static str, _: u32, variant: &'static str) => Node::name(variant);
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Written, Error> {
        Ok(Written::Node(match self.value(value)? {
            Written::Node(node @ (Node::Null | Node::Some(_))) => Node::Some(node.into()),
            Written::Node(node) => node,
            Written::Dropped(_) => Node::Null,
            Written::HoldsDropped(error) => return Err(error),
        }))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<Written, Error> {
        match marked_kind(name) {
            Some(kind) => Id::read(value, |id| self.id(kind, id))?,
            None => self.value(value),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Written, Error> {
        Ok(match self.value_at(Step::Field(variant.into()), value)? {
            Written::Node(node) => Written::Node(Node::Map(vec![(Node::name(variant), node)])),
            dropped => dropped,
        })
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<List<'w, 'a>, Error> {
        let type_name = self.type_name;
        Ok(List::new(self, type_name, len))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<Written, Error> {
        let mut items = items.into_iter();
        let mut list = List::new(self, type_name::<I>(), Some(items.size_hint().0));
        items.try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeTuple, Error> {
        Ok(Parts::new(self, None))
    }

    fn serialize_tuple_struct(
        self,
        _: &'static str,
        _: usize,
    ) -> Result<Self::SerializeTupleStruct, Error> {
        Ok(Parts::new(self, None))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeTupleVariant, Error> {
        Ok(Parts::new(self, Some(variant)))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Map<'w, 'a>, Error> {
        Ok(Map::new(self))
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeStruct, Error> {
        Ok(Parts::new(self, None))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeStructVariant, Error> {
        Ok(Parts::new(self, Some(variant)))
    }
}
