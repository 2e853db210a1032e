//! The schema page says what the frozen saves and the code hold.

use std::collections::{BTreeMap, BTreeSet};

use savestone_record::{Record, encode};
use savestone_schema::SimulationStateRecord as State;
use serde_json::Value;

use crate::{frozen_json, played};

const PAGE: &str = include_str!("../../../../docs/simulation-state-schema.md");

/// The record version and the fields at each path.
type Layout = BTreeMap<String, (u64, BTreeSet<String>)>;

#[test]
fn the_page_gives_the_fields_of_every_version() {
    assert!(PAGE.contains(&format!("**version {}**", State::VERSION)));
    assert_eq!(documented(State::VERSION), layout(&encode(played().state()).unwrap()));
    for version in State::OLDEST..=State::VERSION {
        let mut found = layout(&frozen_json(version));
        // These two were plain lists, which the root's rows cover.
        found.retain(|path, _| !["bonds[]", "task_blocked[]"].contains(&&**path));
        assert_eq!(documented(version), found, "version {version}");
    }
}

#[test]
fn the_page_gives_the_fields_of_every_kind_of_chunk() {
    let view = crate::region::open(&crate::region::saved_after(12, 1)).view();
    for stub in view.stubs() {
        let start = format!("| {} |", stub.kind.unwrap());
        let row = PAGE.lines().find(|line| line.starts_with(&start)).unwrap();
        let listed = row.split('|').nth(3).unwrap().split('`').skip(1).step_by(2);
        let chunk: Value = serde_json::from_str(&view.json(&stub.key).unwrap().unwrap()).unwrap();
        let fields = chunk.as_object().unwrap().keys().filter(|key| *key != "$v");
        assert_eq!(BTreeSet::from_iter(listed), fields.map(String::as_str).collect(), "{row}");
    }
}

fn documented(version: u32) -> Layout {
    let words = |cell: &str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(str::to_owned));
    let mut layout = Layout::new();
    for row in PAGE.lines().filter(|line| line.starts_with("| `")) {
        let cells = Vec::from_iter(row.split('|').skip(1).map(str::trim));
        let [path, save, record, adds, removes, ..] = cells[..] else { panic!("short row: {row}") };
        if save.parse::<u32>().unwrap() <= version {
            let (own_version, fields) = layout.entry(words(path).concat()).or_default();
            *own_version = record.parse().unwrap();
            fields.extend(words(adds));
            assert!(words(removes).iter().all(|field| fields.remove(field)), "{row}");
        }
    }
    layout
}

fn layout(json: &str) -> Layout {
    let root: Value = serde_json::from_str(json).unwrap();
    let members = root.as_object().unwrap().iter().map(|(name, value)| (name.as_str(), value));
    let places = members.chain([(".", &root), ("log.events", &root["log"]["events"])]);
    let describe = |(name, value): (&str, &Value)| {
        let (path, record) = match value {
            Value::Array(items) => (format!("{name}[]"), items.first()?),
            _ => (name.to_owned(), value),
        };
        let fields = record.as_object()?.keys().filter(|key| *key != "$v").cloned().collect();
        Some((path, (record["$v"].as_u64().unwrap_or(1), fields)))
    };
    places.filter_map(describe).collect()
}
