//! The one serializer. It writes the binary spelling, from which the JSON is printed.

mod list;
mod map;
mod order;
mod serializer;
mod shapes;
mod structs;

use std::any::type_name;
use std::cell::RefCell;

use serde::Serialize;

use self::order::Orders;
use self::shapes::{Node, Shapes};
use crate::binary::{
    Position, Reader, ShapeKind, Streams, push_shape, push_with_number, tag, varint,
};
use crate::hook::{Descriptor, Layout, Records};
use crate::path::Segment;
use crate::print::{Bounds, print};
use crate::sorting::Member;
use crate::{Fault, FaultKind, text};

/// An encoder that has needed more memory than this gives it back when it is done.
const MAX_KEPT_BYTES: usize = 1 << 20;

thread_local! {
    /// Encoders that are not in use. There are several, since an `Opaque` is encoded within another
    /// value.
    #[expect(clippy::vec_box, reason = "an encoder is too large to move for each small value")]
    static IDLE: RefCell<Vec<Box<Encoder>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
pub(crate) struct Encoder {
    out: Streams,
    shapes: Shapes,
    orders: Orders,
    /// The JSON of each key of the maps and sets that are open, by which they are sorted.
    keys: Vec<u8>,
    /// Their members. Each one's `place` is its index in `member_starts`.
    members: Vec<Member>,
    member_starts: Vec<Position>,
    scratch: Vec<u8>,
    state: State,
}

/// What starts afresh with each document.
#[derive(Default)]
struct State {
    max_depth: u32,
    depth_left: u32,
    records: Records,
    /// The name of the type that is being written. It tells a hash table that calls `serialize_seq`
    /// or `serialize_map`, which are not told the collection's type.
    type_name: &'static str,
    /// Whether the next bytes are an `Opaque`'s JSON.
    verbatim: bool,
    /// Whether the map value just written is an `Opaque`'s member whose place does not matter.
    wrote_field: bool,
    /// Where the tags of the latest record that is a struct start, and its version.
    record_start: Option<(usize, u32)>,
    /// Whether a hash table's order may have decided which shape got which number.
    needs_renumbering: bool,
    /// Whether a member has failed. Its half-written bytes stay, even if its container goes on.
    has_failed: bool,
    /// If asked for, the struct and the name of each field that `skip_serializing_if` left out.
    left_out: Option<Vec<(&'static str, &'static str)>>,
}

/// A number that the serializer has handed back unwritten, so that a list can store it in a run.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    /// [`tag::UNSIGNED`], [`tag::SIGNED`], [`tag::F32`] or [`tag::F64`].
    tag: u8,
    /// The size of its type.
    width: u8,
    bits: u64,
}

/// A container that has been opened with the number of members that it expects.
#[derive(Clone, Copy)]
struct Open {
    tag_at: usize,
    expected: usize,
}

impl Encoder {
    /// Lends an empty encoder to `work`.
    #[inline]
    pub(crate) fn with<T>(
        max_depth: u32,
        records: Records,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut encoder = Self::borrow(max_depth, records);
        let result = work(&mut encoder);
        encoder.give_back();
        result
    }

    fn borrow(max_depth: u32, records: Records) -> Box<Self> {
        let mut encoder = IDLE.with_borrow_mut(Vec::pop).unwrap_or_default();
        encoder.state = State { max_depth, depth_left: max_depth, records, ..State::default() };
        encoder
    }

    fn give_back(mut self: Box<Self>) {
        fn empty<T>(buffer: &mut Vec<T>) {
            buffer.clear();
            if buffer.capacity() * size_of::<T>() > MAX_KEPT_BYTES {
                *buffer = Vec::new();
            }
        }
        [
            &mut self.out.tags,
            &mut self.out.data,
            &mut self.out.text,
            &mut self.keys,
            &mut self.scratch,
        ]
        .into_iter()
        .for_each(empty);
        empty(&mut self.members);
        empty(&mut self.member_starts);
        self.shapes.reset();
        IDLE.with_borrow_mut(|idle| idle.push(self));
    }

    /// The canonical JSON of `value`.
    pub(crate) fn json_of<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<String, Fault> {
        self.value(value)?;
        self.json()
    }

    /// The canonical JSON of the value that has been written.
    pub(crate) fn json(&self) -> Result<String, Fault> {
        self.check_whole()?;
        let reader = self.out.reader(Position::default())?;
        let mut json = Vec::with_capacity(reader.likely_json_bytes() + 64);
        self.print(reader, &mut json)?;
        text::finish(json)
    }

    /// The value that has been written, as a binary document.
    pub(crate) fn binary(&mut self) -> Result<Vec<u8>, Fault> {
        self.check_whole()?;
        if self.state.needs_renumbering {
            self.out.tags = self.shapes.renumber(&self.out.tags)?;
        }
        self.out.finish(self.shapes.table_entries());
        let is_kept = self.out.data.capacity() <= MAX_KEPT_BYTES;
        Ok(if is_kept { self.out.data.clone() } else { std::mem::take(&mut self.out.data) })
    }

    fn check_whole(&self) -> Result<(), Fault> {
        let message = "a `Serialize` went on after one of its members had failed";
        if self.state.has_failed {
            Err(Fault::new(FaultKind::Unsupported, message))
        } else {
            Ok(())
        }
    }

    /// Notes that a member has failed, and places its fault.
    #[cold]
    fn fail(&mut self, fault: Fault, member: Segment, variant: Option<&str>) -> Fault {
        self.state.has_failed = true;
        variant.into_iter().fold(fault.within(member), Fault::in_field)
    }

