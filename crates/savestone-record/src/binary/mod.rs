//! The binary spelling of a state. `docs/format.md` describes its bytes.
//!
//! Each value has a tag in the tag stream. Its numbers and bytes go in the data stream, and its
//! strings in the text stream. The streams are kept apart so that the tags, which repeat very
//! regularly, compress to almost nothing, and so that the text can be checked as UTF-8 all at once.
//! The names of fields and variants are stored once, in a table of shapes.

mod document;
mod reader;
pub(crate) mod varint;

pub(crate) use self::document::{Document, ShapeKind, Streams};
pub(crate) use self::reader::{Position, Reader, Run, Token};
use crate::{Fault, FaultKind};

/// The bytes of the tag stream.
pub(crate) mod tag {
    pub(crate) const NULL: u8 = 0;
    pub(crate) const FALSE: u8 = 1;
    pub(crate) const TRUE: u8 = 2;
    pub(crate) const BYTE: u8 = 3;
    pub(crate) const UNSIGNED: u8 = 4;
    pub(crate) const SIGNED: u8 = 5;
    pub(crate) const U128: u8 = 6;
    pub(crate) const I128: u8 = 7;
    pub(crate) const F32: u8 = 8;
    pub(crate) const F64: u8 = 9;
    pub(crate) const SOME: u8 = 10;
    /// The keys `"$v"` and `"$"`, of a record that serde has spread into an object.
    pub(crate) const VERSION_KEY: u8 = 11;
    pub(crate) const BODY_KEY: u8 = 12;
    /// A string of less than 128 bytes. Its length is the character before it, in the text.
    pub(crate) const STRING: u8 = 13;

    /// Each tag from this one up to [`SHAPE`] is followed by a number, in the tag stream.
    pub(crate) const LIST: u8 = 16;
    /// A list of numbers of one type, which need no tags of their own.
    pub(crate) const RUN: u8 = 17;
    pub(crate) const OBJECT: u8 = 18;
    pub(crate) const PAIRS: u8 = 19;
    /// The version of the record that follows, which is a struct.
    pub(crate) const INLINE: u8 = 20;
    /// The version of any other record.
    pub(crate) const WRAPPED: u8 = 21;
    pub(crate) const LONG_STRING: u8 = 22;
    pub(crate) const BYTES: u8 = 23;
    /// JSON text that is printed as it is, such as an `Opaque`'s.
    pub(crate) const JSON: u8 = 24;
    pub(crate) const SHAPE: u8 = 31;

    /// The tags from here on stand for the first shapes of the table, and need no number.
    pub(crate) const FIRST_SHAPE: u8 = 32;
}

/// Appends the tag of the shape with this number.
#[inline]
pub(crate) fn push_shape(tags: &mut Vec<u8>, number: usize) {
    match short_shape(number) {
        Some(tag) => tags.push(tag),
        None => push_with_number(tags, tag::SHAPE, number as u64),
    }
}

/// The one-byte tag of a shape, if its number is low enough to have one.
#[inline(always)]
pub(crate) fn short_shape(number: usize) -> Option<u8> {
    u8::try_from(number + usize::from(tag::FIRST_SHAPE)).ok()
}

#[inline]
pub(crate) fn push_with_number(tags: &mut Vec<u8>, tag: u8, number: u64) {
    match varint::one_byte(number) {
        Some(byte) => tags.extend_from_slice(&[tag, byte]),
        None => push_with_long_number(tags, tag, number),
    }
}

#[inline(never)]
fn push_with_long_number(tags: &mut Vec<u8>, tag: u8, number: u64) {
    tags.push(tag);
    varint::push(tags, number);
}

/// Maps 0, -1, 1, -2, … to 0, 1, 2, 3, …, so that small numbers of either sign are short.
#[inline(always)]
pub(crate) fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63).cast_unsigned()
}

#[inline(always)]
pub(crate) fn unzigzag(bits: u64) -> i64 {
    (bits >> 1).cast_signed() ^ -(bits & 1).cast_signed()
}

#[cold]
pub(crate) fn malformed() -> Fault {
    Fault::new(FaultKind::Syntax, "the bytes are not a state in Savestone's binary spelling")
}
