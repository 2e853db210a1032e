//! Writes the Rust source of a step from a record's frozen layout to today's.

mod conversion;
mod lines;
mod pairing;

use self::conversion::{Conversion, conversion};
use self::lines::{
    Lines, block, decide, function, on_item, retype_items, retyped, unwritten, with_closure,
};
use self::pairing::{Pairing, pair};
use super::shape::{Node, Shape, Tagging, Tree, is_flattened, is_untagged};
use super::trace::Trace;
use crate::proof::samples::Samples;

/// The attribute and the step for the record `name`.
pub(super) fn write(name: &str, frozen: &Tree, today: &Trace) -> Option<String> {
    let (record, tree) = (today.descriptors.get(name)?, Tree::of(&today.layout));
    let (old, new) = (&frozen.records.get(name)?.body, &tree.records.get(name)?.body);
    let version = record.version.saturating_add(1);
    let stem = record.kind.to_lowercase().replace(['-', '.'], "_");
    let step = format!("upgrade_{stem}_to_v{version}");
    let mut writer = Writer { frozen, today: &tree, step: &step, recursive: Vec::new() };

    let body = writer.value(old, new);
    let unchanged = format!("{}::unchanged", record.library);
    let own_step: &str = if body.is_empty() { &unchanged } else { &step };
    let steps = [record.step_sources, &[own_step]].concat().join(", ");
    let oldest =
        if record.oldest > 1 { format!("oldest = {}, ", record.oldest) } else { String::new() };
    let attribute = format!(
        "#[record(kind = {:?}, version = {version}, {oldest}steps = [{steps}])]",
        record.kind
    );
    if body.is_empty() {
        return Some(format!("Old saves already fit, so this attribute is enough:\n\n{attribute}"));
    }
    let mut functions = function(record.library, &step, body);
    for index in 0.. {
        let Some(&(old, new)) = writer.recursive.get(index) else { break };
        functions.push(String::new());
        functions.extend(function(
            record.library,
            &format!("{step}_part_{index}"),
            writer.value(old, new),
        ));
    }
    Some(format!(
        "Use this attribute and this step, and settle each line marked DECIDE:\n\n{attribute}\n\n{}",
        functions.join("\n")
    ))
}

struct Writer<'a> {
    frozen: &'a Tree,
    today: &'a Tree,
    step: &'a str,
    /// The recursive types that have changed, each of which gets a function of its own.
    recursive: Vec<(&'a Node, &'a Node)>,
}

impl<'a> Writer<'a> {
    /// The lines that turn a value of the type `old`, other than `None`, into one of `new`.
    fn value(&mut self, old: &'a Node, new: &'a Node) -> Lines {
        match (&old.shape, &new.shape) {
            // A nested record is migrated by its own steps, so it needs no lines here. A plain
            // value that has become a record counts as that record's version 1.
            (Shape::Record(before), Shape::Record(after)) if before == after => Vec::new(),
            (shape, Shape::Record(name)) if !matches!(shape, Shape::Record(_)) => {
                let first = self.today.records.get(name).filter(|it| it.version == 1);
                first.map(|it| self.value(old, &it.body)).unwrap_or_default()
            }
            (Shape::SameAs(before), _) => match (self.frozen.node(before), self.today.resolve(new))
            {
                (Some(old), Some(new)) => self.recursion(old, new),
                _ => Vec::new(),
            },
            (Shape::Struct(before), Shape::Struct(after)) => self.fields(before, after),
            (Shape::Enum(tagging, before), Shape::Enum(same, after)) if tagging == same => {
                self.variants(tagging, before, after, new)
            }
            (Shape::Tuple(before), Shape::Tuple(after)) if before.len() == after.len() => {
                let element = |(index, (old, new))| {
                    on_item(&format!("items[{index}]"), old, self.item(old, new))
                };
                retype_items(before.iter().zip(after).enumerate().flat_map(element).collect())
            }
            _ if let Some((before, after)) = items(old, new) => {
                let each = on_item("*item", before, self.item(before, after));
                match old.shape {
                    Shape::Map(..) if !each.is_empty() => vec![unwritten(new)],
                    _ => retype_items(block("for item in &mut items {".to_owned(), each, "}")),
                }
            }
            _ => match conversion(old, new) {
                Conversion::Needless => Vec::new(),
                Conversion::By(closure) => {
                    vec![retyped(new), format!("fields.retype_value({closure})?;")]
                }
                Conversion::Unknown => self.replace(retyped(new), new),
            },
        }
    }

