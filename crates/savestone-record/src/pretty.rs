//! JSON laid out for a reviewer: small enough to read, with one change on one line.

use crate::cursor::{Cursor, Place};
use crate::{Fault, Json, forms, scan};

/// A list or object of up to this many bytes, white space aside, stays on one line.
const ONE_LINE_BYTES: usize = 80;
/// A long list of numbers is wrapped by count and not by width, so that a number which grows
/// pushes no other onto the next line.
const INTEGERS_PER_LINE: usize = 16;
const FLOATS_PER_LINE: usize = 8;
/// About how much text is gathered before it is handed on.
const PIECE_BYTES: usize = 64 << 10;

/// Hands the pretty text to `sink`, piece by piece.
pub(crate) fn write(json: Json<'_>, sink: &mut dyn FnMut(&str)) {
    let mut printer = Printer { piece: Vec::new(), sink };
    // The text has been checked, so there is no fault to meet.
    printer.value(&mut Cursor::new(json.text()), 0).ok();
    printer.hand_on();
}

struct Printer<'s> {
    piece: Vec<u8>,
    sink: &'s mut dyn FnMut(&str),
}

impl Printer<'_> {
    #[inline(always)]
    fn value(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Result<(), Fault> {
        match cursor.peek() {
            b'{' | b'[' => return self.container(cursor, depth),
            _ => self.piece.extend_from_slice(cursor.skip()?.as_bytes()),
        }
        Ok(())
    }

    fn container(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Result<(), Fault> {
        if let Some(short) = skip_if_short(cursor) {
            self.on_one_line(short.as_bytes());
            return Ok(());
        }
        let (opening, closing) = if cursor.peek() == b'{' { (b'{', b'}') } else { (b'[', b']') };
        cursor.expect(opening)?;
        self.piece.push(opening);
        if opening == b'['
            && let Some((numbers, per_line)) = skip_if_numbers(cursor)
        {
            self.wrapped(numbers, per_line, depth + 1);
        } else {
            self.one_per_line(cursor, closing, depth + 1)?;
        }
        self.new_line(depth);
        self.piece.push(closing);
        cursor.expect(closing)
    }

    fn one_per_line(
        &mut self,
        cursor: &mut Cursor<'_>,
        closing: u8,
        depth: usize,
    ) -> Result<(), Fault> {
        let mut place = Place::First;
        while cursor.has_next(&mut place, closing)? {
            self.new_line(depth);
            if closing == b'}' {
                self.piece.extend_from_slice(cursor.skip()?.as_bytes());
                self.piece.extend_from_slice(b": ");
                cursor.expect(b':')?;
            }
            self.value(cursor, depth)?;
            if cursor.peek() == b',' {
                self.piece.push(b',');
            }
        }
        Ok(())
    }

    fn wrapped(&mut self, numbers: &str, per_line: usize, depth: usize) {
        let mut commas = 0;
        let mut lines = numbers.as_bytes().split(|&byte| {
            commas += usize::from(byte == b',');
            commas == per_line && std::mem::take(&mut commas) > 0
        });
        let mut next = lines.next();
        while let Some(line) = next {
            self.new_line(depth);
            self.on_one_line(line);
            next = lines.next();
            self.piece.extend(next.map(|_| b','));
        }
    }

    /// Copies `json` with a space after each comma and colon, and no other outside its strings.
    fn on_one_line(&mut self, json: &[u8]) {
        /// How many bytes each byte becomes outside a string.
        const WIDTHS: [u8; 256] = {
            let mut widths = [1; 256];
            (widths[b',' as usize], widths[b':' as usize]) = (2, 2);
            (widths[b' ' as usize], widths[b'\t' as usize]) = (0, 0);
            (widths[b'\n' as usize], widths[b'\r' as usize]) = (0, 0);
            widths
        };
        let mut end = self.piece.len();
        self.piece.resize(end + 2 * json.len(), 0);
        let (out, mut in_string, mut escaped) = (self.piece.as_mut_slice(), false, false);
        // A space is written after every byte, and the next byte overwrites it if it is not wanted.
        // That avoids a branch which the processor would mispredict.
        for &byte in json {
            out[end..end + 2].copy_from_slice(&[byte, b' ']);
            let width = WIDTHS[usize::from(byte)];
            end += usize::from(std::hint::select_unpredictable(in_string, 1, width));
            in_string ^= (byte == b'"') & !escaped;
            escaped = (byte == b'\\') & !escaped;
        }
        self.piece.truncate(end);
    }

    #[inline]
    fn new_line(&mut self, depth: usize) {
        if self.piece.len() >= PIECE_BYTES {
            self.hand_on();
        }
        self.piece.push(b'\n');
        self.piece.resize(self.piece.len() + 2 * depth, b' ');
    }

    fn hand_on(&mut self) {
        // A piece ends between two tokens, so it never ends inside a character.
        (self.sink)(str::from_utf8(&self.piece).unwrap_or_default());
        self.piece.clear();
    }
}

/// Consumes the list or object at `cursor` if it fits on one line, and looks no further than that.
fn skip_if_short<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let rest = cursor.rest();
    let mut window = rest.get(..ONE_LINE_BYTES).unwrap_or(rest);
    if window.iter().fold(false, |found, &byte| found | (byte <= b' ')) {
        let mut visible = rest.iter().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace());
        window = visible.nth(ONE_LINE_BYTES).map_or(rest, |(end, _)| &rest[..end]);
    }
    scan::container_end(window, 0).map(|len| cursor.take(len))
}

/// Consumes the items of the list that `cursor` is in if they are all numbers, and says how many
/// go on a line. A `null` or a NaN counts as a number, so that one of them changes only its line.
fn skip_if_numbers<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, usize)> {
    let (mut ahead, mut per_line) = (*cursor, INTEGERS_PER_LINE);
    loop {
        // In checked text, any other value has one of these bytes, or is `true` or `false`.
        let ends_numbers = |byte: &u8| matches!(byte, b'"' | b'[' | b']' | b'{' | b't' | b'f');
        let numbers = ahead.take(ahead.rest().iter().position(ends_numbers)?);
        if numbers.contains('.') || numbers.contains('e') {
            per_line = FLOATS_PER_LINE;
        }
        if ahead.peek() == b']' {
            return Some((ahead.since(std::mem::replace(cursor, ahead)), per_line));
        }
        ahead.form().filter(|&form| form == forms::FLOAT)?;
        // Only a form that holds no comma can be wrapped by counting commas.
        ahead.skip().ok().filter(|form| !form.contains(','))?;
        per_line = FLOATS_PER_LINE;
    }
}
