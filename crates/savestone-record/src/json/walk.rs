//! Checking JSON text in one pass that copies nothing, while a caller looks at each value.

use std::borrow::Cow;

use super::Json;
use crate::cursor::{Cursor, Number, parse_float};
use crate::{Fault, forms};

/// A float with no exponent needs more digits than this to be too large for an `f64`.
const ALWAYS_FINITE_DIGITS: usize = f64::MAX_10_EXP as usize;

impl<'a> Json<'a> {
    /// As [`parse_to_depth`](Self::parse_to_depth), and tells `observer` of every value on the way.
    /// It reads the text once, where [`members`](Self::members) and [`items`](Self::items) read a
    /// value again at each level.
    ///
    /// The caller tracks where each value is, with a `Place` type of its own. The whole text has
    /// the place `root`. `enter` is called for each member or item, with its container's place, its
    /// key if it has one, and its position, and returns its place. `leave` is called for each value
    /// once all of that value has been checked.
    ///
    /// ```
    /// use savestone_record::Json;
    ///
    /// let mut gold = Vec::new();
    /// Json::walk(
    ///     r#"[{"gold":5,"id":1},{"gold":7,"id":2}]"#,
    ///     8,
    ///     &mut gold,
    ///     false,
    ///     |_, _, key, _| key == Some("gold"),
    ///     |gold, is_gold, value| gold.extend(is_gold.then_some(value.text())),
    /// )?;
    /// assert_eq!(gold, ["5", "7"]);
    /// # Ok::<(), savestone_record::Fault>(())
    /// ```
    ///
    /// # Errors
    /// As [`parse`](Self::parse). The observer has by then seen the values before the fault.
    pub fn walk<Observer, Place: Copy>(
        text: &'a str,
        max_depth: u32,
        observer: &mut Observer,
        root: Place,
        enter: impl Fn(&mut Observer, Place, Option<&str>, usize) -> Place,
        leave: impl Fn(&mut Observer, Place, Self),
    ) -> Result<Self, Fault> {
        let mut cursor = Cursor::new(text);
        let mut walk = Walk { observer, enter, leave, keys: Vec::new() };
        walk.value(&mut cursor, root, max_depth)?;
        cursor.end().map(|()| Self(text.trim_ascii()))
    }
}

struct Walk<'a, 'o, Observer, Enter, Leave> {
    observer: &'o mut Observer,
    enter: Enter,
    leave: Leave,
    /// The keys so far of the objects that are open, outermost first.
    keys: Vec<Cow<'a, str>>,
}

impl<'a, Observer, Enter, Leave> Walk<'a, '_, Observer, Enter, Leave> {
    #[inline(always)]
    fn value<Place: Copy>(
        &mut self,
        cursor: &mut Cursor<'a>,
        place: Place,
        depth_left: u32,
    ) -> Result<(), Fault>
    where
        Enter: Fn(&mut Observer, Place, Option<&str>, usize) -> Place,
        Leave: Fn(&mut Observer, Place, Json<'a>),
    {
        let first = cursor.peek();
        let start = *cursor;
        match first {
            b'{' | b'[' => self.container(cursor, place, depth_left)?,
            b'"' => _ = cursor.string()?,
            b'0'..=b'9' if cursor.small_natural().is_some() => {}
            b'-' | b'0'..=b'9' => check_number(cursor)?,
            _ => _ = cursor.skip()?,
        }
        (self.leave)(self.observer, place, Json(cursor.since(start)));
        Ok(())
    }

    fn container<Place: Copy>(
        &mut self,
        cursor: &mut Cursor<'a>,
        place: Place,
        depth_left: u32,
    ) -> Result<(), Fault>
    where
        Enter: Fn(&mut Observer, Place, Option<&str>, usize) -> Place,
        Leave: Fn(&mut Observer, Place, Json<'a>),
    {
        let depth_left = depth_left.checked_sub(1).ok_or_else(Fault::too_deep)?;
        if cursor.peek() == b'[' {
            return cursor.each_item(|index, cursor| {
                let (item, place) = (*cursor, (self.enter)(self.observer, place, None, index));
                self.value(cursor, place, depth_left)
                    .map_err(|fault| fault.within(item.item_segment(index)))
            });
        }
        let first_key = self.keys.len();
        cursor.each_member(|key, cursor| {
            let place = (self.enter)(self.observer, place, Some(&key), self.keys.len() - first_key);
            self.value(cursor, place, depth_left).map_err(|fault| fault.in_field(&key))?;
            self.keys.push(key);
            Ok(())
        })?;
        let keys = &self.keys[first_key..];
        // The first byte decides nearly every comparison, without a call to compare the rest.
        let ranked = keys.iter().map(|key| (key.bytes().next(), key));
        if let Some(position) = forms::first_repeat(ranked) {
            return Err(Fault::repeated_key().in_field(&keys[position]));
        }
        self.keys.truncate(first_key);
        Ok(())
    }
}

/// Consumes a number, and works out its value only if it could be too large.
fn check_number(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    match cursor.number()? {
        (Number::Float, text)
            if text.len() > ALWAYS_FINITE_DIGITS || text.bytes().any(|byte| byte > b'9') =>
        {
            parse_float::<f64>(text).map(drop)
        }
        _ => Ok(()),
    }
}
