//! Which of today's fields or variants each old one has become.

use std::mem::discriminant;

use similar::TextDiff;

use crate::layout::shape::{Node, Shape, is_flattened, is_untagged};

/// Two names of unlike types are taken for a rename if this much of them is the same.
const MIN_LIKENESS: f32 = 0.6;

type Named = (String, Node);

pub(super) enum Pairing<'a> {
    /// The old one is still there, under the same name or under what is likely its new name.
    Kept(&'a Named, &'a Named),
    Removed(&'a Named),
    Added(&'a Named),
}

/// The old ones in their order, and then those that are new.
pub(super) fn pair<'a>(before: &'a [Named], after: &'a [Named]) -> Vec<Pairing<'a>> {
    let written = |all: &'a [Named]| Vec::from_iter(all.iter().filter(|it| !it.1.is_unwritten));
    let (before, after) = (written(before), written(after));
    let mut candidates = Vec::new();
    for (from, old) in before.iter().enumerate() {
        for (to, new) in after.iter().enumerate() {
            candidates.extend(likeness(old, new).map(|likeness| (likeness, from, to)));
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut partners = vec![None; before.len()];
    for (_, from, to) in candidates {
        if partners[from].is_none() && !partners.contains(&Some(to)) {
            partners[from] = Some(to);
        }
    }
    let old = before.iter().zip(&partners).map(|(old, partner)| match partner {
        Some(to) => Pairing::Kept(old, after[*to]),
        None => Pairing::Removed(old),
    });
    let new = after.iter().enumerate().filter(|(to, _)| !partners.contains(&Some(*to)));
    old.chain(new.map(|(_, new)| Pairing::Added(new))).collect()
}

/// How likely it is that `old` has been renamed to `new`, or `None` if it is too unlikely.
fn likeness((from, old): &Named, (to, new): &Named) -> Option<f32> {
    if from == to {
        return Some(f32::INFINITY);
    }
    if [from, to].iter().any(|name| is_flattened(name) || is_untagged(name)) {
        return None;
    }
    let names = TextDiff::from_chars(from.as_str(), to.as_str()).ratio();
    let likeness = names + if is_alike(old, new) { 1.0 } else { 0.0 };
    let is_same_sort = discriminant(&old.shape) == discriminant(&new.shape);
    (is_same_sort && old.has_no_data() == new.has_no_data() && likeness >= MIN_LIKENESS)
        .then_some(likeness)
}

/// Whether two places have the same type, down to but not into records.
pub(super) fn is_alike(old: &Node, new: &Node) -> bool {
    let names = |named: &[Named]| Vec::from_iter(named.iter().map(|it| it.0.clone()));
    let is_same_outside = match (&old.shape, &new.shape) {
        (Shape::Leaf(a), Shape::Leaf(b)) | (Shape::Record(a), Shape::Record(b)) => a == b,
        (Shape::Array(a, _), Shape::Array(b, _)) => a == b,
        (Shape::Struct(a), Shape::Struct(b)) => names(a) == names(b),
        (Shape::Enum(tagging, a), Shape::Enum(same, b)) => tagging == same && names(a) == names(b),
        (a, b) => discriminant(a) == discriminant(b),
    };
    let (before, after) = (old.children(), new.children());
    is_same_outside
        && old.options == new.options
        && before.len() == after.len()
        && before.into_iter().zip(after).all(|(old, new)| is_alike(old, new))
}
