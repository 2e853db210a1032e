//! Real values, taken from played states, for the places where none can be made up.

use std::collections::{BTreeMap, BTreeSet};

use crate::layout::Place;
use crate::layout::shape::{Shape, Tree};
use crate::layout::walk::{Seen, Walk};
use crate::text;

/// How many examples of one place are kept.
const MAX_EXAMPLES: usize = 16;
/// After its first example, a place keeps no more than this.
const MAX_BYTES: usize = 4096;

/// Gives states as JSON. It is called only when examples are needed, since it may play the game.
pub(crate) type States<'a> = &'a dyn Fn() -> &'a [String];

/// The shortest value at `place` of each form that `states` have there.
pub(crate) fn examples(tree: &Tree, place: &Place, states: &[String]) -> Vec<String> {
    let mut found = BTreeSet::new();
    let mut report = |seen: Seen<'_>| match seen {
        Seen::Value(node, json) if node.place == *place => {
            let text = match node.shape {
                Shape::Struct(_) => text::untagged(json.text()),
                _ => json.text().to_owned(),
            };
            found.insert((text.len(), text));
        }
        _ => {}
    };
    states.iter().for_each(|state| Walk::new(tree, &mut report).run(state));

    // Values that differ only in their digits have one form, unless one of them has a zero.
    let mut by_form = BTreeMap::new();
    for (len, text) in found {
        let form = text.replace(":0", ":zero").replace(|it: char| it.is_ascii_digit(), "");
        by_form.entry(form).or_insert((len, text));
    }
    let mut bytes = 0;
    let shortest_first = BTreeSet::from_iter(by_form.into_values()).into_iter().take(MAX_EXAMPLES);
    let kept = shortest_first.take_while(|(len, _)| {
        bytes += len;
        bytes == *len || bytes <= MAX_BYTES
    });
    kept.map(|(_, text)| text).collect()
}
