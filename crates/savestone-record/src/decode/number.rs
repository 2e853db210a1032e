//! Numbers, each read at the width that its type asks for.

use serde::de::Visitor;

use super::Decoder;
use crate::cursor::{Number, parse_float};
use crate::{Fault, FaultKind, forms};

/// From here on, not every integer has a float.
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

    /// Never goes through `f64`, which would round twice.
    #[inline]
    pub(super) fn float32<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        let value = match self.at_number() {
            true => parse_float(self.cursor.number()?.1)?,
            false => forms::narrow(self.non_finite(&visitor)?),
        };
        visitor.visit_f32(value)
    }

    #[inline]
    pub(super) fn float64<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value, Fault> {
        let value = match self.at_number() {
            true => parse_float(self.cursor.number()?.1)?,
            false => self.non_finite(&visitor)?,
        };
        visitor.visit_f64(value)
    }

    #[inline(always)]
    fn at_number(&mut self) -> bool {
        matches!(self.cursor.peek(), b'-' | b'0'..=b'9')
    }

    #[cold]
    fn non_finite(&mut self, expected: &dyn serde::de::Expected) -> Result<f64, Fault> {
        if self.cursor.form() != Some(forms::FLOAT) {
            return Err(self.mismatch(expected));
        }
        let name = self.in_form(|decoder| decoder.cursor.string())?;
        forms::parse_float_name(&name)
            .ok_or_else(|| Fault::new(FaultKind::Shape, "`$float` holds no infinity or NaN"))
    }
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
