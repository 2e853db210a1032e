//! Walks a type's whole layout, one probe per place.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{Discriminant, discriminant};

use savestone_record::hook::Descriptor;

use super::fields::{self, ANY, MAX_SPELLED_OUT, UNTRACED, field_path, shown};
use super::probe::{Answer, Identifier, KnownValues, Question, Request, Step};
use super::shape::{Tagging, is_flattened};
use super::{Fields, Layout, Place, RecordLayout, assumptions};
use crate::root::Root;

/// Tracing stops where a type contains itself. This limit also stops a recursion in which the type
/// is different at each level.
const MAX_DEPTH: usize = 128;

/// serde has no longer tuple, so anything longer is an array.
const MAX_TUPLE_LEN: usize = 16;

/// A layout, and what only today's types can tell about it.
#[derive(Default)]
pub(crate) struct Trace {
    pub(crate) layout: Layout,
    pub(crate) descriptors: BTreeMap<String, &'static Descriptor>,
    /// The way to each place, with every place listed after those inside it.
    pub(crate) routes: Vec<(Place, Vec<Step>)>,
    /// The places that the kit cannot see into. Their types ask serde for any value, but do not
    /// simply keep whatever they get.
    pub(crate) hidden: BTreeSet<Place>,
    /// Each group of fields or variants that are aliases of one another.
    pub(crate) aliases: Vec<Vec<Place>>,
}

impl Trace {
    /// Whether there is a place that no probe has reached.
    pub(crate) fn has_unreached(&self) -> bool {
        self.hidden
            .iter()
            .any(|it| self.layout.type_at(it).is_some_and(|it| it.ends_with(UNTRACED)))
    }
}

pub(crate) fn trace(root: Root, known: &KnownValues) -> Trace {
    let mut tracer =
        Tracer { root, known, route: Vec::new(), names: BTreeMap::new(), trace: Trace::default() };
    tracer.trace.layout = Layout::new(root.kind);
    let mut outside = Owner::new(root.kind, None);
    tracer.visit("", &mut outside);
    // A root that implements `Record` by hand does not announce itself.
    let plain = RecordLayout::new(root.version, root.oldest, outside.fields);
    tracer.trace.layout.records.entry(root.kind.to_owned()).or_insert(plain);
    tracer.trace
}

struct Tracer<'a> {
    root: Root,
    known: &'a KnownValues,
    /// The way from the root to the place being visited.
    route: Vec<Step>,
    /// The name in the layout of each record type met so far, by its visitor's type.
    names: BTreeMap<&'static str, String>,
    trace: Trace,
}

