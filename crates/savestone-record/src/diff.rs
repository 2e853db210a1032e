//! Where two states differ.

use std::borrow::Cow;
use std::fmt;

use crate::path::{Segment, Shown};
use crate::{Json, Path, forms};

/// Every place where `after` differs from `before`, in the order of `before`, with additions after
/// their siblings. Values are compared as text, so both should be canonical.
///
/// List items are matched by their `id` field when every item has a different one. Then, and in a
/// map whose order is state, a new order is reported at the first place that it changes.
///
/// ```
/// use savestone_record::{Json, diff};
///
/// let before = Json::parse(r#"{"npcs":[{"home":3,"id":7},{"home":9,"id":41}]}"#)?;
/// let after = Json::parse(r#"{"npcs":[{"home":2,"id":41}]}"#)?;
/// let lines: Vec<_> = diff(before, after).iter().map(ToString::to_string).collect();
/// assert_eq!(lines, [r#"npcs[id=7]: removed {"home":3,"id":7}"#, "npcs[id=41].home: 9 -> 2"]);
/// # Ok::<(), savestone_record::Fault>(())
/// ```
pub fn diff<'a>(before: Json<'a>, after: Json<'a>) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    before.each_difference(after, |difference| found.push(difference));
    found
}

impl<'a> Json<'a> {
    /// Hands what [`diff`] lists to `found`, one at a time, for states that may differ everywhere.
    #[doc(hidden)]
    pub fn each_difference(self, after: Self, mut found: impl FnMut(Difference<'a>)) {
        Level { path: &Path::default(), found: &mut found }.compare(self, after);
    }
}

/// One place where two states differ. Unlike a fault it quotes the save, player's text included;
/// it prints shortened and with control codes escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference<'a> {
    /// Where.
    pub path: Path,
    /// The JSON that was there, or `None` if it has been added.
    pub before: Option<&'a str>,
    /// The JSON that is there, or `None` if it has been removed.
    pub after: Option<&'a str>,
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path)?;
        match (self.before.map(Shown), self.after.map(Shown)) {
            (Some(before), Some(after)) => write!(f, "{before} -> {after}"),
            (Some(before), None) => write!(f, "removed {before}"),
            (None, Some(after)) => write!(f, "added {after}"),
            (None, None) => f.write_str("no difference"),
        }
    }
}

/// A part of a container, under the name by which it is matched.
type Named<'a> = (Cow<'a, str>, Json<'a>);

/// The comparison of the values at one path.
struct Level<'l, 'a> {
    path: &'l Path,
    found: &'l mut dyn FnMut(Difference<'a>),
}

