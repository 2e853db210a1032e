//! Numbering the shapes of a document while it is written.
//!
//! A struct's shape is known only when its last field has come, since any field may be left out.
//! So each name is a step down a tree, and the node at which a struct ends is its shape. The tree
//! outlives the document, so that a small one does not pay for building it.

use std::sync::Arc;

use crate::Fault;
use crate::binary::{Reader, ShapeKind, push_shape, push_with_number, tag};
use crate::print::Template;

const SHORTCUTS: usize = 1024;
/// A tree that has grown past this, through many combinations of optional fields, is not kept.
const MAX_KEPT_NODES: usize = 1 << 16;
const KINDS: [ShapeKind; 3] = [ShapeKind::Struct, ShapeKind::Variant, ShapeKind::UnitVariant];
const UNNUMBERED: usize = usize::MAX;

/// A kind of shape, and the names that have come so far.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node(usize);

impl Node {
    pub(super) const fn root(kind: ShapeKind) -> Self {
        Self(kind as usize)
    }
}

/// A step down the tree that has been taken before. It is recognised by the address of its name,
/// which is quicker than comparing the text.
#[derive(Clone, Copy)]
struct Shortcut {
    from: Node,
    name: &'static str,
    to: Node,
}

struct NodeInfo {
    /// The node above, and the name that leads here from it.
    step: Option<(Node, &'static str)>,
    /// The template and the table entry, once a shape has ended here.
    shape: Option<(Arc<Template>, Vec<u8>)>,
}

pub(super) struct Shapes {
    shortcuts: Box<[Shortcut; SHORTCUTS]>,
    steps: foldhash::HashMap<(Node, &'static str), Node>,
    nodes: Vec<NodeInfo>,
    /// Each node's number in this document.
    numbers: Vec<usize>,
    /// This document's shapes, by number.
    used: Vec<Node>,
    pub(super) templates: Vec<Arc<Template>>,
}

impl Default for Shapes {
    fn default() -> Self {
        let nowhere = Shortcut { from: Node(usize::MAX), name: "", to: Node(0) };
        Self {
            shortcuts: Box::new([nowhere; SHORTCUTS]),
            steps: foldhash::HashMap::default(),
            nodes: KINDS.map(|_| NodeInfo { step: None, shape: None }).into(),
            numbers: vec![UNNUMBERED; KINDS.len()],
            used: Vec::new(),
            templates: Vec::new(),
        }
    }
}

impl Shapes {
    #[inline(always)]
    pub(super) fn step(&mut self, from: Node, name: &'static str) -> Node {
        let known = &self.shortcuts[shortcut_of(from, name)];
        if known.from == from && std::ptr::eq(known.name, name) {
            known.to
        } else {
            self.step_slowly(from, name)
        }
    }

    #[cold]
    fn step_slowly(&mut self, from: Node, name: &'static str) -> Node {
        let to = *self.steps.entry((from, name)).or_insert_with(|| {
            self.nodes.push(NodeInfo { step: Some((from, name)), shape: None });
            self.numbers.push(UNNUMBERED);
            Node(self.nodes.len() - 1)
        });
        self.shortcuts[shortcut_of(from, name)] = Shortcut { from, name, to };
        to
    }

    /// The number of the shape that ends at `node`.
    #[inline(always)]
    pub(super) fn number(&mut self, node: Node) -> Result<usize, Fault> {
        match self.numbers[node.0] {
            UNNUMBERED => self.add(node),
            number => Ok(number),
        }
    }

    #[cold]
    fn add(&mut self, node: Node) -> Result<usize, Fault> {
        let template = match &self.nodes[node.0].shape {
            Some((template, _)) => template.clone(),
            None => {
                let (mut names, mut top) = (Vec::new(), node);
                while let Some((above, name)) = self.nodes[top.0].step {
                    names.insert(0, name);
                    top = above;
                }
                let kind = KINDS[top.0];
                let template = Arc::new(Template::new(kind, &names)?);
                self.nodes[node.0].shape = Some((template.clone(), kind.table_entry(&names)));
                template
            }
        };
        self.numbers[node.0] = self.used.len();
        self.used.push(node);
        self.templates.push(template);
        Ok(self.used.len() - 1)
    }

    pub(super) fn count(&self) -> usize {
        self.used.len()
    }

    pub(super) fn table_entries(&self) -> impl Iterator<Item = &[u8]> {
        self.used.iter().filter_map(|node| Some(&*self.nodes[node.0].shape.as_ref()?.1))
    }

    /// Numbers the shapes in the order in which `tags` first uses them, and gives the new tags.
    pub(super) fn renumber(&mut self, tags: &[u8]) -> Result<Vec<u8>, Fault> {
        let old = self.used.clone();
        self.forget_numbers();
        let (mut reader, mut new) = (Reader::new(tags, &[], ""), Vec::with_capacity(tags.len()));
        while let Some(tag) = reader.tag() {
            if tag < tag::LIST {
                new.push(tag);
            } else if let Some(number) = reader.shape(tag) {
                push_shape(&mut new, self.number(old[number])?);
            } else if let Some(number) = reader.number_after_tag() {
                push_with_number(&mut new, tag, number);
            }
        }
        Ok(new)
    }

    fn forget_numbers(&mut self) {
        self.used.drain(..).for_each(|node| self.numbers[node.0] = UNNUMBERED);
        self.templates.clear();
    }

    /// Gets ready for another document.
    pub(super) fn reset(&mut self) {
        self.forget_numbers();
        if self.nodes.len() > MAX_KEPT_NODES {
            *self = Self::default();
        }
    }
}

#[inline(always)]
fn shortcut_of(from: Node, name: &'static str) -> usize {
    (name.as_ptr().addr() + 37 * from.0) % SHORTCUTS
}
