//! Samples of today's layout must survive a save and a load. On the way, what the types write and
//! refuse shows which samples a later build has to read.

use std::collections::{BTreeMap, BTreeSet};

use savestone_record::{Fault, Json, diff};

use super::examples::States;
use super::leaves;
use super::samples::{Origin, Samples};
use super::search::{Counterexample, search};
use super::survey::Survey;
use crate::frame::shorten;
use crate::layout::Place;
use crate::layout::shape::{Node, Shape, Tree};
use crate::layout::walk::{Seen, Walk};
use crate::root::Root;
use crate::text;

/// Each round takes out the samples that the types refuse, which may uncover more.
const MAX_ROUNDS: usize = 16;
/// How many failing samples one round looks for.
const MAX_FOUND: usize = 256;
/// How many failing samples are reported.
const MAX_REPORTED: usize = 3;

enum Problem {
    /// The types do not take the sample, so no game could have saved it. This is no failure.
    Impossible,
    Unsaved(Fault),
    /// The path that differs, what was saved there, and what is there after the load.
    Changed(String, [Option<String>; 2]),
}

/// Which fields and variants the saved samples have, and which fields they lack.
#[derive(Default)]
struct Sightings {
    written: BTreeSet<Place>,
    left_out: BTreeSet<Place>,
}

impl Survey {
    /// Completes the layout's notes, and returns what goes wrong with its samples.
    pub(super) fn round_trip(&mut self, states: States<'_>) -> Vec<String> {
        let mut sightings = Sightings::default();
        let mut problems = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let (before, tree) = (self.trace.layout.clone(), Tree::of(&self.trace.layout));
            let Some(samples) = Samples::of(&tree) else { break };
            let mut report = |seen: Seen<'_>| match seen {
                Seen::Written(node) => insert(&mut sightings.written, node),
                Seen::LeftOut(node) => insert(&mut sightings.left_out, node),
                _ => {}
            };
            let found = search(&samples, MAX_FOUND, |sample| {
                try_sample(self.root, sample, |saved| Walk::new(&tree, &mut report).run(saved))
            });
            problems = Vec::from_iter(found.iter().filter_map(|it| describe(self.root, it)));
            self.note_sightings(&sightings);
            for impossible in found.iter().filter(|it| matches!(it.problem, Problem::Impossible)) {
                // The sightings have already shown that a required field is never left out.
                let lacks_field = matches!(impossible.origin, Some(Origin::Absence(_)));
                if !lacks_field && self.list_whole_values(&impossible.sample, &tree).is_none() {
                    self.rule_out(impossible.origin.as_ref(), &tree, states);
                }
            }
            if self.trace.layout == before || !problems.is_empty() {
                break;
            }
        }
        problems.dedup_by(|a, b| a.lines().next() == b.lines().next());
        problems.truncate(MAX_REPORTED);
        problems
    }

    fn note_sightings(&mut self, Sightings { written, left_out }: &Sightings) {
        let mut unwritten = BTreeSet::from_iter(left_out.difference(written));
        let mut skippable = BTreeSet::from_iter(left_out.intersection(written));
        for group in &self.trace.aliases {
            let name = group.iter().find(|it| written.contains(it)).or(group.first());
            unwritten.extend(group);
            unwritten.retain(|it| Some(*it) != name);
            skippable.extend(name.filter(|it| left_out.contains(it)));
        }
        let layout = &mut self.trace.layout;
        for record in layout.records.values_mut() {
            record.skippable.clear();
            record.unwritten.clear();
        }
        for place in skippable {
            layout.edit(place, |record, path| record.skippable.extend([path]));
        }
        for place in unwritten {
            layout.edit(place, |record, path| record.unwritten.extend([path]));
        }
    }

    /// A type may check its parts against one another, as a range does. If a small one refuses
    /// `sample`, this lists whole values for it, so that no sample mixes its parts.
    fn list_whole_values(&mut self, sample: &str, tree: &Tree) -> Option<()> {
        let mut values = BTreeMap::new();
        let mut report = |seen: Seen<'_>| match seen {
            Seen::Value(node, json) if node.values.is_none() && !node.children().is_empty() => {
                values.insert(node.place.clone(), text::untagged(json.text()));
            }
            _ => {}
        };
        Walk::new(tree, &mut report).run(sample);
        let (place, route) = self.trace.routes.clone().into_iter().find(|(place, route)| {
            values
                .get(place)
                .is_some_and(|json| self.offer_content(place, route, json) == Some(false))
        })?;
        let accepted = self.whole_values(tree, tree.node(&place)?, &route)?;
        self.trace.layout.set_values(&place, &accepted);
        Some(())
    }

    /// Changes the layout so that no sample has `origin` again. With no `origin`, even the plainest
    /// sample was refused, so whole values from played states are used instead.
    fn rule_out(&mut self, origin: Option<&Origin>, tree: &Tree, states: States<'_>) {
        let root = Place::new(self.root.kind, "");
        let Some(node) = tree.node(origin.map_or(&root, Origin::place)) else { return };
        let values = match (origin, &node.shape) {
            (Some(Origin::Value(_, refused)), shape) => {
                let made_up =
                    if let Shape::Leaf(word) = shape { leaves::made_up(word) } else { Vec::new() };
                let noted =
                    Tree::of(&self.trace.layout).node(&node.place).and_then(|it| it.values.clone());
                noted.unwrap_or(made_up).into_iter().filter(|it| it != refused).collect()
            }
            _ if node.values.is_none() => self.take_examples(&node.place, states),
            _ => Vec::new(),
        };
        self.trace.layout.set_values(&node.place, &values);
    }
}

fn insert(places: &mut BTreeSet<Place>, node: &Node) {
    if !places.contains(&node.place) {
        places.insert(node.place.clone());
    }
}

/// Loads the sample to get a state, and then checks that this state survives a save and a load.
fn try_sample(root: Root, sample: &str, inspect: impl FnOnce(&str)) -> Option<Problem> {
    let saved = match (root.resave)(sample) {
        Err(_) => return Some(Problem::Impossible),
        Ok(Err(fault)) => return Some(Problem::Unsaved(fault)),
        Ok(Ok(saved)) => saved,
    };
    inspect(&saved);
    if saved == sample {
        return None;
    }
    let again = match (root.resave)(&saved).flatten() {
        Err(fault) => return Some(Problem::Unsaved(fault)),
        Ok(again) => again,
    };
    // An order that varies has a check of its own, which names the type.
    let differences = diff(Json::parse(&saved).ok()?, Json::parse(&again).ok()?);
    let first = differences.first().filter(|_| !super::differ_only_in_order(&saved, &again))?;
    Some(Problem::Changed(
        first.path.to_string(),
        [first.before, first.after].map(|it| it.map(shorten)),
    ))
}

fn describe(root: Root, found: &Counterexample<Problem>) -> Option<String> {
    let what = match &found.problem {
        Problem::Impossible => return None,
        Problem::Unsaved(fault) => format!("cannot be saved, since it would not load: {fault}"),
        Problem::Changed(path, values) => {
            let [saved, loaded] = values.each_ref().map(|it| it.as_deref().unwrap_or("left out"));
            format!(
                "changes in a save and a load: `{path}` is {saved} in the save, and {loaded} once loaded."
            )
        }
    };
    Some(format!(
        "A state of `{}` version {} {what}\n{}\nA field with `skip_serializing_if` needs a `default` \
         that gives the value that is skipped, and a `Deserialize` must read what its `Serialize` writes.",
        root.kind, root.version, found.shown,
    ))
}
