//! A struct while it is being written.

use serde::{Serialize, ser};

use super::serializer::Unwritten;
use super::shapes::Node;
use super::{Encoder, Number};
use crate::Fault;
use crate::binary::{Position, ShapeKind, Token, malformed, push_shape, short_shape, tag};
use crate::canonicalise::{Keys, rewrite};

/// An open struct, and the variant that encloses it, if any.
pub(crate) struct Fields<'e> {
    encoder: &'e mut Encoder,
    /// Where the shape's tag goes, once the shape is known.
    tag_at: usize,
    node: Node,
    variant: Option<&'static str>,
}

impl<'e> Fields<'e> {
    #[inline]
    pub(super) fn new(encoder: &'e mut Encoder) -> Result<Self, Fault> {
        encoder.descend()?;
        let tag_at = encoder.out.tags.len();
        encoder.out.tags.push(tag::NULL);
        Ok(Self { encoder, tag_at, node: Node::root(ShapeKind::Struct), variant: None })
    }

    #[inline]
    pub(super) fn in_variant(
        encoder: &'e mut Encoder,
        variant: &'static str,
    ) -> Result<Self, Fault> {
        encoder.variant(ShapeKind::Variant, variant)?;
        Ok(Self { variant: Some(variant), ..Self::new(encoder)? })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<(), Fault> {
        self.node = self.encoder.shapes.step(self.node, name);
        self.encoder
            .value(value)
            .map_err(|fault| self.encoder.fail_in_field(fault, name, self.variant))
    }

    #[inline]
    fn finish(self) -> Unwritten {
        let Self { encoder, tag_at, node, variant } = self;
        let number = encoder.shapes.number(node)?;
        match short_shape(number) {
            Some(tag) => encoder.out.tags[tag_at] = tag,
            None => encoder.put_long_shape(tag_at, number),
        }
        encoder.state.depth_left += 1 + u32::from(variant.is_some());
        Ok(None)
    }
}

impl Encoder {
    #[inline(never)]
    fn put_long_shape(&mut self, tag_at: usize, number: usize) {
        self.scratch.clear();
        push_shape(&mut self.scratch, number);
        self.replace_tags(tag_at..tag_at + 1);
    }

    /// Replaces a pseudo-struct of serde_json's by the JSON in the string that has just been
    /// written at `string`.
    #[cold]
    fn unwrap_json_text(&mut self, string: Position) -> Result<(), Fault> {
        let Some(Token::String(json)) = self.out.reader(string)?.token() else {
            return Err(malformed());
        };
        let json = rewrite(json, Keys::Sorted, self.state.depth_left + 1)?;
        self.out.truncate(Position { tags: string.tags - 1, ..string });
        self.push_text(tag::JSON, json.as_bytes());
        Ok(())
    }
}

/// A struct, or one of the pseudo-structs by which serde_json passes JSON text to its own writer:
/// a `RawValue`, and a `Number` once any crate has switched on `arbitrary_precision`.
pub(crate) struct Struct<'e> {
    pub(super) name: &'static str,
    pub(super) is_json_text: bool,
    pub(super) fields: Fields<'e>,
}

impl ser::SerializeStruct for Struct<'_> {
    type Ok = Option<Number>;
    type Error = Fault;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        let start = self.fields.encoder.out.end();
        self.fields.field(name, value)?;
        if self.is_json_text {
            self.fields.encoder.unwrap_json_text(start)?;
        }
        Ok(())
    }

    #[inline]
    fn skip_field(&mut self, field: &'static str) -> Result<(), Fault> {
        if let Some(left_out) = &mut self.fields.encoder.state.left_out
            && !left_out.contains(&(self.name, field))
        {
            left_out.push((self.name, field));
        }
        Ok(())
    }

    #[inline]
    fn end(self) -> Unwritten {
        if self.is_json_text {
            self.fields.encoder.ascend();
            return Ok(None);
        }
        self.fields.finish()
    }
}

impl ser::SerializeStructVariant for Fields<'_> {
    type Ok = Option<Number>;
    type Error = Fault;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Fault> {
        self.field(name, value)
    }

    #[inline]
    fn end(self) -> Unwritten {
        self.finish()
    }
}
