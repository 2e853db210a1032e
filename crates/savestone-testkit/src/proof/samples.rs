//! Turns a layout into a template of JSON with numbered choices, from which samples are written.

use std::collections::{BTreeMap, BTreeSet};

use super::leaves;
use crate::layout::Place;
use crate::layout::shape::{Node, Shape, Tagging, Tree, is_flattened, is_untagged};
use crate::text;

/// A record is varied at this many of the places that hold it, and has one value at the rest.
const MAX_VARIED_USES: usize = 4;
/// A recursive type is varied at its outer levels, and has one value at the level below them.
const VARIED_LEVELS: usize = 2;
/// Keeps the length of an array in a layout file from exhausting memory.
const MAX_ARRAY_BYTES: usize = 1 << 28;

/// Which option a sample takes at each choice, by the choice's number. A choice that is not listed
/// takes its first option, which is its plainest. An outer choice has a lower number than those
/// inside it.
pub(super) type Picks = BTreeMap<usize, usize>;

/// Every sample of one layout.
pub(crate) struct Samples {
    template: Part,
    /// What each option of each choice puts into a sample.
    origins: Vec<Vec<Origin>>,
}

#[derive(Clone)]
pub(super) enum Origin {
    /// This value at this place.
    Value(Place, String),
    /// Any value at this place: it is a list's item, a variant, or an optional value that is there.
    Presence(Place),
    /// An empty collection, a `None`, or a field that is left out.
    Absence(Place),
}

enum Part {
    /// Fixed JSON text, which is empty for a field that is left out.
    Text(String),
    Choice(usize, Vec<Part>),
    Some(Box<Part>),
    List(Vec<Part>),
    Array(usize, Box<Part>),
    MapOfOne(Box<Part>, Box<Part>),
    /// A part without a name is an object whose members are spread into this one.
    Object(Vec<(Option<String>, Part)>),
    Record(u32, Box<Part>),
}

impl Samples {
    /// The samples of `tree`, or `None` if no value can be made for some part of its root.
    pub(super) fn of(tree: &Tree) -> Option<Self> {
        let mut builder = Builder::new(tree, Variety::Full);
        let template = builder.record(&tree.root)?;
        Some(Self { template, origins: builder.origins })
    }

    /// The plainest value at `node` other than `None`. For a record's own node it has the tag.
    pub(crate) fn plainest(tree: &Tree, node: &Node) -> Option<String> {
        let mut builder = Builder::new(tree, Variety::Plainest);
        let part = match node.place.path.as_str() {
            "" => builder.record(&node.place.record),
            _ => builder.content(node),
        };
        Some(part?.write(&Picks::new()))
    }

    /// The plainest value at `node`, and one for each option of each choice inside it.
    pub(super) fn all_at(tree: &Tree, node: &Node) -> Vec<String> {
        let Some(part) = Builder::new(tree, Variety::Full).content(node) else { return Vec::new() };
        let mut cases = vec![Picks::new()];
        part.add_cases(&Picks::new(), &mut cases);
        let mut seen = BTreeSet::new();
        cases
            .iter()
            .map(|picks| part.write(picks))
            .filter(|text| seen.insert(text.clone()))
            .collect()
    }

    pub(super) fn write(&self, picks: &Picks) -> String {
        self.template.write(picks)
    }

    /// The innermost record of the sample that holds its last pick.
    pub(super) fn write_innermost_record(&self, picks: &Picks) -> String {
        let last =
            picks.keys().last().and_then(|&id| self.template.record_around(id, &self.template));
        last.unwrap_or(&self.template).write(picks)
    }

    /// What the last of `picks` puts into the sample.
    pub(super) fn origin(&self, picks: &Picks) -> Option<&Origin> {
        picks.last_key_value().and_then(|(&id, &option)| self.origins.get(id)?.get(option))
    }

    /// For each option of each choice, the picks that lead to it.
    pub(super) fn cases(&self) -> Vec<Picks> {
        let mut cases = Vec::new();
        self.template.add_cases(&Picks::new(), &mut cases);
        cases
    }
}

impl Origin {
    pub(super) fn place(&self) -> &Place {
        let (Self::Value(place, _) | Self::Presence(place) | Self::Absence(place)) = self;
        place
    }
}

