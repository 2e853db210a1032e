//! From the binary spelling to canonical JSON, with no Rust type.
//!
//! All our JSON is made this way: the encoder writes only binary. So a game compiles one serializer
//! for its types, and the two spellings cannot disagree.

mod size;
mod template;

use std::sync::Arc;

use base64::Engine;

pub(crate) use self::size::json_bytes_at_most;
pub(crate) use self::template::Template;
use crate::binary::{Document, Reader, Run, ShapeKind, Token, malformed, tag};
use crate::cursor::Cursor;
use crate::hook::Layout;
use crate::{Fault, FaultKind, forms, sorting, text};

const TAG_START: &[u8] = b"{\"$v\":";
const SOME_START: &[u8] = b"{\"$some\":";
/// The length of the text is checked after at most this many bytes of a string or a run.
const PIECE_BYTES: usize = 3 << 12;

/// A document's shapes, by number.
pub(crate) type Templates = [Arc<Template>];

pub(crate) fn templates_of(document: &Document<'_>) -> Result<Vec<Arc<Template>>, Fault> {
    let shapes = document.shapes.iter();
    shapes.map(|shape| Template::new(shape.kind, document.names_of(shape)).map(Arc::new)).collect()
}

/// How deep and how long the JSON may get.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) max_depth: u32,
    pub(crate) max_bytes: u64,
}

/// Appends the JSON of the value at `reader` to `out`, and moves `reader` past it.
pub(crate) fn print(
    reader: &mut Reader<'_>,
    templates: &Templates,
    bounds: Bounds,
    out: &mut Vec<u8>,
) -> Result<(), Fault> {
    let mut printer = Printer {
        reader: *reader,
        templates,
        max_len: usize::try_from(bounds.max_bytes).unwrap_or(usize::MAX).saturating_add(out.len()),
        out: std::mem::take(out),
        structs_left: bounds.max_depth,
        starts: Vec::new(),
        scratch: Vec::new(),
    };
    // This limit only guards the stack, and whoever reads the JSON checks its true depth. It is
    // generous because each `Some` and each version is a level here, but seldom in the JSON.
    let levels = bounds.max_depth.saturating_mul(4).saturating_add(4);
    let printed = printer.value(levels).and_then(|()| printer.check_length());
    (reader.at, *out) = (printer.reader.at, printer.out);
    printed
}

struct Printer<'p> {
    reader: Reader<'p>,
    templates: &'p Templates,
    out: Vec<u8>,
    max_len: usize,
    /// How many more unsorted structs may be opened. Each has to move all the text inside it.
    structs_left: u32,
    /// Where each field of the open structs starts.
    starts: Vec<usize>,
    scratch: Vec<u8>,
}

