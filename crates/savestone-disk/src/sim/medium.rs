//! What the simulated disk holds, and how much of it a power cut spares.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::sync::Arc;

use fastrand::Rng;

/// Directory entries, kept apart from the contents that they name.
type Entries = BTreeMap<String, Arc<Contents>>;

/// Entries that are set or cleared in one atomic step.
type Change = Vec<(String, Option<Arc<Contents>>)>;

#[derive(Clone, Default)]
pub(super) struct Medium {
    visible: Entries,
    durable: Entries,
    /// What leads from `durable` to `visible`, in order.
    unsynced: Vec<Change>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub(super) bytes: Vec<u8>,
    pub(super) is_synced: bool,
}

impl Medium {
    pub(super) fn crash(&self, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut entries = self.durable.clone();
        for change in self.unsynced.iter().filter(|_| random.bool()) {
            apply(&mut entries, change);
        }
        for file in entries.values_mut().filter(|file| !file.is_synced) {
            *file = Contents::synced(tear(file.bytes.clone(), &mut random));
        }
        Self { visible: entries.clone(), durable: entries, unsynced: Vec::new() }
    }

    pub(super) fn visible(&self) -> &Entries {
        &self.visible
    }

    pub(super) fn used_bytes(&self) -> u64 {
        self.visible.values().map(|file| file.bytes.len() as u64).sum()
    }

    pub(super) fn change<const N: usize>(&mut self, entries: [(&str, Option<Arc<Contents>>); N]) {
        let change = entries.map(|(name, file)| (name.to_owned(), file)).into();
        apply(&mut self.visible, &change);
        self.unsynced.push(change);
    }

    pub(super) fn sync(&mut self) {
        for change in self.unsynced.drain(..) {
            apply(&mut self.durable, &change);
        }
    }

    pub(super) fn put(&mut self, name: &str, bytes: Vec<u8>) {
        for change in &mut self.unsynced {
            change.retain(|(changed, _)| changed != name);
        }
        let file = Contents::synced(bytes);
        self.visible.insert(name.to_owned(), Arc::clone(&file));
        self.durable.insert(name.to_owned(), file);
    }
}

impl Contents {
    fn synced(bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { bytes, is_synced: true })
    }
}

impl Debug for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes{}", self.bytes.len(), if self.is_synced { "" } else { ", not synced" })
    }
}

fn apply(entries: &mut Entries, change: &Change) {
    for (name, file) in change {
        match file {
            Some(file) => entries.insert(name.clone(), Arc::clone(file)),
            None => entries.remove(name),
        };
    }
}

/// A file's length and each of its blocks reach the platter on their own. Cutting at any byte
/// rather than at a block's edge lets a small file stand for a large one.
fn tear(mut bytes: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    let start = random.usize(..=bytes.len());
    let end = random.usize(start..=bytes.len());
    match random.u8(..8) {
        0 => {}
        1 => bytes.clear(),
        2 => bytes.fill(0),
        3 | 4 => bytes.truncate(start),
        5 => bytes[start..].fill(0),
        _ => bytes[start..end].fill(0),
    }
    bytes
}
