//! Which generations are kept, and which files may therefore go.
//!
//! A file is removed only after a manifest has retired it and that manifest is durable. Whatever
//! else is in the folder is not understood, and stays.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;

use savestone_disk::Disk;
use savestone_store::parallel;

use super::Shared;
use crate::scan::Scan;
use crate::state::State;
use crate::stored::{FileId, Manifest, Opened, Pin, Pointer};
use crate::{Generation, Notice, StoreError};

/// Beside a world's own files, this stays under the 256 that macOS lets a process have open.
const MAX_HELD_OPEN: usize = 64;

/// How a new generation follows from the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Succession {
    Commit,
    /// It gives up the generations in rotation.
    Compaction,
    /// It ends any fork and any wait for missing files.
    Settlement,
    /// It has this generation's content, and is a settlement too.
    Rollback(Generation),
}

pub(super) struct Lineage {
    last_sequence: u64,
    /// Whether the latest generation is known to outlast a power cut.
    pub(super) is_head_durable: bool,
    /// The files that each kept generation needs, as far as that has been read.
    needs: BTreeMap<Generation, Vec<FileId>>,
    /// The complete generations on other sides of a fork, and the files that each needs.
    strays: BTreeMap<Generation, Vec<FileId>>,
    /// The newest generation of each other side.
    sides: Vec<Generation>,
    awaited: BTreeSet<Generation>,
    /// Files that are to be removed.
    retired: BTreeSet<FileId>,
    /// Files that have been removed since the last sync, and that a power cut could bring back.
    removed: BTreeSet<FileId>,
    /// Parts that no manifest lists. A crash leaves them, and so does a cloud drive at work.
    parts: BTreeSet<FileId>,
    /// Whether the manifest of a kept generation cannot be read, so that its needs are unknown.
    is_blind: bool,
}

/// What changes in the lineage if a new generation is published.
pub(super) struct Plan {
    needs: BTreeMap<Generation, Vec<FileId>>,
    is_blind: bool,
    is_settled: bool,
}

impl Lineage {
    pub(super) fn new(scan: &Scan) -> Self {
        let manifest = &scan.state.manifest;
        let is_past = |id: &FileId| {
            manifest.retired.contains(id)
                || matches!(id, FileId::Manifest(it) if manifest.descends_from(*it))
        };
        let (mut sides, mut awaited) = (Vec::new(), BTreeSet::new());
        for notice in &scan.notices {
            match notice {
                Notice::Fork(side) => sides.push(*side),
                Notice::Missing { generation, .. } => _ = awaited.insert(*generation),
                _ => {}
            }
        }
        let listed = scan.listing.packs.iter().copied();
        Self {
            last_sequence: scan.listing.highest_sequence(),
            // The pointer is written only once its generation is durable.
            is_head_durable: (scan.state.generation)
                .is_none_or(|head| scan.listing.pointer == Pointer::At(head)),
            needs: scan
                .state
                .generation
                .map(|head| (head, manifest.needs(head)))
                .into_iter()
                .collect(),
            strays: scan.strays.clone(),
            sides,
            awaited,
            // Those that are still needed are taken out again before any manifest lists them.
            retired: listed.clone().filter(is_past).collect(),
            removed: BTreeSet::new(),
            parts: listed.filter(|id| matches!(id, FileId::Part(_))).collect(),
            is_blind: false,
        }
    }

    /// A number is used once, even if its commit fails: the file might have been published anyway.
    pub(super) fn take_sequence(&mut self) -> u64 {
        self.last_sequence = self.last_sequence.saturating_add(1);
        self.last_sequence
    }

    pub(super) fn is_paused(&self) -> bool {
        self.is_blind
            || !self.strays.is_empty()
            || !self.sides.is_empty()
            || !self.awaited.is_empty()
    }