impl Printer<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&mut self, levels: u32) -> Result<(), Fault> {
        // Most values are natural numbers or have a shape, and a test for each is quicker than a match.
        if let Some(natural) = self.reader.short_number_tagged(tag::UNSIGNED) {
            text::natural(&mut self.out, natural);
            return Ok(());
        }
        let levels = levels.checked_sub(1).ok_or_else(Fault::too_deep)?;
        match self.reader.peek().and_then(|tag| tag.checked_sub(tag::FIRST_SHAPE)) {
            Some(number) => {
                self.reader.at.tags += 1;
                self.shape(number.into(), levels)
            }
            None => self.any_value(levels),
        }
    }

    fn any_value(&mut self, levels: u32) -> Result<(), Fault> {
        match self.reader.token().ok_or_else(malformed)? {
            Token::Null => self.push(b"null"),
            Token::Bool(true) => self.push(b"true"),
            Token::Bool(false) => self.push(b"false"),
            number @ (Token::Unsigned(_) | Token::Signed(_) | Token::F32(_) | Token::F64(_)) => {
                self.number(number);
            }
            Token::U128(bytes) => text::integer(&mut self.out, u128::from_le_bytes(*bytes)),
            Token::I128(bytes) => text::integer(&mut self.out, i128::from_le_bytes(*bytes)),
            Token::String(string) => self.string(string.as_bytes())?,
            Token::Bytes(bytes) => self.bytes(bytes)?,
            Token::Json(json) => self.json(json)?,
            Token::Some => self.some(levels)?,
            Token::VersionKey => self.push(b"\"$v\""),
            Token::BodyKey => self.push(b"\"$\""),
            Token::List(count) => self.list(count, levels)?,
            Token::Run(run) => self.run(run)?,
            Token::Object(count) => self.object(count, levels)?,
            Token::Pairs(count) => self.pairs(count, levels)?,
            Token::Version(layout, version) => self.record(layout, version, levels)?,
            Token::Shape(number) => self.shape(number, levels)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, text: &[u8]) {
        self.out.extend_from_slice(text);
    }

    #[inline(always)]
    fn check_length(&self) -> Result<(), Fault> {
        if self.out.len() <= self.max_len { Ok(()) } else { Err(too_long()) }
    }

    /// Writes a comma after a member. The container's closing bracket later replaces the last
    /// comma.
    #[inline(always)]
    fn comma(&mut self) -> Result<(), Fault> {
        self.out.push(b',');
        self.check_length()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn number(&mut self, number: Token<'_>) {
        match number {
            Token::Unsigned(value) => text::natural(&mut self.out, value),
            Token::Signed(value) => {
                self.out.extend((value < 0).then_some(b'-'));
                text::natural(&mut self.out, value.unsigned_abs());
            }
            Token::F32(value) => text::f32(&mut self.out, value),
            Token::F64(value) => text::f64(&mut self.out, value),
            _ => {}
        }
    }

    #[inline]
    fn string(&mut self, string: &[u8]) -> Result<(), Fault> {
        if string.len() < PIECE_BYTES {
            text::string(&mut self.out, string);
            return Ok(());
        }
        self.out.push(b'"');
        for piece in string.chunks(PIECE_BYTES) {
            text::string_content(&mut self.out, piece);
            self.check_length()?;
        }
        self.out.push(b'"');
        Ok(())
    }

    #[inline(never)]
    fn bytes(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.push(format!("{{\"{}\":\"", forms::BYTES).as_bytes());
        // A piece is a multiple of three bytes, so only the last is padded.
        for piece in bytes.chunks(PIECE_BYTES) {
            self.push(base64::prelude::BASE64_STANDARD.encode(piece).as_bytes());
            self.check_length()?;
        }
        self.push(b"\"}");
        Ok(())
    }

    /// Checks only that the text ends where its brackets do, so that it cannot break out of its place.
    /// Whoever reads the JSON checks the rest.
    #[inline(never)]
    fn json(&mut self, json: &str) -> Result<(), Fault> {
        let mut cursor = Cursor::new(json);
        let value = cursor.skip().and_then(|value| cursor.end().map(|()| value));
        self.push(value.map_err(|_| malformed())?.as_bytes());
        Ok(())
    }

    fn some(&mut self, levels: u32) -> Result<(), Fault> {
        let start = self.out.len();
        self.value(levels)?;
        let written = &self.out[start..];
        if written == b"null" || written.starts_with(SOME_START) {
            self.enclose(start, SOME_START);
        }
        Ok(())
    }

    /// Encloses what was written from `start` on in an object that begins with `head`.
    #[cold]
    fn enclose(&mut self, start: usize, head: &[u8]) {
        self.out.splice(start..start, head.iter().copied());
        self.out.push(b'}');
    }

    fn list(&mut self, count: u64, levels: u32) -> Result<(), Fault> {
        self.out.push(b'[');
        for _ in 0..count {
            self.value(levels)?;
            self.comma()?;
        }
        text::close(&mut self.out, b']');
        Ok(())
    }

    #[inline(never)]
    fn run(&mut self, run: Run<'_>) -> Result<(), Fault> {
        self.out.push(b'[');
        for bytes in run.bytes.chunks(PIECE_BYTES) {
            let mut piece = Run { bytes, ..run };
            match (run.tag, run.width) {
                (tag::UNSIGNED, 1) => text::small_naturals::<1>(&mut self.out, bytes),
                (tag::UNSIGNED, 2) => text::small_naturals::<2>(&mut self.out, bytes),
                _ => {
                    while let Some(number) = piece.next() {
                        self.number(number);
                        self.out.push(b',');
                    }
                }
            }
            self.check_length()?;
        }
        text::close(&mut self.out, b']');
        Ok(())
    }

    fn object(&mut self, count: u64, levels: u32) -> Result<(), Fault> {
        self.out.push(b'{');
        self.entries(count, levels)
    }

    /// The rest of an object that has been opened.
    #[inline(never)]
    fn entries(&mut self, count: u64, levels: u32) -> Result<(), Fault> {
        for _ in 0..count {
            let is_ours = matches!(self.reader.peek(), Some(tag::VERSION_KEY | tag::BODY_KEY));
            let start = self.out.len();
            self.value(levels)?;
            if self.out.get(start) != Some(&b'"') {
                return Err(malformed());
            } else if !is_ours {
                text::escape_key(&mut self.out, start);
            }
            self.out.push(b':');
            self.value(levels)?;
            self.comma()?;
        }
        text::close(&mut self.out, b'}');
        Ok(())
    }

    #[inline(never)]
    fn pairs(&mut self, count: u64, levels: u32) -> Result<(), Fault> {
        for part in ["{\"", forms::MAP, "\":["] {
            self.push(part.as_bytes());
        }
        for _ in 0..count {
            self.list(2, levels)?;
            self.comma()?;
        }
        text::close(&mut self.out, b']');
        self.out.push(b'}');
        Ok(())
    }

    fn record(&mut self, layout: Layout, version: u64, levels: u32) -> Result<(), Fault> {
        let start = self.out.len();
        if version == 1 {
            self.value(levels)?;
            if self.out[start..].starts_with(TAG_START) {
                // The content starts with an inner record's tag. This record needs a tag of its
                // own, or a reader would take the inner tag for this record's.
                self.enclose(start, b"{\"$v\":1,\"$\":");
            }
            return Ok(());
        }
        self.push(TAG_START);
        text::natural(&mut self.out, version);
        match (layout, self.reader.peek()) {
            // Pairs cannot share an object with the tag, so they become the record's body.
            (Layout::Wrapped, _) | (_, Some(tag::PAIRS)) => {
                self.push(b",\"$\":");
                self.value(levels)?;
                self.out.push(b'}');
                Ok(())
            }
            (Layout::Inline, _) => match self.reader.token() {
                Some(Token::Object(count)) => {
                    self.comma().and_then(|()| self.entries(count, levels))
                }
                Some(Token::Shape(number)) => match self.templates.get(number) {
                    Some(it) if it.kind == ShapeKind::Struct => {
                        self.fields(it, levels).map(|()| self.out.push(b'}'))
                    }
                    _ => Err(malformed()),
                },
                _ => Err(malformed()),
            },
        }
    }

    #[inline]
    fn shape(&mut self, number: usize, levels: u32) -> Result<(), Fault> {
        let template = self.templates.get(number).ok_or_else(malformed)?;
        if template.kind == ShapeKind::UnitVariant {
            template.fields.iter().for_each(|name| name.print(&mut self.out));
            return self.check_length();
        }
        let start = self.out.len();
        self.fields(template, levels)?;
        match self.out.get_mut(start) {
            Some(first_comma) => *first_comma = b'{',
            None => self.out.push(b'{'),
        }
        self.out.push(b'}');
        Ok(())
    }

    /// Each field of a struct or variant, with a comma before it. They are printed as they are stored,
    /// and then moved into the order of their names.
    fn fields(&mut self, template: &Template, levels: u32) -> Result<(), Fault> {
        let Some(order) = &template.order else {
            for field in &template.fields {
                field.print(&mut self.out);
                self.value(levels)?;
            }
            return self.check_length();
        };
        self.structs_left = self.structs_left.checked_sub(1).ok_or_else(Fault::too_deep)?;
        let first = self.starts.len();
        for field in &template.fields {
            self.starts.push(self.out.len());
            field.print(&mut self.out);
            self.value(levels)?;
        }
        self.starts.push(self.out.len());
        let starts = &self.starts[first..];
        let fields = order.iter().map(|&field| starts[field]..starts[field + 1]);
        sorting::rearrange(&mut self.out, starts[0], fields, &mut self.scratch);
        self.starts.truncate(first);
        self.structs_left += 1;
        self.check_length()
    }
}

#[cold]
fn too_long() -> Fault {
    Fault::new(FaultKind::Limit, "as JSON, the state is longer than the limit")
}
