//! What the player of a life in slots does to the saves themselves: deleting, renaming, pasting, and
//! picking the one machine whose files the sync service keeps.

use savestone_slots::{Error, Slots, Standing};

use super::{Life, SERIES, SLOTS, SavedGame, Target, Visible};
use crate::Outcome;
use crate::lives::require;

impl<S: SavedGame> Life<'_, S> {
    pub(super) fn delete(&mut self, machine: usize) -> Outcome {
        let (before, slots) = (self.visible(machine)?, Slots::on(self.home.disk(machine)));
        let Some(chosen) = self.home.random.choice(&before) else { return Ok(()) };
        let (slot, game) = (&chosen.place.slot, self.record[chosen.serial].game);
        let is_meant: &dyn Fn(&Visible) -> bool = match self.home.random.u8(..4) {
            0 => {
                self.home
                    .tell(machine, format_args!("deletes the playthrough of {}", chosen.serial));
                slots.delete_playthrough(chosen.playthrough)?;
                &|it| self.record[it.serial].game == game
            }
            1 if Target::Series(SERIES).holds(chosen) => {
                self.home.tell(machine, "deletes all autosaves");
                slots.delete_series(SERIES)?;
                &|it| Target::Series(SERIES).holds(it)
            }
            _ => {
                self.home.tell(machine, format_args!("deletes `{slot}`"));
                slots.delete(slot)?;
                &|it| it.place.slot == *slot
            }
        };
        let (meant, others): (Vec<_>, Vec<_>) = before.iter().partition(|it| is_meant(it));
        let left = self.visible(machine)?;
        require!(
            left.iter().map(|it| &it.file_name).eq(others.iter().map(|it| &it.file_name)),
            "Other files are gone than those meant."
        );
        meant.into_iter().for_each(|it| self.record.entry(it.serial).is_excused = true);
        Ok(())
    }

    pub(super) fn rename(&mut self, machine: usize) -> Outcome {
        let before = self.visible(machine)?;
        let current: Vec<_> =
            before.iter().filter(|it| it.place.standing == Standing::Current).collect();
        let Some(Visible { place, .. }) = self.home.random.choice(current) else { return Ok(()) };
        let name = ["manual", "kept", "for later"][self.home.random.usize(..3)];
        self.home.tell(machine, format_args!("renames `{}` to `{name}`", place.slot));
        match Slots::on(self.home.disk(machine)).rename(&place.slot, name) {
            Ok(()) | Err(Error::NameTaken { .. }) => {}
            Err(Error::Missing { .. })
                if before.iter().any(|it| it.place.slot == place.slot && it.lacks_files) => {}
            Err(error) => return Err(error.into()),
        }
        require!(self.visible(machine)?.len() == before.len(), "A file is gone.");
        Ok(())
    }

    /// Pastes back a slot's file that was copied earlier, or else copies one.
    pub(super) fn paste(&mut self, machine: usize) -> Outcome {
        let (disk, name) = (self.home.disk(machine), format!("{}.sav", SLOTS[0]));
        let Some((name, bytes)) = self.copies.pop() else {
            self.copies.extend(disk.get(&name).map(|bytes| (name, bytes)));
            return Ok(());
        };
        self.home.tell(machine, format_args!("has an old {name} pasted in"));
        for overwritten in self.visible(machine)?.iter().filter(|it| it.file_name == name) {
            self.record.entry(overwritten.serial).is_excused = true;
        }
        disk.put(&name, bytes);
        (self.running[machine], self.has_pasted) = (None, true);
        Ok(())
    }

    /// The service discards every file that `machine` does not have.
    pub(super) fn keep_one_side(&mut self, machine: usize) -> Outcome {
        let (partial, whole): (Vec<_>, Vec<_>) =
            self.visible(machine)?.into_iter().partition(|it| it.lacks_files);
        for serial in self.record.serials() {
            self.record.entry(serial).is_excused |= whole.iter().all(|it| it.serial != serial);
        }
        self.discarded.extend(partial.iter().filter_map(|it| Some((it.serial, it.owner?))));
        self.running.fill_with(|| None);
        self.home.keep_only(machine)
    }
}
