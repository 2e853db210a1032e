//! A life whose game is saved in slots and autosaves.

mod document;
mod loading;
mod managing;
mod retention;
mod saved_world;
mod saving;
#[cfg(test)]
mod tests;

use savestone_disk::SimDisk;
use savestone_migrate::record;
use savestone_record::Digest;
use savestone_slots::{
    Details, Error, LoadReport, Place, Playthrough, Saved, Slots, Standing, Writer,
};
use serde::{Deserialize, Serialize};

pub(super) use self::document::Document;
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
    /// Loads a saved game. The inner error is one that a player may meet, and the outer one fails
    /// the test.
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
    /// For a saved world, the writer whose files it names. A machine that renames a save makes a
    /// copy that names its own files.
    owner: Option<Writer>,
    /// For a saved world, whether some of its files have not arrived.
    lacks_files: bool,
    /// Whether those files will never arrive, because the service has discarded them.
    is_discarded: bool,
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
    /// Saves that were cut short, on a machine where no save has succeeded since. Such a save may
    /// be in place, but it was never promised to be durable, and a later power cut may still undo
    /// it.
    unconfirmed: Vec<Serial>,
    /// The copies of saves that can never be complete, each with its owner. They had only partly
    /// arrived on the machine whose side the service then kept. Another copy of the same save may
    /// be whole, and that copy has to load.
    discarded: Vec<(Serial, Writer)>,
}

pub(super) fn live<S: SavedGame>(home: &mut Home) -> Outcome {
    let events = home.events(&EVENTS);
    let mut life = Life::<S>::new(home);
    for (machine, event) in events {
        life.home.pass_time();
        life.happen(machine, event)?;
    }
    life.check_all_in_step()?;
    life.check_orphans_go()?;
    life.check_every_save_loads()
}

impl<'h, S: SavedGame> Life<'h, S> {
    fn new(home: &'h mut Home) -> Self {
        Self {
            running: home.machines.iter().map(|_| None).collect(),
            home,
            record: Record::default(),
            copies: Vec::new(),
            has_pasted: false,
            unconfirmed: Vec::new(),
            discarded: Vec::new(),
        }
    }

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
            Event::KeepOneSide => self.keep_one_side(machine)?,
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

    /// Starts enough playthroughs to reach the cap of ten lines.
    fn try_many_games(&mut self, machine: usize, target: Target) -> Outcome {
        for _ in 0..self.home.random.u8(4..14) {
            self.new_game(machine)?;
            for _ in 0..self.home.random.u8(1..4) {
                self.save(machine, target, Event::Save)?;
            }
        }
        Ok(())
    }

    /// Checks that after a month in which the machines are only switched on, no world file is left
    /// that no save needs.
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
            let Some(serial) = self.record.titled(&header.title) else { continue };
            let owner = header.world.as_ref().map(|world| world.owner);
            let lacks_files = header.world.is_some_and(|world| {
                world.files.iter().any(|file| !present.contains(&(*file, world.owner)))
            });
            let was_partial = owner.is_some_and(|owner| self.discarded.contains(&(serial, owner)));
            visible.push(Visible {
                serial,
                stamp: header.sequence,
                playthrough: header.lineage.playthrough,
                place: Place { slot: stored.slot, standing: stored.standing },
                file_name: stored.file_name,
                owner,
                lacks_files,
                is_discarded: lacks_files && was_partial,
            });
        }
        Ok(visible)
    }
}

impl Target {
    /// Whether a save to this target may push `save` out. It may not push out a copy, such as a
    /// sync service makes at a conflict.
    fn holds(self, save: &Visible) -> bool {
        !save.file_name.contains('(')
            && !matches!(save.place.standing, Standing::SetAside(_))
            && match self {
                Self::Slot(slot) => save.place.slot == slot,
                Self::Series(series) => save.place.slot.starts_with(series),
            }
    }
}
