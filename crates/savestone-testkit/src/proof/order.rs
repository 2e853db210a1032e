//! Finds a collection that is written in an order which changes from one load to the next.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use savestone_record::{Digest, Json};

use super::survey::Survey;
use crate::layout::Place;
use crate::layout::shape::Tree;
use crate::layout::walk::{Seen, Walk};
use crate::text::{quoted, unescaped};

/// A hash table of two entries keeps its order in half of all loads, so it takes this many loads to
/// be sure of seeing the order change.
const LOADS: usize = 32;
/// A long state gets fewer loads. After the first few, loading stops once this many bytes have been
/// loaded.
const MAX_LOADED_BYTES: usize = 256 << 10;
const MIN_LOADS: usize = 4;

/// Whether two texts hold the same, once every list and map is sorted.
pub(crate) fn differ_only_in_order(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| Json::parse(text).ok().map(sorted));
    a.is_some() && a == b
}

fn sorted(json: Json<'_>) -> String {
    let pair = |pair: Json<'_>| {
        pair.items().into_iter().flatten().map(sorted).collect::<Vec<_>>().join(":")
    };
    let (mut parts, brackets): (Vec<_>, _) =
        if let Some(pairs) = json.get("$map").and_then(Json::items) {
            (pairs.into_iter().map(pair).collect(), "{}")
        } else if let Some(members) = json.members() {
            let member = |(name, value): &(Cow<'_, str>, _)| {
                format!("{}:{}", quoted(unescaped(name)), sorted(*value))
            };
            (members.iter().map(member).collect(), "{}")
        } else if let Some(items) = json.items() {
            (items.into_iter().map(sorted).collect(), "[]")
        } else {
            return json.text().to_owned();
        };
    parts.sort();
    format!("{}{}{}", &brackets[..1], parts.join(","), &brackets[1..])
}

impl Survey {
    /// The problem with the first of `states` whose order a load changes.
    pub(super) fn unstable_order(&self, states: &[String]) -> Option<String> {
        let mut longest_first = Vec::from_iter(states);
        longest_first.sort_by_key(|state| Reverse(state.len()));
        let loads =
            (MAX_LOADED_BYTES / longest_first.first()?.len().max(1)).clamp(MIN_LOADS, LOADS);
        let (state, again) = longest_first.into_iter().cycle().take(loads).find_map(|state| {
            let again = (self.root.resave)(state).flatten().ok()?;
            (again != *state && differ_only_in_order(state, &again)).then_some((state, again))
        })?;

        let tree = Tree::of(&self.trace.layout);
        let [before, after] = [state, &again].map(|text| values_by_place(&tree, text));
        // Inner places are listed first, and those inside a table hold the same values in any
        // order. So the first place that differs is the table itself.
        let mut places = self.trace.routes.iter().map(|(place, _)| place);
        let place = places.find(|place| before.get(place) != after.get(place))?;
        let name = self.type_name(place);
        let advice = if self.trace.hidden.contains(place) {
            "It has a hash table that is flattened or is the content of an internally tagged \
             variant, where only a record can sort it. Put `#[record]` on the type that holds the table."
        } else {
            "It is a hash table that Savestone does not know. Use std's `HashMap` or `HashSet` with \
             its hasher, or sort it with `serialize_with`."
        };
        Some(format!(
            "`{name}` at `{place}` is written in an order that varies, so equal states give \
             different bytes. {advice} This needs no new version."
        ))
    }
}

fn values_by_place(tree: &Tree, state: &str) -> BTreeMap<Place, Vec<String>> {
    let mut values = BTreeMap::<_, Vec<_>>::new();
    let mut report = |seen: Seen<'_>| {
        if let Seen::Value(node, json) = seen {
            let digest = Digest::of(json.text().as_bytes()).to_string();
            values.entry(node.place.clone()).or_default().push(digest);
        }
    };
    Walk::new(tree, &mut report).run(state);
    values.values_mut().for_each(|digests| digests.sort());
    values
}
