//! Which paths of a state take the space, and which versions its records have.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use savestone_record::{Fault, Json};
use serde::Serialize;

/// Once an object has more members than this, the objects at its path are taken for maps, and
/// their members are counted together.
const MAX_FIELDS: usize = 64;

/// All the values at one path, where `[]` stands for every item of a list or entry of a map.
#[derive(Serialize)]
pub(crate) struct Usage {
    pub(crate) path: String,
    pub(crate) bytes: usize,
    pub(crate) count: usize,
    /// The version tags of the records here.
    #[serde(skip)]
    pub(crate) versions: BTreeSet<u32>,
}

/// Checks `json`, and gives every path below its root, largest first.
pub(crate) fn measure(json: &str, max_depth: u32) -> Result<Vec<Usage>, Fault> {
    let mut tree = Tree { nodes: vec![Node::default()] };
    Json::walk(json, max_depth, &mut tree, Place::Value(ROOT), Tree::enter, Tree::leave)?;
    let mut usages = Vec::new();
    tree.flatten(ROOT, "", &mut usages);
    usages.sort_by(|a, b| (b.bytes, &a.path).cmp(&(a.bytes, &b.path)));
    Ok(usages)
}

/// A position in [`Tree::nodes`].
type NodeId = usize;
const ROOT: NodeId = 0;

/// A node for each path.
struct Tree {
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    bytes: usize,
    count: usize,
    versions: BTreeSet<u32>,
    fields: BTreeMap<String, NodeId>,
    /// The field that was last seen at each position. The next object nearly always repeats them.
    recent_fields: Vec<(String, NodeId)>,
    items: Option<NodeId>,
    is_map: bool,
}

/// What a piece of JSON is to the node that it belongs to.
#[derive(Clone, Copy)]
enum Place {
    Value(NodeId),
    /// The content of a `$` form that wraps the value, whose size is already counted.
    Content(NodeId),
    Version(NodeId),
    /// The list in a `$map` form.
    Pairs(NodeId),
    Pair(NodeId),
    Uncounted,
}

impl Tree {
    #[inline]
    fn enter(&mut self, container: Place, key: Option<&str>, position: usize) -> Place {
        match (container, key) {
            (Place::Value(id) | Place::Content(id), None) => Place::Value(self.items(id)),
            (Place::Value(id) | Place::Content(id), Some(key)) => match key {
                "$v" => Place::Version(id),
                "$" | "$some" => Place::Content(id),
                "$map" => Place::Pairs(id),
                "$float" | "$bytes" => Place::Uncounted,
                _ => Place::Value(self.member(id, key, position)),
            },
            (Place::Pairs(id), None) => Place::Pair(id),
            (Place::Pair(id), None) if position == 1 => Place::Value(self.items(id)),
            _ => Place::Uncounted,
        }
    }

    #[inline]
    fn leave(&mut self, place: Place, value: Json<'_>) {
        match place {
            Place::Value(id) => {
                self.nodes[id].bytes += value.text().len();
                self.nodes[id].count += 1;
            }
            Place::Version(id) => self.nodes[id].versions.extend(value.text().parse::<u32>()),
            _ => {}
        }
    }

    #[inline]
    fn member(&mut self, id: NodeId, key: &str, position: usize) -> NodeId {
        match self.nodes[id].recent_fields.get(position) {
            Some((name, field)) if name == key => *field,
            _ => self.look_up_member(id, key, position),
        }
    }

    fn look_up_member(&mut self, id: NodeId, key: &str, position: usize) -> NodeId {
        if position >= MAX_FIELDS {
            self.make_map(id);
        }
        let member = self.field(id, key);
        let recent = &mut self.nodes[id].recent_fields;
        if position < MAX_FIELDS {
            // No key that is looked up is `$`, so it can fill the positions that have had no field.
            recent.resize_with(recent.len().max(position + 1), || ("$".to_owned(), ROOT));
            key.clone_into(&mut recent[position].0);
            recent[position].1 = member;
        }
        member
    }

    fn field(&mut self, id: NodeId, name: &str) -> NodeId {
        if self.nodes[id].is_map {
            return self.items(id);
        }
        self.nodes[id].fields.get(name).copied().unwrap_or_else(|| {
            let field = self.add_node();
            self.nodes[id].fields.insert(name.to_owned(), field);
            field
        })
    }

    #[inline]
    fn items(&mut self, id: NodeId) -> NodeId {
        self.nodes[id].items.unwrap_or_else(|| {
            let items = self.add_node();
            self.nodes[id].items = Some(items);
            items
        })
    }

    fn add_node(&mut self) -> NodeId {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    /// Counts the node's fields as entries, those so far included.
    fn make_map(&mut self, id: NodeId) {
        self.nodes[id].is_map = true;
        self.nodes[id].recent_fields.clear();
        for field in take(&mut self.nodes[id].fields).into_values() {
            let items = self.items(id);
            self.merge(field, items);
        }
    }

    fn merge(&mut self, from: NodeId, into: NodeId) {
        let from = take(&mut self.nodes[from]);
        self.nodes[into].bytes += from.bytes;
        self.nodes[into].count += from.count;
        self.nodes[into].versions.extend(from.versions);
        if from.is_map {
            self.make_map(into);
        }
        for (name, field) in from.fields {
            let into = self.field(into, &name);
            self.merge(field, into);
        }
        if let Some(items) = from.items {
            let into = self.items(into);
            self.merge(items, into);
        }
    }

    fn flatten(&mut self, id: NodeId, path: &str, usages: &mut Vec<Usage>) {
        let Node { bytes, count, versions, fields, items, .. } = take(&mut self.nodes[id]);
        let dot = if path.is_empty() { "" } else { "." };
        let fields = fields.into_iter().map(|(name, field)| (format!("{path}{dot}{name}"), field));
        for (path, part) in fields.chain(items.map(|items| (format!("{path}[]"), items))) {
            self.flatten(part, &path, usages);
        }
        if id != ROOT {
            usages.push(Usage { path: path.to_owned(), bytes, count, versions });
        }
    }
}
