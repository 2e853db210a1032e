//! The layout of a version that has a frozen save and no frozen layout, as far as the save shows it.
//!
//! A save does not tell a struct from a map or an enum, or a number's width. So each form of value
//! that it has at a place becomes an untagged variant, and samples take only values that it holds.
//! A record whose version has a known layout gets that layout instead.

use std::collections::{BTreeMap, BTreeSet};

use savestone_record::{Json, stored_version};

use super::fields::{ANY, Fields, field_path, shown};
use super::shape::{Node, Shape, Tagging, Tree};
use super::walk::fits;
use super::{Layout, Place, RecordLayout, record_kind};
use crate::text::{quoted, unescaped, untagged};

/// How many forms of value are kept for one place.
const MAX_FORMS: usize = 24;
/// How many different texts are kept for one place.
const MAX_VALUES: usize = 8;
/// A longer list of a fixed length is taken for an array.
const MAX_TUPLE_LEN: usize = 16;

/// Infers a layout from saved `states`, which must all have the same version of `today`'s root.
pub(crate) fn infer(states: &[&str], today: &Layout) -> Layout {
    let states = Vec::from_iter(states.iter().filter_map(|it| Json::parse(it).ok()));
    let tree = Tree::of(today);
    let mut inference = Inference { today, tree: &tree, layout: Layout::new(&today.root) };
    inference.record(&today.root, &states);
    inference.layout
}

struct Inference<'a> {
    today: &'a Layout,
    tree: &'a Tree,
    layout: Layout,
}

