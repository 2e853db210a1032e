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
    compare(&Path::default(), before, after, &mut found);
    found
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

/// A container's parts, each under the name by which it is matched.
type Named<'a> = Vec<(Cow<'a, str>, Json<'a>)>;

fn compare<'a>(path: &Path, before: Json<'a>, after: Json<'a>, found: &mut Vec<Difference<'a>>) {
    if before == after {
        return;
    }
    let mut level = Level { path, found };
    if let (Some(old), Some(new)) = (by_key(before), by_key(after)) {
        level.matched(&old, &new, Segment::Key);
        level.order(&old, &new, Segment::Entry);
    } else if before.is_plain_object() && after.is_plain_object() {
        let (old, new) = (before.members(), after.members());
        level.matched(&old.unwrap_or_default(), &new.unwrap_or_default(), Segment::Field);
    } else if let (Some(old), Some(new)) = (before.items(), after.items()) {
        if let (Some(old), Some(new)) = (by_id(&old), by_id(&new)) {
            level.matched(&old, &new, Segment::Id);
            level.order(&old, &new, Segment::Index);
        } else {
            for index in 0..old.len().max(new.len()) {
                level.part(|| Segment::Index(index), old.get(index), new.get(index));
            }
        }
    } else {
        let (before, after) = (Some(before.text()), Some(after.text()));
        found.push(Difference { path: path.clone(), before, after });
    }
}

struct Level<'l, 'a> {
    path: &'l Path,
    found: &'l mut Vec<Difference<'a>>,
}

impl<'a> Level<'_, 'a> {
    fn part(
        &mut self,
        segment: impl FnOnce() -> Segment,
        before: Option<&Json<'a>>,
        after: Option<&Json<'a>>,
    ) {
        if before == after {
            return;
        }
        let path = self.path.join(segment());
        match (before, after) {
            (Some(&before), Some(&after)) => compare(&path, before, after, self.found),
            _ => self.found.push(Difference {
                path,
                before: before.map(|json| json.text()),
                after: after.map(|json| json.text()),
            }),
        }
    }

    fn matched(&mut self, old: &Named<'a>, new: &Named<'a>, segment: fn(String) -> Segment) {
        let mut unmatched = look_up(new);
        for (name, before) in old {
            self.part(|| segment(name.to_string()), Some(before), unmatched.remove(&**name));
        }
        for (name, after) in new.iter().filter(|(name, _)| unmatched.contains_key(&**name)) {
            self.part(|| segment(name.to_string()), None, Some(after));
        }
    }

    /// Reports the first place where the parts that both sides have come in another order.
    fn order(&mut self, old: &Named<'a>, new: &Named<'a>, segment: fn(usize) -> Segment) {
        let (in_old, in_new) = (look_up(old), look_up(new));
        let kept_old = old.iter().filter(|(name, _)| in_new.contains_key(&**name));
        let kept_new = new.iter().enumerate().filter(|(_, (name, _))| in_old.contains_key(&**name));
        if let Some(((Cow::Borrowed(before), _), (position, (Cow::Borrowed(after), _)))) =
            kept_old.zip(kept_new).find(|((before, _), (_, (after, _)))| before != after)
        {
            let path = self.path.join(segment(position));
            self.found.push(Difference { path, before: Some(before), after: Some(after) });
        }
    }
}

fn look_up<'n, 'a>(parts: &'n Named<'a>) -> foldhash::HashMap<&'n str, &'n Json<'a>> {
    parts.iter().map(|(name, json)| (&**name, json)).collect()
}

/// An empty map is written as `{}`, whatever its keys.
fn by_key(map: Json<'_>) -> Option<Named<'_>> {
    let pairs = if map.text() == "{}" { Vec::new() } else { map.pairs()? };
    unique(pairs.into_iter().map(|(key, value)| (key.text().into(), value)).collect())
}

fn by_id<'a>(items: &[Json<'a>]) -> Option<Named<'a>> {
    let named = items.iter().map(|item| Some((item.get("id")?.text().into(), *item)));
    unique(named.collect::<Option<_>>()?)
}

fn unique(parts: Named<'_>) -> Option<Named<'_>> {
    forms::first_repeat(parts.iter().map(|(name, _)| name)).is_none().then_some(parts)
}
