//! A whole binary document: its two streams, and its table of shapes.
//!
//! ```text
//! data | tags | shapes | length of the data: u64 | length of the tags: u64
//! ```

use std::ops::Range;

use super::{Reader, malformed, varint};
use crate::{Fault, FaultKind};

/// About what one shape or name takes in memory, once the document is ready to be printed.
const BYTES_PER_NAME: u64 = 128;
/// The table may take this much memory however low the limit on the JSON is.
const SMALL_TABLE_BYTES: u64 = 16 << 20;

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

/// Makes `data` a document.
pub(crate) fn finish_document<'s>(
    data: &mut Vec<u8>,
    tags: &[u8],
    table_entries: impl Iterator<Item = &'s [u8]>,
) {
    let lengths = [data.len(), tags.len()].map(|len| (len as u64).to_le_bytes());
    data.extend_from_slice(tags);
    table_entries.for_each(|entry| data.extend_from_slice(entry));
    data.extend_from_slice(lengths.as_flattened());
}

impl<'a> Document<'a> {
    pub(crate) fn parse(bytes: &'a [u8], max_json_bytes: u64) -> Result<Self, Fault> {
        let (reader, table) = split(bytes).ok_or_else(malformed)?;
        let max_names = max_json_bytes.max(SMALL_TABLE_BYTES) / BYTES_PER_NAME;
        // A name takes about eight bytes, and a shape has about four.
        let (shapes, names) = (table.len().min(4096) / 32, table.len().min(4096) / 8);
        let (shapes, names) = (Vec::with_capacity(shapes), Vec::with_capacity(names));
        let mut document = Self { reader, shapes, names };
        let mut table = Reader::new(&[], table);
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
                document.names.push(table.string().ok_or_else(malformed)?);
            }
            document.shapes.push(Shape { kind, names: first..document.names.len() });
        }
        Ok(document)
    }

    pub(crate) fn names_of(&self, shape: &Shape) -> &[&'a str] {
        &self.names[shape.names.clone()]
    }
}

fn split(bytes: &[u8]) -> Option<(Reader<'_>, &[u8])> {
    let (rest, tags_len) = bytes.split_last_chunk()?;
    let (mut rest, data_len) = rest.split_last_chunk()?;
    let mut take =
        |len: &[u8; 8]| rest.split_off(..usize::try_from(u64::from_le_bytes(*len)).ok()?);
    let (data, tags) = (take(data_len)?, take(tags_len)?);
    Some((Reader::new(tags, data), rest))
}
