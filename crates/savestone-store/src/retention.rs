//! Which saves a new one pushes out. This only decides: slots and worlds do the removing.

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::OnceLock;

use savestone_disk::Memory;

use crate::lineage::tips;
use crate::versions::check_not_ahead;
use crate::{Lineage, Versions};

/// How many other lines a slot, a series or a world keeps.
const MAX_LINES: usize = 10;
/// This many of the newest lines stay, however few saves deep they are.
const NEWEST_LINES: usize = 3;

/// What retention knows of a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Save<'a> {
    /// Where it comes from.
    pub lineage: &'a Lineage,
    /// What it takes to read it.
    pub versions: &'a Versions,
}

/// One rule of retention. Most are a reason to keep a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A save that is ahead of this build stays.
    NotUnderstood,
    /// A save that the new one does not follow, or has missed, stays. Such saves form lines:
    /// another playthrough, or the other side of a fork.
    OtherLine,
    /// Past ten lines, the one with the least progress goes. Progress is a save's `depth`.
    LineCap,
    /// The cap spares the three newest lines.
    NewestLines,
    /// The cap spares a fork that the player has not been told of.
    UnreportedFork,
    /// The last save of each earlier version and format stays.
    LastOfVersion,
    /// The save that this play was loaded from stays.
    LoadedFrom,
    /// The playthrough's deepest save stays.
    Deepest,
    /// The backup, or the latest few autosaves or generations, stay.
    Recent,
}

impl Rule {
    /// Every rule.
    pub const ALL: [Self; 9] = [
        Self::NotUnderstood,
        Self::OtherLine,
        Self::LineCap,
        Self::NewestLines,
        Self::UnreportedFork,
        Self::LastOfVersion,
        Self::LoadedFrom,
        Self::Deepest,
        Self::Recent,
    ];

    /// Switches this rule off for one process on one simulated disk, to show that a test notices.
    #[doc(hidden)]
    pub fn leave_out(self, disk: &savestone_disk::SimDisk) {
        savestone_disk::Disk::memory(disk).get::<OnceLock<Self>>().get_or_init(|| self);
    }
}

/// How much is kept.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    recent: usize,
    left_out: Option<Rule>,
}

impl Policy {
    /// Keeps `recent` saves besides the new one, in the folder that `memory` is of.
    pub fn new(recent: usize, memory: &Memory) -> Self {
        Self { recent, left_out: memory.get::<OnceLock<Rule>>().get().copied() }
    }

    /// For each of the saves that are `stored` in one slot, series or world, the rule that keeps it
    /// once `new` is durable, or `None` if it may go. [`Rule::Recent`] is given only if no other
    /// rule applies. `present` is every save in the folder, and shows which forks are unreported.
    ///
    /// Copies of one save count once, and stay or go together. If only one stayed, two machines
    /// could each keep another, and a sync would then remove both.
    pub fn decide(
        &self,
        new: Save<'_>,
        stored: &[Save<'_>],
        present: &[&Lineage],
    ) -> Vec<Option<Rule>> {
        let is_followed = |old| new.lineage.follows(old) && !new.lineage.has_missed(old);
        let (mut ahead, mut followed, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for (index, save) in stored.iter().enumerate() {
            if self.has(Rule::NotUnderstood)
                && check_not_ahead(save.versions, new.versions).is_err()
            {
                ahead.push(index);
            } else if is_followed(save.lineage) || !self.has(Rule::OtherLine) {
                followed.push(index);
            } else {
                others.push(index);
            }
        }
        followed.sort_by_key(|&index| Reverse(stored[index].lineage.id));
        followed.dedup_by_key(|index| stored[*index]);
        let lineage = |index: &usize| stored[*index].lineage;
        let loaded_from =
            followed.iter().find(|it| Some(lineage(it).id) == new.lineage.loaded_from);
        let deeper = followed.iter().filter(|it| lineage(it).depth > new.lineage.depth);
        let deepest = deeper.max_by_key(|it| (lineage(it).depth, lineage(it).id));

        let mut verdicts = vec![None; stored.len()];
        for (rule, kept) in [
            (Rule::NotUnderstood, ahead),
            (Rule::OtherLine, self.within_cap(new.lineage, stored, others, present)),
            (Rule::LastOfVersion, last_of_each_version(new, stored, &followed)),
            (Rule::LoadedFrom, Vec::from_iter(loaded_from.copied())),
            (Rule::Deepest, Vec::from_iter(deepest.copied())),
            (Rule::Recent, followed.iter().copied().take(self.recent).collect()),
        ] {
            let is_kept = |save: &Save<'_>| kept.iter().any(|&index| stored[index] == *save);
            for (save, verdict) in stored.iter().zip(&mut verdicts) {
                if self.has(rule) && is_kept(save) {
                    verdict.get_or_insert(rule);
                }
            }
        }
        verdicts
    }

    /// Those of the saves `others` that are in a line which stays.
    fn within_cap(
        &self,
        new: &Lineage,
        stored: &[Save<'_>],
        mut others: Vec<usize>,
        present: &[&Lineage],
    ) -> Vec<usize> {
        let saves: Vec<_> = others.iter().map(|&index| stored[index].lineage).collect();
        let mut lines = tips(saves.clone(), |it| it);
        if lines.len() <= MAX_LINES || !self.has(Rule::LineCap) {
            return others;
        }
        let is_in = |save: &Lineage, tip: &Lineage| save.id == tip.id || tip.follows(save);
        let depth =
            |tip: &Lineage| saves.iter().filter(|it| is_in(it, tip)).map(|it| it.depth).max();
        let present: Vec<_> = present.iter().copied().chain([new]).collect();
        let is_unreported = |tip: &Lineage| {
            self.has(Rule::UnreportedFork)
                && present.iter().any(|other| tip.is_unreported_fork_of(other, &present))
        };

        let newest = if self.has(Rule::NewestLines) { NEWEST_LINES } else { 0 };
        let mut going: Vec<_> =
            lines[newest..].iter().copied().filter(|it| !is_unreported(it)).collect();
        going.sort_by_key(|tip| (depth(tip), tip.id));
        going.truncate(lines.len() - MAX_LINES);
        lines.retain(|tip| !going.contains(tip));
        others.retain(|&index| lines.iter().any(|tip| is_in(stored[index].lineage, tip)));
        others
    }

    fn has(&self, rule: Rule) -> bool {
        self.left_out != Some(rule)
    }
}

/// Those of `newest_first` that are the last to have some kind in a version or format that `new`
/// has left. An earlier build can still load such a save, and a later one can migrate it better.
fn last_of_each_version(new: Save<'_>, stored: &[Save<'_>], newest_first: &[usize]) -> Vec<usize> {
    let mut seen = HashSet::new();
    let is_last = |index: &usize| {
        let (is_format_1, versions) =
            (stored[*index].lineage.is_format_1(), stored[*index].versions);
        let left = versions
            .iter()
            .filter(|(kind, version)| is_format_1 || new.versions.get(*kind) != Some(version));
        left.filter(|it| seen.insert((is_format_1, *it))).count() > 0
    };
    newest_first.iter().copied().filter(is_last).collect()
}
