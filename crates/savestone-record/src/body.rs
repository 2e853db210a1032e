//! A record while it is being migrated. It holds the text of each field, and parses a field only
//! when a step asks for it. `savestone-migrate` builds its `Fields` on this.

use std::borrow::Cow;

use bumpalo::Bump;
use bumpalo::collections::String as ArenaString;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cursor::Cursor;
use crate::decode::Decoder;
use crate::encode::Encoder;
use crate::hook::{Descriptor, Records};
use crate::path::Segment;
use crate::{Fault, FaultKind, forms, text};

/// A value that steps can change, held as text and so without loss.
#[derive(Debug)]
pub struct Body<'a> {
    arena: &'a Bump,
    depth_left: u32,
    /// The value, unless it has been split into `members`.
    whole: Option<&'a str>,
    members: Vec<Member<'a>>,
}

/// One field of a [`Body`].
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// The name as the user wrote it, without the escape for `$`.
    pub name: &'a str,
    /// The value.
    pub json: &'a str,
}

impl<'a> Body<'a> {
    pub(crate) fn of(json: &'a str, arena: &'a Bump, depth_left: u32) -> Self {
        Self { arena, depth_left, whole: Some(json), members: Vec::new() }
    }

    /// Runs `change` on a whole document that has no version tags yet.
    ///
    /// # Errors
    /// When the text is not JSON, or `change` fails.
    pub fn edit_document(
        json: &str,
        change: impl FnOnce(&mut Body<'_>) -> Result<(), Fault>,
    ) -> Result<String, Fault> {
        let (json, arena) = (crate::Json::parse(json)?.text(), Bump::new());
        let mut body = Body::of(json, &arena, crate::Codec::DEFAULT_MAX_DEPTH);
        change(&mut body).map(|()| body.json().to_owned())
    }

    /// Consumes the record at `cursor` and steps it up to `target`.
    pub(crate) fn read_record(
        cursor: &mut Cursor<'a>,
        arena: &'a Bump,
        depth_left: u32,
        record: &Descriptor,
        target: u32,
    ) -> Result<Self, Fault> {
        let depth_left = depth_left.checked_sub(1).ok_or_else(Fault::too_deep)?;
        let mut body = Self { arena, depth_left, whole: None, members: Vec::new() };
        let version = if cursor.peek() == b'{' && !cursor.form().is_some_and(forms::is_form) {
            body.split(cursor)?.unwrap_or(1)
        } else {
            body.whole = Some(cursor.skip()?);
            1
        };
        record.check_steps(version, target)?;
        for from in version..target {
            (record.step)(&mut body, from).map_err(|fault| step_failed(fault, from))?;
        }
        Ok(body)
    }

    /// Consumes the object at `cursor` into `self`, and returns its version tag.
    fn split(&mut self, cursor: &mut Cursor<'a>) -> Result<Option<u32>, Fault> {
        let (mut version, mut wrapped) = (None, None);
        let mut members = Vec::with_capacity(12);
        cursor.each_member(|key, cursor| {
            let json = cursor.skip()?;
            let key = self.keep(key);
            if key == forms::VERSION {
                let repeated = version.replace(forms::parse_version(json)?).is_some();
                return if repeated { Err(Fault::repeated_key().in_field(key)) } else { Ok(()) };
            }
            wrapped = (key == forms::BODY && members.is_empty()).then_some(json);
            members.push(Member { name: forms::unescape_key(key), json });
            Ok(())
        })?;
        self.whole = wrapped.filter(|_| version.is_some());
        self.members = distinct(members)?;
        Ok(version)
    }

    fn keep(&self, text: Cow<'a, str>) -> &'a str {
        match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.intern(&text),
        }
    }

    /// Copies `text` to where it lives as long as the record.
    pub fn intern(&self, text: &str) -> &'a str {
        self.arena.alloc_str(text)
    }

    /// The body of `json`, which is a value inside this one and is not a record.
    pub fn nested(&self, json: &'a str) -> Self {
        Self::of(json, self.arena, self.depth_left)
    }

    /// A record inside this one, stepped up to `version`.
    ///
    /// # Errors
    /// When it is past that version or too old, or one of its steps fails.
    pub fn child(&self, json: &'a str, record: &Descriptor, version: u32) -> Result<Self, Fault> {
        Self::read_record(&mut Cursor::new(json), self.arena, self.depth_left, record, version)
    }

