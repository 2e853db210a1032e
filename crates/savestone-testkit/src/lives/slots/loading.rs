//! The loads of a life in slots, and what each has to find.

use savestone_slots::{Error, ForkCause, LoadReport, Standing, Writer};
use savestone_store::world_file::SharedFile;

use super::{Build, Life, SavedGame, Source, Visible};
use crate::Outcome;
use crate::lives::record::{Position, Serial};
use crate::lives::require;

impl<S: SavedGame> Life<'_, S> {
    pub(super) fn launch_if_closed(&mut self, machine: usize) -> Outcome {
        if self.running[machine].is_none() {
            self.home.launch(machine);
            self.load(machine, &Source::Latest)?;
        }
        Ok(())
    }

    /// Starts a game without telling Savestone, as a program does after a launch or a failed load.
    pub(super) fn start(&mut self, machine: usize) -> Outcome {
        let game =
            S::start(&self.home.disk(machine), self.build(machine), self.home.random.u64(..1000))?;
        self.running[machine] = Some((game, Position::default()));
        Ok(())
    }

    pub(super) fn load_any(&mut self, machine: usize) -> Outcome {
        self.launch_if_closed(machine)?;
        let visible = self.visible(machine)?;
        match self.home.random.choice(visible) {
            Some(chosen) => self.load(machine, &Source::File(chosen.place)).map(drop),
            None => Ok(()),
        }
    }

    pub(super) fn fail_a_load(&mut self, machine: usize) -> Outcome {
        self.launch_if_closed(machine)?;
        self.running[machine] = None;
        self.home.tell(machine, "fails to load under a tightened rule, and starts afresh");
        let build = Build { refuses_loads: true, ..self.build(machine) };
        require!(
            S::load(&self.home.disk(machine), build, &Source::Latest)?.is_err(),
            "The rule is not applied."
        );
        self.start(machine)
    }

    /// Loads and checks. After an error that a player may meet, the game starts afresh.
    pub(super) fn load(&mut self, machine: usize, source: &Source) -> Outcome<Option<Serial>> {
        self.running[machine] = None;
        let visible = self.visible(machine)?;
        let expected = expected(&visible, source);
        let (mut game, report) =
            match S::load(&self.home.disk(machine), self.build(machine), source)? {
                Ok(loaded) => loaded,
                Err(error) => {
                    self.home
                        .tell(machine, format_args!("cannot load, and starts afresh: {error}"));
                    let is_true = match error {
                        Error::NotFound => expected.is_empty(),
                        Error::TooNew(_) => expected
                            .iter()
                            .any(|it| self.record[*it].build > self.build(machine).version),
                        // A machine loses none of its own files, unless their save has been given up.
                        Error::Missing { file } => {
                            let own = Writer::of(&self.home.disk(machine))?;
                            let is_own = SharedFile::parse(&file).is_some_and(|it| it.1 == own);
                            visible.iter().any(|it| {
                                it.lacks_files
                                    && expected.contains(&it.serial)
                                    && (!is_own
                                        || it.is_discarded
                                        || self.record[it.serial].is_excused)
                            })
                        }
                        _ => false,
                    };
                    require!(is_true, "That error is false.");
                    return self.start(machine).map(|()| None);
                }
            };
        let loaded =
            self.record.titled(&report.header.title).ok_or("An unknown save was loaded.")?;
        let how = if let Source::Latest = source { "continues from" } else { "loads" };
        self.home.tell(machine, format_args!("{how} {loaded}"));
        require!(self.record[loaded].digest == Some(game.digest()?), "It is not as it was saved.");
        require!(expected.contains(&loaded), "It should be one of {expected:?}.");
        let position = self.check_forks(machine, loaded, &report, &visible)?;
        self.running[machine] = Some((game, position));
        Ok(Some(loaded))
    }

    fn check_forks(
        &mut self,
        machine: usize,
        loaded: Serial,
        report: &LoadReport,
        visible: &[Visible],
    ) -> Outcome<Position> {
        let mut position =
            Position { parent: Some(loaded), loaded_from: Some(loaded), ..Position::default() };
        for fork in &report.forks {
            let side = self.record.titled(&fork.title).ok_or("An unknown save is reported.")?;
            self.home.tell(machine, format_args!("is told of {side}"));
            self.home.lived.forks += 1;
            require!(
                !self.record.descends_from(loaded, side),
                "That is in the loaded save's own past."
            );
            let is_pasted_by_a_sync =
                fork.cause == ForkCause::PastedCopy && self.home.has_brought_files_back;
            require!(
                self.home.machines.len() > 1 || self.has_pasted || is_pasted_by_a_sync,
                "One machine alone has no fork."
            );
            require!(
                fork.cause == ForkCause::PastedCopy
                    || self.record[side].game == self.record[loaded].game,
                "That is another playthrough's."
            );
            if self.record[side].game == self.record[loaded].game {
                require!(
                    !self.record[loaded].turned_from.contains(&side),
                    "It has been told before."
                );
                position.reported.insert(side);
            }
        }
        let is_listed = |save: &&Visible| {
            visible.iter().any(|it| it.place.slot == save.place.slot && holds_the_state(it))
        };
        let untold =
            visible.iter().filter(is_listed).find(|it| self.record.is_new_fork(it.serial, loaded));
        if let Some(side) = untold.filter(|_| report.forks.is_empty()) {
            return Err(format!("It is not told of the fork at {}.", side.serial).into());
        }
        position.is_beside_a_fork = visible.iter().any(|it| {
            self.record.is_fork(it.serial, loaded) || self.record.has_turned_from(it.serial, loaded)
        });
        Ok(position)
    }

    /// After a full sync every machine continues from the same save.
    pub(super) fn check_all_in_step(&mut self) -> Outcome {
        self.home.sync_all()?;
        let continued = self.home.machines.iter().map(|machine| {
            let loaded = S::load(&machine.disk.fork(), LATEST_BUILD, &Source::Latest)?;
            Ok(loaded
                .map(|(_, report)| (report.header.title, report.forks))
                .map_err(|it| it.to_string()))
        });
        let continued = continued.collect::<Outcome<Vec<_>>>()?;
        require!(
            continued.iter().all(|it| *it == continued[0]),
            "They continue differently: {continued:?}"
        );
        Ok(())
    }

    pub(super) fn check_every_save_loads(&mut self) -> Outcome {
        let (visible, disk) = (self.visible(0)?, self.home.disk(0));
        for serial in self.record.serials().filter(|it| !self.record[*it].is_excused) {
            let Some(stored) = visible.iter().find(|it| it.serial == serial && !it.is_discarded)
            else {
                // Two machines can each remove another copy of a save that both have gone on from.
                let is_superseded =
                    visible.iter().any(|later| self.record.descends_from(later.serial, serial));
                require!(is_superseded && self.home.machines.len() > 1, "{serial} is lost.");
                continue;
            };
            let loaded = S::load(&disk, LATEST_BUILD, &Source::File(stored.place.clone()))?;
            let (mut game, _) =
                loaded.map_err(|error| format!("{serial} does not load: {error}"))?;
            require!(
                self.record[serial].digest == Some(game.digest()?),
                "{serial} is not as it was saved."
            );
        }
        Ok(())
    }

    fn build(&self, machine: usize) -> Build {
        Build { version: self.home.machines[machine].build, refuses_loads: false }
    }
}

const LATEST_BUILD: Build = Build { version: 2, refuses_loads: false };

fn holds_the_state(save: &Visible) -> bool {
    matches!(save.place.standing, Standing::Current | Standing::Replaced(_))
}

/// The saves that a load may rightly give. Two machines can give two saves the same stamp.
fn expected(visible: &[Visible], source: &Source) -> Vec<Serial> {
    let has_current = |slot: &str| {
        visible.iter().any(|it| it.place.slot == slot && it.place.standing == Standing::Current)
    };
    let is_asked_for = |save: &&Visible| {
        let is_state = holds_the_state(save)
            && (save.place.standing == Standing::Current || !has_current(&save.place.slot));
        match source {
            Source::Latest => is_state,
            Source::Slot(slot) => is_state && save.place.slot == *slot,
            Source::File(place) => save.place == *place,
        }
    };
    let latest = visible.iter().filter(is_asked_for).map(|it| it.stamp).max();
    visible
        .iter()
        .filter(is_asked_for)
        .filter(|it| Some(it.stamp) == latest)
        .map(|it| it.serial)
        .collect()
}