    #[cold]
    fn fail_in_field(&mut self, fault: Fault, name: &str, variant: Option<&str>) -> Fault {
        self.fail(fault, Segment::Field(name.to_owned()), variant)
    }

    #[cold]
    fn fail_in_item(&mut self, fault: Fault, index: usize, variant: Option<&str>) -> Fault {
        self.fail(fault, Segment::Index(index), variant)
    }

    pub(crate) fn start_noting_skips(&mut self) {
        self.state.left_out = Some(Vec::new());
    }

    /// The struct and the name of each field that `skip_serializing_if` has left out, if they
    /// were being noted.
    pub(crate) fn take_skips(&mut self) -> Vec<(&'static str, &'static str)> {
        self.state.left_out.take().unwrap_or_default()
    }

    /// [`value`](Self::value), compiled once for all the places where a type is seldom written.
    #[inline(never)]
    pub(crate) fn value_out_of_line<T: Serialize + ?Sized>(
        &mut self,
        value: &T,
    ) -> Result<(), Fault> {
        self.value(value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        let unwritten = self.value_unless_number(value)?;
        self.write(unwritten);
        Ok(())
    }

    /// Writes `value`, or hands it back if it is a number.
    #[inline(always)]
    fn value_unless_number<T: Serialize + ?Sized>(
        &mut self,
        value: &T,
    ) -> Result<Option<Number>, Fault> {
        self.state.type_name = type_name::<T>();
        value.serialize(self)
    }

    /// Writes what the serializer has handed back.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn write(&mut self, unwritten: Option<Number>) {
        let Some(Number { tag, width, bits }) = unwritten else { return };
        let bytes = bits.to_le_bytes();
        match (tag, width) {
            (tag::UNSIGNED, 1) => self.push(tag::BYTE, &bytes[..1]),
            (tag::F32, _) => self.push(tag, &bytes[..4]),
            (tag::F64, _) => self.push(tag, &bytes),
            _ => {
                self.out.tags.push(tag);
                varint::push(&mut self.out.data, bits);
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, tag: u8, data: &[u8]) {
        self.out.tags.push(tag);
        self.out.data.extend_from_slice(data);
    }

    fn push_text(&mut self, tag: u8, text: &[u8]) {
        push_with_number(&mut self.out.tags, tag, text.len() as u64);
        self.out.text.extend_from_slice(text);
    }

    /// Appends the JSON of the value at `reader` to `out`.
    fn print(&self, mut reader: Reader<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
        let bounds = Bounds { max_depth: self.state.max_depth, max_bytes: u64::MAX };
        print(&mut reader, &self.shapes.templates, bounds, out)
    }

    #[inline(always)]
    fn descend(&mut self) -> Result<(), Fault> {
        self.state.depth_left = self.state.depth_left.checked_sub(1).ok_or_else(Fault::too_deep)?;
        Ok(())
    }

    #[inline(always)]
    fn ascend(&mut self) {
        self.state.depth_left += 1;
    }

    #[inline]
    fn open(&mut self, tag: u8, expected: usize) -> Result<Open, Fault> {
        self.descend()?;
        let tag_at = self.out.tags.len();
        push_with_number(&mut self.out.tags, tag, expected as u64);
        Ok(Open { tag_at, expected })
    }

    #[inline(always)]
    fn close(&mut self, open: Open, count: usize) {
        self.ascend();
        if count != open.expected {
            self.recount(open, count);
        }
    }

    #[inline(never)]
    fn recount(&mut self, open: Open, count: usize) {
        self.scratch.clear();
        varint::push(&mut self.scratch, count as u64);
        let (start, mut end) = (open.tag_at + 1, open.tag_at + 1);
        varint::read(&self.out.tags, &mut end);
        self.replace_tags(start..end);
    }

    /// Puts `self.scratch` in the place of some tags.
    fn replace_tags(&mut self, old: std::ops::Range<usize>) {
        self.state.record_start = None;
        self.out.tags.splice(old, self.scratch.iter().copied());
    }

    /// Writes the tag of a variant. Its content, if it has any, comes next.
    #[inline]
    fn variant(&mut self, kind: ShapeKind, name: &'static str) -> Result<(), Fault> {
        if kind == ShapeKind::Variant {
            self.descend()?;
        }
        let node = self.shapes.step(Node::root(kind), name);
        push_shape(&mut self.out.tags, self.shapes.number(node)?);
        Ok(())
    }

    #[inline(always)]
    fn record<T: Serialize + ?Sized>(
        &mut self,
        record: &Descriptor,
        body: &T,
    ) -> Result<(), Fault> {
        self.open_record(record)?;
        self.value(body).map_err(|fault| fault.in_record(record.kind))?;
        if record.layout == Layout::Wrapped && record.version > 1 {
            self.ascend();
        }
        Ok(())
    }

    #[inline]
    fn open_record(&mut self, record: &Descriptor) -> Result<(), Fault> {
        self.state.records.check_allowed(record)?;
        let Descriptor { layout, version, .. } = *record;
        if layout == Layout::Wrapped {
            push_with_number(&mut self.out.tags, tag::WRAPPED, version.into());
            return if version > 1 { self.descend() } else { Ok(()) };
        }
        if version > 1 {
            push_with_number(&mut self.out.tags, tag::INLINE, version.into());
        }
        self.state.record_start = Some((self.out.tags.len(), version));
        Ok(())
    }
}