impl<'a> Level<'_, 'a> {
    fn compare(&mut self, before: Json<'a>, after: Json<'a>) {
        if before == after {
            return;
        }
        if let (Some(old), Some(new)) = (by_key(before), by_key(after)) {
            self.matched(&old, &new, Segment::Key);
            self.order(&old, &new, Segment::Entry);
        } else if before.is_plain_object() && after.is_plain_object() {
            let (old, new) = (before.members(), after.members());
            self.matched(&old.unwrap_or_default(), &new.unwrap_or_default(), Segment::Field);
        } else if let (Some(old), Some(new)) = (before.each_item(), after.each_item()) {
            if let Some([old, new]) = by_id(old.clone(), new.clone()) {
                self.matched(&old, &new, Segment::Id);
                self.order(&old, &new, Segment::Index);
            } else {
                self.by_index(old, new);
            }
        } else {
            let (before, after) = (Some(before.text()), Some(after.text()));
            (self.found)(Difference { path: self.path.clone(), before, after });
        }
    }

    fn part(
        &mut self,
        segment: impl FnOnce() -> Segment,
        before: Option<Json<'a>>,
        after: Option<Json<'a>>,
    ) {
        if before == after {
            return;
        }
        let path = self.path.join(segment());
        match (before, after) {
            (Some(before), Some(after)) if before.has_parts() => {
                Level { path: &path, found: self.found }.compare(before, after);
            }
            _ => {
                let (before, after) = (before.map(Json::text), after.map(Json::text));
                (self.found)(Difference { path, before, after });
            }
        }
    }

    fn by_index(
        &mut self,
        mut old: impl Iterator<Item = Json<'a>>,
        mut new: impl Iterator<Item = Json<'a>>,
    ) {
        for index in 0.. {
            match (old.next(), new.next()) {
                (None, None) => break,
                (before, after) => self.part(|| Segment::Index(index), before, after),
            }
        }
    }

    fn matched(&mut self, old: &[Named<'a>], new: &[Named<'a>], segment: fn(String) -> Segment) {
        let in_step = in_step(old, new);
        for ((name, before), (_, after)) in old.iter().zip(new).take(in_step) {
            self.part(|| segment(name.to_string()), Some(*before), Some(*after));
        }
        let (old, new) = (&old[in_step..], &new[in_step..]);
        let mut unmatched = look_up(new);
        for (name, before) in old {
            self.part(|| segment(name.to_string()), Some(*before), unmatched.remove(&**name));
        }
        for (name, after) in new.iter().filter(|(name, _)| unmatched.contains_key(&**name)) {
            self.part(|| segment(name.to_string()), None, Some(*after));
        }
    }

    /// Reports the first place where the parts that both sides have come in another order.
    fn order(&mut self, old: &[Named<'a>], new: &[Named<'a>], segment: fn(usize) -> Segment) {
        let in_step = in_step(old, new);
        let (old, new) = (&old[in_step..], &new[in_step..]);
        let (in_old, in_new) = (look_up(old), look_up(new));
        let kept_old = old.iter().filter(|(name, _)| in_new.contains_key(&**name));
        let kept_new = new.iter().enumerate().filter(|(_, (name, _))| in_old.contains_key(&**name));
        if let Some(((Cow::Borrowed(before), _), (position, (Cow::Borrowed(after), _)))) =
            kept_old.zip(kept_new).find(|((before, _), (_, (after, _)))| before != after)
        {
            let path = self.path.join(segment(in_step + position));
            (self.found)(Difference { path, before: Some(before), after: Some(after) });
        }
    }
}

/// How many parts at the start have the same names on both sides, and so need no look-up.
fn in_step(old: &[Named<'_>], new: &[Named<'_>]) -> usize {
    old.iter().zip(new).take_while(|((before, _), (after, _))| before == after).count()
}

fn look_up<'n, 'a>(parts: &'n [Named<'a>]) -> foldhash::HashMap<&'n str, Json<'a>> {
    parts.iter().map(|(name, json)| (&**name, *json)).collect()
}

/// The entries of a `$map` form, each under its key. `{}` counts too, because an empty map is
/// written so whatever the type of its keys.
fn by_key(map: Json<'_>) -> Option<Vec<Named<'_>>> {
    let pairs = if map.text() == "{}" { Vec::new() } else { map.pairs()? };
    unique(pairs.into_iter().map(|(key, value)| (key.text().into(), value)).collect())
}

/// The items of both lists under their ids, if in each list every item has a different one.
fn by_id<'a>(
    old: impl Iterator<Item = Json<'a>>,
    new: impl Iterator<Item = Json<'a>>,
) -> Option<[Vec<Named<'a>>; 2]> {
    let named = |item: Json<'a>| Some((Cow::Borrowed(item.get("id")?.text()), item));
    let old = unique(old.map(named).collect::<Option<_>>()?)?;
    // Most items have not changed, and comparing one is quicker than finding its id again.
    let new = new.enumerate().map(|(index, item)| match old.get(index) {
        Some((id, before)) if *before == item => Some((id.clone(), item)),
        _ => named(item),
    });
    let new = unique(new.collect::<Option<_>>()?)?;
    Some([old, new])
}

fn unique(parts: Vec<Named<'_>>) -> Option<Vec<Named<'_>>> {
    // Ids are compared by length first, which puts natural numbers in order of value. If they then
    // ascend, `first_repeat` needs no set.
    let names = parts.iter().map(|(name, _)| (name.len(), name));
    forms::first_repeat(names).is_none().then_some(parts)
}
