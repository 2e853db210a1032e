//! The canonical order of an object's keys, a map's keys and a set's items, judged by their JSON.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use crate::{Fault, FaultKind, forms};

/// One member of a container.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    /// A number by which most members can be ordered without comparing their keys.
    pub(crate) rank: u64,
    /// Where the JSON of its key is.
    pub(crate) start: usize,
    pub(crate) key_end: usize,
    /// A position that the container's writer uses to find and move the member's bytes.
    pub(crate) place: usize,
}

/// The members of one container, and the text that holds their keys.
pub(crate) struct Members<'m> {
    pub(crate) text: &'m [u8],
    pub(crate) members: &'m mut [Member],
}

impl Member {
    fn key<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        &text[self.start..self.key_end]
    }

    pub(crate) fn has_string_key(&self, text: &[u8]) -> bool {
        text[self.start] == b'"'
    }
}

impl Members<'_> {
    pub(crate) fn have_string_keys(&self) -> bool {
        self.members.iter().all(|member| member.has_string_key(self.text))
    }

    /// Ranks members whose keys are strings, as [`key_rank`] does.
    pub(crate) fn rank_keys(&mut self) {
        self.rank_by(|text, member| key_rank(&key_text(text, member)));
    }

    /// Whether ranked keys ascend.
    pub(crate) fn keys_ascend(&self) -> bool {
        self.members.is_sorted_by(|a, b| compare(self.text, a, b, by_key).is_lt())
    }

    /// Sorts ranked keys, and refuses one that is there twice.
    pub(crate) fn sort_keys(&mut self) -> Result<(), Fault> {
        self.sort(by_key).map_or(Ok(()), |repeated| {
            let key = key_text(self.text, &repeated);
            Err(Fault::repeated_key().in_field(&String::from_utf8_lossy(&key)))
        })
    }

    /// Puts a version tag first and the other members in the order written, and refuses a key that
    /// is there twice.
    pub(crate) fn put_tag_first(&mut self) -> Result<(), Fault> {
        if !self.have_string_keys() {
            return Err(needs_string_keys());
        }
        self.rank_keys();
        self.sort_keys()?;
        self.rank_by(|text, member| match &*key_text(text, member) {
            key if key == forms::VERSION.as_bytes() => 0,
            _ => member.start as u64 + 1,
        });
        self.sort(by_key);
        Ok(())
    }

    /// Sorts natural numbers by value, and then everything else by its bytes. Returns whether all
    /// are distinct.
    pub(crate) fn sort_values(&mut self) -> bool {
        self.rank_by(|text, member| {
            let value = member.key(text);
            (natural_len(value).min(255) as u64) << 56 | prefix(value) >> 8
        });
        let by_value = |text: &[u8], a: &Member, b: &Member| {
            let (a, b) = (a.key(text), b.key(text));
            (natural_len(a), a).cmp(&(natural_len(b), b))
        };
        self.sort(by_value).is_none()
    }

    pub(crate) fn are_distinct(&self) -> bool {
        forms::first_repeat(self.members.iter().map(|member| member.key(self.text))).is_none()
    }

    fn rank_by(&mut self, rank: impl Fn(&[u8], &Member) -> u64) {
        for member in &mut *self.members {
            member.rank = rank(self.text, member);
        }
    }

    /// Sorts the members, and returns one whose key is repeated, if there is any.
    fn sort(&mut self, tie: impl Tie) -> Option<Member> {
        let text = self.text;
        self.members.sort_unstable_by(|a, b| compare(text, a, b, tie));
        let mut neighbours = self.members.array_windows();
        neighbours.find(|[a, b]| compare(text, a, b, tie).is_eq()).map(|[a, _]| *a)
    }
}