    /// The fields.
    ///
    /// # Errors
    /// When the value is not an object, or is a record with versions of its own.
    #[inline]
    pub fn members(&mut self) -> Result<&mut Vec<Member<'a>>, Fault> {
        if let Some(json) = self.whole {
            self.split_whole(json)?;
        }
        Ok(&mut self.members)
    }

    /// The text of the field `name`.
    ///
    /// # Errors
    /// As [`Self::members`].
    #[inline]
    pub fn member(&self, name: &str) -> Result<Option<&'a str>, Fault> {
        let find = |members: &[Member<'a>]| Some(members.iter().find(|it| it.name == name)?.json);
        Ok(match self.whole {
            Some(json) => find(self.nested(json).members()?),
            None => find(&self.members),
        })
    }

    fn split_whole(&mut self, json: &'a str) -> Result<(), Fault> {
        let mut cursor = Cursor::new(json);
        let no_object = || Fault::new(FaultKind::Shape, "expected an object");
        match cursor.form() {
            Some(forms::MAP) => {
                let mut members = Vec::new();
                cursor.each_pair(|key, json| {
                    let name = Cursor::new(key).string().map_err(|_| no_object())?;
                    members.push(Member { name: self.keep(name), json });
                    Ok(())
                })?;
                (self.whole, self.members) = (None, distinct(members)?);
                Ok(())
            }
            Some(key) if forms::is_form(key) => Err(no_object()),
            _ if cursor.peek() != b'{' => Err(no_object()),
            _ => self.split(&mut cursor)?.map_or(Ok(()), |_| Err(opaque_child())),
        }
    }

    /// The value as one text.
    pub fn json(&self) -> &'a str {
        self.whole.unwrap_or_else(|| self.join("{"))
    }

    /// The value as the text of a record at `version`.
    pub fn tagged_json(&self, version: u32) -> &'a str {
        let is_tagged = |json| Cursor::new(json).form() == Some(forms::VERSION);
        match self.whole {
            Some(json) if version == 1 && !is_tagged(json) => json,
            Some(json) => self.intern(&format!("{{\"$v\":{version},\"$\":{json}}}")),
            None if version == 1 => self.join("{"),
            None => self.join(&format!("{{\"$v\":{version},")),
        }
    }

    fn join(&self, head: &str) -> &'a str {
        let len: usize = self.members.iter().map(|m| m.name.len() + m.json.len() + 5).sum();
        let mut out = ArenaString::with_capacity_in(head.len() + len + 1, self.arena);
        out.push_str(head);
        let mut key = Vec::new();
        for member in &self.members {
            key.clear();
            text::key(&mut key, member.name);
            out.extend([&*String::from_utf8_lossy(&key), member.json, ","]);
        }
        close(out, '}')
    }

    /// Replaces the value.
    pub fn set_json(&mut self, json: &'a str) {
        self.whole = Some(json);
    }

    /// Reads a plain value.
    ///
    /// # Errors
    /// When it does not fit `T`, or `T` or the value holds a record.
    pub fn decode<T: DeserializeOwned>(&self, json: &'a str) -> Result<T, Fault> {
        let value = Decoder::new(json, self.arena, self.depth_left, Records::Refused).whole();
        value.map_err(|fault| match fault.kind() {
            FaultKind::TooNew => fault.reworded(FaultKind::Step, opaque_child().message().into()),
            _ => fault,
        })
    }

    /// Writes a plain value.
    ///
    /// # Errors
    /// When it cannot be encoded, or holds a record.
    pub fn encode<T: Serialize + ?Sized>(&self, value: &T) -> Result<&'a str, Fault> {
        let json = Encoder::with(self.depth_left, Records::Refused, |it| it.json_of(value))?;
        Ok(self.intern(&json))
    }

    /// Replaces each item of a list, or each value of a map, by what `change` makes of it.
    ///
    /// # Errors
    /// When `json` is neither, or `change` fails.
    pub fn map_items(
        &self,
        json: &'a str,
        mut change: impl FnMut(&'a str) -> Result<&'a str, Fault>,
    ) -> Result<&'a str, Fault> {
        let mut cursor = Cursor::new(json);
        let mut out = ArenaString::with_capacity_in(json.len(), self.arena);
        if cursor.peek() == b'[' {
            out.push('[');
            cursor.each_item(|index, cursor| {
                let start = *cursor;
                let item = change(cursor.skip()?);
                out.extend([item.map_err(|fault| fault.within(start.item_segment(index)))?, ","]);
                Ok(())
            })?;
            return Ok(close(out, ']'));
        }
        let mut position = 0;
        let mut change_entry = |key: &str, value| {
            position += 1;
            change(value).map_err(|fault| fault.within(Segment::entry(key, position - 1)))
        };
        if cursor.form() == Some(forms::MAP) {
            cursor.each_pair(|key, value| {
                out.extend(["[", key, ",", change_entry(key, value)?, "],"]);
                Ok(())
            })?;
            return Ok(self.intern(&format!("{{\"$map\":[{}}}", close(out, ']'))));
        }
        let mut map = self.nested(json);
        for member in map.members()? {
            member.json = change_entry(member.name, member.json)?;
        }
        Ok(map.json())
    }
}

fn distinct(members: Vec<Member<'_>>) -> Result<Vec<Member<'_>>, Fault> {
    match forms::first_repeat(members.iter().map(|member| member.name)) {
        Some(position) => Err(Fault::repeated_key().in_field(members[position].name)),
        None => Ok(members),
    }
}

fn close(mut out: ArenaString<'_>, bracket: char) -> &str {
    out.truncate(out.strip_suffix(',').map_or(out.len(), str::len));
    out.push(bracket);
    out.into_bump_str()
}

fn opaque_child() -> Fault {
    let message = "this is a record with versions of its own: ask for it at an exact version with \
                   `child` or `children`, or move it unread as an `Opaque`";
    Fault::new(FaultKind::Step, message)
}

/// Turns a fault inside a step into that step's failure. A few faults are not the step's, and keep
/// their kind: a child record that is too new or too old, bad syntax, and a limit.
#[cold]
fn step_failed(fault: Fault, from: u32) -> Fault {
    use FaultKind::{Limit, Step, Syntax, TooNew, TooOld};
    if matches!(fault.kind(), TooNew | TooOld | Syntax | Limit) {
        return fault;
    }
    let message = format!("in the step from version {from} to {}: {}", from + 1, fault.message());
    fault.reworded(Step, message)
}
