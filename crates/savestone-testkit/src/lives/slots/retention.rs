//! What one save may remove from a folder of slots, and what it must, by the sweep's own record.

use savestone_slots::Standing;

use super::{Target, Visible};
use crate::Outcome;
use crate::lives::record::{Record, Serial};
use crate::lives::require;

const MAX_LINES: usize = 10;
const NEWEST_LINES: usize = 3;
/// Three autosaves, the one that was loaded, the deepest and one of the earlier version.
const MAX_SAVES_OF_ONE_LINE: usize = 6;

/// A save that has just been made, and the folder around it.
pub(super) struct Aftermath<'a> {
    pub(super) record: &'a Record,
    pub(super) new: Serial,
    pub(super) loaded_from: Option<Serial>,
    pub(super) target: Target,
    pub(super) has_crashed: bool,
    pub(super) before: &'a [Visible],
    pub(super) after: &'a [Visible],
}

impl Aftermath<'_> {
    /// Checks that each save which is gone was allowed to go, and returns those saves.
    pub(super) fn check_removals(&self) -> Outcome<Vec<Serial>> {
        let is_there = |serial| self.after.iter().any(|it| it.serial == serial);
        // A copy whose files the service has discarded does not stand in for one that loads.
        let has_a_copy_left = |old: &Visible| {
            let mut copies = self.after.iter().filter(|it| it.serial == old.serial);
            copies.any(|it| old.is_discarded || !it.is_discarded)
        };
        let gone: Vec<_> = self.before.iter().filter(|it| !has_a_copy_left(it)).collect();
        for old in &gone {
            let serial = old.serial;
            require!(is_there(self.new), "{serial} is gone, and the new save is not there.");
            require!(
                self.target.holds(old),
                "{serial} is gone from `{}`, which was not saved.",
                old.place.slot
            );
            require!(
                self.record[serial].build <= self.record[self.new].build,
                "{serial} is gone, though a later build made it."
            );
            if let Some(reason) = self.reason_to_keep(old).filter(|_| !self.is_past_the_cap(old)) {
                return Err(format!("{serial} is gone, though it is {reason}.").into());
            }
        }
        Ok(gone.into_iter().map(|it| it.serial).collect())
    }

    pub(super) fn check_nothing_piles_up(&self) -> Outcome {
        let (record, new) = (self.record, &self.record[self.new]);
        let kept = self
            .after
            .iter()
            .filter(|it| self.target.holds(it) && record[it.serial].build <= new.build);
        let (mut own, mut games) = (0, Vec::new());
        for Visible { serial, place, .. } in kept {
            let game = record[*serial].game;
            let is_plain = record.is_on_one_machine(game) && !record.has_acknowledged_a_fork(game);
            if game == new.game {
                own += usize::from(is_plain || record.descends_from(self.new, *serial));
            } else if is_plain && place.standing != Standing::Backup && !games.contains(&game) {
                games.push(game);
            }
        }
        require!(own <= MAX_SAVES_OF_ONE_LINE, "{own} saves of one line have piled up.");
        require!(games.len() <= MAX_LINES, "{} other playthroughs have piled up.", games.len());
        Ok(())
    }

    fn in_target(&self) -> impl Iterator<Item = &Visible> {
        let build = self.record[self.new].build;
        self.before
            .iter()
            .filter(move |it| self.target.holds(it) && self.record[it.serial].build <= build)
    }

    fn reason_to_keep(&self, old: &Visible) -> Option<&'static str> {
        let (record, new, entry) = (self.record, &self.record[self.new], &self.record[old.serial]);
        let rivals = || {
            self.in_target()
                .filter(|it| it.serial != old.serial && record.supersedes(self.new, it.serial))
        };
        let later = || rivals().filter(|it| it.stamp >= old.stamp);
        let recent = match self.target {
            Target::Series(_) => 2,
            // A power cut may cost the backup.
            Target::Slot(_) => usize::from(!self.has_crashed),
        };
        let reasons = [
            (!record.supersedes(self.new, old.serial), "not in the new save's past"),
            (new.turned_from.contains(&old.serial), "the other side of a fork"),
            (self.loaded_from == Some(old.serial), "the save that this play was loaded from"),
            (
                entry.depth > new.depth && rivals().all(|it| record[it.serial].depth < entry.depth),
                "the deepest",
            ),
            (
                entry.build != new.build
                    && later().all(|it| record[it.serial].build != entry.build),
                "the last of its version",
            ),
            (later().count() < recent, "one of the most recent"),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }

    /// Whether `old` may be in a line that the cap has pushed out. Lines are counted generously,
    /// since the record does not know every fork that was acknowledged without a report.
    fn is_past_the_cap(&self, old: &Visible) -> bool {
        let (record, game) = (self.record, self.record[self.new].game);
        let others = || self.in_target().filter(|it| !record.descends_from(self.new, it.serial));
        let may_end_a_line = |it: &&Visible| {
            record[it.serial].game == game
                || !others().any(|later| record.descends_from(later.serial, it.serial))
        };
        let lines = || others().filter(may_end_a_line);
        let ends_a_line = record[old.serial].game != game
            && !others().any(|it| record.supersedes(it.serial, old.serial));
        let is_among_the_newest =
            lines().filter(|it| it.stamp >= old.stamp).count() <= NEWEST_LINES;
        let is_unreported = self.before.iter().any(|it| record.is_new_fork(it.serial, old.serial));
        !record.descends_from(self.new, old.serial)
            && lines().count() > MAX_LINES
            && !(ends_a_line && (is_among_the_newest || is_unreported))
    }
}
