//! A whole binary document: its three streams, and its table of shapes.
//!
//! ```text
//! data | text | tags | shapes | the lengths of the first three, each a u64
//! ```

use std::ops::Range;

use super::{Position, Reader, malformed, varint};
use crate::{Fault, FaultKind};

/// About what one shape or name takes in memory, once the document is ready to be printed.
const BYTES_PER_NAME: u64 = 128;
/// The table may take this much memory however low the limit on the JSON is.
const SMALL_TABLE_BYTES: u64 = 16 << 20;
const TYPICAL_TABLE_BYTES: usize = 4096;

/// What a shape's tag stands for. The numbers are the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShapeKind {
    /// A struct with these fields, whose values follow.
    Struct = 0,
    /// An enum's variant, whose content follows.
    Variant = 1,
    /// A variant that has no content.
    UnitVariant = 2,
}

pub(crate) struct Shape {
    pub(crate) kind: ShapeKind,
    /// Where its names are in [`Document::names`]. A variant has one.
    pub(crate) names: Range<usize>,
}

/// A document whose table has been checked. Its streams are checked as they are read.
pub(crate) struct Document<'a> {
    pub(crate) reader: Reader<'a>,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) names: Vec<&'a str>,
}

impl ShapeKind {
    /// The bytes of a shape in the table.
    pub(crate) fn table_entry(self, names: &[&str]) -> Vec<u8> {
        let mut entry = vec![self as u8];
        varint::push(&mut entry, names.len() as u64);
        for name in names {
            varint::push(&mut entry, name.len() as u64);
            entry.extend_from_slice(name.as_bytes());
        }
        entry
    }
}

/// Gives the part of a position that is in one stream.
type OffsetIn = fn(Position) -> usize;

/// The streams of a document that is being written.
#[derive(Default)]
pub(crate) struct Streams {
    pub(crate) tags: Vec<u8>,
    pub(crate) data: Vec<u8>,
    pub(crate) text: Vec<u8>,
}

impl Streams {
    #[inline(always)]
    pub(crate) fn end(&self) -> Position {
        Position { tags: self.tags.len(), data: self.data.len(), text: self.text.len() }
    }

    /// Each stream, and how to find a position in it.
    pub(crate) fn each(&mut self) -> [(&mut Vec<u8>, OffsetIn); 3] {
        [
            (&mut self.tags, |at| at.tags),
            (&mut self.data, |at| at.data),
            (&mut self.text, |at| at.text),
        ]
    }

    pub(crate) fn truncate(&mut self, to: Position) {
        self.each().into_iter().for_each(|(stream, offset)| stream.truncate(offset(to)));
    }

    /// Reads what has been written from `start` on.
    pub(crate) fn reader(&self, start: Position) -> Result<Reader<'_>, Fault> {
        let text = str::from_utf8(&self.text[start.text..]).map_err(|_| malformed())?;
        Ok(Reader::new(&self.tags[start.tags..], &self.data[start.data..], text))
    }

    /// Appends the other streams, the table and the lengths to the data, which is then the
    /// document.
    pub(crate) fn finish<'s>(&mut self, table_entries: impl Iterator<Item = &'s [u8]>) {
        let Self { tags, data, text } = self;
        let lengths = [data.len(), text.len(), tags.len()].map(|len| (len as u64).to_le_bytes());
        data.reserve_exact(text.len() + tags.len() + TYPICAL_TABLE_BYTES);
        data.extend_from_slice(text);
        data.extend_from_slice(tags);
        table_entries.for_each(|entry| data.extend_from_slice(entry));
        data.extend_from_slice(lengths.as_flattened());
    }
}

impl<'a> Document<'a> {
    pub(crate) fn parse(bytes: &'a [u8], max_json_bytes: u64) -> Result<Self, Fault> {
        let (reader, table) = split(bytes).ok_or_else(malformed)?;
        let max_names = max_json_bytes.max(SMALL_TABLE_BYTES) / BYTES_PER_NAME;
        // A name takes about eight bytes, and a shape has about two.
        let names = table.len().min(TYPICAL_TABLE_BYTES) / 8;
        let (shapes, names) = (Vec::with_capacity(names / 2), Vec::with_capacity(names));
        let mut document = Self { reader, shapes, names };
        let mut table = Reader::new(&[], table, "");
        while let Some(&[kind]) = table.array() {
            let count = table.number().ok_or_else(malformed)?;
            let kind = match (kind, count) {
                (0, _) => ShapeKind::Struct,
                (1, 1) => ShapeKind::Variant,
                (2, 1) => ShapeKind::UnitVariant,
                _ => return Err(malformed()),
            };
            let first = document.names.len();
            if count.saturating_add((first + document.shapes.len()) as u64) >= max_names {
                return Err(Fault::new(FaultKind::Limit, "the state has too many shapes"));
            }
            for _ in 0..count {
                let name = table.number().and_then(|len| str::from_utf8(table.take(len)?).ok());
                document.names.push(name.ok_or_else(malformed)?);
            }
            document.shapes.push(Shape { kind, names: first..document.names.len() });
        }
        Ok(document)
    }

    /// The kind and the name of a shape, unless it is a struct.
    #[inline(always)]
    pub(crate) fn variant(&self, number: usize) -> Option<(ShapeKind, &'a str)> {
        let shape = self.shapes.get(number).filter(|shape| shape.kind != ShapeKind::Struct)?;
        Some((shape.kind, self.names.get(shape.names.start)?))
    }

    pub(crate) fn names_of(&self, shape: &Shape) -> &[&'a str] {
        &self.names[shape.names.clone()]
    }
}

fn split(bytes: &[u8]) -> Option<(Reader<'_>, &[u8])> {
    let (mut rest, lengths) = bytes.split_last_chunk::<24>()?;
    let mut streams = lengths
        .as_chunks()
        .0
        .iter()
        .map(|len| rest.split_off(..usize::try_from(u64::from_le_bytes(*len)).ok()?));
    let (data, text, tags) = (streams.next()??, streams.next()??, streams.next()??);
    Some((Reader::new(tags, data, str::from_utf8(text).ok()?), rest))
}
