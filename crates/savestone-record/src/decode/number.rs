//! Numbers, each read at the width that its type asks for.

use serde::de::{Expected, Visitor};

use super::Decoder;
use crate::cursor::{Number, parse_float};
use crate::{Fault, FaultKind, forms};

/// 2^53. Above this, an `f64` cannot hold every integer.
const EXACT_FLOAT_LIMIT: f64 = 9_007_199_254_740_992.0;

impl<'a> Decoder<'a> {
    #[inline]
    pub(super) fn integer<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        match self.cursor.small_natural() {
            Some(value) => visitor.visit_u64(value),
            None => self.other_integer(visitor),
        }
    }

    #[inline(never)]
    fn other_integer<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        if !self.at_number() {
            return Err(self.mismatch(&visitor));
        }
        match self.cursor.number()? {
            (Number::Unsigned(value), _) => visitor.visit_u64(value),
            (Number::Negative(value), _) => visitor.visit_i64(value),
            (Number::Long, text) => long_integer(text, visitor),
            (Number::Float, text) if self.is_exact() => visitor.visit_f64(parse_float(text)?),
            (Number::Float, text) => whole_float(text, visitor),
        }
    }

    pub(super) fn any_number<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        let start = self.cursor;
        if self.at_number()
            && let (Number::Float, text) = self.cursor.number()?
        {
            return visitor.visit_f64(parse_float(text)?);
        }
        self.cursor = start;
        self.integer(visitor)
    }

    #[inline]
    pub(super) fn float32<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        let value = self.read_f32(&visitor)?;
        visitor.visit_f32(value)
    }

    #[inline]
    pub(super) fn float64<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        let value = self.read_f64(&visitor)?;
        visitor.visit_f64(value)
    }

    fn read_f32(&mut self, expected: &dyn Expected) -> Result<f32, Fault> {
        // Rounding twice goes wrong only where the `f64` lies halfway between two `f32`s.
        let is_halfway = |wide: f64| wide.to_bits() & 0x1fff_ffff == 0x1000_0000;
        if let Some((wide, len)) = short_decimal(self.cursor.rest()).filter(|it| !is_halfway(it.0))
        {
            self.cursor.take(len);
            #[expect(clippy::cast_possible_truncation, reason = "this is the rounding")]
            return Ok(wide as f32);
        }
        match self.at_number() {
            true => parse_float(self.cursor.number()?.1),
            false => self.non_finite(expected).map(forms::narrow),
        }
    }

    fn read_f64(&mut self, expected: &dyn Expected) -> Result<f64, Fault> {
        if let Some((value, len)) = short_decimal(self.cursor.rest()) {
            self.cursor.take(len);
            return Ok(value);
        }
        match self.at_number() {
            true => parse_float(self.cursor.number()?.1),
            false => self.non_finite(expected),
        }
    }

    #[inline(always)]
    fn at_number(&mut self) -> bool {
        matches!(self.cursor.peek(), b'-' | b'0'..=b'9')
    }

    #[cold]
    fn non_finite(&mut self, expected: &dyn Expected) -> Result<f64, Fault> {
        if self.cursor.form() != Some(forms::FLOAT) {
            return Err(self.mismatch(expected));
        }
        let name = self.in_form(|decoder| decoder.cursor.string())?;
        forms::parse_float_name(&name)
            .ok_or_else(|| Fault::new(FaultKind::Shape, "`$float` holds no infinity or NaN"))
    }
}

/// The value and the length of a number such as `-12.625`, with at most fifteen digits and no exponent.
/// Its digits and its power of ten are then exact as floats, so one division rounds it correctly.
#[inline(always)]
fn short_decimal(text: &[u8]) -> Option<(f64, usize)> {
    const POWERS_OF_TEN: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let sign = usize::from(text.first() == Some(&b'-'));
    let window: &[u8; 17] = text.get(sign..)?.first_chunk()?;
    let (mut digits, mut len) = (0_i64, 0);
    let mut read_digits = |len: &mut usize| {
        while let Some(digit @ b'0'..=b'9') = window.get(*len) {
            digits = digits * 10 + i64::from(digit - b'0');
            *len += 1;
        }
    };
    read_digits(&mut len);
    let whole = len;
    if whole == 0 || (whole > 1 && window[0] == b'0') || window.get(whole) != Some(&b'.') {
        return None;
    }
    len += 1;
    read_digits(&mut len);
    if len == whole + 1 || !matches!(window.get(len)?, b',' | b']' | b'}') {
        return None;
    }
    let value = digits as f64 / POWERS_OF_TEN.get(len - whole - 1)?;
    Some((f64::from_bits(value.to_bits() | (sign as u64) << 63), sign + len))
}

#[inline(never)]
fn long_integer<'a, V: Visitor<'a>>(text: &str, visitor: V) -> Result<V::Value, Fault> {
    if let Ok(value) = text.parse() {
        visitor.visit_u64(value)
    } else if let Ok(value) = text.parse() {
        visitor.visit_u128(value)
    } else if let Ok(value) = text.parse() {
        visitor.visit_i128(value)
    } else {
        Err(Fault::new(FaultKind::Shape, "the integer has more than 128 bits"))
    }
}

/// Some engines write every number as a float, so `16.0` is an integer where one is wanted.
#[cold]
fn whole_float<'a, V: Visitor<'a>>(text: &str, visitor: V) -> Result<V::Value, Fault> {
    let float: f64 = parse_float(text)?;
    if float.fract() != 0.0 {
        return visitor.visit_f64(float);
    }
    if float.abs() >= EXACT_FLOAT_LIMIT {
        let message =
            "expected an integer, found a float of 2^53 or more, which may have lost digits";
        return Err(Fault::new(FaultKind::Shape, message));
    }
    #[expect(clippy::cast_possible_truncation, reason = "whole and below 2^53")]
    let integer = float as i64;
    match u64::try_from(integer) {
        Ok(unsigned) => visitor.visit_u64(unsigned),
        Err(_) => visitor.visit_i64(integer),
    }
}
