//! Validation across chunks, from their links alone and at the cost of what has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use foldhash::HashMap;
use savestone_record::{Fault, FaultKind};

use crate::Key;
use crate::links::{Link, LinkSet, each_link};
use crate::state::State;

/// The links of all chunks, indexed by what they point at.
#[derive(Default)]
pub(crate) struct Graph {
    links: HashMap<Key, LinkSet>,
    /// The chunks that need each chunk.
    needed_by: HashMap<Key, BTreeSet<Key>>,
    spaces: HashMap<String, Space>,
    /// The first event of each segment.
    segments: BTreeSet<u64>,
}

#[derive(Default)]
struct Space {
    /// The last id of each run, by its first id and its owner.
    runs: BTreeMap<(u64, Key), u64>,
    cursors: BTreeSet<(u64, Key)>,
}

/// A chunk's links, or `None` if there is no such chunk.
pub(crate) type Presence = Option<LinkSet>;

/// A fault, and the chunk in which it was found.
pub(crate) type Broken = (Key, Fault);

/// What the checks need to know of the world besides its links.
pub(crate) struct Context<'a> {
    pub(crate) scope: &'a str,
    pub(crate) exists: &'a dyn Fn(&Key) -> bool,
}

impl Graph {
    /// The graph of a stored generation, checked whole.
    pub(crate) fn of(state: &State) -> Result<Self, Broken> {
        let mut graph = Self::default();
        let mut keys = Vec::new();
        for (key, chunk) in state.chunks() {
            if chunk.links.is_some() || key.first_event().is_some() {
                graph.set(key, Some(chunk.links.clone()));
                keys.push(key);
            }
        }
        keys.sort_unstable();
        let context =
            Context { scope: &state.manifest.scope, exists: &|it| state.chunk(it).is_some() };
        keys.into_iter().try_for_each(|key| graph.check(key, &None, &context))?;
        Ok(graph)
    }

    /// Records a chunk's links, or its removal. Setting what was there before undoes it.
    pub(crate) fn set(&mut self, key: &Key, presence: Presence) {
        if let Some(first) = key.first_event() {
            toggle(&mut self.segments, first, presence.as_ref());
        }
        if let Some(old) = self.links.remove(key) {
            self.index(key, &old, None);
        }
        if let Some(links) = presence.filter(Option::is_some) {
            self.index(key, &links, Some(&links));
            self.links.insert(key.clone(), links);
        }
    }

    fn index(&mut self, key: &Key, links: &LinkSet, presence: Option<&LinkSet>) {
        for link in each_link(links) {
            match link {
                Link::RefersTo(other) | Link::Holds(other) | Link::HeldBy(other) => {
                    let needers = self.needed_by.entry(other.clone()).or_default();
                    toggle(needers, key.clone(), presence);
                    if needers.is_empty() {
                        self.needed_by.remove(other);
                    }
                }
                Link::Owns { space, runs } => {
                    let owned = &mut self.spaces.entry(space.clone()).or_default().runs;
                    for &(first, last) in runs {
                        match presence {
                            Some(_) => owned.insert((first, key.clone()), last),
                            None => owned.remove(&(first, key.clone())),
                        };
                    }
                }
                Link::NextId { space, next } => {
                    let cursors = &mut self.spaces.entry(space.clone()).or_default().cursors;
                    toggle(cursors, (*next, key.clone()), presence);
                }
                Link::Scope(_) | Link::Events { .. } => {}
            }
        }
    }

    pub(crate) fn segments(&self) -> &BTreeSet<u64> {
        &self.segments
    }

    pub(crate) fn is_needed(&self, key: &Key) -> bool {
        self.needed_by.contains_key(key)
    }

    /// The chunks that have a link to `key` which no longer holds. `exists` says whether `key`
    /// does.
    pub(crate) fn let_down_by(&self, key: &Key, exists: bool) -> Vec<Key> {
        let is_broken = |needer: &Key, link: &Link| match link {
            Link::RefersTo(other) => other == key && !exists,
            Link::Holds(group) => group == key && (!exists || self.check_place(key).is_err()),
            Link::HeldBy(place) => place == key && (!exists || self.check_place(needer).is_err()),
            _ => false,
        };
        let needers = self.needed_by.get(key).into_iter().flatten();
        needers
            .filter(|it| self.links_of(it).iter().any(|link| is_broken(it, link)))
            .cloned()
            .collect()
    }

    /// Checks all that can have gone wrong by the change of `key`, whose links were `before`.
    pub(crate) fn check(
        &self,
        key: &Key,
        before: &LinkSet,
        world: &Context<'_>,
    ) -> Result<(), Broken> {
        if let Some(needer) = self.needed_by.get(key).and_then(BTreeSet::first) {
            if !(world.exists)(key) {
                return Err(dangling(needer, key));
            }
            self.check_place(key)?;
        }
        for link in each_link(before) {
            if let Link::Holds(group) = link {
                self.check_place(group)?;
            }
        }
        self.links_of(key).iter().try_for_each(|link| self.check_link(key, link, world))?;
        key.first_event().map_or(Ok(()), |first| self.check_segments_around(first))
    }

