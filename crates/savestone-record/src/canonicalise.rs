//! Any JSON text into canonical JSON, with no type and no tree.

use std::borrow::Cow;

use crate::Fault;
use crate::cursor::{Cursor, Number, parse_float};
use crate::encode::{Encoder, text};

/// What becomes of the order of an object's keys. A version tag comes first in either case.
#[derive(Clone, Copy)]
pub(crate) enum Keys {
    Sorted,
    InOrder,
}

/// Appends the canonical form of `json`. Keys stay as they are, `$` and all.
pub(crate) fn rewrite(json: &str, encoder: &mut Encoder, keys: Keys) -> Result<(), Fault> {
    let mut cursor = Cursor::new(json);
    value(&mut cursor, encoder, keys)?;
    cursor.end()
}

fn value(cursor: &mut Cursor<'_>, encoder: &mut Encoder, keys: Keys) -> Result<(), Fault> {
    let first = cursor.peek();
    let start = *cursor;
    match first {
        b'{' => {
            let mut object = encoder.open(b'{')?;
            cursor.each_member(|key, cursor| {
                encoder.stored_key(&mut object, &key);
                value(cursor, encoder, keys).map_err(|fault| fault.in_field(&key))?;
                encoder.out.push(b',');
                Ok(())
            })?;
            return match keys {
                Keys::Sorted => encoder.close_object(&object),
                Keys::InOrder => encoder.close_object_in_order(&object),
            };
        }
        b'[' => {
            encoder.open(b'[')?;
            cursor.each_item(|index, cursor| {
                let item = *cursor;
                value(cursor, encoder, keys)
                    .map_err(|fault| fault.within(item.item_segment(index)))?;
                encoder.out.push(b',');
                Ok(())
            })?;
            encoder.close(b']');
        }
        b'"' => match cursor.string()? {
            Cow::Borrowed(_) => encoder.push(cursor.since(start)),
            Cow::Owned(string) => text::string(&mut encoder.out, &string),
        },
        b'0'..=b'9' if cursor.small_natural().is_some() => encoder.push(cursor.since(start)),
        b'-' | b'0'..=b'9' => match cursor.number()? {
            (Number::Float, float) => text::f64(&mut encoder.out, parse_float(float)?),
            (_, integer) => encoder.push(integer),
        },
        _ => encoder.push(cursor.skip()?),
    }
    Ok(())
}
