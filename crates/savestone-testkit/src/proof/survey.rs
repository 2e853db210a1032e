//! Finds out all that today's types can tell: their layout, the values that they accept, and what
//! stays hidden.

use std::collections::{BTreeMap, BTreeSet};

use savestone_record::Json;
use savestone_record::hook::SeedInput;

use super::examples::{States, examples};
use super::leaves;
use super::samples::Samples;
use crate::layout::fields::ANY;
use crate::layout::probe::{KnownValues, Question, Step};
use crate::layout::shape::{Node, Shape, Tree, is_flattened};
use crate::layout::trace::{Trace, trace};
use crate::layout::{Layout, Place, assumptions};
use crate::root::Root;
use crate::text;

/// Each pass of the tracer gets past one more element of a tuple that refuses made-up values.
const MAX_PASSES: usize = 16;
/// A type that accepts more guesses than this is taken to be a range, and only its ends are
/// sampled.
const MAX_LISTED_GUESSES: usize = 64;
/// How much the whole values of one type may add to a layout file.
const MAX_WHOLE_VALUE_BYTES: usize = 8 << 10;
/// The sample of a type that keeps whatever it is given, as `Opaque` does.
const ANYTHING: &str = r#"{"anything":1}"#;

pub(crate) struct Survey {
    pub(crate) root: Root,
    pub(crate) trace: Trace,
    /// The places whose values come from played states, and so change with the game's balance.
    pub(crate) from_examples: BTreeSet<Place>,
    /// What goes wrong when today's types are saved and loaded.
    pub(crate) problems: Vec<String>,
    known: KnownValues,
    type_names: BTreeMap<Place, &'static str>,
}

impl Survey {
    /// Surveys `root`. `give_values` sets the values that the game has listed for its samples.
    pub(crate) fn of(root: Root, states: States<'_>, give_values: &dyn Fn(&mut Layout)) -> Self {
        let mut survey = Self {
            root,
            trace: Trace::default(),
            from_examples: BTreeSet::new(),
            problems: Vec::new(),
            known: KnownValues::new(),
            type_names: BTreeMap::new(),
        };
        for _ in 0..MAX_PASSES {
            let count = survey.known.len();
            survey.trace = trace(root, &survey.known);
            give_values(&mut survey.trace.layout);
            survey.find_accepted_values(states);
            if survey.known.len() == count || !survey.trace.has_unreached() {
                break;
            }
        }
        survey.problems = survey.round_trip(states);
        if survey.may_hold_unknown_table() {
            survey.problems.extend(survey.unstable_order(states()));
        }
        survey
    }

    /// Each place that the kit cannot check, with the reason and what to do about it.
    pub(crate) fn blind_spots(&self) -> BTreeMap<Place, String> {
        let tree = Tree::of(&self.trace.layout);
        let explain = |place: &Place| {
            let (node, name) = (tree.node(place)?, self.type_name(place));
            let text = if !self.type_names.contains_key(place) && self.trace.hidden.contains(place)
            {
                format!(
                    "The kit cannot reach `{place}`, since it has no value for what comes before \
                     it. Give that some with `sample_values`, or use a struct instead of a tuple."
                )
            } else if self.trace.hidden.contains(place) {
                format!(
                    "The kit cannot see inside `{name}` at `{place}`, so a change to it could break \
                     saves unnoticed. If the type is yours and is not itself flattened, put \
                     `#[record]` on it, which needs no new version."
                )
            } else if node.values.as_ref()?.is_empty() && !node.has_no_data() {
                format!(
                    "`{name}` at `{place}` refuses every value that the kit makes up, and no played \
                     state has one, so no step is tried on it. Play until one does, by `seed` and \
                     `ticks`, or give some with `sample_values`."
                )
            } else {
                return None;
            };
            Some((place.clone(), text))
        };
        self.trace.routes.iter().filter_map(|(place, _)| explain(place)).collect()
    }

    /// The name of the Rust type at `place`, without its modules.
    pub(super) fn type_name(&self, place: &Place) -> String {
        let name = self.type_names.get(place).copied().unwrap_or("the type");
        let pieces = name.split_inclusive(['<', '>', ',', '(', '[', ' ']);
        pieces.filter_map(|piece| piece.rsplit("::").next()).collect()
    }

    pub(super) fn take_examples(&mut self, place: &Place, states: States<'_>) -> Vec<String> {
        self.from_examples.insert(place.clone());
        examples(&Tree::of(&self.trace.layout), place, states())
    }

    /// Offers made-up values to the type at each place, inner places first. Where the type refuses
    /// them, notes other values to sample.
    fn find_accepted_values(&mut self, states: States<'_>) {
        for alias in self.trace.aliases.iter().flat_map(|group| &group[1..]) {
            self.trace.layout.edit(alias, |record, path| record.unwritten.extend([path]));
        }
        let mut tree = Tree::of(&self.trace.layout);
        let mut optional = Vec::new();
        for (place, route) in self.trace.routes.clone() {
            let Some(node) = tree.node(&place) else { continue };
            if let Some(values) = self.other_values(&tree, node, &route, states) {
                self.trace.layout.set_values(&place, &values);
                tree = Tree::of(&self.trace.layout);
            }
            let Some(node) = tree.node(&place) else { continue };
            let Some(plainest) = Samples::plainest(&tree, node) else { continue };
            optional.extend(self.optional_fields(node, &route, &plainest));
            if let Some(name) = self.type_names.get(&place).filter(|_| self.trace.has_unreached()) {
                self.known.entry(name).or_insert_with(|| SeedInput::new(plainest));
            }
        }
        // A type may leave a field out of a save only when it has its default value. To reach that
        // case, every optional field gets a sample that lacks it.
        for field in optional {
            self.trace.layout.edit(&field, |record, path| record.skippable.extend([path]));
        }
    }

