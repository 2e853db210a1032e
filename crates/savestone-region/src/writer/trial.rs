//! Checking a commit across chunks before anything is written.

use std::collections::BTreeMap;

use super::encode::{Items, NewChunk};
use crate::graph::{Context, Graph, Presence};
use crate::links::{Link, each_link, link_set};
use crate::state::{Located, State};
use crate::stored::Manifest;
use crate::{Error, Key, View};

/// The graph with a commit's links in it. They are taken out again unless the trial is kept.
pub(super) struct Trial<'g> {
    pub(super) graph: &'g mut Graph,
    pub(super) undo: Vec<(Key, Presence)>,
}

impl Trial<'_> {
    /// Applies `items` and event retention, which may add to them, and checks the result. Gives the
    /// chunks that were [unlinked](Self::unlink_the_undeclared).
    pub(super) fn run(
        &mut self,
        base: &View,
        manifest: &mut Manifest,
        items: &mut Items,
    ) -> Result<Vec<Key>, Error> {
        for (key, chunk) in items.iter() {
            self.set(&base.state, key, chunk.as_ref().map(|chunk| chunk.links.clone()));
        }
        let unlinked = self.unlink_the_undeclared(base, items)?;
        while let Some(kept) = base.options.event_segments_kept
            && self.graph.segments().len() > kept.get()
            && let Some(oldest) = self.graph.segments().first().map(|&first| Key::events(first))
            && !self.graph.is_needed(&oldest)
        {
            self.set(&base.state, &oldest, None);
            items.insert(oldest, None);
        }
        let newest_segment = self.graph.segments().last().copied();
        manifest.sealed_below = manifest.sealed_below.max(newest_segment.unwrap_or(0));
        if manifest.scope.is_empty() {
            let mut links = items.values().flatten().flat_map(|chunk| each_link(&chunk.links));
            let declared =
                links.find_map(|link| if let Link::Scope(it) = link { Some(it) } else { None });
            let given = Some(&base.options.scope).filter(|scope| !scope.is_empty());
            manifest.scope = given.or(declared).cloned().unwrap_or_default();
        }

        let exists =
            |key: &Key| items.get(key).map_or(base.state.chunk(key).is_some(), Option::is_some);
        let context = Context { scope: &manifest.scope, exists: &exists };
        for (key, before) in &self.undo {
            let before = before.as_ref().unwrap_or(&None);
            self.graph
                .check(key, before, &context)
                .map_err(|(key, fault)| Error::refused(&key, fault))?;
        }
        Ok(unlinked)
    }

    /// A game cannot mend a chunk whose kind it does not know, such as an absent mod's. So where
    /// `items` break such a chunk's links, it is stored again without them.
    fn unlink_the_undeclared(&mut self, base: &View, items: &mut Items) -> Result<Vec<Key>, Error> {
        let kinds = &base.options.kinds;
        let mut broken = BTreeMap::<Key, Vec<Key>>::new();
        // A tool such as the command line declares no kinds. It unlinks nothing, so a link that it
        // breaks is refused.
        for (key, chunk) in items.iter().filter(|_| !kinds.is_empty()) {
            for needer in self.graph.let_down_by(key, chunk.is_some()) {
                broken.entry(needer).or_default().push(key.clone());
            }
        }
        let mut unlinked = Vec::new();
        for (key, targets) in broken {
            let is_undeclared = |it: &Located<'_>| {
                it.profile.kind.as_deref().is_some_and(|name| kinds.named(name).is_none())
            };
            let Some(stored) = base.state.locate(&key).filter(is_undeclared) else { continue };
            if items.contains_key(&key) {
                continue;
            }
            let mut chunk = NewChunk::copy_of(stored).map_err(|it| Error::in_chunk(&key, it))?;
            let mut links = each_link(&chunk.links).to_vec();
            links.retain(|link| link.target().is_none_or(|it| !targets.contains(it)));
            chunk.links = link_set(links);
            self.set(&base.state, &key, Some(chunk.links.clone()));
            items.insert(key.clone(), Some(chunk));
            unlinked.push(key);
        }
        Ok(unlinked)
    }

    fn set(&mut self, state: &State, key: &Key, presence: Presence) {
        self.undo.push((key.clone(), state.chunk(key).map(|chunk| chunk.links.clone())));
        self.graph.set(key, presence);
    }

    /// Leaves the links in, and gives what it would take to undo them.
    pub(super) fn keep(mut self) -> Vec<(Key, Presence)> {
        std::mem::take(&mut self.undo)
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        for (key, before) in self.undo.drain(..) {
            self.graph.set(&key, before);
        }
    }
}
