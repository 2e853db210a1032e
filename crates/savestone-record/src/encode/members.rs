//! Putting the members of an object, map or set in canonical order after they are written.
//!
//! Each member goes straight to the output with a comma behind it. Only if the members turn out
//! to be out of order are their bytes moved.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::map::Role;
use super::order::Order;
use super::{Encoder, text};
use crate::{Fault, FaultKind, forms};

/// Where one member is in the output.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// Orders most members without a look at their keys. Until a map closes, it is a [`Role`].
    rank: u64,
    start: usize,
    key_end: usize,
    /// Set when the container closes.
    end: usize,
}

/// A container that has been opened and not yet closed.
pub(crate) struct Open {
    first_member: usize,
    /// False once the ranks alone no longer show that the keys ascend.
    ascending: bool,
    last_rank: u64,
}

impl Encoder {
    #[inline(always)]
    pub(crate) fn open(&mut self, bracket: u8) -> Result<Open, Fault> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or_else(Fault::too_deep)?;
        self.out.push(bracket);
        Ok(Open { first_member: self.members.len(), ascending: true, last_rank: 0 })
    }

    /// Closes a container whose members are in place.
    #[inline(always)]
    pub(crate) fn close(&mut self, bracket: u8) {
        self.depth_left += 1;
        match self.out.last_mut() {
            Some(last @ b',') => *last = bracket,
            _ => self.out.push(bracket),
        }
    }

    /// Writes a user's key and its colon.
    #[inline(always)]
    pub(super) fn key(&mut self, object: &mut Open, key: &str) {
        let start = self.out.len();
        text::key(&mut self.out, key);
        self.note(object, prefix(key.as_bytes()), start, self.out.len() - 1);
    }

    /// Writes a key as it is stored, and its colon.
    #[expect(clippy::ptr_arg, reason = "a key that could be borrowed from JSON needs no escape")]
    #[inline]
    pub(crate) fn stored_key(&mut self, object: &mut Open, key: &Cow<'_, str>) {
        let start = self.out.len();
        match key {
            Cow::Borrowed(plain) => ["\"", plain, "\""].into_iter().for_each(|it| self.push(it)),
            Cow::Owned(key) => text::string(&mut self.out, key),
        }
        self.note(object, rank(key.as_bytes()), start, self.out.len());
        self.out.push(b':');
    }

    /// Notes the map key or set item that has just been written from `start` on.
    #[inline]
    pub(super) fn note_written(&mut self, container: &mut Open, start: usize) {
        self.note(container, Role::Entry as u64, start, self.out.len());
    }

    /// Gives the latest member of a map its role.
    #[inline]
    pub(super) fn set_role(&mut self, role: Role) {
        if let Some(member) = self.members.last_mut() {
            member.rank = role as u64;
        }
    }

    /// Whether the members with a role below `fields` have string keys that ascend, so that sorting
    /// the whole map leaves them in their order.
    pub(super) fn entries_ascend(&self, map: &Open, fields: Role) -> bool {
        let members = self.members[map.first_member..].iter();
        let entries = members.filter(|member| member.rank < fields as u64);
        entries.clone().all(|member| self.out[member.start] == b'"')
            && entries.is_sorted_by(|a, b| by_key(&self.out, a, b).is_lt())
    }

    #[inline(always)]
    fn note(&mut self, container: &mut Open, rank: u64, start: usize, key_end: usize) {
        container.ascending &= rank > container.last_rank;
        container.last_rank = rank;
        self.members.push(Member { rank, start, key_end, end: 0 });
    }

    /// Forgets the members of a container that has only one, such as a variant's object.
    #[inline(always)]
    pub(super) fn forget(&mut self, container: &Open) {
        self.members.truncate(container.first_member);
    }

    /// Closes an object whose keys were written by [`Self::key`] or [`Self::stored_key`].
    #[inline]
    pub(crate) fn close_object(&mut self, object: &Open) -> Result<(), Fault> {
        if !object.ascending {
            self.sort_distinct(object)?;
            self.rearrange(object);
        }
        self.forget(object);
        self.close(b'}');
        Ok(())
    }

    /// Closes an object with its version tag first, and its other members in the order written.
    pub(crate) fn close_object_in_order(&mut self, object: &Open) -> Result<(), Fault> {
        if !object.ascending {
            if self.members[object.first_member..].iter().any(|it| self.out[it.start] != b'"') {
                return Err(needs_string_keys());
            }
            self.rank_by(object, |out, member| rank(&key_text(out, member)));
            self.sort_distinct(object)?;
            self.rank_by(object, |out, member| match &*key_text(out, member) {
                key if key == forms::VERSION.as_bytes() => 0,
                _ => member.start as u64,
            });
            self.sort(object, by_key);
            self.rearrange(object);
        }
        self.forget(object);
        self.close(b'}');
        Ok(())
    }

    #[inline]
    fn sort_distinct(&mut self, object: &Open) -> Result<(), Fault> {
        self.mark_ends(object);
        self.sort(object, by_key).map_or(Ok(()), |repeated| {
            let key = key_text(&self.out, &repeated);
            Err(Fault::repeated_key().in_field(&String::from_utf8_lossy(&key)))
        })
    }

    /// Closes a hash set. Items that encode alike are all kept, as they would be in a list.
    pub(super) fn close_set(&mut self, set: &Open) {
        self.mark_ends(set);
        self.rank_by(set, value_rank);
        self.sort(set, by_value);
        self.rearrange(set);
        self.forget(set);
        self.close(b']');
    }

    /// Closes a map: as an object if its keys are strings that may or already do ascend, and as a
    /// list of pairs otherwise. So a map has one spelling, whatever type it is read into.
    pub(super) fn close_map(&mut self, map: &Open, order: Order) -> Result<(), Fault> {
        self.mark_ends(map);
        let members = &self.members[map.first_member..];
        let string_keys = members.iter().all(|member| self.out[member.start] == b'"');
        let mut as_object = string_keys;
        if string_keys {
            self.rank_by(map, |out, member| rank(&key_text(out, member)));
            as_object = order == Order::Sorted || self.is_ascending(map, by_key);
        }
        let repeated = match order {
            Order::Sorted if string_keys => self.sort(map, by_key).is_some(),
            Order::Sorted => {
                self.rank_by(map, value_rank);
                self.sort(map, by_value).is_some()
            }
            _ if as_object => false,
            _ => {
                let members = self.members[map.first_member..].iter();
                forms::first_repeat(members.map(|m| &self.out[m.start..m.key_end])).is_some()
            }
        };
        if repeated {
            return Err(Fault::new(FaultKind::RepeatedKey, "two keys of the map encode alike"));
        }
        if as_object {
            self.rearrange(map);
        } else {
            self.rewrite_as_pairs(map)?;
        }
        self.forget(map);
        self.close(b'}');
        Ok(())
    }

    #[inline]
    fn mark_ends(&mut self, container: &Open) {
        let mut end = self.out.len();
        for member in self.members[container.first_member..].iter_mut().rev() {
            member.end = std::mem::replace(&mut end, member.start);
        }
    }

    fn rank_by(&mut self, container: &Open, rank: impl Fn(&[u8], &Member) -> u64) {
        for member in &mut self.members[container.first_member..] {
            member.rank = rank(&self.out, member);
        }
    }

    fn is_ascending(&self, container: &Open, tie: impl Tie) -> bool {
        let members = &self.members[container.first_member..];
        members.is_sorted_by(|a, b| compare(&self.out, a, b, &tie).is_lt())
    }

    /// Sorts the notes, not yet the bytes. Returns a member whose key is there twice.
    #[inline]
    fn sort(&mut self, container: &Open, tie: impl Tie) -> Option<Member> {
        let (out, members) = (&self.out, &mut self.members[container.first_member..]);
        members.sort_unstable_by(|a, b| compare(out, a, b, &tie));
        members.array_windows().find(|[a, b]| compare(out, a, b, &tie).is_eq()).map(|[a, _]| *a)
    }

    /// Moves the members' bytes into the order of their notes. The largest member moves within
    /// the output, so a root that is mostly one list needs no second copy of it.
    fn rearrange(&mut self, container: &Open) {
        let members = &self.members[container.first_member..];
        let Some(largest) = members.iter().max_by_key(|member| member.end - member.start) else {
            return;
        };
        self.scratch.clear();
        let (mut start, mut before) = (largest.start, 0);
        for member in members {
            start = start.min(member.start);
            if member.start == largest.start {
                before = self.scratch.len();
            } else {
                self.scratch.extend_from_slice(&self.out[member.start..member.end]);
            }
        }
        if start + before != largest.start {
            self.out.copy_within(largest.start..largest.end, start + before);
        }
        let (head, tail) = self.scratch.split_at(before);
        let tail_start = self.out.len() - tail.len();
        self.out[start..start + before].copy_from_slice(head);
        self.out[tail_start..].copy_from_slice(tail);
    }

    fn rewrite_as_pairs(&mut self, map: &Open) -> Result<(), Fault> {
        let members = &self.members[map.first_member..];
        let start = members.iter().map(|member| member.start).min().unwrap_or(self.out.len());
        // Pairs cannot share an object with a record's version tag, so they become its body.
        let follows_tag = self.out[..start].last() != Some(&b'{');
        if follows_tag && members.iter().any(|member| self.out[member.start] != b'"') {
            return Err(needs_string_keys());
        }
        self.scratch.clear();
        for member in members {
            let key = &self.out[member.start..member.key_end];
            // In a pair a key is an ordinary value, which has no escape for `$`.
            let (quote, key) = key.strip_prefix(b"\"$$").map_or((&b""[..], key), |k| (b"\"$", k));
            let value = &self.out[member.key_end + 1..member.end - 1];
            for part in [b"[", quote, key, b",", value, b"],"] {
                self.scratch.extend_from_slice(part);
            }
        }
        self.scratch.pop();
        self.out.truncate(start);
        let (head, tail) = if follows_tag { ("\"$\":{\"", "]}") } else { ("\"", "]") };
        for part in
            [head.as_bytes(), forms::MAP.as_bytes(), b"\":[", &self.scratch, tail.as_bytes()]
        {
            self.out.extend_from_slice(part);
        }
        Ok(())
    }
}

