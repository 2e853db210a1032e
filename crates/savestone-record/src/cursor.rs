//! A position in JSON text, and the tokens that follow it.
//!
//! Version tags and `$` forms need to look ahead and to come back, and steps need a value's text
//! without its tree. A `Deserializer` offers neither, so the decoder walks the text itself. Escapes
//! are left to serde_json, and all but short floats to the standard library.

use std::borrow::Cow;

use crate::path::Segment;
use crate::{Fault, FaultKind, scan};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

/// A number token, read as far as is possible without knowing the type that wants it.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    Unsigned(u64),
    Negative(i64),
    /// An integer of 20 digits or more, or below `i64::MIN`.
    Long,
    Float,
}

/// Whether a comma has to come before the next item or member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    First,
    Later,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The next byte after any white space, or 0 at the end.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> u8 {
        match self.byte() {
            byte @ b'!'.. => byte,
            _ => self.peek_past_white_space(),
        }
    }

    fn peek_past_white_space(&mut self) -> u8 {
        while matches!(self.byte(), b' ' | b'\n' | b'\r' | b'\t') {
            self.at += 1;
        }
        self.byte()
    }

    #[inline(always)]
    fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    pub(crate) fn expect(&mut self, byte: u8) -> Result<(), Fault> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    /// Consumes `word` if the text goes on with exactly that.
    #[inline(always)]
    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        self.peek();
        let found = self.rest().starts_with(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    /// The text that is still to be read.
    #[inline(always)]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// Consumes the first `len` bytes of [`Self::rest`].
    #[inline]
    pub(crate) fn take(&mut self, len: usize) -> &'a str {
        let start = *self;
        self.at += len;
        self.since(start)
    }

    /// The text that has been consumed since `start`.
    #[inline]
    pub(crate) fn since(&self, start: Self) -> &'a str {
        self.text.get(start.at..self.at).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn end(&mut self) -> Result<(), Fault> {
        self.peek();
        if self.at == self.text.len() { Ok(()) } else { Err(self.syntax("text after the value")) }
    }

    #[inline(always)]
    pub(crate) fn string(&mut self) -> Result<Cow<'a, str>, Fault> {
        match self.plain_string() {
            Some(text) => Ok(Cow::Borrowed(text)),
            None => self.escaped_string().map(Cow::Owned),
        }
    }

    /// Consumes a string if one follows and it holds no escape.
    #[inline(always)]
    pub(crate) fn plain_string(&mut self) -> Option<&'a str> {
        if self.peek() != b'"' {
            return None;
        }
        let end = scan::plain_run(self.text.as_bytes(), self.at + 1);
        if self.text.as_bytes().get(end) != Some(&b'"') {
            return None;
        }
        let text = self.text.get(self.at + 1..end)?;
        self.at = end + 1;
        Some(text)
    }

    /// Consumes the start of a member, if it has the form that the encoder usually writes: any
    /// comma, a short key with no escape and no `$` in front, and a colon.
    #[inline(always)]
    pub(crate) fn plain_key(&mut self, place: &mut Place) -> Option<&'a str> {
        let comma = usize::from(*place == Place::Later);
        let window: &[u8; 20] = self.rest().first_chunk()?;
        if (comma == 1 && window[0] != b',') || window[comma] != b'"' || window[comma + 1] == b'$' {
            return None;
        }
        let end = comma + 1 + scan::plain_prefix(window[comma + 1..].first_chunk()?);
        (window.get(end..end + 2)? == b"\":").then_some(())?;
        let key = self.text.get(self.at + comma + 1..self.at + end)?;
        (self.at, *place) = (self.at + end + 2, Place::Later);
        Some(key)
    }

    pub(crate) fn escaped_string(&mut self) -> Result<String, Fault> {
        if self.peek() != b'"' {
            return Err(self.syntax("expected a string"));
        }
        let start = *self;
        serde_json::from_str(self.skip()?).map_err(|_| start.syntax("invalid escape in a string"))
    }

    /// Consumes a natural number of up to seven digits if one follows, as most numbers in a state
    /// are. All its digits are read at once.
    #[inline]
    pub(crate) fn small_natural(&mut self) -> Option<u64> {
        const ONES: u64 = u64::MAX / 0xff;
        let block: &[u8; 8] = self.rest().first_chunk()?;
        let digits = u64::from_le_bytes(*block) ^ (ONES * 0x30);
        let not_digits = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
        let count = not_digits.trailing_zeros() as usize / 8;
        if count == 0
            || !matches!(block.get(count)?, b',' | b'}' | b']')
            || (count > 1 && block[0] == b'0')
        {
            return None;
        }
        self.at += count;
        // Neighbouring digits are joined into pairs, the pairs into fours, and those into eight.
        let digits = digits << (64 - 8 * count);
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        Some(fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff)
    }

    /// Consumes a number, and gives its text too.
    #[inline]
    pub(crate) fn number(&mut self) -> Result<(Number, &'a str), Fault> {
        let negative = self.peek() == b'-';
        let start = *self;
        self.at += usize::from(negative);
        let leading_zero = self.byte() == b'0';
        let (value, digits) = self.digits();
        if digits == 0 || (leading_zero && digits > 1) {
            return Err(start.syntax("invalid number"));
        }
        let number = match self.byte() {
            b'.' | b'e' | b'E' => self.fraction().ok_or_else(|| start.syntax("invalid number"))?,
            _ if digits > 19 => Number::Long,
            _ if !negative => Number::Unsigned(value),
            // No integer type holds `-0`.
            _ if value == 0 => Number::Float,
            _ => 0_i64.checked_sub_unsigned(value).map_or(Number::Long, Number::Negative),
        };
        Ok((number, self.since(start)))
    }

    /// Consumes digits. Their value is right when there are at most 19.
    #[inline(always)]
    fn digits(&mut self) -> (u64, usize) {
        let (mut value, mut count) = (0_u64, 0);
        for digit in self.rest().iter().take_while(|byte| byte.is_ascii_digit()) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            count += 1;
        }
        self.at += count;
        (value, count)
    }

    fn fraction(&mut self) -> Option<Number> {
        if self.byte() == b'.' {
            self.at += 1;
            (self.digits().1 > 0).then_some(())?;
        }
        if matches!(self.byte(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.byte(), b'+' | b'-'));
            (self.digits().1 > 0).then_some(())?;
        }
        Some(Number::Float)
    }

    /// Consumes one value and gives its text. What a list or object holds is not checked.
    #[inline]
    pub(crate) fn skip(&mut self) -> Result<&'a str, Fault> {
        let first = self.peek();
        let (start, bytes) = (*self, self.text.as_bytes());
        match first {
            b'"' => {
                self.at = scan::string_end(bytes, self.at).ok_or_else(|| {
                    start.syntax("a string that is not closed, or holds a control code, starts")
                })?;
            }
            b'{' | b'[' => {
                self.at = scan::container_end(bytes, self.at)
                    .ok_or_else(|| start.syntax("a bracket that is never closed opens"))?;
            }
            b'-' | b'0'..=b'9' => _ = self.number()?,
            _ if self.eat_word("null") || self.eat_word("true") || self.eat_word("false") => {}
            _ => return Err(self.syntax("expected a value")),
        }
        Ok(self.since(start))
    }

    /// Moves to the next item or member. Returns false at `closing`, which it leaves unread.
    #[inline(always)]
    pub(crate) fn has_next(&mut self, place: &mut Place, closing: u8) -> Result<bool, Fault> {
        let byte = self.peek();
        if byte == b',' && *place == Place::Later {
            self.at += 1;
            return if self.peek() == closing {
                Err(self.syntax("trailing comma"))
            } else {
                Ok(true)
            };
        }
        if byte == closing {
            return Ok(false);
        }
        match std::mem::replace(place, Place::Later) {
            Place::First => Ok(true),
            Place::Later => Err(self.syntax(&format!("expected `,` or `{}`", char::from(closing)))),
        }
    }

    /// Consumes an object, calling `member` with each key to consume the value.
    #[inline]
    pub(crate) fn each_member(
        &mut self,
        mut member: impl FnMut(Cow<'a, str>, &mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.expect(b'{')?;
        let mut place = Place::First;
        while self.has_next(&mut place, b'}')? {
            let key = self.string()?;
            self.expect(b':')?;
            member(key, self)?;
        }
        self.expect(b'}')
    }

    /// Consumes a list, calling `item` with each index to consume the item.
    #[inline]
    pub(crate) fn each_item(
        &mut self,
        mut item: impl FnMut(usize, &mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.expect(b'[')?;
        let (mut place, mut index) = (Place::First, 0);
        while self.has_next(&mut place, b']')? {
            item(index, self)?;
            index += 1;
        }
        self.expect(b']')
    }

    /// Consumes a `$map` form, calling `pair` with each key's and value's text.
    pub(crate) fn each_pair(
        &mut self,
        mut pair: impl FnMut(&'a str, &'a str) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.enter_form()?;
        self.each_item(|_, cursor| {
            cursor.expect(b'[')?;
            let key = cursor.skip()?;
            cursor.expect(b',')?;
            pair(key, cursor.skip()?)?;
            cursor.expect(b']')
        })?;
        self.expect(b'}')
    }

    /// The text of the member `name`, if an object with one follows.
    pub(crate) fn member(mut self, name: &str) -> Result<Option<&'a str>, Fault> {
        let mut place = Place::First;
        if self.eat(b'{') {
            while self.has_next(&mut place, b'}')? {
                let key = self.string()?;
                self.expect(b':')?;
                let value = self.skip()?;
                if key == name {
                    return Ok(Some(value));
                }
            }
        }
        Ok(None)
    }

    /// The first key of the object that follows, if that key starts with `$`.
    #[inline(always)]
    pub(crate) fn form(mut self) -> Option<&'a str> {
        let reserved = self.eat(b'{') && self.peek() == b'"' && self.rest().get(1) == Some(&b'$');
        if reserved { self.plain_string() } else { None }
    }

    /// Consumes the brace, the key that [`Self::form`] saw, and the colon.
    pub(crate) fn enter_form(&mut self) -> Result<(), Fault> {
        self.expect(b'{')?;
        self.string()?;
        self.expect(b':')
    }

    /// Names the list item that follows by its `id` if that is an integer, and by index otherwise.
    #[cold]
    pub(crate) fn item_segment(self, index: usize) -> Segment {
        match self.member("id") {
            Ok(Some(id)) if id.parse::<i128>().is_ok() => Segment::Id(id.to_owned()),
            _ => Segment::Index(index),
        }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Fault {
        self.syntax(&format!("expected `{}`", char::from(byte)))
    }

    #[cold]
    pub(crate) fn syntax(&self, cause: &str) -> Fault {
        if self.text.trim_ascii().is_empty() {
            return Fault::new(FaultKind::Syntax, "the text is empty");
        }
        let rest = self.text.get(self.at..).unwrap_or_default();
        let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
        let cause = match () {
            () if self.rest().is_empty() => "the text ends too early",
            () if starts(&["Infinity", "-Infinity", "NaN"]) => "a bare Infinity or NaN",
            () if starts(&["//", "/*"]) => "a comment",
            () => cause,
        };
        let before = self.text.get(..self.at).unwrap_or(self.text);
        let line = before.bytes().filter(|&byte| byte == b'\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Fault::new(FaultKind::Syntax, format!("not JSON: {cause} at line {line} column {column}"))
    }
}

/// A float token's value. The grammar was checked when the token was read.
#[inline]
pub(crate) fn parse_float<F: std::str::FromStr + Into<f64> + Copy>(text: &str) -> Result<F, Fault> {
    let finite = text.parse::<F>().ok().filter(|&value| value.into().is_finite());
    finite.ok_or_else(|| Fault::new(FaultKind::Shape, "the number is too large for a float"))
}
