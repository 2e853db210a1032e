//! Samples of a frozen layout must step up and decode, and the load must drop nothing.

use savestone_record::{Fault, FaultKind, Json};

use super::samples::{Origin, Samples};
use super::search::{Counterexample, search};
use super::survey::Survey;
use crate::layout::shape::Tree;
use crate::layout::walk::{Seen, Walk};
use crate::layout::{Layout, Place};
use crate::text::{self, unescaped};

/// How many failing samples of one layout are reported.
const MAX_REPORTED: usize = 3;

enum Problem {
    Refused(Fault),
    /// The field `name` is still there after the steps, and the type at `place` passes over it.
    Dropped {
        place: String,
        name: String,
    },
}

/// What goes wrong when today's types load the samples of `frozen`.
pub(crate) fn prove(frozen: &Layout, today: &Survey) -> Vec<String> {
    let tree = Tree::of(frozen);
    let (kind, version) = (&frozen.root, frozen.root_version());
    let Some(samples) = Samples::of(&tree) else {
        return vec![format!(
            "No sample of `{kind}` version {version} can be made, since it always holds a value \
             of which the kit has no example. Give some with `sample_values`."
        )];
    };
    let todays_tree = Tree::of(&today.trace.layout);
    let test = |sample: &str| match (today.root.resave)(sample).flatten() {
        Err(fault) => Some(Problem::Refused(fault)),
        // Where serde does not buffer, the decoder itself refuses an unknown field.
        Ok(saved) if today.trace.buffers => dropped(sample, &saved, &todays_tree, today),
        Ok(_) => None,
    };

    let describe = |Counterexample { problem, origin, shown, .. }| {
        let suspect = suspect(frozen, &problem, origin.as_ref());
        let what = match problem {
            Problem::Refused(fault) => format!("would not load: {fault}"),
            Problem::Dropped { place, name } => {
                format!("would silently lose `{name}`, which `{place}` no longer reads.")
            }
        };
        let mut text = format!("A save of `{kind}` version {version} {what}\n{shown}\n");
        text.push_str(match version < today.root.version {
            true => "Make the step handle it.",
            false => "Raise the version of the record that has changed, and add a step.",
        });
        if let Some(place) = suspect {
            let version = frozen.records.get(&place.record).map_or(version, |it| it.version);
            text.push_str(&format!(
                " If no real save is like this, list what it can hold: \
                 `.sample_values({:?}, {version}..={version}, [...])`.",
                place.to_string(),
            ));
        }
        text
    };
    let mut problems =
        Vec::from_iter(search(&samples, MAX_REPORTED, test).into_iter().map(describe));
    problems.dedup_by(|a, b| a.lines().next() == b.lines().next());
    problems
}

/// The place whose made-up value may be to blame. There is none where a sample fails for its form
/// alone, unless the layout is too old to say which forms were written.
fn suspect(frozen: &Layout, problem: &Problem, origin: Option<&Origin>) -> Option<Place> {
    let Problem::Refused(fault) = problem else { return None };
    if let Some(Origin::Value(place, _)) = origin {
        return Some(place.clone());
    }
    if fault.kind() != FaultKind::Step && !frozen.is_first_format() {
        return None;
    }
    // The value is the plainest of its type, so only the fault's path tells where it is.
    let path = fault.path().to_string();
    let outer = origin.map(Origin::place);
    let is_named = |place: &Place| {
        let is_inside =
            outer.is_none_or(|it| it.record != place.record || place.path.starts_with(&it.path));
        is_inside
            && Some(place.record.as_str()) == fault.record()
            && place.path.rsplit('.').next() == path.rsplit('.').next()
    };
    frozen.places().find(is_named).or(outer.cloned())
}

/// The first member that the steps leave in `sample`, and that is neither read nor in `saved`.
fn dropped(sample: &str, saved: &str, tree: &Tree, today: &Survey) -> Option<Problem> {
    let is_saved = |name: &str| saved.contains(&text::member(unescaped(name), ""));
    let mut first = None;
    let mut report = |seen: Seen<'_>| {
        let (node, name) = match seen {
            Seen::Unknown(node, name) if !is_saved(name) => (node, name.to_owned()),
            Seen::Value(node, json) if today.trace.hidden.contains(&node.place) => {
                let Some(name) = lost_inside(json, &is_saved) else { return };
                (node, name)
            }
            _ => return,
        };
        first.get_or_insert(Problem::Dropped { place: node.place.to_string(), name });
    };
    Walk::new(tree, &mut report).stepping(&today.trace.descriptors).run(sample);
    first
}

/// A member of a hidden type that is no longer saved. One with an empty value may just be skipped,
/// and one in a record may be removed by a step.
fn lost_inside(json: Json<'_>, is_saved: &dyn Fn(&str) -> bool) -> Option<String> {
    let is_empty =
        |it: Json<'_>| matches!(it.text(), "null" | "false" | "0" | "0.0" | "\"\"" | "[]" | "{}");
    let Some(members) = json.members() else {
        return json.items()?.into_iter().find_map(|item| lost_inside(item, is_saved));
    };
    if json.get("$v").is_some() {
        return None;
    }
    members.into_iter().find_map(|(name, value)| {
        let is_lost = !name.starts_with('$') && !is_saved(&name) && !is_empty(value);
        if is_lost { Some(name.into_owned()) } else { lost_inside(value, is_saved) }
    })
}
