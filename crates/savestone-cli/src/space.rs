//! Which paths of a state take the space, and which versions its records have.

use std::collections::{BTreeMap, BTreeSet};

use savestone_record::Json;
use serde::Serialize;

/// An object with more members than this is taken for a map, and its members are counted together.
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

/// Every path below the root, largest first.
pub(crate) fn measure(state: Json<'_>) -> Vec<Usage> {
    let mut root = Node::default();
    root.add(state);
    let mut usages = Vec::new();
    root.flatten("", &mut usages);
    usages.sort_by(|a, b| (b.bytes, &a.path).cmp(&(a.bytes, &b.path)));
    usages
}

#[derive(Default)]
struct Node {
    bytes: usize,
    count: usize,
    versions: BTreeSet<u32>,
    fields: BTreeMap<String, Node>,
    items: Option<Box<Node>>,
}

impl Node {
    fn add(&mut self, value: Json<'_>) {
        self.bytes += value.text().len();
        self.count += 1;
        self.add_parts(value);
    }

    fn add_parts(&mut self, value: Json<'_>) {
        value.items().into_iter().flatten().for_each(|item| self.item().add(item));
        let members = value.members().unwrap_or_default();
        let is_map = members.len() > MAX_FIELDS;
        for (key, member) in members {
            match &*key {
                "$v" => self.versions.extend(member.text().parse::<u32>()),
                "$" | "$some" => self.add_parts(member),
                "$map" => {
                    let pairs = member.items().into_iter().flatten();
                    pairs.filter_map(|pair| pair.items()?.pop()).for_each(|it| self.item().add(it));
                }
                "$float" | "$bytes" => {}
                _ if is_map => self.item().add(member),
                key => match self.fields.get_mut(key) {
                    Some(field) => field.add(member),
                    None => self.fields.entry(key.to_owned()).or_default().add(member),
                },
            }
        }
    }

    fn item(&mut self) -> &mut Self {
        self.items.get_or_insert_default()
    }

    fn flatten(self, path: &str, usages: &mut Vec<Usage>) {
        let dot = if path.is_empty() { "" } else { "." };
        let fields =
            self.fields.into_iter().map(|(name, node)| (format!("{path}{dot}{name}"), node));
        for (path, mut node) in fields.chain(self.items.map(|node| (format!("{path}[]"), *node))) {
            let (bytes, count, versions) =
                (node.bytes, node.count, std::mem::take(&mut node.versions));
            node.flatten(&path, usages);
            usages.push(Usage { path, bytes, count, versions });
        }
    }
}

/// A size for people, such as `12.9 MB`.
pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