/// The record that is being traced.
struct Owner {
    name: String,
    descriptor: Option<&'static Descriptor>,
    fields: Fields,
    /// The containers around the place being visited, with their paths. A container is identified
    /// by its visitor and its request together, because a wrapper and what it wraps may share one
    /// visitor.
    ancestors: Vec<((&'static str, Discriminant<Request>), String)>,
}

impl Owner {
    fn new(name: &str, descriptor: Option<&'static Descriptor>) -> Self {
        Self { name: name.to_owned(), descriptor, fields: Fields::new(), ancestors: Vec::new() }
    }

    fn place(&self, path: &str) -> Place {
        Place::new(&self.name, path)
    }

    /// Adds `word` to the type at `path`. A wrapper has the same path as what it wraps, so their
    /// words are joined, as in `optional u32`.
    fn describe(&mut self, path: &str, word: &str) {
        if word.is_empty() || (path.is_empty() && word == "struct" && self.fields.is_empty()) {
            return;
        }
        let words = self.fields.entry(shown(path).to_owned()).or_default();
        words.extend([if words.is_empty() { "" } else { " " }, word]);
    }
}

impl Tracer<'_> {
    /// Probes the place that `steps` lead to from the one being visited.
    fn ask(&self, steps: &[Step]) -> Answer {
        let route = [&self.route, steps].concat();
        if route.len() >= MAX_DEPTH {
            return Answer::default();
        }
        (self.root.probe)(Question { route: &route, known: self.known, offer: None })
    }

    /// Adds the place at the end of the route, and all below it, to `owner`.
    fn visit(&mut self, path: &str, owner: &mut Owner) {
        let Answer { request, visitor, .. } = self.ask(&[]);
        let Some(request) = request else {
            self.trace.hidden.insert(owner.place(path));
            return owner.describe(path, UNTRACED);
        };
        let container = (visitor, discriminant(&request));
        if let Some((_, outer)) = owner.ancestors.iter().find(|(outer, _)| *outer == container) {
            return owner.describe(path, &format!("same as {}", shown(outer)));
        }
        if let Request::Record(descriptor) = request {
            let name = self.record(visitor, descriptor);
            return owner.describe(path, &format!("record {name}"));
        }
        if self.is_buffered(request) {
            self.trace.hidden.insert(owner.place(path));
            return owner.describe(path, ANY);
        }
        let (word, children) = self.parts(request, visitor, path, owner);
        owner.describe(path, &word);
        owner.ancestors.push((container, path.to_owned()));
        self.visit_children(children, path, owner);
        owner.ancestors.pop();
    }

    fn visit_children(&mut self, mut children: Vec<(Step, String)>, path: &str, owner: &mut Owner) {
        // The order of declaration is not stored, so it must not decide where a recursion is cut.
        children.sort_by(|a, b| a.1.cmp(&b.1));
        self.note_aliases(&children, owner);
        for (step, child) in children {
            self.route.push(step);
            match step {
                Step::Inside => self.visit(&child, owner),
                Step::Field(name) if is_flattened(name) && self.merge_flattened(path, owner) => {}
                _ => {
                    self.visit(&child, owner);
                    self.trace.routes.push((owner.place(&child), self.route.clone()));
                }
            }
            self.route.pop();
        }
    }

    /// Lists the fields of a flattened struct at `path`, since that is where they are stored.
    /// Returns false if what is flattened is no struct.
    fn merge_flattened(&mut self, path: &str, owner: &mut Owner) -> bool {
        match self.ask(&[]).request {
            Some(request @ Request::Struct(_)) if !self.is_buffered(request) => {
                let (_, children) = self.parts(request, "", path, owner);
                self.visit_children(children, path, owner);
                true
            }
            _ => false,
        }
    }

    fn note_aliases(&mut self, children: &[(Step, String)], owner: &Owner) {
        let mut groups = BTreeMap::<Identifier, Vec<Place>>::new();
        for (step, path) in children {
            if matches!(step, Step::Field(_) | Step::Variant(_))
                && let Some(identifier) = self.ask(&[*step]).identifier
                && assumptions::is_derived_identifier(identifier.type_name)
            {
                groups.entry(identifier).or_default().push(owner.place(path));
            }
        }
        self.trace.aliases.extend(groups.into_values().filter(|group| group.len() > 1));
    }

    /// Whether the type collects its input before it reads it, which hides what it reads.
    fn is_buffered(&self, request: Request) -> bool {
        match request {
            Request::Leaf(word) => word == ANY,
            // A struct with a flattened field asks for a map whose keys are the names of fields.
            Request::Map => {
                matches!(self.ask(&[Step::Key]).request, Some(Request::Leaf("field name")))
            }
            // An adjacently tagged enum asks for a struct of its tag and its content.
            Request::Struct(&[tag, _]) => self
                .ask(&[Step::Field(tag)])
                .identifier
                .is_some_and(|it| assumptions::is_tag_or_content(it.type_name)),
            _ => false,
        }
    }

    fn record(&mut self, visitor: &'static str, descriptor: &'static Descriptor) -> String {
        if let Some(name) = self.names.get(visitor) {
            return name.clone();
        }
        let kind = descriptor.kind;
        let is_same_kind = |name: &&String| name.split('#').next() == Some(kind);
        let name = match self.names.values().filter(is_same_kind).count() {
            0 => kind.to_owned(),
            earlier => format!("{kind}#{}", earlier + 1),
        };
        self.names.insert(visitor, name.clone());
        let mut owner = Owner::new(&name, Some(descriptor));
        self.route.push(Step::Inside);
        self.visit("", &mut owner);
        self.route.pop();

        // A value is offered to the whole field that holds the record, wrappers included.
        let wrappers = self.route.iter().rev().take_while(|it| matches!(it, Step::Inside)).count();
        let route = self.route[..self.route.len() - wrappers].to_vec();
        self.trace.routes.push((owner.place(""), route));
        fields::collapse_arrays(&mut owner.fields);
        let layout = RecordLayout::new(descriptor.version, descriptor.oldest, owner.fields);
        self.trace.layout.records.insert(name.clone(), layout);
        self.trace.descriptors.insert(name.clone(), descriptor);
        name
    }

    /// The word for a request, and the step to and path of each place directly inside it.
    fn parts(
        &self,
        request: Request,
        visitor: &str,
        path: &str,
        owner: &Owner,
    ) -> (String, Vec<(Step, String)>) {
        let inside = |step, suffix: &str| (step, format!("{path}{suffix}"));
        let is_array = |len| len > MAX_TUPLE_LEN || assumptions::is_array_visitor(visitor);
        match request {
            Request::Leaf(word) => (word.to_owned(), vec![]),
            Request::Anything => (ANY.to_owned(), vec![]),
            // A newtype or a record adds no level to the JSON, so it adds nothing to the path.
            Request::Newtype | Request::Record(_) => {
                (String::new(), vec![inside(Step::Inside, "")])
            }
            Request::Option => ("optional".to_owned(), vec![inside(Step::Inside, "")]),
            Request::List => ("list".to_owned(), vec![inside(Step::Element(0), "[]")]),
            Request::Map => {
                ("map".to_owned(), vec![inside(Step::Key, "{key}"), inside(Step::Value, "{value}")])
            }
            Request::Tuple(len) if len > MAX_SPELLED_OUT && is_array(len) => {
                (format!("array of {len}"), vec![inside(Step::Element(0), "[]")])
            }
            Request::Tuple(len) => {
                let element = |index| inside(Step::Element(index), &format!("[{index}]"));
                ("tuple".to_owned(), (0..len).map(element).collect())
            }
            Request::Struct(names) => {
                let field = |&name| (Step::Field(name), field_path(path, name));
                ("struct".to_owned(), names.iter().map(field).collect())
            }
            Request::Enum(names) => {
                let variant = |&name| inside(Step::Variant(name), &format!("::{name}"));
                let own = owner.descriptor.filter(|_| owner.ancestors.is_empty());
                let tagging = own.map_or(Tagging::External, Tagging::of);
                (tagging.to_string(), names.iter().map(variant).collect())
            }
        }
    }
}
