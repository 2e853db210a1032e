//! A record's layout as it is stored: a type at each path, such as `pets[].mood::Hunting.prey`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

pub(crate) type Fields = BTreeMap<String, String>;

/// The path of a record that is not a struct.
pub(super) const ITSELF: &str = "(itself)";
/// The type of a place that takes a value of any form.
pub(crate) const ANY: &str = "any";
/// The type of a place that could not be reached.
pub(super) const UNTRACED: &str = "untraced";
/// A longer tuple whose elements are all alike is stored as an array, with its element once.
pub(super) const MAX_SPELLED_OUT: usize = 4;

/// A path whose type differs between two layouts of one record.
pub(crate) struct FieldChange<'a> {
    pub(crate) path: &'a str,
    pub(crate) before: Option<&'a str>,
    pub(crate) after: Option<&'a str>,
}

/// What differs, leaving out the places that could not be seen `before`.
pub(crate) fn changes<'a>(before: &'a Fields, after: &'a Fields) -> Vec<FieldChange<'a>> {
    let was_hidden = |(path, words): (&'a String, &'a String)| {
        let wrappers = words.strip_suffix(ANY).or(words.strip_suffix(UNTRACED))?;
        let is_still_wrapped =
            after.get(path).map_or(path == ITSELF, |it| it.starts_with(wrappers));
        (wrappers.split_whitespace().all(|it| it == "optional") && is_still_wrapped)
            .then_some(unshown(path))
    };
    let hidden = Vec::from_iter(before.iter().filter_map(was_hidden));
    // An array of which only the first element could be reached was taken for a tuple.
    let was_hidden_array = |(path, words): (&'a String, &'a String)| {
        let len: usize = words.split_once("array of ")?.1.parse().ok()?;
        let [last, next] =
            [len.checked_sub(1)?, len].map(|at| before.get(&format!("{}[{at}]", unshown(path))));
        (last? == UNTRACED && next.is_none()).then_some(unshown(path))
    };
    let arrays = Vec::from_iter(after.iter().filter_map(was_hidden_array));
    let change = |path: &'a String| {
        let [old, new] = [before, after].map(|fields| fields.get(path).map(String::as_str));
        let is_newly_seen = |outer: &&str| {
            unshown(path) == *outer || (old.is_none() && is_inside(unshown(path), outer))
        };
        let is_in_array = |array: &&str| unshown(path) == *array || is_inside(unshown(path), array);
        (old != new && !hidden.iter().any(is_newly_seen) && !arrays.iter().any(is_in_array))
            .then_some(FieldChange { path, before: old, after: new })
    };
    BTreeSet::from_iter(before.keys().chain(after.keys())).into_iter().filter_map(change).collect()
}

pub(super) fn shown(path: &str) -> &str {
    if path.is_empty() { ITSELF } else { path }
}

pub(super) fn unshown(path: &str) -> &str {
    if path == ITSELF { "" } else { path }
}

pub(super) fn field_path(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}

fn is_inside(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| {
        !rest.is_empty()
            && (outer.is_empty() || rest.starts_with(['.', '[', '{']) || rest.starts_with("::"))
    })
}

/// Every path that starts with `prefix`, and its type.
pub(super) fn starting_with<'a>(
    fields: &'a Fields,
    prefix: &str,
) -> impl Iterator<Item = (&'a String, &'a String)> {
    let from = fields.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
    from.take_while(move |(path, _)| path.starts_with(prefix)).filter(|(path, _)| *path != ITSELF)
}

fn remove_starting_with(fields: &mut Fields, prefix: &str) {
    for path in Vec::from_iter(starting_with(fields, prefix).map(|(path, _)| path.clone())) {
        fields.remove(&path);
    }
}

/// Replaces the last word of the type at `path`, and so keeps an `optional` before it.
fn retype(fields: &mut Fields, path: &str, word: &str) {
    let words = fields.entry(shown(path).to_owned()).or_default();
    words.replace_range(words.rfind(' ').map_or(0, |space| space + 1).., word);
}

/// The paths whose type is `word`, optional or not, with the longest first.
fn paths_of(fields: &Fields, word: &str) -> Vec<String> {
    let matching = fields.iter().filter(|(_, words)| words.trim_start_matches("optional ") == word);
    let mut paths = Vec::from_iter(matching.map(|(path, _)| unshown(path).to_owned()));
    paths.sort_by_key(|path| std::cmp::Reverse(path.len()));
    paths
}

/// Spells each long tuple of like elements as an array, since the two are stored alike.
pub(super) fn collapse_arrays(fields: &mut Fields) {
    for path in paths_of(fields, "tuple") {
        let item = format!("{path}[]");
        let element = |index: usize| {
            let own = format!("{path}[{index}]");
            let renamed = |text: &String| text.replacen(&own, &item, 1);
            Vec::from_iter(
                starting_with(fields, &own).map(|(path, it)| (renamed(path), renamed(it))),
            )
        };
        let len =
            (0..).take_while(|index| fields.contains_key(&format!("{path}[{index}]"))).count();
        let first = element(0);
        if len > MAX_SPELLED_OUT && (1..len).all(|index| element(index) == first) {
            remove_starting_with(fields, &format!("{path}["));
            fields.extend(first);
            retype(fields, &path, &format!("array of {len}"));
        }
    }
}

/// Spells a layout that Savestone 0.1.0 froze as it is spelled today. That release listed every
/// element of an array, and gave the outer form of two kinds of type that it could not see into.
pub(super) fn respell_first_format(fields: &mut Fields) {
    for path in paths_of(fields, "map") {
        let is_flattening =
            fields.get(&format!("{path}{{key}}")).is_some_and(|it| it == "field name");
        if is_flattening {
            remove_starting_with(fields, &format!("{path}{{"));
            retype(fields, &path, ANY);
        }
    }
    let root = (!fields.contains_key(ITSELF)).then(String::new);
    for path in paths_of(fields, "struct").into_iter().chain(root) {
        let prefix = field_path(&path, "");
        let types = starting_with(fields, &prefix).map(|(_, words)| words.as_str());
        let types = Vec::from_iter(types.filter(|it| *it != "no data").take(3));
        let is_adjacently_tagged = matches!(types[..], [ANY, "enum"] | ["enum", ANY]);
        if is_adjacently_tagged {
            remove_starting_with(fields, &prefix);
            retype(fields, &path, ANY);
        }
    }
    collapse_arrays(fields);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_whose_later_elements_were_out_of_reach_has_not_changed_unless_its_length_has() {
        let entry = |path: &str, words: &str| (path.to_owned(), words.to_owned());
        let mut before = Fields::from([entry("row", "tuple"), entry("row[0]", "u8")]);
        before.extend((1..6).map(|index| entry(&format!("row[{index}]"), UNTRACED)));
        let array = |words| Fields::from([entry("row", words), entry("row[]", "u8")]);
        assert!(changes(&before, &array("array of 6")).is_empty());
        assert!(!changes(&before, &array("array of 5")).is_empty());
    }
}
