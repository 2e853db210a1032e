//! Goes through a stored state beside its layout, telling which text is at which place.

use std::borrow::Cow;

use savestone_record::Json;

use super::shape::{Node, Shape, Tagging, Tree, is_flattened, is_untagged};
use crate::text::{self, unescaped};

/// Stops a layout whose untagged variants lead back to themselves without consuming any text.
const MAX_DEPTH: usize = 512;

/// What a walk comes across.
pub(crate) enum Seen<'a> {
    /// A value other than `None`.
    Value(&'a Node, Json<'a>),
    /// A field or variant is written, whatever its value.
    Written(&'a Node),
    /// A struct lacks this field.
    LeftOut(&'a Node),
}

type Members<'a> = Vec<(Cow<'a, str>, Json<'a>)>;

pub(crate) struct Walk<'a> {
    tree: &'a Tree,
    report: &'a mut dyn FnMut(Seen<'_>),
    depth: usize,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(tree: &'a Tree, report: &'a mut dyn FnMut(Seen<'_>)) -> Self {
        Self { tree, report, depth: 0 }
    }

    /// Whatever does not fit the layout is passed over.
    pub(crate) fn run(mut self, state: &str) {
        let tree = self.tree;
        if let Ok(json) = Json::parse(state) {
            self.record(&tree.root, json);
        }
    }

    fn record(&mut self, name: &str, json: Json<'_>) {
        let Some(record) = self.tree.records.get(name) else { return };
        let wrapped = json.get("$v").and_then(|_| json.get("$"));
        self.value(&record.body, wrapped.unwrap_or(json));
    }

    fn value_in(&mut self, node: &Node, text: &str) {
        if let Ok(json) = Json::parse(text) {
            self.value(node, json);
        }
    }

    fn value(&mut self, node: &Node, mut json: Json<'_>) {
        for _ in 0..node.options {
            if json.text() == "null" {
                return;
            }
            json = json.get("$some").unwrap_or(json);
        }
        if self.depth < MAX_DEPTH {
            (self.report)(Seen::Value(node, json));
            self.depth += 1;
            self.parts(node, json);
            self.depth -= 1;
        }
    }

    fn parts(&mut self, node: &Node, json: Json<'_>) -> Option<()> {
        match &node.shape {
            Shape::Leaf(_) => {}
            Shape::Record(name) => self.record(name, json),
            Shape::SameAs(outer) => self.value(self.tree.node(outer)?, json),
            Shape::List(item) | Shape::Array(_, item) => {
                // An array of numbers, such as a voxel grid, can have very many items, and its
                // first two show as much as the rest would.
                let count = if matches!(node.shape, Shape::Array(..)) && is_numeric(item) {
                    2
                } else {
                    usize::MAX
                };
                json.items()?.into_iter().take(count).for_each(|it| self.value(item, it));
            }
            Shape::Tuple(elements) => {
                elements.iter().zip(json.items()?).for_each(|(node, it)| self.value(node, it));
            }
            Shape::Map(key, value) => match json.get("$map") {
                Some(pairs) => {
                    for pair in pairs.items()? {
                        [key, value]
                            .into_iter()
                            .zip(pair.items()?)
                            .for_each(|(node, it)| self.value(node, it));
                    }
                }
                None => {
                    for (name, json) in members(json)? {
                        self.value_in(key, &text::quoted(unescaped(&name)));
                        self.value(value, json);
                    }
                }
            },
            Shape::Struct(fields) => self.fields(fields, members(json)?),
            Shape::Enum(tagging, variants) => self.variant(tagging, variants, json)?,
        }
        Some(())
    }

    fn fields(&mut self, fields: &[(String, Node)], mut members: Members<'_>) {
        let (flattened, own): (Vec<_>, Vec<_>) = fields.iter().partition(|it| is_flattened(&it.0));
        for (name, field) in own {
            match take(&mut members, name) {
                Some(json) => {
                    (self.report)(Seen::Written(field));
                    self.value(field, json);
                }
                None => (self.report)(Seen::LeftOut(field)),
            }
        }
        // With several flattened fields, nothing tells which of them has which member.
        if let [(_, only)] = flattened[..] {
            self.value_in(only, &object(&members));
        }
    }

    fn variant(
        &mut self,
        tagging: &Tagging,
        variants: &[(String, Node)],
        json: Json<'_>,
    ) -> Option<()> {
        let mut rest = members(json).unwrap_or_default();
        let name = match tagging {
            Tagging::External => {
                json.as_str().or(rest.first().map(|it| unescaped(&it.0).to_owned().into()))
            }
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => {
                take(&mut rest, tag).and_then(Json::as_str)
            }
        };
        let Some((name, variant)) = variants.iter().find(|it| Some(&*it.0) == name.as_deref())
        else {
            let mut untagged = variants.iter().filter(|it| is_untagged(&it.0));
            let (_, variant) = untagged.find(|it| fits(self.tree, &it.1, json))?;
            self.value(variant, json);
            return Some(());
        };
        (self.report)(Seen::Written(variant));
        match tagging {
            Tagging::External => self.value(variant, take(&mut rest, name)?),
            Tagging::Adjacent { content, .. } => self.value(variant, take(&mut rest, content)?),
            Tagging::Internal { .. } if variant.has_no_data() => {}
            Tagging::Internal { .. } => self.value_in(variant, &object(&rest)),
        }
        Some(())
    }
}

