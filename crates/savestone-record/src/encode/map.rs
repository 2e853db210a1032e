//! A map or a hash set while it is being written.
//!
//! Members are written as they come, and the JSON of each key is noted. That JSON decides their
//! order, and only if they turn out to be out of order are their bytes moved.
//!
//! serde also writes a struct with a flattened field as a map, of unknown length. Its fields may be
//! sorted, but the entries of a map that is flattened into it have to keep their order.

use std::any::TypeId;

use serde::{Serialize, ser};

use super::order::{Order, Verdict};
use super::serializer::Unwritten;
use super::{Encoder, Number, Open};
use crate::binary::{Position, tag};
use crate::path::Segment;
use crate::sorting::{Member, Members, by_key, needs_string_keys};
use crate::{Fault, FaultKind, forms, text};

/// How likely it is that a member is a struct's field, and not a map's entry. Each variant is more
/// likely than the one before. It is stored in the member's `rank` until the map is closed.
#[derive(Clone, Copy)]
enum Role {
    Entry,
    /// Its key is a `str`, as a field's name is. A map written by hand may have such keys too.
    Named,
    Field,
}

/// An open container whose members may have to be put in order.
struct Sortable<'e> {
    encoder: &'e mut Encoder,
    open: Open,
    first_member: usize,
    first_key: usize,
    count: usize,
    /// For what may be a hash table, how many shapes the document had before it.
    shapes_before: Option<usize>,
}

impl<'e> Sortable<'e> {
    fn new(encoder: &'e mut Encoder, tag: u8, len: usize) -> Result<Self, Fault> {
        Ok(Self {
            open: encoder.open(tag, len)?,
            first_member: encoder.members.len(),
            first_key: encoder.keys.len(),
            count: 0,
            shapes_before: None,
            encoder,
        })
    }

    fn members(&mut self) -> Members<'_> {
        Members {
            text: &self.encoder.keys,
            members: &mut self.encoder.members[self.first_member..][..self.count],
        }
    }

    /// Prints the key that has just been written from `at` on, and tells where its JSON starts.
    fn print_key(&mut self, at: Position) -> Result<usize, Fault> {
        let mut keys = std::mem::take(&mut self.encoder.keys);
        let start = keys.len();
        let printed = self.encoder.print(self.encoder.out.reader(at)?, &mut keys);
        self.encoder.keys = keys;
        printed.map(|()| start)
    }

    /// Notes the member that starts `at`, with the JSON of its key from `start` on.
    fn note(&mut self, at: Position, start: usize, role: Role) {
        let Encoder { members, member_starts, keys, .. } = self.encoder;
        let place = member_starts.len();
        members.push(Member { rank: role as u64, start, key_end: keys.len(), place });
        member_starts.push(at);
        self.count += 1;
    }

    /// Moves the members' bytes into the order of their notes, and closes the container.
    fn finish(self) -> Unwritten {
        let (count, end) = (self.count, self.encoder.out.end());
        let Encoder { members, member_starts: starts, out, scratch, .. } = self.encoder;
        let members = &members[self.first_member..];
        if !members.is_sorted_by_key(|member| member.place) {
            starts.push(end);
            for (stream, offset) in out.each() {
                scratch.clear();
                for Member { place, .. } in members {
                    let range = offset(starts[*place])..offset(starts[place + 1]);
                    scratch.extend_from_slice(&stream[range]);
                }
                stream[offset(starts[self.first_member])..].copy_from_slice(scratch);
            }
        }
        let encoder = self.encoder;
        // Shapes are numbered in order of first use, so a hash table's order can change their
        // numbers. That cannot happen if the table has added only one new shape.
        encoder.state.needs_renumbering |=
            self.shapes_before.is_some_and(|before| encoder.shapes.count() > before + 1);
        encoder.members.truncate(self.first_member);
        encoder.member_starts.truncate(self.first_member);
        encoder.keys.truncate(self.first_key);
        encoder.close(self.open, count);
        Ok(None)
    }
}

/// An open hash set. Items that encode alike are all kept, as they would be in a list.
pub(crate) struct Set<'e>(Sortable<'e>);

impl<'e> Set<'e> {
    pub(super) fn new(encoder: &'e mut Encoder, len: usize) -> Result<Self, Fault> {
        let shapes_before = Some(encoder.shapes.count());
        Ok(Self(Sortable { shapes_before, ..Sortable::new(encoder, tag::LIST, len)? }))
    }

    pub(super) fn item<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Fault> {
        let at = self.0.encoder.out.end();
        let written = self.0.encoder.value_out_of_line(item);
        self.note(at, written)
    }

    fn note(&mut self, at: Position, written: Result<(), Fault>) -> Result<(), Fault> {
        written.map_err(|fault| self.0.encoder.fail_in_item(fault, self.0.count, None))?;
        let start = self.0.print_key(at)?;
        self.0.note(at, start, Role::Entry);
        Ok(())
    }

    pub(super) fn finish(mut self) -> Unwritten {
        self.0.members().sort_values();
        self.0.finish()
    }
}

pub(crate) struct Map<'e> {
    entries: Sortable<'e>,
    order: Order,
    may_be_struct: bool,
    /// Whether this map is known to be a struct. It is if it is a record's own object, or if its
    /// values have several types, which a real map's never do.
    is_struct: bool,
    /// Whether it is the object of a record that has a version tag.
    follows_tag: bool,
    /// Whether the version tag of a record that serde has spread into it is among the keys.
    is_tagged: bool,
    value_type: Option<TypeId>,
}