    /// The values to sample at `node`, unless made-up ones will do.
    fn other_values(
        &mut self,
        tree: &Tree,
        node: &Node,
        route: &[Step],
        states: States<'_>,
    ) -> Option<Vec<String>> {
        let place = &node.place;
        // Offering empty text always fails, but it reveals the type's name. The function returns
        // here for a variant that is not a newtype, because that has no type of its own to ask.
        self.offer(place, route, "")?;
        if node.values.is_some() {
            return None;
        }
        match &node.shape {
            _ if self.trace.hidden.contains(place) => Some(self.take_examples(place, states)),
            Shape::Leaf(word) if word == ANY => Some(vec![ANYTHING.to_owned()]),
            Shape::Leaf(word) => {
                let mut accepted = |values: Vec<String>| -> Vec<String> {
                    values
                        .into_iter()
                        .filter(|it| self.offer_content(place, route, it) == Some(true))
                        .collect()
                };
                let mut values = accepted(leaves::made_up(word));
                if values.len() == leaves::made_up(word).len() {
                    return None;
                }
                if word != "string" || values.is_empty() {
                    let mut guesses = accepted(leaves::further_guesses(word));
                    if guesses.len() > MAX_LISTED_GUESSES {
                        guesses.drain(1..guesses.len() - 1);
                    }
                    guesses.retain(|guess| !values.contains(guess));
                    values.extend(guesses);
                }
                Some(if values.is_empty() { self.take_examples(place, states) } else { values })
            }
            _ => {
                let is_accepted = self.offer(place, route, &Samples::plainest(tree, node)?)?;
                (!is_accepted).then(|| {
                    self.whole_values(tree, node, route)
                        .unwrap_or_else(|| self.take_examples(place, states))
                })
            }
        }
    }

    /// The samples of `node` alone that its type accepts, unless there are none or they are too long.
    pub(super) fn whole_values(
        &mut self,
        tree: &Tree,
        node: &Node,
        route: &[Step],
    ) -> Option<Vec<String>> {
        let mut values = Samples::all_at(tree, node);
        if values.iter().map(String::len).sum::<usize>() > MAX_WHOLE_VALUE_BYTES {
            return None;
        }
        values.retain(|json| self.offer_content(&node.place, route, json) == Some(true));
        Some(values).filter(|it| !it.is_empty())
    }

    /// The fields without which the struct at `node` still loads.
    fn optional_fields(&mut self, node: &Node, route: &[Step], plainest: &str) -> Vec<Place> {
        let (Shape::Struct(fields), None) = (&node.shape, &node.values) else { return Vec::new() };
        let members = Json::parse(plainest).ok().and_then(Json::members).unwrap_or_default();
        let candidates = fields.iter().filter(|(name, it)| !it.is_unwritten && !is_flattened(name));
        let mut loads_without = |name: &str| {
            let others = members.iter().filter(|(it, _)| text::unescaped(it) != name);
            let others =
                others.map(|(name, json)| format!("{}:{}", text::quoted(name), json.text()));
            // A variant's fields cannot be offered together. So each is assumed to be optional, and
            // the samples show later whether it is.
            self.offer(&node.place, route, &text::object(others)).unwrap_or(true)
        };
        candidates.filter(|(name, _)| loads_without(name)).map(|(_, it)| it.place.clone()).collect()
    }

    /// As [`offer`](Self::offer), for a value that lacks its tag if `place` is a whole record.
    pub(super) fn offer_content(
        &mut self,
        place: &Place,
        route: &[Step],
        json: &str,
    ) -> Option<bool> {
        match self.trace.layout.records.get(&place.record).filter(|_| place.path.is_empty()) {
            Some(record) => self.offer(place, route, &text::record(record.version, json)),
            None => self.offer(place, route, json),
        }
    }

    /// Whether the type at the end of `route` accepts `json`, or `None` if it cannot be asked.
    fn offer(&mut self, place: &Place, route: &[Step], json: &str) -> Option<bool> {
        let offer = SeedInput::new(json.to_owned());
        let answer = (self.root.probe)(Question { route, known: &self.known, offer: Some(&offer) });
        self.type_names.insert(place.clone(), answer.offered_to?);
        Some(answer.is_accepted)
    }

    /// Whether any collection is hidden, or is of a type from outside the standard library.
    fn may_hold_unknown_table(&self) -> bool {
        let is_foreign_collection = |(place, name): (&Place, &&str)| {
            let words = self.trace.layout.type_at(place).unwrap_or_default();
            matches!(words.trim_start_matches("optional "), "list" | "map")
                && !assumptions::is_standard_collection(name)
        };
        !self.trace.hidden.is_empty() || self.type_names.iter().any(is_foreign_collection)
    }
}