fn needs_string_keys() -> Fault {
    Fault::new(FaultKind::Unsupported, "a flattened map in a record needs string keys")
}

/// Orders two members of equal rank.
trait Tie: Fn(&[u8], &Member, &Member) -> Ordering {}
impl<F: Fn(&[u8], &Member, &Member) -> Ordering> Tie for F {}

#[inline(always)]
fn compare(out: &[u8], a: &Member, b: &Member, tie: &impl Tie) -> Ordering {
    a.rank.cmp(&b.rank).then_with(|| tie(out, a, b))
}

/// The version tag comes first, and the other keys by code point, which is UTF-8's byte order.
#[inline(never)]
fn by_key(out: &[u8], a: &Member, b: &Member) -> Ordering {
    let (a, b) = (key_text(out, a), key_text(out, b));
    let is_not_tag = |key: &[u8]| key != forms::VERSION.as_bytes();
    (is_not_tag(&a), &a).cmp(&(is_not_tag(&b), &b))
}

fn rank(stored_key: &[u8]) -> u64 {
    if stored_key == forms::VERSION.as_bytes() { 0 } else { prefix(stored_key) }
}

/// The first eight bytes as one number, which is a constant for a field's name.
#[inline(always)]
fn prefix(key: &[u8]) -> u64 {
    match key.first_chunk() {
        Some(first) => u64::from_be_bytes(*first),
        None => (0..8).fold(0, |rank, at| rank << 8 | u64::from(key.get(at).copied().unwrap_or(0))),
    }
}

fn key_text<'a>(out: &'a [u8], member: &Member) -> Cow<'a, [u8]> {
    let quoted = &out[member.start..member.key_end];
    if quoted.contains(&b'\\') {
        Cow::Owned(serde_json::from_slice::<String>(quoted).unwrap_or_default().into_bytes())
    } else {
        Cow::Borrowed(&quoted[1..quoted.len() - 1])
    }
}

/// Natural numbers by value, and then everything else by its bytes.
fn by_value(out: &[u8], a: &Member, b: &Member) -> Ordering {
    let (a, b) = (&out[a.start..a.key_end], &out[b.start..b.key_end]);
    (natural_len(a), a).cmp(&(natural_len(b), b))
}

fn value_rank(out: &[u8], member: &Member) -> u64 {
    let value = &out[member.start..member.key_end];
    (natural_len(value).min(255) as u64) << 56 | prefix(value) >> 8
}

fn natural_len(value: &[u8]) -> usize {
    if value.iter().all(u8::is_ascii_digit) { value.len() } else { usize::MAX }
}