impl<'e> Map<'e> {
    pub(super) fn new(encoder: &'e mut Encoder, order: Verdict, len: usize) -> Result<Self, Fault> {
        let record =
            encoder.state.record_start.filter(|(start, _)| *start == encoder.out.tags.len());
        let shapes_before = order.is_hash_table().then(|| encoder.shapes.count());
        Ok(Self {
            entries: Sortable { shapes_before, ..Sortable::new(encoder, tag::OBJECT, len)? },
            order: order.map,
            may_be_struct: false,
            is_struct: record.is_some(),
            follows_tag: record.is_some_and(|(_, version)| version > 1),
            is_tagged: false,
            value_type: None,
        })
    }

    pub(super) fn of_unknown_length(
        encoder: &'e mut Encoder,
        order: Verdict,
    ) -> Result<Self, Fault> {
        let shapes_before = Some(encoder.shapes.count());
        let mut map = Self::new(encoder, order, 0)?;
        (map.may_be_struct, map.entries.shapes_before) = (true, shapes_before);
        Ok(map)
    }

    fn note_key(
        &mut self,
        at: Position,
        written: Result<(), Fault>,
        role: Role,
    ) -> Result<(), Fault> {
        written.map_err(|fault| {
            self.entries.encoder.fail(fault, Segment::Entry(self.entries.count), None)
        })?;
        let start = self.entries.print_key(at)?;
        let encoder = &mut *self.entries.encoder;
        let prefix = forms::BUFFERED_PREFIX.as_bytes();
        let ours = encoder.keys[start..].strip_prefix(b"\"").and_then(|it| it.strip_prefix(prefix));
        if let Some(key @ (b"$v\"" | b"$\"")) = ours {
            let tag = if key == b"$\"" { tag::BODY_KEY } else { tag::VERSION_KEY };
            encoder.out.truncate(at);
            encoder.out.tags.push(tag);
            encoder.keys.drain(start + 1..=start + prefix.len());
            (self.is_tagged, self.may_be_struct) = (true, true);
        } else {
            text::escape_key(&mut encoder.keys, start);
        }
        self.entries.note(at, start, role);
        Ok(())
    }

    fn note_value(&mut self, written: Result<(), Fault>, value_type: TypeId) -> Result<(), Fault> {
        let position = self.entries.count.saturating_sub(1);
        let is_field = std::mem::take(&mut self.entries.encoder.state.wrote_field);
        let Members { text, members } = self.entries.members();
        if let Err(fault) = written {
            let key = members.last().map_or(&[][..], |it| &text[it.start..it.key_end]);
            let entry = Segment::entry(&String::from_utf8_lossy(key), position);
            return Err(self.entries.encoder.fail(fault, entry, None));
        }
        if is_field && let Some(member) = members.last_mut() {
            member.rank = Role::Field as u64;
        }
        if self.order == Order::Kept {
            self.is_struct |= *self.value_type.get_or_insert(value_type) != value_type;
            // An internally tagged enum puts its tag before the members of a `Value`.
            self.may_be_struct |= value_type == typeid::of::<serde_json::Value>();
        }
        Ok(())
    }

    /// Whether the members that are no fields have string keys that ascend, so that sorting the whole
    /// map leaves them in their order.
    fn entries_ascend(&mut self) -> bool {
        let fields = if self.is_struct { Role::Named } else { Role::Field };
        let Members { text, members } = self.entries.members();
        let entries = members.iter().filter(|member| member.rank < fields as u64);
        entries.clone().all(|member| member.has_string_key(text))
            && entries.is_sorted_by(|a, b| by_key(text, a, b).is_lt())
    }

    /// Puts the members in order, and returns the map's tag. The map is an object if its keys are
    /// strings that already ascend or that may be sorted. Otherwise it is a list of pairs. So a map
    /// has one spelling, whatever type it is read into.
    fn arrange(&mut self) -> Result<u8, Fault> {
        let mut order = self.order;
        if order == Order::Kept && self.may_be_struct {
            if self.entries_ascend() {
                order = Order::Sorted;
            } else if self.is_tagged {
                // A `$map` form cannot hold a version tag, so this stays an object, with its keys
                // in the order in which they were written.
                return self.entries.members().put_tag_first().map(|()| tag::OBJECT);
            }
        }
        let mut members = self.entries.members();
        let have_string_keys = members.have_string_keys();
        if have_string_keys {
            members.rank_keys();
        }
        let (are_distinct, tag) = match order {
            Order::Sorted if have_string_keys => (members.sort_keys().is_ok(), tag::OBJECT),
            Order::Sorted => (members.sort_values(), tag::PAIRS),
            Order::Kept if have_string_keys && members.keys_ascend() => (true, tag::OBJECT),
            Order::Kept => (members.are_distinct(), tag::PAIRS),
        };
        if !are_distinct {
            Err(Fault::new(FaultKind::RepeatedKey, "two keys of the map encode alike"))
        } else if self.follows_tag && !have_string_keys {
            Err(needs_string_keys())
        } else {
            Ok(tag)
        }
    }
}

impl ser::SerializeMap for Map<'_> {
    type Ok = Option<Number>;
    type Error = Fault;

    #[inline]
    fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<(), Fault> {
        let at = self.entries.encoder.out.end();
        let written = self.entries.encoder.value(key);
        let role = if typeid::of::<K>() == typeid::of::<str>() { Role::Named } else { Role::Entry };
        self.note_key(at, written, role)
    }

    #[inline]
    fn serialize_value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<(), Fault> {
        let written = self.entries.encoder.value(value);
        self.note_value(written, typeid::of::<V>())
    }

    fn end(mut self) -> Unwritten {
        let tag = self.arrange()?;
        self.entries.encoder.out.tags[self.entries.open.tag_at] = tag;
        self.entries.finish()
    }
}
