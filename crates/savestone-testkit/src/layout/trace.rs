//! Walks a type's whole layout, one probe per place.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};

use savestone_record::Record;

use super::probe::{Found, Shape, Step, probe};
use super::{Fields, Layout, RecordLayout};

/// Recursion is cut where a type meets itself. This stops one that never quite does.
const MAX_DEPTH: usize = 128;

/// The path of a record that is not a struct.
pub(super) const ITSELF: &str = "(itself)";

pub(super) fn trace<T: Record>() -> Layout {
    let layout = Layout { root: T::KIND.to_owned(), records: BTreeMap::new() };
    let mut tracer =
        Tracer { probe: probe::<T>, route: Vec::new(), names: BTreeMap::new(), layout };
    let mut fields = Fields::new();
    tracer.visit("", &mut Vec::new(), &mut fields);
    // A root that implements `Record` by hand does not announce itself.
    let plain = RecordLayout { version: T::VERSION, oldest: T::OLDEST, fields };
    tracer.layout.records.entry(T::KIND.to_owned()).or_insert(plain);
    tracer.layout
}

struct Tracer {
    probe: fn(&[Step]) -> Option<Found>,
    /// The way from the root to the place being visited.
    route: Vec<Step>,
    /// The name in the layout of each record type met so far, by its visitor's type.
    names: BTreeMap<&'static str, String>,
    layout: Layout,
}

/// The containers around a place, within its record, with their paths. One visitor may serve both
/// a wrapper and what it wraps, so it takes the shape too to tell a container.
type Ancestors = Vec<((&'static str, Discriminant<Shape>), String)>;

impl Tracer {
    /// Adds the place at the end of the route, and all below it, to `fields`.
    fn visit(&mut self, path: &str, ancestors: &mut Ancestors, fields: &mut Fields) {
        let found = Some(&self.route[..]).filter(|it| it.len() < MAX_DEPTH).and_then(self.probe);
        let Some(Found { shape, visitor }) = found else {
            return describe(fields, path, "untraced");
        };
        let container = (visitor, discriminant(&shape));
        if let Some((_, outer)) = ancestors.iter().find(|(outer, _)| *outer == container) {
            return describe(fields, path, &format!("same as {}", shown(outer)));
        }
        let (word, children) = match shape {
            Shape::Record { kind, version, oldest } => {
                let name = self.record(visitor, kind, version, oldest);
                return describe(fields, path, &format!("record {name}"));
            }
            shape => parts(&shape, path),
        };
        describe(fields, path, &word);
        ancestors.push((container, path.to_owned()));
        for (step, path) in children {
            self.route.push(step);
            self.visit(&path, ancestors, fields);
            self.route.pop();
        }
        ancestors.pop();
    }

    fn record(&mut self, visitor: &'static str, kind: &str, version: u32, oldest: u32) -> String {
        if let Some(name) = self.names.get(visitor) {
            return name.clone();
        }
        let is_same_kind = |name: &&String| name.split('#').next() == Some(kind);
        let name = match self.names.values().filter(is_same_kind).count() {
            0 => kind.to_owned(),
            earlier => format!("{kind}#{}", earlier + 1),
        };
        self.names.insert(visitor, name.clone());
        let mut fields = Fields::new();
        self.route.push(Step::Inside);
        self.visit("", &mut Vec::new(), &mut fields);
        self.route.pop();
        self.layout.records.insert(name.clone(), RecordLayout { version, oldest, fields });
        name
    }
}

/// The word for a shape, and the step to and path of each place directly inside it.
fn parts(shape: &Shape, path: &str) -> (String, Vec<(Step, String)>) {
    let inside = |step, suffix: &str| (step, format!("{path}{suffix}"));
    let dot = if path.is_empty() { "" } else { "." };
    let (word, mut children) = match *shape {
        Shape::Leaf(word) => (word, vec![]),
        // Neither shows in the JSON.
        Shape::Newtype | Shape::Record { .. } => ("", vec![inside(Step::Inside, "")]),
        Shape::Option => ("optional", vec![inside(Step::Inside, "")]),
        Shape::List => ("list", vec![inside(Step::Element(0), "[]")]),
        Shape::Map => ("map", vec![inside(Step::Key, "{key}"), inside(Step::Value, "{value}")]),
        Shape::Tuple(len) => {
            let element = |index| inside(Step::Element(index), &format!("[{index}]"));
            ("tuple", (0..len).map(element).collect())
        }
        Shape::Struct(names) => {
            let field = |&name| inside(Step::Field(name), &format!("{dot}{name}"));
            ("struct", names.iter().map(field).collect())
        }
        Shape::Enum(names) => {
            let variant = |&name| inside(Step::Variant(name), &format!("::{name}"));
            ("enum", names.iter().map(variant).collect())
        }
    };
    // The order of declaration is not stored, so it must not decide where a recursion is cut.
    children.sort_by(|a, b| a.1.cmp(&b.1));
    (word.to_owned(), children)
}

/// Wrappers share the path of what they wrap, so their words gather: `optional u32`.
fn describe(fields: &mut Fields, path: &str, word: &str) {
    if word.is_empty() || (path.is_empty() && word == "struct" && fields.is_empty()) {
        return;
    }
    let words = fields.entry(shown(path).to_owned()).or_default();
    words.extend([if words.is_empty() { "" } else { " " }, word]);
}

fn shown(path: &str) -> &str {
    if path.is_empty() { ITSELF } else { path }
}