/// Whether the node is a number, or an array of nothing but numbers.
fn is_numeric(node: &Node) -> bool {
    match &node.shape {
        Shape::Array(_, item) => is_numeric(item),
        Shape::Leaf(word) => word.ends_with(|last: char| last.is_ascii_digit()),
        _ => false,
    }
}

/// Whether `json` has the outer form of `node`, which is how its untagged variant is found.
pub(super) fn fits(tree: &Tree, node: &Node, json: Json<'_>) -> bool {
    let Some(resolved) = tree.resolve(node) else { return false };
    let first = json.text().chars().next().unwrap_or(' ');
    match &resolved.shape {
        _ if first == 'n' => node.options > 0 || node.has_no_data(),
        Shape::Leaf(word) => match word.as_str() {
            "string" | "char" => first == '"',
            "bool" => matches!(first, 't' | 'f'),
            "any" | "untraced" => true,
            _ => is_numeric(resolved) && (first == '-' || first.is_ascii_digit()),
        },
        Shape::List(_) | Shape::Array(..) => first == '[',
        Shape::Tuple(elements) => json.items().is_some_and(|items| items.len() == elements.len()),
        Shape::Struct(fields) => members(json).is_some_and(|members| {
            let is_known = |name| fields.iter().any(|it| it.0 == name || is_flattened(&it.0));
            members.iter().all(|(name, _)| is_known(unescaped(name)))
        }),
        Shape::Map(..) => first == '{',
        _ => matches!(first, '{' | '"'),
    }
}

/// An object's members without its version tag. A struct whose order is state is a list of pairs.
fn members(json: Json<'_>) -> Option<Members<'_>> {
    if let Some(pairs) = json.get("$map") {
        let pair = |pair: Json<'_>| pair.items().filter(|it| it.len() == 2).is_some();
        let pairs = pairs.items()?.into_iter().filter(|it| pair(*it)).filter_map(Json::items);
        return pairs.map(|pair| Some((pair[0].as_str()?, pair[1]))).collect();
    }
    json.members().map(|all| all.into_iter().filter(|(name, _)| name != "$v").collect())
}

fn take<'a>(members: &mut Members<'a>, name: &str) -> Option<Json<'a>> {
    let position = members.iter().position(|(it, _)| unescaped(it) == name)?;
    Some(members.remove(position).1)
}

fn object(members: &Members<'_>) -> String {
    text::object(members.iter().map(|(name, json)| text::member(unescaped(name), json.text())))
}