    fn check_link(&self, key: &Key, link: &Link, world: &Context<'_>) -> Result<(), Broken> {
        match link {
            Link::Scope(scope) if scope != world.scope => {
                Err(broken(key, FaultKind::WrongScope, "it belongs to another world".into()))
            }
            Link::RefersTo(other) | Link::Holds(other) | Link::HeldBy(other)
                if !(world.exists)(other) =>
            {
                Err(dangling(key, other))
            }
            Link::Holds(group) => self.check_place(group),
            Link::HeldBy(_) => self.check_place(key),
            Link::Owns { space, runs } => self.check_ids(space, key, runs),
            Link::NextId { space, .. } => self.check_ids(space, key, &[]),
            Link::Events { first, end } if key.first_event() != Some(*first) || end < first => {
                let message = format!("it says that it covers the events {first}..{end}");
                Err(broken(key, FaultKind::Invariant, message))
            }
            Link::Scope(_) | Link::RefersTo(_) | Link::Events { .. } => Ok(()),
        }
    }

    /// A group is held by exactly the one place that it names, or by none if it names none.
    fn check_place(&self, group: &Key) -> Result<(), Broken> {
        let holds = Link::Holds(group.clone());
        let holders: Vec<_> = (self.needed_by.get(group).into_iter().flatten())
            .flat_map(|key| self.links_of(key).iter().filter(|it| **it == holds).map(move |_| key))
            .collect();
        let named = self.links_of(group).iter().filter_map(|link| match link {
            Link::HeldBy(place) => Some(place),
            _ => None,
        });
        let named: Vec<_> = named.collect();
        if holders == named && named.len() <= 1 {
            return Ok(());
        }
        let list = |keys: &[&Key]| match keys {
            [] => "no place".to_owned(),
            _ => {
                keys.iter().take(3).map(|key| format!("`{key}`")).collect::<Vec<_>>().join(" and ")
            }
        };
        let message =
            format!("it says that it is in {}, and is held by {}", list(&named), list(&holders));
        Err(broken(group, FaultKind::Invariant, message))
    }

    /// Checks that no id is owned twice, and that the cursor is above them all. If any two runs
    /// overlap then two neighbouring runs do, so each changed run is compared only with its
    /// neighbours.
    fn check_ids(&self, name: &str, key: &Key, runs: &[(u64, u64)]) -> Result<(), Broken> {
        let Some(space) = self.spaces.get(name) else { return Ok(()) };
        let name = name.escape_debug();
        for &(first, last) in runs {
            let at = (first, key.clone());
            let below = space.runs.range(..&at).next_back().filter(|(_, end)| **end >= first);
            let above = space.runs.range((Excluded(&at), Unbounded)).next();
            if let Some(((start, other), _)) =
                below.or(above.filter(|((start, _), _)| *start <= last))
            {
                let message = format!("{name} {} is also owned by `{other}`", first.max(*start));
                return Err(broken(key, FaultKind::DuplicateId, message));
            }
        }
        match (space.cursors.first(), space.runs.last_key_value()) {
            (Some((next, holder)), Some(((_, owner), last))) if next <= last => {
                let message = format!("the next {name} id is {next}, and `{owner}` owns {last}");
                Err(broken(holder, FaultKind::StaleCursor, message))
            }
            _ => Ok(()),
        }
    }

    fn check_segments_around(&self, changed: u64) -> Result<(), Broken> {
        let before = self.segments.range(..changed).next_back();
        let around: Vec<_> =
            before.into_iter().chain(self.segments.range(changed..).take(2)).collect();
        for &[&earlier, &later] in around.array_windows() {
            for link in self.links_of(&Key::events(earlier)) {
                if let Link::Events { end, .. } = link
                    && *end != later
                {
                    let message = format!("the segment before it ends at event {end}");
                    return Err(broken(&Key::events(later), FaultKind::Invariant, message));
                }
            }
        }
        Ok(())
    }

    fn links_of(&self, key: &Key) -> &[Link] {
        self.links.get(key).map_or(&[], each_link)
    }
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T, presence: Option<&LinkSet>) {
    match presence {
        Some(_) => set.insert(item),
        None => set.remove(&item),
    };
}

fn broken(key: &Key, kind: FaultKind, message: String) -> Broken {
    (key.clone(), Fault::new(kind, message))
}

fn dangling(key: &Key, other: &Key) -> Broken {
    broken(
        key,
        FaultKind::DanglingReference,
        format!("it needs `{other}`, which is not in the world"),
    )
}
