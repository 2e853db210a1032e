//! Samples of a frozen layout must step up and decode.

use savestone_record::{Fault, FaultKind};

use super::samples::{Origin, Samples};
use super::search::{Counterexample, search};
use super::survey::Survey;
use crate::layout::shape::Tree;
use crate::layout::{Layout, Place};

/// How many failing samples of one layout are reported.
const MAX_REPORTED: usize = 3;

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
    let test = |sample: &str| (today.root.resave)(sample).flatten().err();

    let describe = |Counterexample { problem: fault, origin, shown, .. }| {
        let suspect = suspect(frozen, &fault, origin.as_ref());
        let mut text =
            format!("A save of `{kind}` version {version} would not load: {fault}\n{shown}\n");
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

/// The place whose made-up value may have caused `fault`. There is none if the sample fails only
/// because of which fields and variants it has. The exception is a layout that 0.1.0 froze, which
/// does not say which of those a save could hold.
fn suspect(frozen: &Layout, fault: &Fault, origin: Option<&Origin>) -> Option<Place> {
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