    /// As [`value`](Self::value), for a place that has no name by which to fill in a `None`.
    fn item(&mut self, old: &'a Node, new: &'a Node) -> Lines {
        let none = (old.options > new.options).then(|| unwritten(new));
        none.into_iter().chain(self.value(old, new)).collect()
    }

    fn recursion(&mut self, old: &'a Node, new: &'a Node) -> Lines {
        if pairing::is_alike(old, new) {
            return Vec::new();
        }
        let known = self.recursive.iter().position(|(it, _)| it.place == old.place);
        let index = known.unwrap_or(self.recursive.len());
        self.recursive.extend(known.is_none().then_some((old, new)));
        vec![format!("{}_part_{index}(fields)?;", self.step)]
    }

    fn replace(&self, question: String, new: &Node) -> Lines {
        match Samples::plainest(self.today, new) {
            Some(json) => vec![
                question,
                format!("fields.retype_value(|_: Opaque| Opaque::parse({json:?}))?;"),
            ],
            None => vec![unwritten(new)],
        }
    }

    /// An expression for a value of `node` that stands in until a person picks one.
    fn placeholder(&self, node: &Node) -> String {
        let literal = match (&node.shape, &node.values) {
            _ if node.options > 0 => Some("None::<()>"),
            (Shape::Leaf(word), None) => conversion::zero(word),
            _ => None,
        };
        let json = || Samples::plainest(self.today, node).unwrap_or_else(|| "null".to_owned());
        literal.map_or_else(|| format!("Opaque::parse({:?})?", json()), str::to_owned)
    }

    fn fields(&mut self, before: &'a [(String, Node)], after: &'a [(String, Node)]) -> Lines {
        let mut lines = Vec::new();
        for pairing in pair(before, after) {
            let if_present = |name: &str, old: &Node, body| match old.is_skippable {
                true => block(format!("if fields.contains({name:?}) {{"), body, "}"),
                false => body,
            };
            match pairing {
                Pairing::Removed((name, node)) | Pairing::Added((name, node))
                    if is_flattened(name) =>
                {
                    lines.push(unwritten(node));
                }
                Pairing::Kept((name, old), (_, new)) if is_flattened(name) => match &old.shape {
                    Shape::Enum(Tagging::Internal { .. }, _) => lines.extend(self.value(old, new)),
                    _ => lines.extend((!self.value(old, new).is_empty()).then(|| unwritten(new))),
                },
                Pairing::Removed((name, old)) => {
                    lines
                        .push(decide(&format!("`{name}` is gone. Is its value needed elsewhere?")));
                    lines.extend(if_present(name, old, vec![format!("fields.remove({name:?})?;")]));
                }
                Pairing::Added((name, new)) => {
                    lines.push(decide(&format!("`{name}` is new. What should an old save get?")));
                    lines.push(format!("fields.insert({name:?}, {})?;", self.placeholder(new)));
                }
                Pairing::Kept((from, old), (name, new)) => {
                    let mut body = Vec::new();
                    if from != name {
                        lines.push(decide(&format!("is `{name}` the new name of `{from}`?")));
                        body.push(format!("fields.rename({from:?}, {name:?})?;"));
                    }
                    body.extend(self.field(name, old, new));
                    lines.extend(if_present(from, old, body));
                    if old.is_skippable && !new.is_skippable && new.options == 0 {
                        let insert =
                            format!("fields.insert({name:?}, {})?;", self.placeholder(new));
                        lines.push(decide(&format!("what did a missing `{from}` stand for?")));
                        lines.extend(block(
                            format!("if !fields.contains({name:?}) {{"),
                            vec![insert],
                            "}",
                        ));
                    }
                }
            }
        }
        lines
    }

