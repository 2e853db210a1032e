//! What a chunk says about its place in the world, which is checked without loading the world.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use savestone_migrate::ledger::ContentIds;
use savestone_record::{Fault, FaultKind, NoRules, Record, Rules};
use serde::{Deserialize, Serialize};

use crate::Key;

/// The [`Rules`] of one kind of chunk, and how it is tied to other chunks.
///
/// ```
/// use savestone_region::{ChunkRules, Fault, Key, Links, Rules};
///
/// struct Caravan { bound_for: String, swords: Vec<u64> }
/// struct GameRules;
///
/// impl Rules<Caravan> for GameRules {}
///
/// impl ChunkRules<Caravan> for GameRules {
///     fn links(&self, _: &Key, caravan: &Caravan, links: &mut Links) -> Result<(), Fault> {
///         links.refers_to(Key::location(&caravan.bound_for));
///         links.owns("sword", caravan.swords.iter().copied());
///         Ok(())
///     }
/// }
/// ```
pub trait ChunkRules<T>: Rules<T> + Send + Sync + 'static {
    /// Declares the chunk's links. They are stored in the index, where each commit and each opening
    /// checks them against those of all other chunks.
    ///
    /// # Errors
    /// When the chunk does not belong under `key`.
    fn links(&self, key: &Key, chunk: &T, links: &mut Links) -> Result<(), Fault> {
        let _ = (key, chunk, links);
        Ok(())
    }
}

impl<T> ChunkRules<T> for NoRules {}

impl<T: Record> ChunkRules<T> for ContentIds {}

impl<T, R: ChunkRules<T> + ?Sized> ChunkRules<T> for Arc<R> {
    fn links(&self, key: &Key, chunk: &T, links: &mut Links) -> Result<(), Fault> {
        (**self).links(key, chunk, links)
    }
}

/// The links of one chunk, while [`ChunkRules::links`] declares them.
#[derive(Debug, Default)]
pub struct Links {
    links: Vec<Link>,
    owned: BTreeMap<String, Vec<u64>>,
}

/// The order of the variants and of their fields is the stored format.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Link {
    Scope(String),
    /// Each run is its first and its last id.
    Owns {
        space: String,
        runs: Vec<(u64, u64)>,
    },
    NextId {
        space: String,
        next: u64,
    },
    RefersTo(Key),
    Holds(Key),
    HeldBy(Key),
    Events {
        first: u64,
        end: u64,
    },
}

impl Link {
    /// The chunk that it needs.
    pub(crate) fn target(&self) -> Option<&Key> {
        match self {
            Self::RefersTo(key) | Self::Holds(key) | Self::HeldBy(key) => Some(key),
            _ => None,
        }
    }
}

/// A chunk's links, sorted. Most worlds have many chunks with none.
pub(crate) type LinkSet = Option<Arc<Vec<Link>>>;

impl Links {
    /// The chunk belongs to the world with this id, as must every chunk that names one.
    pub fn scope(&mut self, world: &str) {
        self.links.push(Link::Scope(world.to_owned()));
    }

    /// The chunk holds the things with these ids. No id of a `space` may be held twice.
    pub fn owns(&mut self, space: &str, ids: impl IntoIterator<Item = u64>) {
        self.owned.entry(space.to_owned()).or_default().extend(ids);
    }

    /// The chunk holds the cursor of `space`, which has to be above every id that is owned.
    pub fn next_id(&mut self, space: &str, next: u64) {
        self.links.push(Link::NextId { space: space.to_owned(), next });
    }

    /// The chunk needs `other`, as a caravan needs its destination and a job its location. While
    /// it does, `other` cannot be removed, by the game or by event retention.
    pub fn refers_to(&mut self, other: Key) {
        self.links.push(Link::RefersTo(other));
    }

    /// The mobile `group` is in this chunk. The group has to agree, by [`held_by`](Self::held_by).
    pub fn holds(&mut self, group: Key) {
        self.links.push(Link::Holds(group));
    }

    /// This group is in `place`, and in no other. A group that says nothing is on its own, as on
    /// the road, and then no chunk may hold it.
    pub fn held_by(&mut self, place: Key) {
        self.links.push(Link::HeldBy(place));
    }

    /// The event segment covers these events. It has to start where the one before it ends.
    pub fn events(&mut self, events: Range<u64>) {
        self.links.push(Link::Events { first: events.start, end: events.end });
    }

    pub(crate) fn finish(self) -> Result<LinkSet, Fault> {
        let mut links = self.links;
        for (space, mut ids) in self.owned.into_iter().filter(|(_, ids)| !ids.is_empty()) {
            ids.sort_unstable();
            if let Some([id, _]) = ids.array_windows().find(|[a, b]| a == b) {
                return Err(Fault::new(
                    FaultKind::DuplicateId,
                    format!("it owns {space} {id} twice"),
                ));
            }
            let runs = ids.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1]));
            links.push(Link::Owns { space, runs: runs.collect() });
        }
        links.sort_unstable();
        // A repeated `Holds` is kept, so that the check across chunks reports it. Any other
        // repeated link is harmless.
        links.dedup_by(|a, b| a == b && !matches!(a, Link::Holds(_)));
        for key in links.iter().filter_map(Link::target) {
            key.check().map_err(|bad| Fault::new(FaultKind::DanglingReference, bad.to_string()))?;
        }
        Ok(link_set(links))
    }
}

#[inline]
pub(crate) fn link_set(links: Vec<Link>) -> LinkSet {
    (!links.is_empty()).then(|| Arc::new(links))
}

pub(crate) fn each_link(links: &LinkSet) -> &[Link] {
    links.as_deref().map_or(&[], Vec::as_slice)
}
