//! Adds to a frozen layout what was not known when it was frozen.

use std::collections::BTreeSet;

use super::examples::examples;
use super::survey::Survey;
use crate::layout::fields::ANY;
use crate::layout::shape::{Shape, Tree};
use crate::layout::walk::{Seen, Walk};
use crate::layout::{Layout, Place};

/// Today's layout, widened to allow everything that either it or `known` says a save may hold. The
/// two must have the same versions.
pub(crate) fn amended(known: &Layout, today: &Survey) -> Layout {
    let mut layout = today.trace.layout.clone();
    for (name, record) in &mut layout.records {
        let Some(old) = known.records.get(name) else { continue };
        record.oldest = old.oldest;
        record.skippable.extend(old.skippable.iter().cloned());
        if !known.is_first_format() {
            // A field that an earlier build wrote may be in a player's save, so it does not count
            // as unwritten.
            record
                .unwritten
                .retain(|it| old.unwritten.contains(it) || !old.fields.contains_key(it));
        }
        for (path, values) in &mut record.values {
            let mut kept = old.values.get(path).cloned().unwrap_or_default();
            // Examples change whenever the game's balance does, so the first ones stay.
            if kept.is_empty() || !today.from_examples.contains(&Place::new(name, path)) {
                let new = Vec::from_iter(values.drain(..).filter(|it| !kept.contains(it)));
                kept.extend(new);
            }
            *values = kept;
        }
    }
    layout
}

/// A layout that Savestone 0.1.0 froze does not say which fields were left out or which values the
/// types took. Its frozen `states` show some of that, and so does each place that is unchanged.
pub(crate) fn completed_from_saves(frozen: &Layout, states: &[&str], today: &Survey) -> Layout {
    let (mut layout, tree) = (frozen.clone(), Tree::of(frozen));
    let (mut written, mut left_out) = (BTreeSet::new(), BTreeSet::new());
    let mut report = |seen: Seen<'_>| match seen {
        Seen::Written(node) => written.extend([node.place.clone()]),
        Seen::LeftOut(node) => left_out.extend([node.place.clone()]),
        _ => {}
    };
    states.iter().for_each(|state| Walk::new(&tree, &mut report).run(state));
    for place in &left_out {
        layout.edit(place, |record, path| record.skippable.extend([path]));
    }
    let todays_tree = Tree::of(&today.trace.layout);
    // A sample must not have an alias beside the field's own name.
    for group in &today.trace.aliases {
        let names = Vec::from_iter(group.iter().filter(|it| frozen.type_at(it).is_some()));
        let is_todays = |it: &&&Place| todays_tree.node(it).is_some_and(|it| !it.is_unwritten);
        let own = names
            .iter()
            .find(|it| written.contains(it))
            .or(names.iter().find(is_todays))
            .or(names.first());
        for alias in names.iter().filter(|it| Some(*it) != own) {
            layout.edit(alias, |record, path| record.unwritten.extend([path]));
        }
    }

    let states = Vec::from_iter(states.iter().map(|it| (*it).to_owned()));
    for place in frozen.places() {
        let Some(node) = tree.node(&place) else { continue };
        let now = todays_tree.node(&place);
        let is_same_type = frozen.type_at(&place) == today.trace.layout.type_at(&place);
        let values = match (&node.shape, now.and_then(|it| it.values.clone())) {
            (Shape::Leaf(word), _) if word == ANY || word == "untraced" => {
                examples(&tree, &place, &states)
            }
            (Shape::Leaf(_), Some(values))
                if is_same_type && !today.from_examples.contains(&place) =>
            {
                values
            }
            (_, Some(_)) if is_same_type => examples(&tree, &place, &states),
            // A string whose path is gone from today's layout may have had a format, such as a date
            // or an id. Only the frozen save can supply a valid one.
            (Shape::Leaf(word), _) if word == "string" && now.is_none() => {
                let found = examples(&tree, &place, &states);
                if found.is_empty() { continue } else { found }
            }
            _ => continue,
        };
        layout.set_values(&place, &values);
    }
    layout
}