impl Part {
    fn write(&self, picks: &Picks) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Choice(id, options) => options[picks.get(id).copied().unwrap_or(0)].write(picks),
            Self::Some(inner) => match inner.write(picks) {
                text if text == "null" || text.starts_with("{\"$some\"") => {
                    format!("{{\"$some\":{text}}}")
                }
                text => text,
            },
            Self::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|it| it.write(picks))).join(","))
            }
            Self::Array(len, item) => {
                let item = item.write(picks) + ",";
                let items = item.repeat((*len).min(MAX_ARRAY_BYTES / item.len()));
                format!("[{}]", items.trim_end_matches(','))
            }
            Self::MapOfOne(key, value) => match (key.write(picks), value.write(picks)) {
                (key, value) if key.starts_with("\"$") => format!("{{\"${}:{value}}}", &key[1..]),
                (key, value) if key.starts_with('"') => format!("{{{key}:{value}}}"),
                (key, value) => format!("{{\"$map\":[[{key},{value}]]}}"),
            },
            Self::Object(members) => {
                text::object(members.iter().map(|(name, part)| match (name, part.write(picks)) {
                    (Some(name), value) if !value.is_empty() => text::member(name, &value),
                    (_, value) => text::members_of(&value).to_owned(),
                }))
            }
            Self::Record(version, body) => text::record(*version, &body.write(picks)),
        }
    }

    fn children(&self) -> Vec<&Self> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::Choice(_, parts) | Self::List(parts) => parts.iter().collect(),
            Self::Some(part) | Self::Array(_, part) | Self::Record(_, part) => vec![part],
            Self::MapOfOne(key, value) => vec![key, value],
            Self::Object(members) => members.iter().map(|(_, part)| part).collect(),
        }
    }

    fn add_cases(&self, way: &Picks, cases: &mut Vec<Picks>) {
        let Self::Choice(id, options) = self else {
            return self.children().into_iter().for_each(|part| part.add_cases(way, cases));
        };
        for (index, option) in options.iter().enumerate() {
            let (mut way, count) = (way.clone(), cases.len());
            way.insert(*id, index);
            option.add_cases(&way, cases);
            // An option with choices inside it is covered by their cases.
            if cases.len() == count {
                cases.push(way);
            }
        }
    }

    fn record_around<'a>(&'a self, choice: usize, outer: &'a Self) -> Option<&'a Self> {
        let outer = match self {
            Self::Choice(id, _) if *id == choice => return Some(outer),
            Self::Record(..) => self,
            _ => outer,
        };
        self.children().into_iter().find_map(|part| part.record_around(choice, outer))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Variety {
    Full,
    /// Each choice has only its first option that can be made.
    Plainest,
}

/// Builds the template of a layout. Each method returns `None` where no value can be made, because
/// the type is hidden or recurses without end.
struct Builder<'a> {
    tree: &'a Tree,
    variety: Variety,
    origins: Vec<Vec<Origin>>,
    /// The records and recursive types around the part that is being built.
    enclosing: Vec<&'a Place>,
    uses: BTreeMap<&'a str, usize>,
}

