//! The name under which a clock is saved.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::Deref;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use uuid::Uuid;

/// The name under which a clock is saved; see [`Clock::id`](crate::Clock::id).
///
/// It dereferences to its exact text, and displays with control codes escaped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ClockId(pub(crate) String);

impl ClockId {
    /// The id of a clock known only by its file: `path:<file name>:<CRC-32 of the path>`.
    ///
    /// `path` is relative to the game's assets. Either slash, `./` and either Unicode form of an
    /// accent give the same id, so every system agrees on it.
    ///
    /// ```
    /// # use savestone_clock::ClockId;
    /// assert_eq!(ClockId::of_path("clocks/tide.json"), ClockId::of_path(r".\clocks\tide.json"));
    /// ```
    pub fn of_path(path: &str) -> Self {
        let path: String = path.nfc().collect();
        let parts: Vec<_> =
            path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let file = parts.last().copied().unwrap_or_default();
        Self(format!("path:{file}:{:08x}", crc32fast::hash(parts.join("/").as_bytes())))
    }

    /// Whether a later process can have a clock with this id. Only runtime ids are not durable.
    pub fn is_durable(&self) -> bool {
        let runtime = self.strip_prefix("runtime:").and_then(|rest| rest.split_once(':'));
        !runtime.is_some_and(|(seed, counter)| {
            u32::from_str_radix(seed, 16).is_ok() && counter.parse::<u64>().is_ok()
        })
    }

    /// A new id for an anonymous clock. The seed in it differs in each process, so an old entry is
    /// never matched to an unrelated clock that happens to be created in the same order.
    pub(crate) fn next_runtime() -> Self {
        static SEED: LazyLock<u32> = LazyLock::new(|| Uuid::new_v4().as_fields().0);
        static COUNTER: AtomicU64 = AtomicU64::new(1);
        Self(format!("runtime:{:08x}:{}", *SEED, COUNTER.fetch_add(1, Ordering::Relaxed)))
    }
}

impl Deref for ClockId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for ClockId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl Display for ClockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_debug().fmt(f)
    }
}

/// Finds the UUIDs that have more than one owner, as happens when a definition file is copied.
/// An owner is whatever you want reported: a file name, a clock's id.
///
/// ```
/// # use savestone_clock::{Uuid, shared_persistent_ids};
/// let (copied, own) = (Uuid::new_v4(), Uuid::new_v4());
/// let shared = shared_persistent_ids([(copied, "a.json"), (own, "b.json"), (copied, "c.json")]);
/// assert_eq!(Vec::from_iter(shared), [(copied, vec!["a.json", "c.json"])]);
/// ```
pub fn shared_persistent_ids<Owner>(
    owners: impl IntoIterator<Item = (Uuid, Owner)>,
) -> BTreeMap<Uuid, Vec<Owner>> {
    let mut groups = group(owners);
    groups.retain(|_, owners| owners.len() > 1);
    groups
}

pub(crate) fn group<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, Vec<V>> {
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups
}
