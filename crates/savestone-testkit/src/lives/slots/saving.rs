//! The saves of a life in slots, whole or cut short.

use savestone_slots::{Details, Saved};

use super::retention::Aftermath;
use super::{Event, Life, SavedGame, Target, Visible};
use crate::Outcome;
use crate::lives::record::Serial;
use crate::lives::require;

impl<S: SavedGame> Life<'_, S> {
    /// Plays a little and saves. Every call opens the slots afresh.
    pub(super) fn save(&mut self, machine: usize, target: Target, event: Event) -> Outcome {
        self.launch_if_closed(machine)?;
        let (mut before, disk) = (self.visible(machine)?, self.home.disk(machine));
        let Some((mut game, mut position)) = self.running[machine].take() else { return Ok(()) };
        game.play(&mut self.home.random)?;
        let new = self.record.add(&position, machine, self.home.machines[machine].build);
        let (Target::Slot(name) | Target::Series(name)) = target;
        self.home.tell(machine, format_args!("makes {new} in `{name}`"));

        let has_crashed = matches!(event, Event::Crash);
        if has_crashed {
            self.home.begin_crash(machine, S::OPERATIONS_PER_SAVE + 2 * before.len());
        }
        let saved = game.save(&disk, target, &Details::titled(new.to_string()));
        disk.heal();
        self.record.entry(new).digest = Some(game.digest()?);
        self.record.entry(new).is_excused = saved.is_err();
        let loaded_from = position.loaded_from;
        if saved.is_ok() {
            self.unconfirmed.retain(|it| self.record[*it].machine != machine);
        } else {
            self.unconfirmed.push(new);
        }
        if has_crashed {
            // A save that the power cut undoes may be excused. One that the interrupted save had
            // already removed must still pass the usual checks.
            let until_then = self.visible(machine)?;
            self.home.end_crash(machine);
            let left = self.visible(machine)?;
            let is_in = |saves: &[Visible], serial| saves.iter().any(|it| it.serial == serial);
            let killed = self.unconfirmed.iter().filter(|it| self.record[**it].machine == machine);
            let killed: Vec<_> = killed.copied().collect();
            before.retain(|&Visible { serial, .. }| {
                let is_undone = is_in(&until_then, serial) && !is_in(&left, serial);
                // An earlier save that was killed before its sync is not durable, so this power cut
                // may also take that save's backup.
                let is_a_backup = killed.iter().any(|it| {
                    *it != new && self.record.descends_from(*it, serial) && *it != serial
                });
                let is_excused = is_undone && (is_a_backup || killed.contains(&serial));
                self.record.entry(serial).is_excused |= is_excused && is_a_backup;
                !is_excused
            });
        } else {
            self.check_place_in_history(new, &saved?, &before)?;
            (position.parent, position.is_beside_a_fork) = (Some(new), false);
            position.reported.clear();
            self.running[machine] = Some((game, position));
            self.home.lived.saves += 1;
        }

        let after = self.visible(machine)?;
        let aftermath = Aftermath {
            record: &self.record,
            new,
            loaded_from,
            target,
            has_crashed,
            before: &before,
            after: &after,
        };
        if !has_crashed {
            aftermath.check_nothing_piles_up()?;
        }
        for gone in aftermath.check_removals()? {
            self.record.entry(gone).is_excused = true;
        }
        Ok(())
    }

    fn check_place_in_history(&self, new: Serial, saved: &Saved, others: &[Visible]) -> Outcome {
        for other in others {
            let is_same_game = self.record[other.serial].game == self.record[new].game;
            require!(other.stamp < saved.sequence, "{new} does not come after {}.", other.serial);
            require!(
                is_same_game == (other.playthrough == saved.playthrough),
                "{new} and {} are wrongly taken for {} playthrough.",
                other.serial,
                if is_same_game { "more than one" } else { "one" }
            );
        }
        Ok(())
    }
}
