//! A life whose game is saved in slots and autosaves.

mod document;
mod loading;
mod retention;
mod saved_world;

use savestone_disk::SimDisk;
use savestone_migrate::record;
use savestone_record::Digest;
use savestone_slots::{Details, Error, LoadReport, Place, Playthrough, Saved, Slots, Standing};
use serde::{Deserialize, Serialize};

pub(super) use self::document::Document;
use self::retention::Aftermath;
pub(super) use self::saved_world::SavedWorld;
use super::home::Home;
use super::record::{Position, Record, Serial};
use super::require;
use crate::Outcome;

const SLOTS: [&str; 3] = ["quick", "quick", "manual"];
const SERIES: &str = "auto";

/// A running game that keeps its saves in a folder of slots.
pub(super) trait SavedGame: Sized {
    /// About how many steps of the disk a save takes, apart from reading the other saves' headers.
    const OPERATIONS_PER_SAVE: usize;

    fn start(disk: &SimDisk, build: Build, seed: u64) -> Outcome<Self>;
    /// What a game does on "New game" before it starts one.
    fn announce_new_game(disk: &SimDisk);
    /// The inner error is one that a player may meet.
    fn load(
        disk: &SimDisk,
        build: Build,
        source: &Source,
    ) -> Outcome<Result<(Self, LoadReport), Error>>;
    fn play(&mut self, random: &mut fastrand::Rng) -> Outcome;
    fn save(&mut self, disk: &SimDisk, target: Target, details: &Details) -> Outcome<Saved>;
    fn digest(&mut self) -> Outcome<Digest>;
}

#[derive(Clone, Copy)]
pub(super) struct Build {
    version: u32,
    refuses_loads: bool,
}

pub(super) enum Source {
    Latest,
    Slot(String),
    File(Place),
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Slot(&'static str),
    Series(&'static str),
}

/// A save that a machine has.
struct Visible {
    serial: Serial,
    stamp: u64,
    playthrough: Playthrough,
    place: Place,
    file_name: String,
    /// Of a world: whether some of its files have not arrived.
    lacks_files: bool,
}

#[derive(Clone, Copy)]
enum Event {
    Autosave,
    Save,
    Relaunch,
    LoadAny,
    DieAndReload,
    NewGame,
    TryManyGames,
    FailLoad,
    SwitchBuild,
    Delete,
    Rename,
    Paste,
    ClockBack,
    Crash,
    SaveSettings,
    Sync,
    SyncAll,
    KeepOneSide,
}

/// How often each event happens, in a life that neither favours it nor leaves it out.
const EVENTS: [(Event, usize); 18] = [
    (Event::Autosave, 30),
    (Event::Save, 20),
    (Event::Relaunch, 12),
    (Event::LoadAny, 5),
    (Event::DieAndReload, 5),
    (Event::NewGame, 3),
    (Event::TryManyGames, 1),
    (Event::FailLoad, 2),
    (Event::SwitchBuild, 3),
    (Event::Delete, 2),
    (Event::Rename, 2),
    (Event::Paste, 2),
    (Event::ClockBack, 2),
    (Event::Crash, 5),
    (Event::SaveSettings, 3),
    (Event::Sync, 16),
    (Event::SyncAll, 4),
    (Event::KeepOneSide, 1),
];

#[record(kind = "savestone-life-settings")]
#[derive(Serialize, Deserialize)]
struct Settings {}

struct Life<'h, S> {
    home: &'h mut Home,
    record: Record,
    /// Each machine's game, while it is running.
    running: Vec<Option<(S, Position)>>,
    /// Slots' files that the player has copied, to paste back later.
    copies: Vec<(String, Vec<u8>)>,
    has_pasted: bool,
    /// Saves that were cut short, on a machine where no save has succeeded since. One that is in place
    /// was never promised to be durable, and a later power cut may still undo it.
    unconfirmed: Vec<Serial>,
}

pub(super) fn live<S: SavedGame>(home: &mut Home) -> Outcome {
    let (events, running) = (home.events(&EVENTS), home.machines.iter().map(|_| None).collect());
    let mut life = Life::<S> {
        home,
        record: Record::default(),
        running,
        copies: Vec::new(),
        has_pasted: false,
        unconfirmed: Vec::new(),
    };
    for (machine, event) in events {
        life.home.pass_time();
        life.happen(machine, event)?;
    }
    life.check_all_in_step()?;
    life.check_orphans_go()?;
    life.check_every_save_loads()
}

impl<S: SavedGame> Life<'_, S> {
    fn happen(&mut self, machine: usize, event: Event) -> Outcome {
        let slot = Target::Slot(SLOTS[self.home.random.usize(..SLOTS.len())]);
        let either = if self.home.random.bool() { slot } else { Target::Series(SERIES) };
        match event {
            Event::Autosave => self.save(machine, Target::Series(SERIES), event)?,
            Event::Save => self.save(machine, slot, event)?,
            Event::Crash => self.save(machine, either, event)?,
            Event::Relaunch => self.running[machine] = None,
            Event::LoadAny => self.load_any(machine)?,
            Event::DieAndReload => {
                self.launch_if_closed(machine)?;
                self.load(machine, &Source::Slot(SLOTS[0].to_owned()))?;
            }
            Event::NewGame => self.new_game(machine)?,
            Event::TryManyGames => self.try_many_games(machine, either)?,
            Event::FailLoad => self.fail_a_load(machine)?,
            Event::SwitchBuild => {
                self.running[machine] = None;
                self.home.switch_build(machine);
            }
            Event::Delete => self.delete(machine)?,
            Event::Rename => self.rename(machine)?,
            Event::Paste => self.paste(machine)?,
            Event::ClockBack => self.home.set_clock_back(machine),
            Event::SaveSettings => {
                self.home.tell(machine, "saves its settings");
                Slots::on(self.home.disk(machine)).save("settings", &Settings {})?;
            }
            Event::Sync => self.home.sync(machine)?,
            Event::SyncAll => self.check_all_in_step()?,
            Event::KeepOneSide => {
                let whole = self.visible(machine)?.into_iter().filter(|it| !it.lacks_files);
                let kept: Vec<_> = whole.map(|it| it.serial).collect();
                for serial in self.record.serials().filter(|it| !kept.contains(it)) {
                    self.record.entry(serial).is_excused = true;
                }
                self.running.fill_with(|| None);
                self.home.keep_only(machine)?;
            }
        }
        Ok(())
    }

