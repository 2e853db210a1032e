//! Reading a record: in place if it is current, and as JSON if it is not.

use serde::de::Visitor;

use super::BinaryDecoder;
use crate::Fault;
use crate::binary::{Position, tag};
use crate::decode::dropped::Watch;
use crate::hook::{Descriptor, Layout};

impl<'a> BinaryDecoder<'a> {
    #[inline]
    pub(super) fn record<V: Visitor<'a>>(
        &mut self,
        record: &'static Descriptor,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let start = self.reader.at;
        if !self.enter_current(record) {
            self.reader.at = start;
            return self.through_json(|json| json.record(record, visitor));
        }
        let (levels, watch) = (u32::from(record.layout == Layout::Wrapped), Watch::start());
        self.descend(levels)?;
        let value = visitor.visit_newtype_struct(&mut *self);
        self.depth_left += levels;
        if watch.finish() {
            self.check_buffered(record, start);
        }
        value
    }

    /// Moves to the body of `record`, and tells whether it is at this build's version.
    #[inline]
    fn enter_current(&mut self, record: &Descriptor) -> bool {
        let mut eat_version = |tag| {
            self.reader.eat(tag) && self.reader.number_after_tag() == Some(record.version.into())
        };
        match record.layout {
            Layout::Wrapped => eat_version(tag::WRAPPED),
            Layout::Inline => {
                (record.version == 1 || eat_version(tag::INLINE))
                    && self.reader.peek().is_some_and(|tag| tag >= tag::SHAPE || tag == tag::OBJECT)
            }
        }
    }

    /// Gives up if the record that has just been read from `start` on has lost a field.
    #[cold]
    fn check_buffered(&mut self, record: &Descriptor, start: Position) {
        self.reader.at = start;
        let json = self.try_to_print_next();
        self.has_given_up |=
            json.and_then(|json| self.json.check_nothing_dropped(record, json)).is_err();
    }
}