    /// Changes the value of the field `name`, which is there.
    fn field(&mut self, name: &str, old: &'a Node, new: &'a Node) -> Lines {
        let mut lines = match (items(old, new), conversion(old, new)) {
            (Some((before, after)), _) => {
                with_closure(&format!("fields.each({name:?},"), self.item(before, after), "})?;")
            }
            (_, Conversion::By(closure)) if old.options == 0 => {
                vec![retyped(new), format!("fields.retype({name:?}, {closure})?;")]
            }
            _ => with_closure(&format!("fields.edit({name:?},"), self.value(old, new), "})?;"),
        };
        if old.options > 0 && new.options == 0 {
            let set = format!("fields.set({name:?}, {})?;", self.placeholder(new));
            lines.push(decide(&format!(
                "`{name}` is no longer optional. What should `None` become?"
            )));
            let is_none = format!("if fields.get::<Option<Opaque>>({name:?})?.is_none() {{");
            lines.extend(block(is_none, vec![set], "}"));
        }
        lines
    }

    fn variants(
        &mut self,
        tagging: &Tagging,
        before: &'a [(String, Node)],
        after: &'a [(String, Node)],
        whole: &'a Node,
    ) -> Lines {
        let if_variant = |name: &str, body| {
            let variant = match tagging {
                Tagging::External => "fields.variant()?".to_owned(),
                Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => {
                    format!("fields.get::<String>({tag:?})?")
                }
            };
            block(format!("if {variant} == {name:?} {{"), body, "}")
        };
        let mut lines = Vec::new();
        for pairing in pair(before, after) {
            let ((from, old), (name, new)) = match pairing {
                Pairing::Added(_) => continue,
                Pairing::Removed((name, _)) => {
                    let question = decide(&format!("`{name}` is gone. What should it become?"));
                    lines.extend(if_variant(name, self.replace(question, whole)));
                    continue;
                }
                Pairing::Kept(old, new) => (old, new),
            };
            if from != name {
                lines.push(decide(&format!("is `{name}` the new name of `{from}`?")));
                lines.extend(match tagging {
                    Tagging::External => {
                        vec![format!("fields.rename_variant({from:?}, {name:?})?;")]
                    }
                    Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => {
                        if_variant(from, vec![format!("fields.set({tag:?}, {name:?})?;")])
                    }
                });
            }
            let content = match (&old.shape, &new.shape, tagging) {
                (_, Shape::Struct(fields), Tagging::External | Tagging::Internal { .. })
                    if old.has_no_data() =>
                {
                    self.fields(&[], fields)
                }
                (Shape::Struct(fields), _, Tagging::Internal { .. }) if new.has_no_data() => {
                    self.fields(fields, &[])
                }
                _ if old.has_no_data() != new.has_no_data() => {
                    lines.push(unwritten(new));
                    continue;
                }
                (_, _, Tagging::Adjacent { content, .. }) => self.field(content, old, new),
                _ => self.item(old, new),
            };
            lines.extend(match tagging {
                Tagging::External => {
                    with_closure(&format!("fields.edit_variant({name:?},"), content, "})?;")
                }
                _ => if_variant(name, content),
            });
        }
        // Only the game knows how to tell its untagged variants apart.
        let has_untagged = before.iter().any(|(name, _)| is_untagged(name));
        if has_untagged && !lines.is_empty() { vec![unwritten(whole)] } else { lines }
    }
}

/// The items of two lists, or the values of two maps, if nothing else about them has changed.
fn items<'a>(old: &'a Node, new: &'a Node) -> Option<(&'a Node, &'a Node)> {
    match (&old.shape, &new.shape) {
        (Shape::List(old) | Shape::Array(_, old), Shape::List(new)) => Some((old, new)),
        (Shape::Array(len, old), Shape::Array(same, new)) if len == same => Some((old, new)),
        (Shape::Map(key, old), Shape::Map(same, new))
            if pairing::is_alike(key, same) || conversion(key, same) == Conversion::Needless =>
        {
            Some((old, new))
        }
        _ => None,
    }
}