    /// Plays a little and saves. Every call opens the slots afresh.
    fn save(&mut self, machine: usize, target: Target, event: Event) -> Outcome {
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
            // Only the power cut is excused: what the save itself has removed is still judged.
            let until_then = self.visible(machine)?;
            self.home.end_crash(machine);
            let left = self.visible(machine)?;
            let is_in = |saves: &[Visible], serial| saves.iter().any(|it| it.serial == serial);
            let killed = self.unconfirmed.iter().filter(|it| self.record[**it].machine == machine);
            let killed: Vec<_> = killed.copied().collect();
            before.retain(|&Visible { serial, .. }| {
                let is_undone = is_in(&until_then, serial) && !is_in(&left, serial);
                // A save that was killed before its sync may cost its backup only now.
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

    fn new_game(&mut self, machine: usize) -> Outcome {
        if self.running[machine].take().is_some() {
            self.home.tell(machine, "starts a new game");
            S::announce_new_game(&self.home.disk(machine));
        } else {
            self.home.tell(machine, "launches, and starts a new game");
            self.home.launch(machine);
        }
        self.start(machine)
    }

    /// Enough playthroughs to reach the cap of ten lines.
    fn try_many_games(&mut self, machine: usize, target: Target) -> Outcome {
        for _ in 0..self.home.random.u8(4..14) {
            self.new_game(machine)?;
            for _ in 0..self.home.random.u8(1..4) {
                self.save(machine, target, Event::Save)?;
            }
        }
        Ok(())
    }

    fn delete(&mut self, machine: usize) -> Outcome {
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

    fn rename(&mut self, machine: usize) -> Outcome {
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
    fn paste(&mut self, machine: usize) -> Outcome {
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

    /// After a month in which the machines are only switched on, every world file is some save's.
    fn check_orphans_go(&mut self) -> Outcome {
        if saved_world::world_files(&self.home.disk(0)).is_empty() {
            return Ok(());
        }
        self.running.fill_with(|| None);
        for _ in 0..2 {
            self.home.pass_a_month();
            for machine in 0..self.home.machines.len() {
                self.happen(machine, Event::SaveSettings)?;
                self.home.sync_all()?;
            }
        }
        let mut orphans = saved_world::world_files(&self.home.disk(0));
        let headers = Slots::on(self.home.disk(0)).files()?.into_iter().flat_map(|it| it.header);
        for world in headers.filter_map(|header| header.world) {
            orphans.retain(|(file, owner)| *owner != world.owner || !world.files.contains(file));
        }
        require!(orphans.is_empty(), "No save needs {orphans:?}.");
        Ok(())
    }

    /// The life's saves that `machine` has, in any slot or history.
    fn visible(&self, machine: usize) -> Outcome<Vec<Visible>> {
        let (mut visible, present) =
            (Vec::new(), saved_world::world_files(&self.home.disk(machine)));
        for stored in Slots::on(self.home.disk(machine)).files()? {
            let header = stored.header.map_err(|error| format!("{}: {error}", stored.file_name))?;
            visible.extend(self.record.titled(&header.title).map(|serial| Visible {
                serial,
                stamp: header.sequence,
                playthrough: header.lineage.playthrough,
                place: Place { slot: stored.slot, standing: stored.standing },
                file_name: stored.file_name,
                lacks_files: header.world.is_some_and(|world| {
                    world.files.iter().any(|file| !present.contains(&(*file, world.owner)))
                }),
            }));
        }
        Ok(visible)
    }
}

impl Target {
    /// Whether a save to this target may push `save` out. A copy, such as a service makes at a conflict, stays.
    fn holds(self, save: &Visible) -> bool {
        !save.file_name.contains('(')
            && !matches!(save.place.standing, Standing::SetAside(_))
            && match self {
                Self::Slot(slot) => save.place.slot == slot,
                Self::Series(series) => save.place.slot.starts_with(series),
            }
    }
}