impl<'a> Inference<'a> {
    /// Adds a record of `kind` that has `values`, all of one version, and returns its name.
    fn record(&mut self, kind: &str, values: &[Json<'_>]) -> String {
        let version = values.first().and_then(|it| stored_version(it.text()).ok()).unwrap_or(1);
        let names = [kind.to_owned()].into_iter().chain((2..).map(|it| format!("{kind}#{it}")));
        let name =
            names.into_iter().find(|it| !self.layout.records.contains_key(it)).unwrap_or_default();
        let guide = self.tree.records.get(kind).map(|it| &it.body);
        let texts = Vec::from_iter(values.iter().map(|it| match it.get("$v").and(it.get("$")) {
            Some(wrapped) => wrapped.text().to_owned(),
            None => untagged(it.text()),
        }));
        let bodies = Vec::from_iter(texts.iter().filter_map(|it| Json::parse(it).ok()));

        // Today's layout is reused only for a record that holds no other records. Nested ones may
        // have had older versions in these saves.
        let known = self.today.records.get(kind).filter(|known| {
            known.version == version
                && known.fields.values().all(|it| record_kind(it).is_none())
                && bodies.iter().all(|it| guide.is_some_and(|guide| fits(self.tree, guide, *it)))
        });
        let empty = RecordLayout::new(version, 1, Fields::new());
        self.layout.records.insert(name.clone(), known.cloned().unwrap_or(empty));
        if known.is_none() {
            self.place(&Place::new(&name, ""), &bodies, guide);
        }
        name
    }

    /// Infers the type at `place` from its `values`. `guide` is what today's layout has there.
    fn place(&mut self, place: &Place, values: &[Json<'_>], guide: Option<&'a Node>) {
        let mut forms = BTreeMap::<_, Vec<_>>::new();
        values.iter().for_each(|value| forms.entry(form(*value)).or_default().push(*value));
        if forms.len() <= 1 {
            return self.one_form(place, values, guide);
        }
        self.describe(place, "enum");
        for (index, values) in forms.values().take(MAX_FORMS).enumerate() {
            self.one_form(&inside(place, &format!("::(untagged {index})")), values, guide);
        }
    }

    fn one_form(&mut self, place: &Place, values: &[Json<'_>], guide: Option<&'a Node>) {
        let Some(first) = values.first().filter(|it| it.text() != "null") else {
            return self.leaf(place, values);
        };
        let kind = match guide.map(|it| &it.shape) {
            Some(Shape::Record(kind)) => Some(kind.as_str()),
            _ => first.get("$v").map(|_| "unknown"),
        };
        if let Some(kind) = kind {
            let name = self.record(kind, values);
            return self.describe(place, &format!("record {name}"));
        }
        let guide = guide.and_then(|it| self.tree.resolve(it));
        // The parts of a tagged enum, or of a type that checks itself, depend on one another.
        let is_whole = guide.is_some_and(|it| match &it.shape {
            Shape::Leaf(_) => true,
            Shape::Enum(tagging, _) if *tagging != Tagging::External => true,
            _ => it.values.is_some(),
        });
        let guide = guide.map(|it| &it.shape);
        match first.members() {
            _ if is_whole => self.leaf(place, values),
            None if first.items().is_some() => self.list(place, values, guide),
            Some(members) if members.iter().all(|(name, _)| !name.starts_with('$')) => {
                self.describe(place, "struct");
                for (name, _) in &members {
                    let field = Place::new(&place.record, &field_path(&place.path, name));
                    let values = Vec::from_iter(values.iter().filter_map(|it| it.get(name)));
                    self.place(&field, &values, guide.and_then(|it| member_of(it, name)));
                }
            }
            _ => self.leaf(place, values),
        }
    }

    fn list(&mut self, place: &Place, values: &[Json<'_>], guide: Option<&'a Shape>) {
        let lists = Vec::from_iter(values.iter().filter_map(|it| it.items()));
        let lengths = BTreeSet::from_iter(lists.iter().map(Vec::len));
        let item = match guide {
            Some(Shape::List(item) | Shape::Array(_, item)) => Some(&**item),
            _ => None,
        };
        // Where today's layout does not tell, objects are taken for a list's items, and anything
        // else that always has one length for a tuple's elements.
        let has_only_objects = lists.iter().flatten().all(|it| it.text().starts_with('{'));
        let is_list = guide.map_or(has_only_objects, |it| matches!(it, Shape::List(_)));
        match lengths.first().filter(|_| lengths.len() == 1 && !is_list) {
            Some(&len) if len <= MAX_TUPLE_LEN && item.is_none() => {
                self.describe(place, "tuple");
                for index in 0..len {
                    let values = Vec::from_iter(lists.iter().map(|list| list[index]));
                    let guide =
                        if let Some(Shape::Tuple(all)) = guide { all.get(index) } else { None };
                    self.place(&inside(place, &format!("[{index}]")), &values, guide);
                }
                return;
            }
            Some(len) => self.describe(place, &format!("array of {len}")),
            None => self.describe(place, "list"),
        }
        self.place(&inside(place, "[]"), &lists.concat(), item);
    }

    /// Keeps the shortest and the longest values, which for numbers are the least and the greatest.
    fn leaf(&mut self, place: &Place, values: &[Json<'_>]) {
        let distinct = BTreeSet::from_iter(values.iter().map(|it| (it.text().len(), it.text())));
        let mut texts = Vec::from_iter(distinct.into_iter().map(|(_, text)| text.to_owned()));
        let is_number = texts.first().is_some_and(|it| it.parse::<f64>().is_ok());
        let kept_at_each_end = if is_number { 1 } else { MAX_VALUES / 2 };
        if texts.len() > 2 * kept_at_each_end {
            texts.drain(kept_at_each_end..texts.len() - kept_at_each_end);
        }
        self.describe(place, ANY);
        self.layout.set_values(place, &texts);
    }

    fn describe(&mut self, place: &Place, words: &str) {
        let key = shown(&place.path).to_owned();
        self.layout.edit(place, |record, _| drop(record.fields.insert(key, words.to_owned())));
    }
}

fn inside(place: &Place, suffix: &str) -> Place {
    Place::new(&place.record, &format!("{}{suffix}", place.path))
}

fn member_of<'a>(shape: &'a Shape, name: &str) -> Option<&'a Node> {
    match shape {
        Shape::Struct(named) | Shape::Enum(_, named) => {
            named.iter().find(|(it, _)| it == unescaped(name)).map(|(_, node)| node)
        }
        Shape::Map(_, value) => Some(value),
        _ => None,
    }
}

/// A key for the form of `value`. Two values have the same form if they are the same sort of JSON,
/// with the same version and the same member names.
fn form(value: Json<'_>) -> String {
    let Some(members) = value.members() else {
        return match value.text().chars().next() {
            Some(first @ ('n' | '"' | '[')) => first.to_string(),
            _ => String::new(),
        };
    };
    let member = |(name, value): &(std::borrow::Cow<'_, str>, Json<'_>)| {
        quoted(name) + if name == "$v" { value.text() } else { "" }
    };
    format!("{{{}", members.iter().map(member).collect::<String>())
}