    /// Fills in the lineage of `new`, whose files are final, as the successor of `head`.
    pub(super) fn plan(
        &self,
        shared: &Shared,
        head: &State,
        rescue_bases: impl Iterator<Item = Result<Generation, StoreError>>,
        new: &mut Manifest,
        succession: Succession,
        sequence: u64,
    ) -> Plan {
        let old = &head.manifest;
        let is_settled = matches!(succession, Succession::Settlement | Succession::Rollback(_));
        self.descend(head, new, succession, sequence);
        let in_rotation = match succession {
            Succession::Compaction => 0,
            _ => shared.options.generations_kept.get() - 1,
        };
        new.recent = head
            .generation
            .into_iter()
            .chain(old.recent.iter().copied())
            .take(in_rotation)
            .collect();

        let needs_of = |generation: Generation| {
            let known = self.needs.get(&generation).or(self.strays.get(&generation)).cloned();
            let read = || Opened::generation(&*shared.options.disk, generation);
            known.map_or_else(|| read().map(|(_, it, _)| it.needs(generation)), Ok)
        };
        let (mut needs, mut is_blind) = (BTreeMap::new(), false);
        for base in rescue_bases {
            match base.and_then(|base| Ok((base, needs_of(base)?))) {
                Ok((base, files)) => _ = needs.insert(base, files),
                Err(StoreError::NotFound | StoreError::Damaged(_)) => {}
                Err(_) => is_blind = true,
            }
        }
        for kept in new.kept().collect::<BTreeSet<_>>() {
            match needs_of(kept) {
                Ok(files) => _ = needs.insert(kept, files),
                Err(StoreError::NotFound | StoreError::Damaged(_)) if is_settled => {
                    new.recent.retain(|it| *it != kept);
                    new.pins.retain(|(_, it)| *it != kept);
                }
                Err(_) => is_blind = true,
            }
        }

        let mut retired: BTreeSet<_> = self.retired.union(&self.removed).copied().collect();
        let left =
            self.needs.keys().copied().chain(old.kept()).filter(|it| !needs.contains_key(it));
        retired.extend(left.flat_map(needs_of).flatten());
        retired.extend(head.files.values().map(|it| it.file.reference.id));
        if is_settled {
            retired.extend(self.strays.values().flatten());
            retired.extend(self.awaited.iter().map(|it| it.file()));
        }
        let is_long_past =
            |id: &&FileId| sequence - id.stem().sequence() > Manifest::ANCESTORS as u64;
        retired.extend(self.parts.iter().filter(|_| !self.is_paused()).filter(is_long_past));
        let needed: foldhash::HashSet<_> =
            needs.values().flatten().chain(new.files.iter().map(|it| &it.id)).collect();
        new.retired = retired.into_iter().filter(|id| !needed.contains(id)).collect();
        Plan { needs, is_blind, is_settled }
    }

    /// Fills in where `new` comes from, and what it keeps outside the rotation.
    fn descend(&self, head: &State, new: &mut Manifest, succession: Succession, sequence: u64) {
        let old = &head.manifest;
        new.parent = head.generation;
        (new.restored, new.rolled_back_at) = match succession {
            Succession::Rollback(target) => (Some(target), sequence),
            _ => (None, old.rolled_back_at),
        };
        new.pins.clone_from(&old.pins);
        new.awaited = self.awaited.iter().copied().collect();
        let mut ancestors: Vec<_> = head.generation.into_iter().collect();
        let mut pin = |pin: Pin, generations: &[Generation]| {
            new.pins.retain(|(other, _)| *other != pin);
            new.pins.extend(generations.iter().map(|&generation| (pin.clone(), generation)));
        };
        for (kind, version) in &old.versions {
            if new.versions.get(kind) != Some(version) {
                pin(Pin::Version(kind.clone()), &ancestors);
            }
        }
        if matches!(succession, Succession::Settlement | Succession::Rollback(_)) {
            let mut not_picked = self.sides.clone();
            if let Some(picked) = new.restored.filter(|it| self.strays.contains_key(it)) {
                not_picked.retain(|side| *side != picked);
                not_picked.extend(head.generation);
            }
            if !not_picked.is_empty() {
                pin(Pin::Fork, &not_picked);
            }
            ancestors.extend(self.strays.keys().rev());
            new.awaited.clear();
        }
        let marks =
            ancestors.into_iter().map(Generation::mark).chain(old.ancestors.iter().copied());
        new.ancestors = marks.take(Manifest::ANCESTORS).collect();
    }

    pub(super) fn advance(&mut self, plan: Plan, generation: Generation, manifest: &Manifest) {
        (self.needs, self.is_blind) = (plan.needs, plan.is_blind);
        self.is_head_durable = false;
        self.needs.insert(generation, manifest.needs(generation));
        self.retired =
            manifest.retired.iter().copied().filter(|id| !self.removed.contains(id)).collect();
        self.parts.retain(|id| !self.retired.contains(id));
        if plan.is_settled {
            self.strays.clear();
            self.sides.clear();
            self.awaited.clear();
        }
    }

    /// Removes the retired files. It is called only after a sync has made their retirement durable.
    pub(super) fn prune(&mut self, disk: &dyn Disk) {
        self.removed.clear();
        if self.is_paused() {
            return;
        }
        // Unix frees a file's blocks when it is last closed, which can take longer than a small
        // commit. So the files are held open across their removal, and closed on another thread.
        let doomed = self.retired.iter().take(if cfg!(unix) { MAX_HELD_OPEN } else { 0 });
        let held: Vec<_> = doomed.filter_map(|id| disk.open(&id.name()).ok()).collect();
        // A file that a scanner holds stays retired, and is tried again after the next commit.
        let is_gone = |id: &FileId| {
            disk.remove(&id.name()).err().is_none_or(|it| it.kind() == ErrorKind::NotFound)
        };
        self.removed = self.retired.extract_if(.., is_gone).collect();
        if !held.is_empty() {
            parallel::drop_elsewhere(held);
        }
    }
}