/// Puts `pieces`, which are all of `text` from `start` on, in the order in which they are given.
#[inline]
pub(crate) fn rearrange(
    text: &mut Vec<u8>,
    start: usize,
    pieces: impl Iterator<Item = Range<usize>> + Clone,
    scratch: &mut Vec<u8>,
) {
    const BLOCK: usize = 32;
    const SMALL_BYTES: usize = 4096;
    let end = text.len();
    if end - start > SMALL_BYTES {
        return rearrange_around_largest(text, start, pieces, scratch);
    }
    // Copying whole blocks, each over the end of the last, is quicker than copies of varying length.
    text.extend_from_slice(&[0; BLOCK]);
    if scratch.len() < end - start + BLOCK {
        scratch.resize(2 * (end - start + BLOCK), 0);
    }
    let mut to = 0;
    for piece in pieces {
        if piece.len() <= BLOCK {
            scratch[to..to + BLOCK].copy_from_slice(&text[piece.start..piece.start + BLOCK]);
        } else {
            scratch[to..to + piece.len()].copy_from_slice(&text[piece.clone()]);
        }
        to += piece.len();
    }
    text.truncate(start);
    text.extend_from_slice(&scratch[..to]);
}

/// As [`rearrange`], but moves the largest piece within `text` itself. So a root that is mostly one
/// list needs no second copy of that list.
#[inline(never)]
fn rearrange_around_largest(
    text: &mut [u8],
    start: usize,
    pieces: impl Iterator<Item = Range<usize>> + Clone,
    scratch: &mut Vec<u8>,
) {
    let Some(largest) = pieces.clone().max_by_key(Range::len) else { return };
    scratch.clear();
    scratch.reserve(text.len() - start - largest.len());
    let mut before = 0;
    for piece in pieces {
        if piece == largest {
            before = scratch.len();
        } else {
            scratch.extend_from_slice(&text[piece]);
        }
    }
    if start + before != largest.start {
        text.copy_within(largest, start + before);
    }
    let (head, tail) = scratch.split_at(before);
    let tail_start = text.len() - tail.len();
    text[start..start + before].copy_from_slice(head);
    text[tail_start..].copy_from_slice(tail);
}

pub(crate) fn needs_string_keys() -> Fault {
    Fault::new(FaultKind::Unsupported, "a flattened map in a record needs string keys")
}

/// Orders two members of equal rank.
trait Tie: Fn(&[u8], &Member, &Member) -> Ordering + Copy {}
impl<F: Fn(&[u8], &Member, &Member) -> Ordering + Copy> Tie for F {}

#[inline(always)]
fn compare(text: &[u8], a: &Member, b: &Member, tie: impl Tie) -> Ordering {
    a.rank.cmp(&b.rank).then_with(|| tie(text, a, b))
}

/// The version tag comes first, and the other keys by code point, which is UTF-8's byte order.
#[inline(never)]
pub(crate) fn by_key(text: &[u8], a: &Member, b: &Member) -> Ordering {
    let (a, b) = (key_text(text, a), key_text(text, b));
    let is_not_tag = |key: &[u8]| key != forms::VERSION.as_bytes();
    (is_not_tag(&a), &a).cmp(&(is_not_tag(&b), &b))
}

/// A number that ascends with the keys, though several keys may share one.
#[inline]
pub(crate) fn key_rank(stored_key: &[u8]) -> u64 {
    if stored_key == forms::VERSION.as_bytes() { 0 } else { prefix(stored_key) }
}

/// The first eight bytes as one number.
#[inline(always)]
fn prefix(key: &[u8]) -> u64 {
    match key.first_chunk() {
        Some(first) => u64::from_be_bytes(*first),
        None => (0..8).fold(0, |rank, at| rank << 8 | u64::from(key.get(at).copied().unwrap_or(0))),
    }
}

fn key_text<'a>(text: &'a [u8], member: &Member) -> Cow<'a, [u8]> {
    let quoted = member.key(text);
    if quoted.contains(&b'\\') {
        Cow::Owned(serde_json::from_slice::<String>(quoted).unwrap_or_default().into_bytes())
    } else {
        Cow::Borrowed(&quoted[1..quoted.len() - 1])
    }
}

fn natural_len(value: &[u8]) -> usize {
    if value.iter().all(u8::is_ascii_digit) { value.len() } else { usize::MAX }
}
