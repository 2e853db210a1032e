//! Where each new generation comes from.

use savestone_store::lineage::Ancestry;
use savestone_store::versions::check_not_ahead;
use savestone_store::{Lineage, Writer};

use crate::Generation;
use crate::scan::{Generations, Scan};
use crate::state::State;
use crate::stored::{Manifest, Side};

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
    /// It no longer waits for a decision about this writer's sides.
    Forgetting(Writer),
}

/// What the next generation descends from, and which other sides it carries along.
#[derive(Clone)]
pub(super) struct History {
    pub(super) ancestry: Ancestry,
    undecided: Vec<Side>,
}

impl History {
    /// The history of a world that has just been opened. Unlike a slot, it does not keep the
    /// generation that it was loaded from: over a long session that would hold on to a second copy
    /// of the world.
    pub(super) fn new(scan: &Scan) -> Self {
        let mut ancestry = match &scan.state.manifest.lineage {
            Some(head) => Ancestry::continuing(head, &scan.generations.lineages()),
            None => Ancestry::of_world_in_place(),
        };
        let sides = scan.undecided.iter().map(|side| side.generation);
        for side in sides.chain(scan.passed_over.iter().copied()) {
            scan.generations.get(side).into_iter().for_each(|it| ancestry.acknowledge(&it.lineage));
        }
        Self { ancestry, undecided: scan.undecided.clone() }
    }

    /// The history of a generation with the content of `base`, made while `head` is open.
    pub(super) fn then(
        &self,
        succession: Succession,
        head: &State,
        base: &State,
        generations: &Generations,
    ) -> Self {
        let mut next = self.clone();
        if let (Succession::Rollback(target), Some(left), Some(picked)) =
            (succession, &head.manifest.lineage, &base.manifest.lineage)
        {
            let is_another_side = self.undecided.iter().any(|side| side.generation == target)
                || !(head.generation == Some(target) || left.follows(picked));
            // A rollback to an earlier version keeps what was played at the later one, as if that
            // were the other side of a fork.
            let leaves_a_version =
                check_not_ahead(&head.manifest.versions, &base.manifest.versions).is_err();
            if is_another_side || leaves_a_version {
                next.ancestry = Ancestry::continuing(picked, &generations.lineages());
                next.ancestry.acknowledge(left);
            }
        }
        match succession {
            Succession::Commit | Succession::Compaction => {}
            Succession::Forgetting(writer) => next.undecided.retain(|side| {
                generations.get(side.generation).is_none_or(|it| it.lineage.id.writer != writer)
            }),
            Succession::Settlement | Succession::Rollback(_) => {
                // A side that arrived during play has not been acknowledged yet.
                let not_picked =
                    next.undecided.drain(..).filter(|it| Some(it.generation) != base.generation);
                let not_picked = not_picked.filter_map(|side| generations.get(side.generation));
                not_picked.for_each(|side| next.ancestry.acknowledge(&side.lineage));
            }
        }
        next
    }

    /// Fills in where `new`, which will have the number `sequence`, comes from.
    pub(super) fn describe(
        &mut self,
        new: &mut Manifest,
        lineage: Lineage,
        head: &State,
        succession: Succession,
        sequence: u64,
    ) {
        new.parent = head.generation;
        (new.restored, new.rolled_back_at) = match succession {
            Succession::Rollback(target) => (Some(target), sequence),
            _ => (None, head.manifest.rolled_back_at),
        };
        self.ancestry.advance(&lineage);
        new.lineage = Some(lineage);
        new.undecided.clone_from(&self.undecided);
    }
}
