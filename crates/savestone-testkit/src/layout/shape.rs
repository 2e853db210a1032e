//! A layout as a tree, parsed from the paths and words in which it is stored.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use savestone_record::hook::Descriptor;

use super::fields::{field_path, shown, starting_with, unshown};
use super::{Layout, Place, RecordLayout};

/// Stops the parsing of a layout file that is nested more deeply than any type is traced.
const MAX_DEPTH: usize = 256;

/// Every record of a layout as a tree.
pub(crate) struct Tree {
    pub(crate) root: String,
    pub(crate) records: BTreeMap<String, RecordTree>,
}

pub(crate) struct RecordTree {
    pub(crate) version: u32,
    pub(crate) body: Node,
}

pub(crate) struct Node {
    pub(crate) place: Place,
    /// How many `Option`s are around the shape.
    pub(crate) options: usize,
    pub(crate) shape: Shape,
    /// The values to sample in place of made-up ones, as JSON.
    pub(crate) values: Option<Vec<String>>,
    /// Whether this is a field that a save sometimes leaves out.
    pub(crate) is_skippable: bool,
    /// Whether this is a field or variant that is read and never written, as an alias is.
    pub(crate) is_unwritten: bool,
}

pub(crate) enum Shape {
    /// A type without parts, by its word in the layout, such as `u32` or `any`.
    Leaf(String),
    Record(String),
    /// A recursion: the shape of an enclosing place in the same record.
    SameAs(Place),
    List(Box<Node>),
    Array(usize, Box<Node>),
    Map(Box<Node>, Box<Node>),
    Tuple(Vec<Node>),
    Struct(Vec<(String, Node)>),
    Enum(Tagging, Vec<(String, Node)>),
}

/// Where an enum's value names its variant, unless that variant is untagged.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: String, content: String },
}

/// Whether this is the name that `#[record]` gives to a flattened field.
pub(crate) fn is_flattened(field: &str) -> bool {
    field.starts_with("(flattened ")
}

/// Whether this is the name that `#[record]` gives to an untagged variant.
pub(crate) fn is_untagged(variant: &str) -> bool {
    variant.starts_with("(untagged ")
}

impl Tree {
    pub(crate) fn of(layout: &Layout) -> Self {
        let record = |(name, record): (&String, &RecordLayout)| {
            let body = Parser { name, record }.node("", 0);
            (name.clone(), RecordTree { version: record.version, body })
        };
        Self { root: layout.root.clone(), records: layout.records.iter().map(record).collect() }
    }

    pub(crate) fn node(&self, place: &Place) -> Option<&Node> {
        self.records.get(&place.record)?.body.find(&place.path)
    }

    /// The node that gives `node` its shape, behind any record or recursion.
    pub(crate) fn resolve<'a>(&'a self, mut node: &'a Node) -> Option<&'a Node> {
        for _ in 0..MAX_DEPTH {
            node = match &node.shape {
                Shape::Record(name) => &self.records.get(name)?.body,
                Shape::SameAs(outer) => self.node(outer)?,
                _ => return Some(node),
            };
        }
        None
    }
}

impl Node {
    /// Whether this is a variant without content.
    pub(crate) fn has_no_data(&self) -> bool {
        matches!(&self.shape, Shape::Leaf(word) if word == "no data")
    }

    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.shape {
            Shape::Leaf(_) | Shape::Record(_) | Shape::SameAs(_) => Vec::new(),
            Shape::List(item) | Shape::Array(_, item) => vec![item],
            Shape::Map(key, value) => vec![key, value],
            Shape::Tuple(elements) => elements.iter().collect(),
            Shape::Struct(named) | Shape::Enum(_, named) => named.iter().map(|it| &it.1).collect(),
        }
    }

    fn find(&self, path: &str) -> Option<&Self> {
        if self.place.path == path {
            return Some(self);
        }
        let mut children = self.children().into_iter();
        children.find_map(|it| path.starts_with(&it.place.path).then(|| it.find(path))?)
    }
}

