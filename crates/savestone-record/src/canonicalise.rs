//! Rewrites any JSON text as canonical JSON, without a Rust type and without building a tree.
//!
//! Each member of an object goes straight to the output with a comma behind it. Only if the members
//! turn out to be out of order are their bytes moved.

use std::borrow::Cow;

use crate::cursor::{Cursor, Number, parse_float};
use crate::sorting::{Member, Members, key_rank, rearrange};
use crate::{Fault, text};

/// What becomes of the order of an object's keys. A version tag comes first in either case.
#[derive(Clone, Copy)]
pub(crate) enum Keys {
    Sorted,
    InOrder,
}

/// The canonical form of `json`. Keys stay as they are, `$` and all.
pub(crate) fn rewrite(json: &str, keys: Keys, max_depth: u32) -> Result<String, Fault> {
    let out = Vec::with_capacity(json.len());
    let mut rewriter = Rewriter { out, keys, members: Vec::new(), scratch: Vec::new() };
    let mut cursor = Cursor::new(json);
    rewriter.value(&mut cursor, max_depth)?;
    cursor.end()?;
    text::finish(rewriter.out)
}

struct Rewriter {
    out: Vec<u8>,
    keys: Keys,
    /// The members of the objects that are open. Each one's `place` is where it ends.
    members: Vec<Member>,
    scratch: Vec<u8>,
}

impl Rewriter {
    fn value(&mut self, cursor: &mut Cursor<'_>, depth_left: u32) -> Result<(), Fault> {
        let first = cursor.peek();
        let start = *cursor;
        let inside = || depth_left.checked_sub(1).ok_or_else(Fault::too_deep);
        match first {
            b'{' => self.object(cursor, inside()?)?,
            b'[' => self.list(cursor, inside()?)?,
            b'"' => match cursor.string()? {
                Cow::Borrowed(_) => self.push(cursor.since(start)),
                Cow::Owned(string) => text::string(&mut self.out, string.as_bytes()),
            },
            b'0'..=b'9' if cursor.small_natural().is_some() => self.push(cursor.since(start)),
            b'-' | b'0'..=b'9' => match cursor.number()? {
                (Number::Float, float) => text::f64(&mut self.out, parse_float(float)?),
                (_, integer) => self.push(integer),
            },
            _ => self.push(cursor.skip()?),
        }
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn list(&mut self, cursor: &mut Cursor<'_>, depth_left: u32) -> Result<(), Fault> {
        self.out.push(b'[');
        cursor.each_item(|index, cursor| {
            let item = *cursor;
            self.value(cursor, depth_left)
                .map_err(|fault| fault.within(item.item_segment(index)))?;
            self.out.push(b',');
            Ok(())
        })?;
        text::close(&mut self.out, b']');
        Ok(())
    }

    fn object(&mut self, cursor: &mut Cursor<'_>, depth_left: u32) -> Result<(), Fault> {
        self.out.push(b'{');
        let (first, start) = (self.members.len(), self.out.len());
        cursor.each_member(|key, cursor| {
            let start = self.out.len();
            match &key {
                // A key that could be borrowed from JSON needs no escape.
                Cow::Borrowed(plain) => {
                    ["\"", plain, "\""].into_iter().for_each(|it| self.push(it))
                }
                Cow::Owned(key) => text::string(&mut self.out, key.as_bytes()),
            }
            let (rank, key_end) = (key_rank(key.as_bytes()), self.out.len());
            self.out.push(b':');
            self.value(cursor, depth_left).map_err(|fault| fault.in_field(&key))?;
            self.out.push(b',');
            self.members.push(Member { rank, start, key_end, place: self.out.len() });
            Ok(())
        })?;
        let mut members = Members { text: &self.out, members: &mut self.members[first..] };
        if !members.keys_ascend() {
            match self.keys {
                Keys::Sorted => members.sort_keys(),
                Keys::InOrder => members.put_tag_first(),
            }?;
            let members = self.members[first..].iter().map(|member| member.start..member.place);
            rearrange(&mut self.out, start, members, &mut self.scratch);
        }
        self.members.truncate(first);
        text::close(&mut self.out, b'}');
        Ok(())
    }
}
