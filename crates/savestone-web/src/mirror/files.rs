//! The files at one moment, and what it takes to get from one moment to another.
//!
//! Names and contents are stored apart, so that making a save the backup does not write it again.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::io;
use std::sync::Arc;

use savestone_disk::__private::InMemory;
use savestone_disk::DiskFile;

/// Every file, by name. A clone shares their bytes.
pub(crate) type Files = BTreeMap<String, Contents>;

/// The bytes of a file, which never change, and the number that they are stored under.
#[derive(Clone)]
pub(crate) struct Contents {
    pub(crate) id: u64,
    pub(crate) bytes: Arc<Vec<u8>>,
    /// Whether they have been written as a hint, which may be lost.
    pub(super) is_hint: bool,
}

/// Changes that the store applies all together or not at all.
pub(crate) struct Transaction {
    pub(crate) removed_names: Vec<String>,
    pub(crate) removed_contents: Vec<u64>,
    /// Each is new, or leads to other contents than it did.
    pub(crate) names: Vec<(String, u64)>,
    pub(crate) contents: Vec<Contents>,
}

impl Contents {
    pub(crate) fn new(id: u64, bytes: Vec<u8>) -> Self {
        Self { id, bytes: Arc::new(bytes), is_hint: false }
    }
}

impl Transaction {
    pub(super) fn between(old: &Files, new: &Files) -> Self {
        let ids = |files: &Files| files.values().map(|it| it.id).collect::<HashSet<_>>();
        let mut known = ids(old);
        Self {
            removed_names: old.keys().filter(|name| !new.contains_key(*name)).cloned().collect(),
            removed_contents: known.difference(&ids(new)).copied().collect(),
            names: written(old, new).map(|(name, it)| (name.clone(), it.id)).collect(),
            contents: new.values().filter(|it| known.insert(it.id)).cloned().collect(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.removed_names.is_empty() && self.names.is_empty()
    }
}

/// If hints are all that `new` writes, what is left of it without them: `old`, less the removals.
pub(super) fn only_removals(old: &Files, new: &Files) -> Option<Files> {
    let mut written = written(old, new).peekable();
    (written.peek().is_some() && written.all(|(_, it)| it.is_hint)).then(|| {
        let mut kept = old.clone();
        kept.retain(|name, _| new.contains_key(name));
        kept
    })
}

fn written<'a>(old: &'a Files, new: &'a Files) -> impl Iterator<Item = (&'a String, &'a Contents)> {
    new.iter().filter(|(name, contents)| old.get(*name).is_none_or(|it| it.id != contents.id))
}

impl DiskFile for Contents {
    fn len(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<()> {
        InMemory(&self.bytes[..]).read_at(offset, into)
    }
}

impl fmt::Debug for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contents").field("len", &self.bytes.len()).finish_non_exhaustive()
    }
}
