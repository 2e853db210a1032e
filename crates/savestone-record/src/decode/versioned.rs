//! Reading a record: in place if it is current, and through its steps if it is not.

use serde::de::Visitor;

use super::dropped::Watch;
use super::{Decoder, NextObject};
use crate::Fault;
use crate::body::Body;
use crate::cursor::{Cursor, Number};
use crate::hook::{Descriptor, Layout};

/// What is left to do when a record's body has been read.
enum After<'a> {
    Nothing,
    CloseWrapper,
    /// The record was read from the pieces of text that its steps left. Go on from this place in
    /// the document.
    Resume(Cursor<'a>),
}

impl<'a> Decoder<'a> {
    #[inline(never)]
    pub(super) fn record<V: Visitor<'a>>(
        &mut self,
        record: &'static Descriptor,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.records.check_allowed(record)?;
        let (start, watch) = (self.cursor, Watch::start());
        let outer = self.write_only.record.replace((record, start));
        let after = match self.enter_current(record) {
            Some(after) => after,
            None => self.enter_stepped(record)?,
        };
        let value = visitor.visit_newtype_struct(&mut *self)?;
        self.write_only.record = outer;
        match after {
            After::Nothing => {}
            After::CloseWrapper => {
                self.depth_left += 1;
                self.cursor.expect(b'}')?;
            }
            After::Resume(cursor) => self.cursor = cursor,
        }
        if watch.finish() {
            self.check_buffered(record, start)?;
        }
        Ok(value)
    }

    /// Checks the record from `start` to the cursor, as it was after its steps.
    #[cold]
    fn check_buffered(&mut self, record: &Descriptor, mut start: Cursor<'a>) -> Result<(), Fault> {
        let mut json = self.cursor.since(start);
        if crate::stored_version(json)? != record.version {
            let Self { arena, depth_left, .. } = *self;
            let body = Body::read_record(&mut start, arena, depth_left, record, record.version)?;
            json = body.tagged_json(record.version);
        }
        self.check_nothing_dropped(record, json)
    }

    /// Moves to the body of a record that is current and spelled as we write it.
    fn enter_current(&mut self, record: &Descriptor) -> Option<After<'a>> {
        if record.version == 1 {
            return self.cursor.form().is_none().then_some(After::Nothing);
        }
        let mut ahead = self.cursor;
        if !ahead.eat_word("{\"$v\":") {
            return None;
        }
        match ahead.number() {
            Ok((Number::Unsigned(version), _)) if version == u64::from(record.version) => {}
            _ => return None,
        }
        let after = match (record.layout, ahead.eat_word(",\"$\":")) {
            (Layout::Inline, false) => {
                self.next_object = NextObject::AfterTag;
                After::Nothing
            }
            (Layout::Wrapped, true) => {
                self.depth_left = self.depth_left.checked_sub(1)?;
                After::CloseWrapper
            }
            _ => return None,
        };
        self.cursor = ahead;
        Some(after)
    }

    #[inline(never)]
    fn enter_stepped(&mut self, record: &Descriptor) -> Result<After<'a>, Fault> {
        let mut body = Body::read_record(
            &mut self.cursor,
            self.arena,
            self.depth_left,
            record,
            record.version,
        )?;
        let after = After::Resume(self.cursor);
        match record.layout {
            Layout::Inline => {
                self.stepped = std::mem::take(body.members()?);
                self.next_object = NextObject::Stepped;
            }
            Layout::Wrapped => self.cursor = Cursor::new(body.json()),
        }
        Ok(after)
    }
}
