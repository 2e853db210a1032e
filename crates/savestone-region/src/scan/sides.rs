//! Finding the progress that the open generation does not include.

use std::collections::BTreeSet;

use savestone_disk::Disk;
use savestone_store::lineage::tips;
use savestone_store::{ForkCause, Lineage};

use super::{Scan, complete};
use crate::stored::{Opened, Side};
use crate::{Fork, Generation, Notice, Options, StoreError};

impl Scan {
    /// Fills in `undecided`, `forks`, and a notice for each.
    pub(super) fn note_sides(
        &mut self,
        options: &Options,
        head: Generation,
    ) -> Result<(), StoreError> {
        let (disk, manifest) = (&*options.disk, self.state.manifest.clone());
        let Some(lineage) = &manifest.lineage else { return Ok(()) };
        let played_apart = |generation| Side { generation, is_pasted_copy: false };
        let found = match lineage.is_format_1() {
            true => self.sides_in_format_1(disk, head)?,
            false => self.sides_by_lineage(head, lineage),
        };
        let mut sides = manifest.undecided.clone();
        sides.extend(found.into_iter().chain(self.passed_over.iter().copied()).map(played_apart));
        sides.extend(
            self.pasted_copy(options, head)?
                .map(|generation| Side { generation, is_pasted_copy: true }),
        );

        for side in self.last_of_each_line(sides) {
            let generation = side.generation;
            match complete(disk, generation) {
                // Its files are all there, and one of them is damaged.
                Ok(_) if self.passed_over.contains(&generation) => continue,
                Ok((its, header)) => {
                    let cause = if side.is_pasted_copy {
                        ForkCause::PastedCopy
                    } else {
                        ForkCause::PlayedApart
                    };
                    let title = header.map(|it| it.title).unwrap_or_default();
                    self.forks
                        .extend(its.lineage.map(|it| Fork::new(generation, title, it, cause)));
                    self.notices.push(Notice::Fork(generation));
                }
                // Another writer removes a generation only for a later one, which is found by its
                // lineage.
                Err((file, StoreError::NotFound))
                    if file == generation.file() && !generation.is_by(options.writer_id()?) =>
                {
                    continue;
                }
                Err((file, StoreError::NotFound)) => {
                    let is_told = |it: &Notice| matches!(it, Notice::Missing { generation: told, .. } if *told == generation);
                    if !self.notices.iter().any(is_told) {
                        self.notices.push(Notice::Missing { generation, file: file.name() });
                    }
                }
                Err((_, error)) if error.is_out_of_reach() => return Err(error),
                Err(_) => continue,
            }
            self.undecided.push(side);
        }
        Ok(())
    }

    fn sides_by_lineage(&self, head: Generation, own: &Lineage) -> Vec<Generation> {
        let (present, parent) = (self.generations.lineages(), self.state.manifest.parent);
        // Two copies of a folder can have the same writer, as on a cloned disk. The other copy
        // shows as a generation of this writer's that is at least as deep as the head's parent, is
        // not the head, its parent or what it restored, and is not on a side that the player has
        // turned down.
        let is_twin = |generation, other: &Lineage| {
            other.id.writer == own.id.writer
                && other.depth.saturating_add(1) >= own.depth
                && ![Some(head), parent, self.state.manifest.restored].contains(&Some(generation))
                && !present.iter().any(|it| own.acknowledges(it) && it.id >= other.id)
        };
        let sides = self.generations.understood().filter(|(generation, other)| {
            other.lineage.is_unreported_fork_of(own, &present)
                || is_twin(*generation, &other.lineage)
        });
        sides.map(|(generation, _)| generation).collect()
    }

    /// Finds the other sides in format 1, which has no writers. Its manifests list their recent
    /// ancestors instead.
    fn sides_in_format_1(
        &self,
        disk: &dyn Disk,
        head: Generation,
    ) -> Result<Vec<Generation>, StoreError> {
        let read = |generation| Opened::format_1_manifest(disk, generation);
        let own = read(head)?;
        let mut strangers = self.generations.newest_first(None);
        strangers
            .retain(|it| *it != head && !self.passed_over.contains(it) && !own.accounts_for(*it));
        if strangers.is_empty() {
            return Ok(strangers);
        }
        let mut known: Vec<_> = own.kept().filter_map(|kept| read(kept).ok()).collect();
        strangers.retain(|&other| {
            // A manifest lists only its recent ancestors. An older file that has come back cannot
            // be told from a fork, so it is not reported.
            let is_side =
                own.reaches_back_to(head, other) && !known.iter().any(|it| it.accounts_for(other));
            known.extend(is_side.then(|| read(other).ok()).flatten());
            is_side
        });
        Ok(strangers)
    }

    /// The generation that `CURRENT` names, if it comes from a backup that was pasted over the
    /// world. Pasting brings back both files that were pruned and a `CURRENT` that names them. A
    /// sync service that brings back old files leaves `CURRENT` alone, and a crash leaves it at a
    /// generation that is still in rotation.
    fn pasted_copy(
        &self,
        options: &Options,
        head: Generation,
    ) -> Result<Option<Generation>, StoreError> {
        let disk = &*options.disk;
        let Some(pointed) = self.pointer.generation().filter(|it| *it != head) else {
            return Ok(None);
        };
        let writer = options.writer_id()?;
        let is_past = |it: &Lineage| {
            self.state.manifest.lineage.as_ref().is_some_and(|head| head.follows(it))
        };
        let is_past = self.generations.get(pointed).is_some_and(|it| is_past(&it.lineage));
        // While the head is another writer's, its `CURRENT` may just not have arrived.
        let may_be_pasted = pointed.is_by(writer) || (is_past && head.is_by(writer));
        let Some((manifest, _)) = may_be_pasted.then(|| complete(disk, pointed).ok()).flatten()
        else {
            return Ok(None);
        };
        let own = self.listing.generations().rev().filter(|it| it.is_by(writer));
        let mut in_rotation = BTreeSet::new();
        for kept in own.take(options.generations_kept.get().max(2)) {
            match Opened::with_manifest(disk, kept.file()) {
                Ok((_, its, _)) if its.parent == Some(pointed) && !pointed.is_by(writer) => {
                    return Ok(None);
                }
                Ok((_, its, _)) => in_rotation.extend(its.needs(kept)),
                Err(error) if error.is_out_of_reach() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(manifest
            .needs(pointed)
            .iter()
            .any(|file| !in_rotation.contains(file))
            .then_some(pointed))
    }

    /// Leaves out each side that has been played on to a later one of `sides`.
    fn last_of_each_line(&self, mut sides: Vec<Side>) -> Vec<Side> {
        sides.sort_by_key(|side| (std::cmp::Reverse(side.generation), !side.is_pasted_copy));
        sides.dedup_by_key(|side| side.generation);
        let (mut in_lines, mut apart) = (Vec::new(), Vec::new());
        for side in sides {
            match self.generations.get(side.generation).map(|it| &it.lineage) {
                Some(lineage) if !lineage.is_format_1() && !side.is_pasted_copy => {
                    in_lines.push((side, lineage))
                }
                _ => apart.push(side),
            }
        }
        tips(in_lines, |(_, lineage)| lineage)
            .into_iter()
            .map(|(side, _)| side)
            .chain(apart)
            .collect()
    }
}