impl Tagging {
    pub(super) fn of(record: &Descriptor) -> Self {
        Self::new(record.enum_tag, record.enum_content)
    }

    fn new(tag: Option<&str>, content: Option<&str>) -> Self {
        match (tag.map(str::to_owned), content.map(str::to_owned)) {
            (None, _) => Self::External,
            (Some(tag), None) => Self::Internal { tag },
            (Some(tag), Some(content)) => Self::Adjacent { tag, content },
        }
    }
}

/// The words of a layout file.
impl Display for Tagging {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::External => f.write_str("enum"),
            Self::Internal { tag } => write!(f, "enum with tag `{tag}`"),
            Self::Adjacent { tag, content } => {
                write!(f, "enum with tag `{tag}` and content `{content}`")
            }
        }
    }
}

struct Parser<'a> {
    name: &'a str,
    record: &'a RecordLayout,
}

impl Parser<'_> {
    fn node(&self, path: &str, depth: usize) -> Node {
        let (key, notes) = (shown(path), self.record);
        let missing = if path.is_empty() { "struct" } else { "untraced" };
        let all_words = self.record.fields.get(key).map_or(missing, String::as_str);
        let words = all_words.trim_start_matches("optional ");
        let texts = |values: &Vec<savestone_record::Opaque>| {
            values.iter().map(|value| value.json().text().to_owned()).collect()
        };
        Node {
            place: Place::new(self.name, path),
            options: (all_words.len() - words.len()) / "optional ".len(),
            shape: self.shape(path, if depth < MAX_DEPTH { words } else { "untraced" }, depth + 1),
            values: notes.values.get(key).map(texts),
            is_skippable: notes.skippable.contains(key),
            is_unwritten: notes.unwritten.contains(key),
        }
    }

    fn shape(&self, path: &str, words: &str, depth: usize) -> Shape {
        let inside = |suffix: &str| Box::new(self.node(&format!("{path}{suffix}"), depth));
        if let Some(name) = words.strip_prefix("record ") {
            Shape::Record(name.to_owned())
        } else if let Some(outer) = words.strip_prefix("same as ") {
            Shape::SameAs(Place::new(self.name, unshown(outer)))
        } else if let Some(Ok(len)) = words.strip_prefix("array of ").map(str::parse) {
            Shape::Array(len, inside("[]"))
        } else if words.starts_with("enum") {
            let mut quoted = words.split('`').skip(1).step_by(2);
            let tagging = Tagging::new(quoted.next(), quoted.next());
            Shape::Enum(tagging, self.named(&format!("{path}::"), depth))
        } else {
            match words {
                "list" => Shape::List(inside("[]")),
                "map" => Shape::Map(inside("{key}"), inside("{value}")),
                "struct" => Shape::Struct(self.named(&field_path(path, ""), depth)),
                "tuple" => {
                    let paths = (0..).map(|index| format!("{path}[{index}]"));
                    let paths = paths.take_while(|it| self.record.fields.contains_key(it));
                    Shape::Tuple(paths.map(|it| self.node(&it, depth)).collect())
                }
                _ => Shape::Leaf(words.to_owned()),
            }
        }
    }

    /// The fields or variants whose paths start with `prefix`. A name may itself contain a dot, so
    /// paths cannot be split at dots. Instead, a path counts as a name unless it lies inside a
    /// field or variant that was found earlier.
    fn named(&self, prefix: &str, depth: usize) -> Vec<(String, Node)> {
        let mut named = Vec::<(String, Node)>::new();
        for (path, _) in starting_with(&self.record.fields, prefix) {
            let holds_it = |(_, it): &(String, Node)| {
                path.starts_with(&it.place.path) && it.find(path).is_some()
            };
            if path.len() > prefix.len() && !named.iter().rev().any(holds_it) {
                named.push((path[prefix.len()..].to_owned(), self.node(path, depth)));
            }
        }
        named
    }
}