/// Builds one option of a choice.
type Make<'a, 'm> = Box<dyn FnOnce(&mut Builder<'a>) -> Option<Part> + 'm>;

impl<'a> Builder<'a> {
    fn new(tree: &'a Tree, variety: Variety) -> Self {
        Self { tree, variety, origins: Vec::new(), enclosing: Vec::new(), uses: BTreeMap::new() }
    }

    fn choice(&mut self, options: Vec<(Origin, Make<'a, '_>)>) -> Option<Part> {
        if self.variety == Variety::Plainest {
            return options.into_iter().find_map(|(_, make)| make(self));
        }
        let id = self.origins.len();
        self.origins.push(Vec::new());
        let (origins, mut parts): (_, Vec<_>) =
            options.into_iter().filter_map(|(origin, make)| Some((origin, make(self)?))).unzip();
        self.origins[id] = origins;
        if parts.len() > 1 { Some(Part::Choice(id, parts)) } else { parts.pop() }
    }

    /// A choice between `absent`, which stands for nothing at `outer`, and something at `inner`.
    fn absent_or(
        &mut self,
        absent: &str,
        [outer, inner]: [&Node; 2],
        make: impl FnOnce(&mut Self) -> Option<Part>,
    ) -> Option<Part> {
        self.choice(vec![
            (
                Origin::Absence(outer.place.clone()),
                Box::new(|_| Some(Part::Text(absent.to_owned()))),
            ),
            (Origin::Presence(inner.place.clone()), Box::new(make)),
        ])
    }

    /// Builds what may be a recursion into `node`, with less variety each time round.
    fn enter(
        &mut self,
        node: &'a Node,
        make: impl FnOnce(&mut Self) -> Option<Part>,
    ) -> Option<Part> {
        let level = self.enclosing.iter().filter(|it| ***it == node.place).count();
        let outer_variety = self.variety;
        if level > VARIED_LEVELS {
            return None;
        } else if level == VARIED_LEVELS {
            self.variety = Variety::Plainest;
        }
        self.enclosing.push(&node.place);
        let part = make(self);
        self.enclosing.pop();
        self.variety = outer_variety;
        part
    }

    fn record(&mut self, name: &str) -> Option<Part> {
        let (name, record) = self.tree.records.get_key_value(name)?;
        let (uses, outer_variety) = (self.uses.entry(name).or_default(), self.variety);
        *uses += usize::from(outer_variety == Variety::Full);
        if *uses > MAX_VARIED_USES {
            self.variety = Variety::Plainest;
        }
        let body = self.enter(&record.body, |it| it.value(&record.body, record.body.options));
        self.variety = outer_variety;
        Some(Part::Record(record.version, Box::new(body?)))
    }

    /// The value at `node`, inside `options` levels of `Option`.
    fn value(&mut self, node: &'a Node, options: usize) -> Option<Part> {
        let Some(inner) = options.checked_sub(1) else { return self.content(node) };
        self.absent_or("null", [node, node], |it| {
            Some(Part::Some(Box::new(it.value(node, inner)?)))
        })
    }

    fn whole(&mut self, node: &'a Node) -> Option<Part> {
        self.value(node, node.options)
    }

    fn content(&mut self, node: &'a Node) -> Option<Part> {
        if let Some(values) = &node.values {
            return self.one_of(node, values);
        }
        match &node.shape {
            Shape::Leaf(word) => self.one_of(node, &leaves::made_up(word)),
            Shape::Record(name) => self.record(name),
            Shape::SameAs(outer) => {
                let outer = self.tree.node(outer)?;
                // A layout does not say whether a recursion includes the `Option` around `outer`.
                // If the type could not end without that `Option`, assume that it does, and end
                // with `null`.
                let part = self.enter(outer, |it| it.content(outer));
                let ends_in_none = outer.options > 0 && matches!(outer.shape, Shape::Struct(_));
                part.or(ends_in_none.then(|| Part::Text("null".to_owned())))
            }
            Shape::List(item) => {
                self.absent_or("[]", [node, item], |it| Some(Part::List(vec![it.whole(item)?])))
            }
            Shape::Array(len, item) => Some(Part::Array(*len, Box::new(self.whole(item)?))),
            Shape::Map(key, value) => self.absent_or("{}", [node, value], |it| {
                Some(Part::MapOfOne(Box::new(it.whole(key)?), Box::new(it.whole(value)?)))
            }),
            Shape::Tuple(elements) => {
                elements.iter().map(|it| self.whole(it)).collect::<Option<_>>().map(Part::List)
            }
            Shape::Struct(fields) => {
                let written = fields.iter().filter(|(_, field)| !field.is_unwritten);
                written
                    .map(|(name, field)| self.field(name, field))
                    .collect::<Option<_>>()
                    .map(Part::Object)
            }
            Shape::Enum(tagging, variants) => {
                let mut written =
                    Vec::from_iter(variants.iter().filter(|(_, it)| !it.is_unwritten));
                written.sort_by_key(|(_, variant)| !variant.has_no_data());
                let option = |(name, variant): &'a (String, Node)| -> (Origin, Make<'a, 'a>) {
                    let make = move |it: &mut Self| it.variant(tagging, name, variant);
                    (Origin::Presence(variant.place.clone()), Box::new(make))
                };
                self.choice(written.into_iter().map(option).collect())
            }
        }
    }

    fn one_of(&mut self, node: &Node, values: &[String]) -> Option<Part> {
        let option = |text: &String| -> (Origin, Make<'a, 'a>) {
            let part = Part::Text(text.clone());
            (Origin::Value(node.place.clone(), text.clone()), Box::new(|_| Some(part)))
        };
        self.choice(values.iter().map(option).collect())
    }

    fn field(&mut self, name: &str, field: &'a Node) -> Option<(Option<String>, Part)> {
        let part = match field.is_skippable {
            true => self.choice(vec![
                (Origin::Presence(field.place.clone()), Box::new(|it| it.whole(field))),
                (
                    Origin::Absence(field.place.clone()),
                    Box::new(|_| Some(Part::Text(String::new()))),
                ),
            ]),
            false => self.whole(field),
        };
        Some(((!is_flattened(name)).then(|| name.to_owned()), part?))
    }

    fn variant(&mut self, tagging: &Tagging, name: &str, variant: &'a Node) -> Option<Part> {
        let content = self.whole(variant)?;
        let tag_member = |tag: &str| (Some(tag.to_owned()), Part::Text(text::quoted(name)));
        Some(match tagging {
            _ if is_untagged(name) => content,
            Tagging::External if variant.has_no_data() => Part::Text(text::quoted(name)),
            Tagging::External => Part::Object(vec![(Some(name.to_owned()), content)]),
            Tagging::Adjacent { tag, content: key } if !variant.has_no_data() => {
                Part::Object(vec![tag_member(tag), (Some(key.clone()), content)])
            }
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => {
                Part::Object(vec![tag_member(tag), (None, content)])
            }
        })
    }
}
