//! A position in the streams, and the token that follows it. `None` means that the bytes are
//! malformed.

use super::{tag, unzigzag, varint};
use crate::hook::Layout;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) tags: usize,
    pub(crate) data: usize,
    pub(crate) text: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    tags: &'a [u8],
    data: &'a [u8],
    text: &'a str,
    pub(crate) at: Position,
}

/// One tag with its data. The values inside a container follow it as tokens of their own.
#[derive(Clone, Copy)]
pub(crate) enum Token<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    U128(&'a [u8; 16]),
    I128(&'a [u8; 16]),
    F32(f32),
    F64(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    /// Text that should be JSON, but has not been checked yet.
    Json(&'a str),
    Some,
    VersionKey,
    BodyKey,
    List(u64),
    Run(Run<'a>),
    Object(u64),
    Pairs(u64),
    Version(Layout, u64),
    Shape(usize),
}

/// Numbers of one type and one width.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    /// [`tag::UNSIGNED`], [`tag::SIGNED`], [`tag::F32`] or [`tag::F64`].
    pub(crate) tag: u8,
    /// 1, 2, 4 or 8.
    pub(crate) width: u8,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Reader<'a> {
    pub(crate) fn new(tags: &'a [u8], data: &'a [u8], text: &'a str) -> Self {
        Self { tags, data, text, at: Position::default() }
    }

    /// The lengths of the streams.
    pub(crate) fn end(&self) -> Position {
        Position { tags: self.tags.len(), data: self.data.len(), text: self.text.len() }
    }

    /// A guess at the length of the streams' JSON, for setting memory aside.
    pub(crate) fn likely_json_bytes(&self) -> usize {
        self.data
            .len()
            .saturating_mul(3)
            .saturating_add(self.tags.len().saturating_mul(8))
            .saturating_add(self.text.len())
    }

    /// What has been read of each stream since `start`.
    pub(crate) fn since(&self, start: Position) -> [&'a [u8]; 3] {
        let (at, text) = (self.at, self.text.as_bytes());
        [
            &self.tags[start.tags..at.tags],
            &self.data[start.data..at.data],
            &text[start.text..at.text],
        ]
    }

    #[inline(always)]
    pub(crate) fn peek(&self) -> Option<u8> {
        self.tags.get(self.at.tags).copied()
    }

    #[inline(always)]
    pub(crate) fn tag(&mut self) -> Option<u8> {
        let tag = self.peek()?;
        self.at.tags += 1;
        Some(tag)
    }

    /// Consumes `tag` if it comes next.
    #[inline(always)]
    pub(crate) fn eat(&mut self, tag: u8) -> bool {
        let found = self.peek() == Some(tag);
        if found {
            self.at.tags += 1;
        }
        found
    }

    /// Consumes the number that follows a tag in the tag stream.
    #[inline(always)]
    pub(crate) fn number_after_tag(&mut self) -> Option<u64> {
        match self.peek()? {
            byte if byte & 1 == 1 => {
                self.at.tags += 1;
                Some(u64::from(byte >> 1))
            }
            _ => self.long_number_after_tag(),
        }
    }

    #[inline(never)]
    fn long_number_after_tag(&mut self) -> Option<u64> {
        varint::read(self.tags, &mut self.at.tags)
    }

    /// The number of the shape whose `tag` has just been consumed.
    #[inline(always)]
    pub(crate) fn shape(&mut self, tag: u8) -> Option<usize> {
        match tag.checked_sub(tag::FIRST_SHAPE) {
            Some(number) => Some(number.into()),
            None => self.long_shape(tag),
        }
    }

    #[inline(never)]
    fn long_shape(&mut self, tag: u8) -> Option<usize> {
        (tag == tag::SHAPE).then(|| self.number_after_tag())??.try_into().ok()
    }

    #[inline(always)]
    pub(crate) fn number(&mut self) -> Option<u64> {
        varint::read(self.data, &mut self.at.data)
    }

    /// Consumes `tag` and its number, in the usual case that [`varint::read_short`] can read that.
    #[inline(always)]
    pub(crate) fn short_number_tagged(&mut self, tag: u8) -> Option<u64> {
        (self.peek()? == tag).then_some(())?;
        let number = varint::read_short(self.data, &mut self.at.data)?;
        self.at.tags += 1;
        Some(number)
    }

    #[inline(always)]
    pub(crate) fn array<const N: usize>(&mut self) -> Option<&'a [u8; N]> {
        let bytes = self.data.get(self.at.data..self.at.data.wrapping_add(N))?.first_chunk()?;
        self.at.data += N;
        Some(bytes)
    }

    #[inline(always)]
    pub(super) fn take(&mut self, len: u64) -> Option<&'a [u8]> {
        let bytes = self.data.get(self.at.data..)?.get(..len.try_into().ok()?)?;
        self.at.data += bytes.len();
        Some(bytes)
    }

    #[inline(always)]
    fn bytes(&mut self) -> Option<&'a [u8]> {
        let len = self.number_after_tag()?;
        self.take(len)
    }

    /// Consumes a short string whose tag has just been consumed.
    #[inline]
    pub(crate) fn string(&mut self) -> Option<&'a str> {
        let len = *self.text.as_bytes().get(self.at.text)?;
        self.text(self.at.text + 1, len.into())
    }

    pub(crate) fn long_string(&mut self) -> Option<&'a str> {
        let len = usize::try_from(self.number_after_tag()?).ok()?;
        self.text(self.at.text, len)
    }

    #[inline(always)]
    fn text(&mut self, start: usize, len: usize) -> Option<&'a str> {
        let string = self.text.get(start..start.checked_add(len)?)?;
        self.at.text = start + len;
        Some(string)
    }

    /// Consumes a run whose tag has just been consumed.
    pub(crate) fn run(&mut self) -> Option<Run<'a>> {
        let count = self.number_after_tag()?;
        let &[tag, width] = self.array()?;
        let is_integer = matches!((tag, width), (tag::UNSIGNED | tag::SIGNED, 1 | 2 | 4 | 8));
        (is_integer || matches!((tag, width), (tag::F32, 4) | (tag::F64, 8))).then_some(())?;
        Some(Run { tag, width, bytes: self.take(count.checked_mul(width.into())?)? })
    }

    // Inlined without optimisation, this would make each level of nesting take much stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn token(&mut self) -> Option<Token<'a>> {
        Some(match self.tag()? {
            tag::NULL => Token::Null,
            tag::FALSE => Token::Bool(false),
            tag::TRUE => Token::Bool(true),
            tag::BYTE => Token::Unsigned(self.array::<1>()?[0].into()),
            tag::UNSIGNED => Token::Unsigned(self.number()?),
            tag::SIGNED => Token::Signed(unzigzag(self.number()?)),
            tag::U128 => Token::U128(self.array()?),
            tag::I128 => Token::I128(self.array()?),
            tag::F32 => Token::F32(f32::from_le_bytes(*self.array()?)),
            tag::F64 => Token::F64(f64::from_le_bytes(*self.array()?)),
            tag::STRING => Token::String(self.string()?),
            tag::BYTES => Token::Bytes(self.bytes()?),
            tag::LONG_STRING => Token::String(self.long_string()?),
            tag::JSON => Token::Json(self.long_string()?),
            tag::SOME => Token::Some,
            tag::VERSION_KEY => Token::VersionKey,
            tag::BODY_KEY => Token::BodyKey,
            tag::LIST => Token::List(self.number_after_tag()?),
            tag::RUN => Token::Run(self.run()?),
            tag::OBJECT => Token::Object(self.number_after_tag()?),
            tag::PAIRS => Token::Pairs(self.number_after_tag()?),
            tag::INLINE => Token::Version(Layout::Inline, self.number_after_tag()?),
            tag::WRAPPED => Token::Version(Layout::Wrapped, self.number_after_tag()?),
            tag => Token::Shape(self.shape(tag)?),
        })
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.bytes.len() >> self.width.trailing_zeros()
    }

    /// Consumes the first number.
    #[inline(always)]
    pub(crate) fn next(&mut self) -> Option<Token<'static>> {
        let bits = match self.width {
            1 => u8::from_le_bytes(self.take()?).into(),
            2 => u16::from_le_bytes(self.take()?).into(),
            4 if self.tag == tag::F32 => return Some(Token::F32(f32::from_le_bytes(self.take()?))),
            4 => u32::from_le_bytes(self.take()?).into(),
            _ if self.tag == tag::F64 => return Some(Token::F64(f64::from_le_bytes(self.take()?))),
            _ => u64::from_le_bytes(self.take()?),
        };
        Some(match self.tag {
            tag::SIGNED => Token::Signed(unzigzag(bits)),
            _ => Token::Unsigned(bits),
        })
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.bytes.split_first_chunk()?;
        self.bytes = rest;
        Some(*first)
    }
}
